#include "measure/launch.h"

#include "base/clock.h"
#include "measure/wide_reference.h"

void launch_announce(const trial *run, activity doing, const trial_entry *entry) {
    if (run->announce) {
        run->announce(doing, entry->index, run->context);
    }
}

bool launch_updates(const trial *run, size_t argument) {
    return run->harness->data->arguments[argument].access == ACCESS_READ_WRITE ||
           run->findings.rewritten[argument];
}

hone_status launch_restore_updated(trial *run) {
    for (size_t i = 0; i < run->harness->data->argument_count; i++) {
        TRY(launch_updates(run, i) ? harness_restore(run->harness, i) : HONE_OK);
    }
    return HONE_OK;
}

bool launch_can_repeat(const trial *run) {
    bool can = !run->harness->eviction;
    for (size_t i = 0; i < run->harness->data->argument_count; i++) {
        can &= !launch_updates(run, i);
    }
    return can;
}

double launch_trusted_ms(const trial *run, launch_span took) {
    const bool by_device =
        run->findings.timer != TIMER_HOST && timing_is_possible(took.device_ms, took.host_ms);
    return by_device ? took.device_ms : took.host_ms;
}

static hone_status queue_stages(trial *run, const trial_entry *entry) {
    return (spec_is_wide(entry->candidate->spec) ? wide_reference_launch
                                                 : harness_launch)(run->harness, entry->candidate);
}

hone_status launch_timed(trial *run, const trial_entry *entry, size_t launches, launch_span *took) {
    hone_queue *queue = run->harness->queue;
    TRY(run->findings.timer == TIMER_DEVICE ? HONE_OK : hone_queue_finish(queue));
    const double start = clock_seconds();
    TRY(queue_start_timer(queue));
    for (size_t i = 0; i < launches; i++) {
        queue_mark_inner_launches(queue, i > 0 && i + 1 < launches);
        TRY(i > 0 ? launch_restore_updated(run) : HONE_OK);
        TRY(queue_stages(run, entry));
    }
    TRY(queue_stop_timer(queue, &took->device_ms));
    took->host_ms = (clock_seconds() - start) * 1e3;
    return HONE_OK;
}

hone_status launch_from_reset(trial *run, const trial_entry *entry, launch_span *took) {
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    TRY(harness_reset(run->harness, entry->candidate));
    TRY(hone_queue_finish(run->harness->queue));
    launch_announce(run, run->warmed ? ACTIVITY_LAUNCH : ACTIVITY_FIRST_LAUNCH, entry);
    TRY(launch_timed(run, entry, 1, took));
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    return HONE_OK;
}

hone_status launch_probe(trial *run, const trial_entry *entry) {
    TRY(harness_poison(run->harness, entry->candidate));
    launch_announce(run, ACTIVITY_PROBE, entry);
    TRY(queue_stages(run, entry));
    return hone_queue_finish(run->harness->queue);
}
