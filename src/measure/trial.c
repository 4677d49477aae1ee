#include "measure/trial.h"

#include "base/clock.h"
#include "measure/check.h"
#include "measure/timing.h"

#include <math.h>

/* Long enough for an idle GPU to raise its clocks. */
static const double WARM_UP_SECONDS = 0.1;

typedef struct entrant {
    const mounted *candidate;
    verdict *result;
    size_t index, repeats;
} entrant;

typedef struct span {
    double device_ms, host_ms;
} span;

void verdict_fail(verdict *result, hone_outcome outcome) {
    result->outcome = outcome;
    result->time_ms = result->spread_ms = 0;
    result->samples = 0;
    text_clear(&result->log);
    text_append(&result->log, hone_error_message());
}

void verdict_fail_build(verdict *result, hone_status status) {
    verdict_fail(result, HONE_OUTCOME_COMPILE);
    result->in_compiler = true;
    result->misdeclared = status == HONE_ERROR_NOT_FOUND;
    result->spoiled = status != HONE_ERROR_COMPILE && !result->misdeclared;
}

/* A refused launch leaves the queue usable; a fault inside a kernel does not. */
static void settle(trial *run, verdict *result, hone_status status) {
    if (status == HONE_OK) {
        return;
    }
    verdict_fail(result, HONE_OUTCOME_LAUNCH);
    result->misdeclared = status == HONE_ERROR_ARGUMENT;
    if (status == HONE_ERROR_DEVICE || status == HONE_ERROR_SYSTEM ||
        hone_queue_finish(run->bench->queue) != HONE_OK) {
        result->outcome = HONE_OUTCOME_CRASH;
        result->spoiled = true;
    }
}

static void announce(const trial *run, activity doing, const entrant *entry) {
    if (run->announce) {
        run->announce(doing, entry->index, run->context);
    }
}

static bool is_updated_in_place(const trial *run, size_t argument) {
    return run->bench->data->arguments[argument].access == ACCESS_READ_WRITE ||
           run->findings.rewritten[argument];
}

/* Launches can share a sample only if nothing has to happen between them. */
static bool can_repeat(const trial *run) {
    bool can = !run->bench->eviction;
    for (size_t i = 0; i < run->bench->data->argument_count; i++) {
        can &= !is_updated_in_place(run, i);
    }
    return can;
}

static hone_status restore_updated(trial *run) {
    for (size_t i = 0; i < run->bench->data->argument_count; i++) {
        TRY(is_updated_in_place(run, i) ? rig_restore(run->bench, i) : HONE_OK);
    }
    return HONE_OK;
}

static hone_status time_launches(trial *run, const entrant *entry, size_t launches, span *took) {
    hone_queue *queue = run->bench->queue;
    TRY(run->findings.timer == TIMER_DEVICE ? HONE_OK : hone_queue_finish(queue));
    const double start = clock_seconds();
    TRY(queue_start_timer(queue));
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < launches; i++) {
        status = i > 0 ? restore_updated(run) : HONE_OK;
        status = status == HONE_OK ? rig_launch(run->bench, entry->candidate) : status;
    }
    TRY(status);
    TRY(queue_stop_timer(queue, &took->device_ms));
    took->host_ms = (clock_seconds() - start) * 1e3;
    return HONE_OK;
}

static double trusted_ms(const trial *run, span took) {
    const bool by_device =
        run->findings.timer != TIMER_HOST && timing_is_possible(took.device_ms, took.host_ms);
    return by_device ? took.device_ms : took.host_ms;
}

static hone_status take_sample(trial *run, entrant *entry, timing *samples) {
    announce(run, ACTIVITY_LAUNCH, entry);
    TRY(restore_updated(run));
    TRY(run->bench->eviction ? rig_evict_cache(run->bench) : HONE_OK);
    span took;
    TRY(time_launches(run, entry, entry->repeats, &took));
    const double launch_ms = trusted_ms(run, took) / (double)entry->repeats;
    const size_t wanted = can_repeat(run) ? timing_repeats(launch_ms) : 1;
    if (samples->count == 0 && wanted >= entry->repeats * 2) {
        entry->repeats = wanted;
    } else {
        timing_add(samples, launch_ms);
    }
    return HONE_OK;
}

/* Holds the device's timer against the host's over a long span, which also warms the device. */
static hone_status test_timer(trial *run, const entrant *entry, span single) {
    span took = single;
    size_t launches = 1;
    for (int doubts = 0; doubts < 3;) {
        if (took.host_ms >= WARM_UP_SECONDS * 500 || launches >= 2048) {
            if (timing_matches_host(took.device_ms, took.host_ms)) {
                run->findings.timer = TIMER_DEVICE;
                return HONE_OK;
            }
            doubts++;
        } else {
            launches *= 2;
        }
        announce(run, ACTIVITY_FIRST_LAUNCH, entry);
        TRY(restore_updated(run));
        TRY(time_launches(run, entry, launches, &took));
    }
    run->findings.timer = TIMER_HOST;
    return HONE_OK;
}

static hone_status launch_from_reset(trial *run, const entrant *entry, span *took) {
    announce(run, ACTIVITY_HOUSEKEEPING, entry);
    TRY(rig_reset(run->bench, entry->candidate));
    TRY(hone_queue_finish(run->bench->queue));
    announce(run, run->warmed ? ACTIVITY_LAUNCH : ACTIVITY_FIRST_LAUNCH, entry);
    TRY(time_launches(run, entry, 1, took));
    announce(run, ACTIVITY_HOUSEKEEPING, entry);
    return HONE_OK;
}

static bool is_sound(const entrant *entry) {
    return entry->result->outcome == HONE_OUTCOME_OK;
}

static hone_status launch_and_check(trial *run, const entrant *entry, span *took) {
    TRY(launch_from_reset(run, entry, took));
    TRY(check_guards(run->bench, entry->candidate, entry->result));
    if (!is_sound(entry)) {
        return HONE_OK;
    }
    if (run->kind == TRIAL_DEFAULT || run->kind == TRIAL_REFERENCE) {
        return check_adopt_reference(run->bench, &run->findings);
    }
    return check_outputs(run->bench, entry->result);
}

static void sum_up(const timing *samples, verdict *result) {
    result->time_ms = timing_median(samples);
    result->spread_ms = timing_spread(samples);
    result->samples = (int64_t)samples->count;
}

/* A race may show only in a later launch. Reading large buffers back is slow, so there only a
 * candidate that could win gets more than its guards looked at. */
static hone_status check_after_timing(trial *run, const entrant *entry) {
    announce(run, ACTIVITY_HOUSEKEEPING, entry);
    TRY(check_guards(run->bench, entry->candidate, entry->result));
    const bool could_win = run->best_ms == 0 || entry->result->time_ms < run->best_ms * 1.05;
    const bool cheap = run->bench->data->device_bytes < (size_t)8 << 20U;
    if (!run->bench->data->checked || !(could_win || cheap)) {
        return HONE_OK;
    }
    TRY(check_inputs(run->bench, &run->findings, entry->result));
    return check_outputs(run->bench, entry->result);
}

static hone_status measure_one(trial *run, entrant *entry) {
    span first;
    TRY(launch_and_check(run, entry, &first));
    if (!is_sound(entry) || run->kind == TRIAL_REFERENCE) {
        return HONE_OK;
    }
    TRY(run->findings.timer == TIMER_UNTESTED ? test_timer(run, entry, first) : HONE_OK);
    timing samples = {0};
    if (run->warmed && first.host_ms > 100) {
        timing_add(&samples, trusted_ms(run, first));
    }
    const double start = clock_seconds() - timing_median(&samples) / 1e3;
    while (!timing_is_enough(&samples, run->best_ms, clock_seconds() - start)) {
        TRY(take_sample(run, entry, &samples));
    }
    sum_up(&samples, entry->result);
    return check_after_timing(run, entry);
}

static hone_status qualify(trial *run, entrant *entry) {
    span first;
    TRY(launch_and_check(run, entry, &first));
    if (!is_sound(entry)) {
        return HONE_OK;
    }
    TRY(run->findings.timer == TIMER_UNTESTED ? test_timer(run, entry, first) : HONE_OK);
    TRY(take_sample(run, entry, &(timing){0}));
    return check_after_timing(run, entry);
}

/* The order turns each round, so that no finalist always follows the same one. */
static bool run_round(trial *run, entrant *entries, timing *samples, size_t count, size_t round) {
    for (size_t step = 0; step < count; step++) {
        const size_t i = (round / 2 + (round % 2 ? count - step : step)) % count;
        if (is_sound(&entries[i])) {
            settle(run, entries[i].result, take_sample(run, &entries[i], &samples[i]));
        }
        if (entries[i].result->spoiled) {
            return false;
        }
    }
    return true;
}

static void measure_in_turn(trial *run, entrant *entries, size_t count) {
    double start = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        if (is_sound(&entries[i])) {
            settle(run, entries[i].result, qualify(run, &entries[i]));
        }
        if (entries[i].result->spoiled) {
            return;
        }
    }
    timing samples[MAX_FINALISTS] = {0};
    /* Slow kernels have warmed the device by now. */
    const double warm_until = fmin(clock_seconds() + WARM_UP_SECONDS, start + 1);
    for (size_t round = 0; round < MAX_SAMPLES && clock_seconds() < warm_until; round++) {
        if (!run_round(run, entries, samples, count, round)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        samples[i].count = 0;
    }
    start = clock_seconds();
    for (size_t round = 0; round < MAX_SAMPLES; round++) {
        if (round >= 3 &&
            (clock_seconds() - start > run->final_seconds || timing_has_leader(samples, count))) {
            break;
        }
        if (!run_round(run, entries, samples, count, round)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_sound(&entries[i])) {
            sum_up(&samples[i], entries[i].result);
        }
    }
}

void trial_warm(trial *run, const mounted *candidate, verdict *result) {
    span took;
    settle(run, result, launch_from_reset(run, &(entrant){candidate, result, 0, 1}, &took));
    /* An earlier stage may have run before a later one was refused. */
    if (!result->spoiled) {
        settle(run, result, check_guards(run->bench, candidate, result));
    }
}

void trial_run(trial *run, const mounted *candidates, verdict *results, size_t count) {
    entrant entries[MAX_FINALISTS];
    for (size_t i = 0; i < count; i++) {
        entries[i] = (entrant){&candidates[i], &results[i], i, 1};
    }
    if (run->kind == TRIAL_FINALS) {
        measure_in_turn(run, entries, count);
    } else if (count == 1 && is_sound(entries)) {
        settle(run, results, measure_one(run, entries));
    }
    /* An overrun that nobody has looked for must not be blamed on the next candidate. */
    for (size_t i = 0; i < count; i++) {
        results[i].spoiled |=
            results[i].outcome == HONE_OUTCOME_LAUNCH && candidates[i].laid->stage_count > 1;
    }
}
