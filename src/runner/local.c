/* With OpenCL the worker that builds a candidate also runs it, since loading NVIDIA's binaries
 * would compile them again, one at a time. With CUDA the builders need no context, and hand their
 * binaries to one runner. */
#include "runner/local.h"

#include "base/clock.h"
#include "base/log.h"
#include "runner/idle_workers.h"
#include "runner/worker.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

static const double TURN_POLL_SECONDS = 0.002;

typedef struct local_runner {
    runner base;
    crew shared;
    job *queue;             /* every job that the caller has not taken back, oldest first */
    bool has_runner;        /* hands[0] only measures */
    bool turned_away;       /* by the device lock, at the latest dispatch */
    struct pollfd *sockets; /* the workers', and then `wake_on` */
    size_t count;
    worker hands[];
} local_runner;

/* Each OpenCL worker has its own context and buffers. */
static size_t jobs_that_fit(const runner_settings *settings, bool on_cpu) {
    const double context_bytes = on_cpu ? 0 : 600e6;
    const double memory = (double)hone_device_limit(settings->device, HONE_LIMIT_MEMORY_BYTES) /
                          (double)settings->sharers;
    const double fitting =
        fmax(floor(0.8 * memory / ((double)settings->data->device_bytes + context_bytes + 1)), 1);
    if (memory == 0 || fitting >= (double)settings->jobs) {
        return settings->jobs;
    }
    log_info("the device's memory has room for %.0f of %zu workers", fitting, settings->jobs);
    return (size_t)fitting;
}

static void stop_workers(local_runner *workers, bool idle_too) {
    for (int waiting = 0; waiting < 2; waiting++) {
        for (size_t i = 0; i < workers->count; i++) {
            worker *hand = &workers->hands[i];
            if (!idle_too && !hand->work) {
                continue;
            }
            if (waiting) {
                worker_stop(hand);
            } else {
                worker_dismiss(hand);
            }
        }
    }
}

static void drop_unfinished(local_runner *workers) {
    for (job **link = &workers->queue; *link;) {
        job *work = *link;
        if (work->state == JOB_DONE) {
            link = &work->next;
        } else {
            *link = work->next;
            job_free(work);
            workers->base.pending--;
        }
    }
}

static void abandon(runner *self) {
    local_runner *workers = (local_runner *)self;
    stop_workers(workers, false);
    drop_unfinished(workers);
    if (workers->base.settings.lock) {
        /* One that is still starting would work outside its turn. */
        for (size_t i = 0; i < workers->count; i++) {
            if (workers->hands[i].state == WORKER_STARTING) {
                worker_stop(&workers->hands[i]);
            }
        }
        device_lock_unlock(workers->base.settings.lock);
        device_lock_cancel(workers->base.settings.lock);
    }
}

static void release(runner *self) {
    local_runner *workers = (local_runner *)self;
    stop_workers(workers, true);
    job_free_list(workers->queue);
    free(workers->shared.program);
    free(workers->sockets);
    free(workers);
}

static void submit(runner *self, job *work) {
    job **link = &((local_runner *)self)->queue;
    /* Everything else waits for a reference, so that goes first. */
    while (*link && work->kind == TRIAL_CANDIDATE) {
        link = &(*link)->next;
    }
    work->next = *link;
    *link = work;
}

static worker *find_worker(local_runner *workers, worker_state state, bool to_build) {
    for (size_t i = 0; i < workers->count; i++) {
        worker *hand = &workers->hands[i];
        if (hand->state == state && (to_build ? hand->builds : hand->has_device)) {
            return hand;
        }
    }
    return NULL;
}

static size_t count_busy(const local_runner *workers) {
    size_t busy = 0;
    for (size_t i = 0; i < workers->count; i++) {
        busy += worker_is_busy(&workers->hands[i]);
    }
    return busy;
}

/* A worker that cannot start, perhaps for lack of memory, is no loss while others can. */
static hone_status tolerate(const local_runner *workers, hone_status status) {
    bool builder = false;
    bool measurer = false;
    bool retired = false;
    for (size_t i = 0; status != HONE_OK && i < workers->count; i++) {
        const worker *hand = &workers->hands[i];
        const bool alive = hand->state != WORKER_RETIRED && hand->state != WORKER_ABSENT;
        builder |= alive && hand->builds;
        measurer |=
            hand->has_device && (workers->has_runner ? hand->state != WORKER_RETIRED : alive);
        retired |= hand->state == WORKER_RETIRED;
    }
    return builder && measurer && retired ? HONE_OK : status;
}

static job *next_to_measure(local_runner *workers) {
    for (job *work = workers->queue; work; work = work->next) {
        const bool ready = work->state == (job_builds_in_place(work) ? JOB_WAITING : JOB_BUILT);
        if (ready && work->kind == TRIAL_CANDIDATE &&
            workers->base.admitted == ADMIT_NEXT_AS_DEFAULT) {
            work->kind = TRIAL_DEFAULT;
            workers->base.admitted = ADMIT_NONE;
        }
        if (ready && (work->kind != TRIAL_CANDIDATE || workers->base.admitted == ADMIT_ALL)) {
            return work;
        }
    }
    return NULL;
}

static hone_status start_measuring(local_runner *workers, job *work) {
    for (size_t i = 0; i < workers->count; i++) {
        if (workers->hands[i].work == work) {
            return worker_order(&workers->hands[i], MESSAGE_MEASURE, work);
        }
    }
    worker *hand = find_worker(workers, WORKER_IDLE, false);
    if (hand) {
        return worker_order(hand, MESSAGE_MEASURE, work);
    }
    hand = find_worker(workers, WORKER_STARTING, false)
               ? NULL
               : find_worker(workers, WORKER_ABSENT, false);
    return hand ? tolerate(workers, worker_start(hand)) : HONE_OK;
}

static hone_status start_building(local_runner *workers) {
    size_t starting = 0;
    for (size_t i = 0; i < workers->count; i++) {
        starting += workers->hands[i].builds && workers->hands[i].state == WORKER_STARTING;
    }
    for (job *work = workers->queue; work; work = work->next) {
        if (work->state != JOB_WAITING || job_builds_in_place(work)) {
            continue;
        }
        worker *hand = find_worker(workers, WORKER_IDLE, true);
        if (hand) {
            TRY(worker_order(hand, MESSAGE_BUILD, work));
        } else if (starting > 0) {
            starting--;
        } else if ((hand = find_worker(workers, WORKER_ABSENT, true))) {
            TRY(tolerate(workers, worker_start(hand)));
        } else if (work->kind != TRIAL_CANDIDATE && count_busy(workers) == 0 &&
                   (hand = find_worker(workers, WORKER_HOLDING, true))) {
            /* Every worker holds a candidate that waits for this very reference. */
            worker_stop(hand);
            return start_building(workers);
        }
    }
    return HONE_OK;
}

/* Timing needs the hardware alone. On a CPU, so does all other work need a turn, which is shared.
 */
static bool take_turn(local_runner *workers, bool alone) {
    device_lock *turns = workers->base.settings.lock;
    const bool taken =
        !turns || (!alone && !workers->shared.on_cpu) || device_lock_try(turns, alone);
    workers->turned_away |= !taken;
    return taken;
}

static void end_turn_if_done(local_runner *workers) {
    device_lock *turns = workers->base.settings.lock;
    if (turns && (workers->shared.on_cpu ? count_busy(workers) == 0
                                         : !find_worker(workers, WORKER_MEASURING, false))) {
        device_lock_unlock(turns);
    }
}

static hone_status dispatch(local_runner *workers) {
    if (workers->has_runner && workers->queue && workers->hands[0].state == WORKER_ABSENT) {
        TRY(worker_start(&workers->hands[0]));
    }
    job *ready = next_to_measure(workers);
    const bool measuring = find_worker(workers, WORKER_MEASURING, false) != NULL;
    const bool on_cpu = workers->shared.on_cpu;
    workers->turned_away = false;
    if (!ready && workers->base.settings.lock) {
        device_lock_cancel(workers->base.settings.lock);
    }
    if (ready && !measuring && !(on_cpu && count_busy(workers) > 0) && take_turn(workers, true)) {
        TRY(start_measuring(workers, ready));
    }
    if (!(on_cpu && (ready || measuring)) && take_turn(workers, false)) {
        TRY(start_building(workers));
    }
    end_turn_if_done(workers);
    return HONE_OK;
}

static hone_status listen_once(local_runner *workers, double seconds) {
    for (size_t i = 0; i < workers->count; i++) {
        const worker *hand = &workers->hands[i];
        workers->sockets[i] =
            (struct pollfd){hand->running.id ? hand->running.socket : -1, POLLIN, 0};
    }
    /* On a CPU, first launches share the cores with each other and with compilers. */
    const size_t pools =
        find_worker(workers, WORKER_MEASURING, false) ? 1 : workers->base.settings.sharers;
    const double sharing =
        workers->shared.on_cpu ? fmax((double)(count_busy(workers) * pools), 1) : 1;
    seconds = workers->turned_away ? fmin(seconds, TURN_POLL_SECONDS) : seconds;
    const double start = clock_seconds();
    if (poll(workers->sockets, workers->count + 1, (int)ceil(seconds * 1e3)) < 0 &&
        errno != EINTR) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot wait for the workers: %s", strerror(errno));
    }
    /* Time for which this process was stopped is not held against a candidate. */
    const double waited = fmin(clock_seconds() - start, seconds + 0.1);
    for (size_t i = 0; i < workers->count; i++) {
        worker *hand = &workers->hands[i];
        const bool launching = hand->latest.doing == ACTIVITY_FIRST_LAUNCH;
        TRY(tolerate(workers, workers->sockets[i].revents
                                  ? worker_listen(hand)
                                  : worker_charge(hand, launching ? waited / sharing : waited)));
    }
    end_turn_if_done(workers);
    return HONE_OK;
}

static job *take_finished(runner *self) {
    for (job **link = &((local_runner *)self)->queue; *link; link = &(*link)->next) {
        job *work = *link;
        if (work->state == JOB_DONE) {
            *link = work->next;
            self->pending--;
            return work;
        }
    }
    return NULL;
}

static hone_status wait_for_job(runner *self, double seconds, job **finished) {
    local_runner *workers = (local_runner *)self;
    const double deadline = clock_seconds() + seconds;
    for (bool woken = false;; woken = workers->sockets[workers->count].revents != 0) {
        /* A GPU gets its next candidate before the caller is told of the last. A CPU would time it
         * while the caller is busy. */
        TRY(workers->shared.on_cpu ? HONE_OK : dispatch(workers));
        *finished = take_finished(self);
        if (*finished || !workers->queue || woken || clock_seconds() >= deadline) {
            return HONE_OK;
        }
        TRY(workers->shared.on_cpu ? dispatch(workers) : HONE_OK);
        TRY(listen_once(workers, fmax(deadline - clock_seconds(), 0)));
    }
}

hone_status local_runner_create(const runner_settings *settings, int wake_on, runner **created) {
    static const runner_operations operations = {submit, wait_for_job, take_finished, abandon,
                                                 release};
    const bool on_cpu = device_is_cpu(settings->device);
    const bool has_runner = hone_device_backend(settings->device) == HONE_BACKEND_CUDA;
    const size_t count = has_runner ? settings->jobs + 1 : jobs_that_fit(settings, on_cpu);
    local_runner *workers = calloc(1, sizeof *workers + count * sizeof(worker));
    if (!workers) {
        return FAIL_MEMORY();
    }
    /* A GPU gets one job more than there are workers, so that no builder waits for the search. */
    workers->base = (runner){&operations, *settings, .capacity = count + !on_cpu};
    workers->shared = (crew){
        .owner = &workers->base, .on_cpu = on_cpu, .short_of_memory = count < settings->jobs};
    if (workers->shared.short_of_memory) {
        idle_workers_empty();
    }
    workers->has_runner = has_runner;
    workers->count = count;
    for (size_t i = 0; i < count; i++) {
        workers->hands[i] = (worker){.shared = &workers->shared,
                                     .builds = !has_runner || i > 0,
                                     .has_device = !has_runner || i == 0};
    }
    workers->sockets = calloc(count + 1, sizeof *workers->sockets);
    const hone_status status =
        workers->sockets ? process_find_worker(&workers->shared.program) : FAIL_MEMORY();
    if (status != HONE_OK) {
        release(&workers->base);
        return status;
    }
    workers->sockets[count] = (struct pollfd){wake_on, POLLIN, 0};
    *created = &workers->base;
    return HONE_OK;
}
