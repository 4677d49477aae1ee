/* Choosing a problem's configuration before its sweep. */
#include "batch_size/sweep_api.h"

#include "batch_size/device_job.h"
#include "batch_size/store_sweep.h"
#include "tune/first_use_check.h"
#include "tune/result.h"
#include "tune/tuner_settings.h"

#include <math.h>

/* The search's candidates may be slower than the pilot's. */
static const double SHARE_OF_CAP = 0.25;

static tune_settings tuning_at(const batch_settings *settings, uint64_t items) {
    tune_settings tuning = tuner_settings(settings->tuner);
    tuning.device = settings->device;
    tuning.size = settings->size;
    tuning.size.extent[settings->problem->batch->extent] = (int64_t)items;
    return tuning;
}

static uint64_t own_items(const hone_problem *problem) {
    return (uint64_t)problem->size.extent[problem->batch->extent];
}

static hone_status step_of_default(const batch_settings *settings, uint64_t *step) {
    instance *sized = NULL;
    hone_config *config = NULL;
    TRY(pipeline_instance(settings, own_items(settings->problem), &sized));
    hone_status status = instance_default(sized, settings->device, NULL, &config);
    status = status == HONE_OK ? pipeline_step(settings, config, step) : status;
    hone_config_release(config);
    instance_release(sized);
    return status;
}

typedef struct pilot_search {
    hone_progress progress;
    void *context;
    bool interrupted;
} pilot_search;

static bool until_one_is_correct(const hone_result *so_far, void *context) {
    pilot_search *state = context;
    state->interrupted |= state->progress && !state->progress(so_far, state->context);
    return !state->interrupted && hone_result_count(so_far, HONE_OUTCOME_OK) == 0;
}

/* The pilot takes a configuration that has run correctly in a worker. That trial is not stored:
 * lookups at small sizes would take it for a winner. */
static hone_status find_safe_config(const batch_settings *settings, hone_config **config) {
    uint64_t step = 0;
    TRY(step_of_default(settings, &step));
    tune_settings tuning = tuning_at(settings, step);
    pilot_search state = {tuning.progress, tuning.progress_context, false};
    tuning.progress = until_one_is_correct;
    tuning.progress_context = &state;
    tuning.jobs = 1;
    hone_db *scratch = NULL;
    hone_result *result = NULL;
    TRY(db_open_in_memory(&scratch));
    hone_status status = tuning_run(&tuning, scratch, &result);
    if (state.interrupted) {
        status = FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
    } else if (hone_result_config(result)) {
        *config = hone_config_retain(hone_result_config(result));
        status = HONE_OK;
    }
    hone_result_release(result);
    hone_db_release(scratch);
    return status;
}

/* The largest size at which the search's launches stay well within the cap. */
static double searchable_items(const hone_batch *pilot, double iterations, uint64_t max_items) {
    const sweep_curve *curve = &pilot->outcome.curve;
    const sweep_point *last = &curve->points[curve->count - 1];
    double longest_ms = last->iteration_ms * iterations;
    for (size_t i = 0; i < pilot->stage_count; i++) {
        longest_ms =
            fmax(longest_ms, pilot->stages[i].kind == HONE_STAGE_KERNEL ? last->stage_ms[i] : 0);
    }
    return fmin((double)last->items * SHARE_OF_CAP * pilot->max_launch_ms / longest_ms,
                (double)max_items);
}

/* Noise may move the load by a step or two, which must not waste an unfinished search. */
static hone_status prefer_stored_load(const batch_settings *settings, hone_db *db, double most,
                                      uint64_t *load) {
    const size_t extent = settings->problem->batch->extent;
    lookup_query query = {settings->name, settings->variant, settings->problem->fingerprint,
                          settings->size, .device = device_identify(settings->device)};
    query.size.extent[extent] = (int64_t)*load;
    lookup_answer answer;
    TRY(lookup_resolve(db, &query, &answer));
    const uint64_t stored = (uint64_t)answer.size.extent[extent];
    query.size.extent[extent] = (int64_t)stored;
    if (answer.match == HONE_MATCH_DEVICE && !answer.stale &&
        shape_equal(&answer.size, &query.size) && stored >= *load / 4 && stored <= *load * 4 &&
        (double)stored <= 2 * most && stored <= settings->limits.max_items) {
        *load = stored;
    }
    hone_config_release(answer.config);
    return HONE_OK;
}

static hone_status run_pilot(const batch_settings *settings, hone_batch *pilot, double *most) {
    TRY(find_safe_config(settings, &pilot->config));
    pipeline stages;
    hone_status status = pipeline_open(&stages, settings, pilot->config);
    const double iterations = status == HONE_OK ? pipeline_searched_iterations(&stages) : 0;
    status = status == HONE_OK ? batch_pilot(&stages.job, &settings->limits, pilot) : status;
    pipeline_close(&stages);
    TRY(status);
    *most = searchable_items(pilot, iterations, settings->limits.max_items);
    return HONE_OK;
}

static hone_status find_full_load(const batch_settings *settings, hone_db *db, uint64_t *load) {
    const uint64_t units = hone_device_limit(settings->device, HONE_LIMIT_COMPUTE_UNITS);
    uint64_t widest = 0;
    double most = 0;
    hone_batch *pilot = NULL;
    TRY(pipeline_widest_step(settings, &widest));
    TRY(batch_create(&pilot));
    const hone_status status = run_pilot(settings, pilot, &most);
    *load = status == HONE_OK ? batch_full_load(pilot, units > 0 ? units : 1, widest, most) : 0;
    hone_batch_release(pilot);
    return status == HONE_OK ? prefer_stored_load(settings, db, most, load) : status;
}

/* The full load of the last sweep, if that still holds; else 0. */
static hone_status recall_full_load(const batch_settings *settings, hone_db *db, uint64_t *load) {
    hone_batch *last = NULL;
    bool exact_size = false;
    const hone_status status = batch_find(db, settings, &exact_size, &last);
    const bool holds =
        last && (!settings->tuner || (exact_size && !last->stale &&
                                      last->max_launch_ms == settings->limits.max_launch_ms &&
                                      last->full_load <= settings->limits.max_items));
    *load = holds ? last->full_load : 0;
    hone_batch_release(last);
    return status == HONE_ERROR_NOT_FOUND ? HONE_OK : status;
}

static hone_status look_up_at(const batch_settings *settings, hone_db *db, uint64_t items,
                              lookup_answer *answer) {
    instance *sized = NULL;
    TRY(pipeline_instance(settings, items, &sized));
    const hone_status status = first_use_lookup(db, sized, settings->device, NULL, answer);
    instance_release(sized);
    return status;
}

/* A sweep runs many sizes, and the winner may be right at the tuned one only. So this looks up the
 * next larger size, where only a configuration that passed at other sizes answers. */
static hone_status look_up(const batch_settings *settings, hone_db *db, uint64_t items,
                           hone_config **config) {
    lookup_answer answer = {0};
    hone_status status = look_up_at(settings, db, items, &answer);
    if (status == HONE_OK && answer.exact_size && answer.step.rank == 0) {
        uint64_t step = 0;
        status = pipeline_step(settings, answer.config, &step);
        hone_config_release(answer.config);
        answer = (lookup_answer){0};
        status = status == HONE_OK ? look_up_at(settings, db, items + step, &answer) : status;
    }
    *config = answer.config;
    return status;
}

hone_status batch_choose_for_problem(const batch_settings *settings, hone_db *db,
                                     hone_batch *batch) {
    uint64_t *load = &batch->full_load;
    TRY(recall_full_load(settings, db, load));
    if (!settings->tuner) {
        return look_up(settings, db, *load > 0 ? *load : own_items(settings->problem),
                       &batch->config);
    }
    TRY(*load > 0 ? HONE_OK : find_full_load(settings, db, load));
    const tune_settings tuning = tuning_at(settings, *load);
    TRY(tuning_run(&tuning, db, &batch->tuning));
    const hone_result *found = batch->tuning;
    if (!found->other_sizes_config && found->size_limit.length > 0) {
        return look_up(settings, db, *load, &batch->config);
    }
    batch->config =
        hone_config_retain(found->other_sizes_config ? found->other_sizes_config : found->config);
    return HONE_OK;
}
