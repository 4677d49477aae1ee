/* Jobs that run through the application's callbacks, and the search for their parameters. */
#include "batch_size/sweep_api.h"

#include "base/clock.h"
#include "base/text.h"
#include "space/space.h"

#include <math.h>
#include <string.h>

enum {
    FINALISTS = 4,
    FINAL_ROUNDS = 3,
    SAMPLED_GROUPS = 256
};

/* For a callback that failed without leaving a message. */
static hone_status explain(hone_status status, const char *culprit) {
    if (status != HONE_OK && !*hone_error_message()) {
        hone_set_error_message("%s failed with status %d", culprit, (int)status);
    }
    return status;
}

static hone_status prepare(uint64_t items, double *milliseconds, void *context) {
    const custom_run *run = context;
    *milliseconds = 0;
    if (run->custom->prepare) {
        hone_set_error_message("%s", "");
        const double start = clock_seconds();
        TRY(explain(run->custom->prepare(items, run->config, run->custom->context),
                    "preparing the job"));
        *milliseconds = (clock_seconds() - start) * 1e3;
    }
    return HONE_OK;
}

static hone_status run_stage(const hone_stage_call *call, double *milliseconds, void *context) {
    const custom_run *run = context;
    const char *name = run->job.stages[call->stage].name;
    hone_stage_call configured = *call;
    configured.config = run->config;
    hone_set_error_message("%s", "");
    *milliseconds = 0;
    const double start = clock_seconds();
    TRY(explain(run->custom->run(&configured, milliseconds, run->custom->context), name));
    if (*milliseconds == 0) {
        *milliseconds = (clock_seconds() - start) * 1e3;
    }
    return *milliseconds >= 0 && *milliseconds < 1e12
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT, "%s gave a time that is negative or not finite", name);
}

static hone_status step_at(const custom_job *custom, const value_index *point, uint64_t *step) {
    value variables[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < space_parameter_count(custom->space); i++) {
        variables[i] = space_parameter_at(custom->space, i)->values[point[i]];
    }
    arena pool = {0};
    value result = {.kind = VALUE_INTEGER, .integer = 1};
    int64_t group = 0;
    hone_status status =
        custom->group ? expr_evaluate(custom->group, variables, &pool, &result) : HONE_OK;
    status = status == HONE_OK ? value_to_integer(&result, &group) : status;
    arena_free(&pool);
    if (status == HONE_OK && (group < 1 || (double)group * (double)custom->step > 0x1p52)) {
        status = FAIL(HONE_ERROR_ARGUMENT, "it is less than 1, or too large");
    }
    *step = custom->step * (uint64_t)group;
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "the group");
}

hone_status custom_open(custom_run *run, const custom_job *custom, const hone_config *config) {
    *run = (custom_run){{.stage_count = custom->stage_count,
                         .step = custom->step,
                         .prepare = prepare,
                         .run = run_stage,
                         .context = run},
                        custom,
                        config};
    memcpy(run->job.stages, custom->stages, sizeof custom->stages);
    value_index point[SPACE_MAX_PARAMETERS];
    return config && space_point(custom->space, config, point)
               ? step_at(custom, point, &run->job.step)
               : HONE_OK;
}

typedef struct finalist {
    hone_config *config;
    double cost;
} finalist;

typedef struct custom_search {
    const batch_settings *settings;
    hone_search *search;
    uint64_t load;
    finalist best[FINALISTS]; /* the cheapest first */
    text failure;             /* the first */
} custom_search;

static hone_status widest_step(const custom_job *custom, uint64_t *widest) {
    random_state random = {0};
    *widest = 0;
    for (size_t i = 0; i < SAMPLED_GROUPS; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        uint64_t step = 0;
        TRY(space_sample(custom->space, &random, point));
        TRY(step_at(custom, point, &step));
        *widest = step > *widest ? step : *widest;
    }
    return HONE_OK;
}

static hone_status find_load(custom_search *state, const sweep_job *job) {
    const batch_settings *settings = state->settings;
    uint64_t widest = 0;
    hone_batch *pilot = NULL;
    TRY(widest_step(&settings->custom, &widest));
    TRY(batch_create(&pilot));
    const hone_status status = batch_pilot(job, &settings->limits, pilot);
    if (status == HONE_OK) {
        state->load = batch_full_load(pilot, settings->custom.step, widest,
                                      (double)settings->limits.max_items);
    }
    hone_batch_release(pilot);
    return status;
}

static hone_status time_per_item(custom_search *state, const hone_config *config, double *cost) {
    const sweep_limits *limits = &state->settings->limits;
    custom_run run;
    TRY(custom_open(&run, &state->settings->custom, config));
    TRY(state->load > 0 ? HONE_OK : find_load(state, &run.job));
    const uint64_t steps = state->load / run.job.step;
    const uint64_t items = (steps > 0 ? steps : 1) * run.job.step;
    TRY(sweep_time_one(&run.job, limits, items, cost));
    *cost /= (double)items;
    return HONE_OK;
}

/* A configuration that fails costs infinitely much. */
static hone_status try_config(custom_search *state, const hone_config *config, double *cost) {
    const hone_status status = time_per_item(state, config, cost);
    if (status == HONE_OK || status == HONE_ERROR_INTERRUPTED) {
        return status;
    }
    *cost = INFINITY;
    if (state->failure.length == 0) {
        text_format(&state->failure, "%s: %s", hone_config_text(config), hone_error_message());
    }
    return HONE_OK;
}

/* Takes over the configuration. */
static void rank(custom_search *state, finalist entry) {
    for (finalist *place = state->best; place < state->best + FINALISTS; place++) {
        if (entry.cost < place->cost) {
            const finalist displaced = *place;
            *place = entry;
            entry = displaced;
        }
    }
    hone_config_release(entry.config);
}

static hone_status explore(custom_search *state) {
    TRY(hone_search_create(state->settings->custom.space, &state->search));
    TRY(hone_search_set_budget(state->search, state->settings->custom.budget));
    for (;;) {
        finalist entry = {NULL, INFINITY};
        TRY(hone_search_ask(state->search, &entry.config));
        if (!entry.config) {
            return HONE_OK;
        }
        hone_status status = try_config(state, entry.config, &entry.cost);
        status =
            status == HONE_OK ? hone_search_tell(state->search, entry.config, entry.cost) : status;
        rank(state, entry);
        TRY(status);
    }
}

/* In turn, so that drifting clocks and one lucky sample decide nothing. */
static hone_status run_finals(custom_search *state, hone_config **winner) {
    double sums[FINALISTS] = {0};
    for (size_t turn = 0; turn < (size_t)FINAL_ROUNDS * FINALISTS; turn++) {
        const size_t i = turn % FINALISTS;
        double cost = INFINITY;
        TRY(state->best[i].config ? try_config(state, state->best[i].config, &cost) : HONE_OK);
        sums[i] += cost;
    }
    size_t best = 0;
    for (size_t i = 1; i < FINALISTS; i++) {
        best = sums[i] < sums[best] ? i : best;
    }
    if (isinf(sums[best])) {
        return FAIL(HONE_ERROR_NO_RESULT, "no configuration of %s ran; the first failure: %s",
                    state->settings->name, text_string(&state->failure));
    }
    *winner = hone_config_retain(state->best[best].config);
    return HONE_OK;
}

hone_status batch_choose_for_custom(const batch_settings *settings, hone_batch *batch) {
    custom_search state = {.settings = settings};
    for (size_t i = 0; i < FINALISTS; i++) {
        state.best[i].cost = INFINITY;
    }
    hone_status status = explore(&state);
    status = status == HONE_OK ? run_finals(&state, &batch->config) : status;
    batch->full_load = state.load;
    for (size_t i = 0; i < FINALISTS; i++) {
        hone_config_release(state.best[i].config);
    }
    hone_search_release(state.search);
    text_free(&state.failure);
    return status;
}
