/* Tuning in use. A size waits until it has recurred, then its candidates take turns, and then it is
 * settled for good. */
#include <hone/online.h>

#include "base/clock.h"
#include "base/log.h"
#include "device/timed_kernel.h"
#include "problem/problem.h"
#include "tune/first_use_check.h"

#include <stdlib.h>

enum {
    CALLS_BEFORE_TRYING = 8,
    MOST_CANDIDATES = 4
};

struct hone_online {
    hone_db *db;
    hone_queue *queue;
    shape size;
    hone_plan *first;
    _Atomic(const hone_plan *) settled;

    pthread_mutex_t lock; /* of the rest; whoever finds it taken launches the first */
    size_t calls, turns, count;
    hone_plan *plans[MOST_CANDIDATES];
    hone_plan *timed[MOST_CANDIDATES];
};

hone_status hone_online_create(hone_db *db, const hone_problem *problem, hone_queue *queue,
                               const int64_t *size, size_t rank, hone_online **online) {
    REQUIRE(online != NULL);
    *online = NULL;
    TRY(db_or_default(db, &db));
    hone_plan *first = NULL;
    TRY(hone_prepare(db, problem, queue, size, rank, &first));
    hone_online *made = malloc(sizeof *made);
    if (!made) {
        hone_plan_release(first);
        return FAIL_MEMORY();
    }
    const bool has_rivals = first->answer.from_portfolio && first->answer.checked;
    *made = (hone_online){db, queue, problem->size, first, .settled = has_rivals ? NULL : first};
    for (size_t axis = 0; axis < rank; axis++) {
        made->size.extent[axis] = size[axis];
    }
    pthread_mutex_init(&made->lock, NULL);
    *online = made;
    return HONE_OK;
}

void hone_online_release(hone_online *online) {
    if (!online) {
        return;
    }
    for (size_t i = 0; i < MOST_CANDIDATES; i++) {
        hone_plan_release(online->timed[i]);
        hone_plan_release(online->plans[i]);
    }
    hone_plan_release(online->first);
    pthread_mutex_destroy(&online->lock);
    free(online);
}

/* Takes over the answer's configuration. */
static hone_status add_candidate(hone_online *online, const instance *sized,
                                 const lookup_answer *answer) {
    hone_plan *plain = NULL;
    hone_plan *prepared = NULL;
    TRY(plan_create(sized, hone_queue_device(online->queue), answer, &plain));
    TRY(plan_prepare(plain, online->queue, &prepared));
    const hone_status status =
        plan_prepare_timed(prepared, online->queue, &online->timed[online->count]);
    if (status != HONE_OK) {
        hone_plan_release(prepared);
        return status;
    }
    online->plans[online->count++] = prepared;
    return HONE_OK;
}

typedef struct member_search {
    const instance *sized;
    const hone_device *device;
    lookup_answer answers[PORTFOLIO_MAX_MEMBERS];
    size_t count;
} member_search;

static hone_status find_members(hone_db *db, void *context) {
    member_search *found = context;
    return lookup_members(db, found->sized, found->device, found->answers, &found->count);
}

static hone_status add_candidates(hone_online *online) {
    const hone_device *device = hone_queue_device(online->queue);
    instance *sized = NULL;
    TRY(instance_create(online->first->problem, &online->size, device, NULL, 0, &sized));
    member_search found = {.sized = sized, .device = device};
    const hone_status status = db_ask_or_do_without(online->db, find_members, &found);
    for (size_t i = 0; i < found.count; i++) {
        const lookup_answer *one = &found.answers[i];
        if (i >= MOST_CANDIDATES || !one->checked || !first_use_has_passed(sized, device, one)) {
            hone_config_release(one->config);
        } else if (add_candidate(online, sized, one) != HONE_OK) {
            log_warning("tuning in use goes on without a candidate: %s", hone_error_message());
        }
    }
    instance_release(sized);
    return status;
}

static int compare_times(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The sum of the stages' medians. False while a launch is still running. */
static bool read_times(const hone_plan *timed, measurement *measured) {
    *measured = (measurement){0};
    for (size_t stage = 0; stage < timed->spec.stage_count; stage++) {
        double times[TIMED_LAUNCHES];
        size_t count = 0;
        if (!timed_kernel_read(hone_plan_kernel(timed, stage), times, &count)) {
            return false;
        }
        if (count > 0) {
            SORT(times, count, compare_times);
            const double launches = (double)timed->spec.stages[stage].loop.launches;
            measured->time_ms.median += launches * times[count / 2];
            measured->time_ms.spread += launches * (times[count * 3 / 4] - times[count / 4]) / 2;
            measured->samples = (int64_t)count;
        }
    }
    return true;
}

/* The records have no size step, so that the portfolio goes on answering at other sizes. */
/* In a series of its own, as these times were taken amid a program's other work. */
static hone_status store(const hone_online *online, const db_record *records) {
    const hone_problem *problem = online->first->problem;
    const db_series series = {problem->name,
                              problem->variant,
                              problem->fingerprint,
                              online->size,
                              device_identify(hone_queue_device(online->queue)),
                              .check = CHECKED_IN_USE};
    const db_record *winner = db_winner(records, online->count);
    TRY(db_store_queued(online->db, &series, winner)); /* first, as the program may end soon */
    for (const db_record *one = records; one < records + online->count; one++) {
        TRY(one == winner ? HONE_OK : db_store_queued(online->db, &series, one));
    }
    return HONE_OK;
}

static void settle_if_finished(hone_online *online) {
    db_record records[MOST_CANDIDATES];
    bool all_timed = true;
    for (size_t i = 0; i < online->count; i++) {
        records[i] = (db_record){hone_config_text(hone_plan_config(online->plans[i])),
                                 .measured_at = clock_unix_ms(), .log = "", .sketch = ""};
        if (!read_times(online->timed[i], &records[i].measured)) {
            return;
        }
        all_timed &= record_is_timed(&records[i]);
    }
    if (!all_timed) { /* such as where the program launches the native kernels */
        online->settled = online->first;
        return;
    }
    online->settled = online->plans[db_winner(records, online->count) - records];
    if (store(online, records) != HONE_OK) {
        log_warning("what was tuned in use is not stored: %s", hone_error_message());
    }
}

static const hone_plan *take_turn(hone_online *online) {
    if (++online->calls == CALLS_BEFORE_TRYING) {
        if (add_candidates(online) != HONE_OK) {
            log_warning("no tuning in use: %s", hone_error_message());
        }
        online->settled = online->count < 2 ? online->first : NULL;
    }
    if (!online->settled && online->count > 0) {
        if (online->turns < online->count * TIMED_LAUNCHES) {
            return online->timed[online->turns++ % online->count];
        }
        settle_if_finished(online);
    }
    return online->settled ? online->settled : online->first;
}

const hone_plan *hone_online_plan(hone_online *online) {
    if (!online || online->settled) {
        return online ? online->settled : NULL;
    }
    uint64_t capture = 0;
    if (hone_queue_capture_id(online->queue, &capture) != HONE_OK || capture ||
        pthread_mutex_trylock(&online->lock) != 0) {
        return online->first;
    }
    const hone_plan *plan = take_turn(online);
    pthread_mutex_unlock(&online->lock);
    return plan;
}
