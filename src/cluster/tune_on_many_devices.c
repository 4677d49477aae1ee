#include "cluster/tune_on_many_devices.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "tune/tuning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct multi_device {
    tune_settings settings;
    hone_db *db;
    leaderboard board;
    pthread_mutex_t progress_lock;
    bool interrupted;
} multi_device;

typedef struct search_task {
    multi_device *whole;
    tune_settings settings;
    pthread_t thread;
    bool threaded;
    hone_status status;
    text cause;
    hone_result *result;
} search_task;

static bool pass_on_progress(const hone_result *so_far, void *context) {
    multi_device *whole = context;
    pthread_mutex_lock(&whole->progress_lock);
    whole->interrupted =
        whole->interrupted || !whole->settings.progress(so_far, whole->settings.progress_context);
    const bool go_on = !whole->interrupted;
    pthread_mutex_unlock(&whole->progress_lock);
    return go_on;
}

static void *run_search(void *context) {
    search_task *task = context;
    task->status = tuning_run(&task->settings, task->whole->db, &task->result);
    text_append(&task->cause, task->status == HONE_OK ? "" : hone_error_message());
    return NULL;
}

static void run_wave(search_task *tasks, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const int cause = pthread_create(&tasks[i].thread, NULL, run_search, &tasks[i]);
        tasks[i].threaded = cause == 0;
        if (cause != 0) {
            tasks[i].status = HONE_ERROR_SYSTEM;
            text_format(&tasks[i].cause, "cannot start a thread: %s", strerror(cause));
        }
    }
    run_search(tasks);
    for (size_t i = 1; i < count; i++) {
        if (tasks[i].threaded) {
            pthread_join(tasks[i].thread, NULL);
        }
    }
}

/* No other device would fare better. */
static bool ends_all(hone_status status) {
    return status == HONE_ERROR_INTERRUPTED || status == HONE_ERROR_DATABASE;
}

/* Each wave gets an equal share of the time that is left. */
static void run_waves(multi_device *whole, const schedule *planned, search_task *tasks) {
    const double limit = whole->settings.time_limit_s;
    const double end = clock_seconds() + limit;
    bool ended = false;
    for (size_t next = 0, wave = 0; !ended && wave < planned->wave_count; wave++) {
        const size_t first = next;
        const double share = (end - clock_seconds()) / (double)(planned->wave_count - wave);
        for (; next < planned->count && planned->device_groups[next].wave == wave; next++) {
            tune_settings *own = &tasks[next].settings;
            tasks[next] = (search_task){.whole = whole, .settings = whole->settings};
            own->slots = &planned->device_groups[next].slots;
            own->device = own->slots->slots[0].device;
            own->board = planned->count > 1 ? &whole->board : NULL;
            own->time_limit_s = limit > 0 && planned->wave_count > 1 ? fmax(share, 0.01) : limit;
            own->progress = own->progress ? pass_on_progress : NULL;
            own->progress_context = whole;
        }
        run_wave(&tasks[first], next - first);
        for (size_t i = first; i < next; i++) {
            ended |= ends_all(tasks[i].status);
        }
    }
}

/* One failure is returned, and those with other causes are warned of. */
static hone_status combine_statuses(const search_task *tasks, size_t count) {
    const search_task *worst = tasks;
    for (const search_task *task = tasks; task < tasks + count; task++) {
        if (worst->status == HONE_OK || (ends_all(task->status) && !ends_all(worst->status))) {
            worst = task;
        }
    }
    if (worst->status == HONE_OK) {
        return HONE_OK;
    }
    bool unanimous = true;
    for (const search_task *task = tasks; task < tasks + count; task++) {
        const bool alike = strcmp(text_string(&task->cause), text_string(&worst->cause)) == 0;
        unanimous &= alike;
        if (task->status != HONE_OK && !alike) {
            log_warning("%s: %s", hone_device_name(task->settings.device),
                        text_string(&task->cause));
        }
    }
    hone_set_error_message("%s", text_string(&worst->cause));
    return unanimous || ends_all(worst->status)
               ? worst->status
               : FAIL_WITHIN(worst->status, "%s", hone_device_name(worst->settings.device));
}

static void warn_of_waste(const cluster *ranks, const schedule *planned, bool every) {
    size_t idle = 0;
    size_t confined = 0;
    for (size_t rank = 0; ranks->count > 1 && rank < ranks->count; rank++) {
        bool assigned = false;
        bool short_of_cores = false;
        const uint64_t cores = (uint64_t)CPU_COUNT(&ranks->infos[rank].cores);
        for (const device_slot *place = planned->slots;
             place < planned->slots + planned->slot_count; place++) {
            const bool own = place->rank == (int)rank;
            assigned |= own;
            short_of_cores |= own && device_is_cpu(place->device) &&
                              cores < hone_device_limit(place->device, HONE_LIMIT_COMPUTE_UNITS);
        }
        idle += !assigned;
        confined += short_of_cores;
    }
    if (idle > 0) {
        log_warning("%zu of %zu ranks have no %s, and stay idle%s", idle, ranks->count,
                    every ? "device for this" : hone_device_name(planned->slots[0].device),
                    every ? "" : "; --device all uses other devices and drivers too");
    }
    if (confined > 0) {
        log_warning("%zu of %zu ranks are bound to fewer cores than their CPU device has, which "
                    "slows its kernels; give mpirun --bind-to none",
                    confined, ranks->count);
    }
}

static hone_status explain_absence(const hone_problem *problem, const cluster *ranks,
                                   const device_choice *choice) {
    const hone_device *device = NULL;
    hone_status status = problem_find_device(problem, choice->id, &device);
    if (status == HONE_OK) {
        status = FAIL(HONE_ERROR_NO_DEVICE, "%s: %s", hone_device_id(device),
                      device_obstacle(device) ? device_obstacle(device) : "it cannot run this");
    }
    return ranks->count > 1 ? FAIL_WITHIN(status, "no rank has a device for it; on rank 0")
                            : status;
}

static hone_status run_schedule(multi_device *whole, const schedule *planned,
                                hone_result **results) {
    search_task *tasks = calloc(planned->count, sizeof *tasks);
    REQUIRE_MEMORY(tasks);
    run_waves(whole, planned, tasks);
    const hone_status status = combine_statuses(tasks, planned->count);
    for (size_t i = planned->count; i-- > 0;) {
        if (tasks[i].result) {
            tasks[i].result->next = *results;
            *results = tasks[i].result;
        }
        text_free(&tasks[i].cause);
    }
    free(tasks);
    return status;
}

typedef struct problem_choice {
    const hone_problem *problem;
    const device_choice *choice;
} problem_choice;

static bool can_run(const hone_device *device, const void *context) {
    const problem_choice *both = context;
    return choice_admits(both->choice, device) &&
           problem_check_device(both->problem, device) == HONE_OK;
}

hone_status multi_device_run(hone_tuner *tuner, const cluster *ranks, const device_choice *choice,
                             hone_db *db, hone_result **results) {
    *results = NULL;
    if (tuner_settings(tuner).sizes) {
        return FAIL(
            HONE_ERROR_ARGUMENT,
            "a range of sizes is tuned on one device, by one rank; name each device in turn");
    }
    multi_device whole = {.settings = tuner_settings(tuner),
                          .db = db,
                          .board.lock = PTHREAD_MUTEX_INITIALIZER,
                          .progress_lock = PTHREAD_MUTEX_INITIALIZER};
    const tune_settings *settings = &whole.settings;
    const device_choice able = {choice->every, NULL, can_run,
                                &(problem_choice){settings->problem, choice}};
    const uint64_t salt = random_mix((uint64_t)clock_unix_ms() ^ random_mix((uint64_t)getpid()));
    schedule planned;
    hone_status status =
        schedule_make(ranks, &able, settings->jobs_given ? settings->jobs : 0, salt, &planned);
    if (status == HONE_OK && planned.count == 0) {
        status = explain_absence(settings->problem, ranks, choice);
    } else if (status == HONE_OK) {
        warn_of_waste(ranks, &planned, choice->every);
        status = run_schedule(&whole, &planned, results);
    }
    schedule_free(&planned);
    leaderboard_free(&whole.board);
    pthread_mutex_destroy(&whole.progress_lock);
    return status;
}

typedef struct device_array {
    const hone_device *const *devices;
    size_t count;
} device_array;

static bool is_listed(const hone_device *device, const void *context) {
    const device_array *listed = context;
    for (size_t i = 0; i < listed->count; i++) {
        if (listed->devices[i] == device) {
            return true;
        }
    }
    return listed->count == 0;
}

hone_status hone_tune_devices(hone_tuner *tuner, const hone_device *const *devices, size_t count,
                              hone_db *db, hone_result **results) {
    if (results) {
        *results = NULL;
    }
    REQUIRE(tuner != NULL && (devices != NULL || count == 0));
    for (size_t i = 0; i < count; i++) {
        REQUIRE(devices[i] != NULL);
        TRY(problem_check_device(tuner_settings(tuner).problem, devices[i]));
        if (device_obstacle(devices[i])) {
            return FAIL(HONE_ERROR_NO_DEVICE, "%s: %s", hone_device_id(devices[i]),
                        device_obstacle(devices[i]));
        }
    }
    const device_choice choice = {true, NULL, is_listed, &(device_array){devices, count}};
    hone_result *found = NULL;
    cluster alone;
    hone_status status = cluster_survey(1, NULL, &alone);
    status = status == HONE_OK ? multi_device_run(tuner, &alone, &choice, db, &found) : status;
    cluster_free(&alone);
    if (results) {
        *results = found;
    } else {
        hone_result_release(found);
    }
    return status;
}
