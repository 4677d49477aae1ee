#include "turns.h"

#include "base/clock.h"
#include "measure/timing_samples.h"

#include <math.h>

enum {
    MOST_CONTENDERS = 8
};

static hone_status time_batch(contender *timed, size_t calls, double *seconds_each) {
    const double start = clock_seconds();
    TRY(contender_work(timed, calls));
    *seconds_each = (clock_seconds() - start) / (double)calls;
    return HONE_OK;
}

/* In two steps, since the time of one short call is mostly the wait for it. */
static hone_status calibrate(contender *timed, double batch_seconds, size_t *calls) {
    double each = 0;
    TRY(time_batch(timed, 1, &each));
    if (each < batch_seconds / 4) {
        TRY(time_batch(timed, (size_t)(batch_seconds / 4 / each), &each));
    }
    *calls = (size_t)ceil(batch_seconds / each);
    return HONE_OK;
}

hone_status time_in_turn(contender *all, size_t count, size_t rounds, double batch_seconds) {
    REQUIRE(count <= MOST_CONTENDERS);
    size_t calls[MOST_CONTENDERS] = {0};
    timing samples[MOST_CONTENDERS] = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(all[i].player ? calibrate(&all[i], batch_seconds, &calls[i]) : HONE_OK);
    }
    for (size_t turn = 0; turn < rounds * count; turn++) {
        const size_t i = turn % count;
        double each = 0;

        /* A GPU takes a while to switch from the previous contender's context. */
        TRY(calls[i] > 1 ? contender_work(&all[i], 1) : HONE_OK);
        TRY(calls[i] > 0 ? time_batch(&all[i], calls[i], &each) : HONE_OK);
        timing_add(&samples[i], each * 1e3);
        all[i].ms = timing_median(&samples[i]);
    }
    return HONE_OK;
}
