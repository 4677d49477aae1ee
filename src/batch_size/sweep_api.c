#include "batch_size/sweep_api.h"

#include "base/log.h"
#include "batch_size/device_job.h"
#include "batch_size/store_sweep.h"
#include "db/store.h"

#include <inttypes.h>

static hone_status conclude(const batch_settings *settings, hone_db *db, hone_batch *batch) {
    TRY(batch_write_json(batch));
    return settings->device ? batch_store(db, settings, batch) : HONE_OK;
}

/* The sweep is stored first, as a whole run may be long, and fail or be interrupted. */
static hone_status store_and_verify(const batch_settings *settings, const sweep_job *job,
                                    hone_db *db, hone_batch *batch) {
    TRY(conclude(settings, db, batch));
    if (!settings->verify) {
        return HONE_OK;
    }
    const double seconds = hone_batch_time_ms(batch, batch->peak) / 1e3;
    if (seconds > 5) {
        log_info("the whole run of %" PRIu64 " items will take about %.0f s", batch->peak, seconds);
    }
    TRY_WITHIN(sweep_run_whole(job, batch->peak, hone_batch_iterations(batch, batch->peak),
                               batch->max_launch_ms, &batch->whole_run_ms,
                               &batch->outcome.longest_launch_ms),
               "after the sweep%s, the whole run of %" PRIu64 " items",
               settings->device ? " was stored" : "", batch->peak);
    return conclude(settings, db, batch);
}

static hone_status run_problem(const batch_settings *settings, hone_db *db, hone_batch *batch) {
    TRY(batch_choose_for_problem(settings, db, batch));
    pipeline stages;
    hone_status status = pipeline_open(&stages, settings, batch->config);
    status = status == HONE_OK ? batch_sweep(&stages.job, &settings->limits, batch) : status;
    batch->timer = stages.timer == TIMER_DEVICE ? "device" : "host";
    if (stages.timer == TIMER_HOST) {
        log_warning(
            "the device's timer disagrees with the host's clock, so the sweep used the host's");
    }
    stages.timer = TIMER_HOST; /* a whole run must not rest on the device's */
    status = status == HONE_OK ? store_and_verify(settings, &stages.job, db, batch) : status;
    pipeline_close(&stages);
    return status;
}

static hone_status run_custom(const batch_settings *settings, hone_db *db, hone_batch *batch) {
    if (settings->custom.stage_count == 0) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s has no stages; see hone_sweep_add_stage",
                    settings->name);
    }
    TRY(settings->custom.space ? batch_choose_for_custom(settings, batch) : HONE_OK);
    custom_run run;
    TRY(custom_open(&run, &settings->custom, batch->config));
    TRY(batch_sweep(&run.job, &settings->limits, batch));
    return store_and_verify(settings, &run.job, db, batch);
}

static hone_status run_job(batch_settings *settings, hone_db *db, hone_batch *batch) {
    if (settings->problem && !settings->device) {
        TRY(problem_find_device(settings->problem, NULL, &settings->device));
    }
    if (settings->device) {
        TRY(db_or_default(db, &db));
        TRY(db_check_writable(db));
        /* A CPU's threads wake up one after another. */
        settings->limits.sample_ms *= device_is_cpu(settings->device) ? 5 : 1;
    }
    return settings->problem ? run_problem(settings, db, batch) : run_custom(settings, db, batch);
}

hone_status hone_sweep_run(hone_sweep *sweep, hone_db *db, hone_batch **batch) {
    if (batch) {
        *batch = NULL;
    }
    REQUIRE(sweep != NULL);
    batch_settings settings = sweep_settings(sweep);
    hone_batch *found = NULL;
    TRY(batch_create(&found));
    const hone_status status = run_job(&settings, db, found);
    if (status == HONE_OK && batch) {
        *batch = found;
    } else {
        hone_batch_release(found);
    }
    return status;
}
