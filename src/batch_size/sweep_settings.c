#include "batch_size/sweep_settings.h"

#include "problem/problem.h"
#include "tune/tuner_settings.h"

#include <jansson.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

struct hone_sweep {
    pthread_mutex_t lock;
    arena pool;
    batch_settings settings;
};

#define SET(sweep, field, to)                                                                      \
    (pthread_mutex_lock(&(sweep)->lock), (sweep)->settings.field = (to),                           \
     pthread_mutex_unlock(&(sweep)->lock), HONE_OK)

/* Sizes stay exact as reals, and in JSON. */
static const uint64_t LARGEST_COUNT = (uint64_t)1 << 52U;

static hone_status create(const char *name, const char *variant, hone_sweep **sweep) {
    hone_sweep *made = calloc(1, sizeof *made);
    REQUIRE_MEMORY(made);
    pthread_mutex_init(&made->lock, NULL);
    made->settings = (batch_settings){.name = arena_string(&made->pool, name),
                                      .variant = arena_string(&made->pool, variant),
                                      .limits = SWEEP_DEFAULT_LIMITS};
    if (!made->settings.name || !made->settings.variant) {
        hone_sweep_release(made);
        return FAIL_MEMORY();
    }
    *sweep = made;
    return HONE_OK;
}

hone_status batch_size_of(const hone_problem *problem, const int64_t *extents, size_t rank,
                          shape *size) {
    if (!problem->batch) {
        return FAIL(HONE_ERROR_INPUT,
                    "%s: Hone.Batch is missing; at the least it names the extent to sweep, as in "
                    "\"Batch\": {\"Size\": \"%s\"}",
                    problem->label,
                    problem->size_name_count > 0
                        ? problem->variable_names[problem_size_variable(problem) + 1]
                        : "items");
    }
    if (rank != 0 && rank != problem->size.rank) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s: the problem's size has %zu extents, not %zu",
                    problem->label, problem->size.rank, rank);
    }
    *size = problem->size;
    TRY(rank > 0 ? shape_make(extents, rank, size) : HONE_OK);
    size->extent[problem->batch->extent] = 0;
    return HONE_OK;
}

hone_status hone_sweep_create(const hone_problem *problem, hone_sweep **sweep) {
    REQUIRE(sweep != NULL);
    *sweep = NULL;
    REQUIRE(problem != NULL);
    shape size;
    TRY(batch_size_of(problem, NULL, 0, &size));
    TRY(create(problem->name, problem->variant, sweep));
    (*sweep)->settings.problem = problem_retain(problem);
    (*sweep)->settings.size = size;
    return HONE_OK;
}

hone_status hone_sweep_create_custom(const char *name, const char *variant,
                                     hone_prepare_job prepare, hone_run_stage run, void *context,
                                     hone_sweep **sweep) {
    REQUIRE(sweep != NULL);
    *sweep = NULL;
    REQUIRE(name != NULL && *name != '\0' && run != NULL);
    TRY(create(name, variant ? variant : "", sweep));
    (*sweep)->settings.custom = (custom_job){prepare, run, context, .step = 1};
    return HONE_OK;
}

void hone_sweep_release(hone_sweep *sweep) {
    if (sweep) {
        hone_problem_release((hone_problem *)sweep->settings.problem);
        hone_space_release(sweep->settings.custom.space);
        expr_release((expr *)sweep->settings.custom.group);
        arena_free(&sweep->pool);
        pthread_mutex_destroy(&sweep->lock);
        free(sweep);
    }
}

batch_settings sweep_settings(hone_sweep *sweep) {
    pthread_mutex_lock(&sweep->lock);
    const batch_settings settings = sweep->settings;
    pthread_mutex_unlock(&sweep->lock);
    return settings;
}

void sweep_watch(hone_sweep *sweep, const volatile sig_atomic_t *interrupt) {
    (void)SET(sweep, interrupt, interrupt);
}

void sweep_set_proxy(hone_sweep *sweep, const struct pipeline_proxy *proxy) {
    (void)SET(sweep, proxy, proxy);
}

static hone_status require_kind(const hone_sweep *sweep, bool custom, const char *function) {
    if (!sweep || (sweep->settings.problem == NULL) != custom) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s needs a sweep from hone_sweep_create%s", function,
                    custom ? "_custom" : "");
    }
    return HONE_OK;
}

hone_status hone_sweep_set_device(hone_sweep *sweep, const hone_device *device) {
    REQUIRE(sweep != NULL && device != NULL);
    TRY(sweep->settings.problem ? problem_check_device(sweep->settings.problem, device) : HONE_OK);
    return SET(sweep, device, device);
}

hone_status hone_sweep_set_max_launch(hone_sweep *sweep, double milliseconds) {
    REQUIRE(sweep != NULL && milliseconds > 0 && isfinite(milliseconds));
    return SET(sweep, limits.max_launch_ms, milliseconds);
}

hone_status hone_sweep_set_tolerance(hone_sweep *sweep, double share) {
    REQUIRE(sweep != NULL && share > 0 && share < 1);
    return SET(sweep, limits.tolerance, share);
}

hone_status hone_sweep_set_max_items(hone_sweep *sweep, uint64_t items) {
    REQUIRE(sweep != NULL && items > 0);
    return SET(sweep, limits.max_items, items < LARGEST_COUNT ? items : LARGEST_COUNT);
}

hone_status hone_sweep_set_time_limit(hone_sweep *sweep, double seconds) {
    REQUIRE(sweep != NULL && seconds > 0 && isfinite(seconds));
    return SET(sweep, limits.seconds, seconds);
}

hone_status hone_sweep_set_verify(hone_sweep *sweep, bool verify) {
    REQUIRE(sweep != NULL);
    return SET(sweep, verify, verify);
}

hone_status hone_sweep_set_size(hone_sweep *sweep, const int64_t *size, size_t rank) {
    TRY(require_kind(sweep, false, __func__));
    shape given;
    TRY(batch_size_of(sweep->settings.problem, size, rank, &given));
    return SET(sweep, size, given);
}

hone_status hone_sweep_set_tuner(hone_sweep *sweep, hone_tuner *tuner) {
    TRY(require_kind(sweep, false, __func__));
    if (tuner && tuner_settings(tuner).problem != sweep->settings.problem) {
        return FAIL(HONE_ERROR_ARGUMENT, "the tuner is of another problem than the sweep");
    }
    return SET(sweep, tuner, tuner);
}

static hone_status add_stage_locked(hone_sweep *sweep, sweep_stage stage) {
    custom_job *job = &sweep->settings.custom;
    if (job->stage_count == SWEEP_MAX_STAGES) {
        return FAIL(HONE_ERROR_ARGUMENT, "a job has at most %d stages", SWEEP_MAX_STAGES);
    }
    for (size_t i = 0; stage.kind == HONE_STAGE_LOOP && i < job->stage_count; i++) {
        if (job->stages[i].kind == HONE_STAGE_LOOP) {
            return FAIL(HONE_ERROR_ARGUMENT, "the job has a loop already: %s", job->stages[i].name);
        }
    }
    stage.name = arena_string(&sweep->pool, stage.name);
    REQUIRE_MEMORY(stage.name);
    job->stages[job->stage_count++] = stage;
    return HONE_OK;
}

hone_status hone_sweep_add_stage(hone_sweep *sweep, const char *name, hone_stage_kind kind,
                                 uint64_t iterations) {
    TRY(require_kind(sweep, true, __func__));
    REQUIRE(name != NULL && kind >= HONE_STAGE_TRANSFER && kind <= HONE_STAGE_LOOP);
    iterations = kind == HONE_STAGE_LOOP ? iterations : 0;
    REQUIRE(iterations <= LARGEST_COUNT);
    json_t *spelled = json_string(name);
    json_decref(spelled);
    if (!spelled) {
        return FAIL(HONE_ERROR_ARGUMENT, "a stage's name must be UTF-8");
    }
    pthread_mutex_lock(&sweep->lock);
    const hone_status status = add_stage_locked(sweep, (sweep_stage){name, kind, iterations});
    pthread_mutex_unlock(&sweep->lock);
    return status;
}

hone_status hone_sweep_set_step(hone_sweep *sweep, uint64_t items) {
    TRY(require_kind(sweep, true, __func__));
    REQUIRE(items > 0 && items <= LARGEST_COUNT);
    return SET(sweep, custom.step, items);
}

hone_status hone_sweep_set_space(hone_sweep *sweep, hone_space *space, const char *group,
                                 uint64_t budget) {
    TRY(require_kind(sweep, true, __func__));
    REQUIRE(space != NULL);
    const char *names[SPACE_MAX_PARAMETERS];
    const size_t count = space_parameter_count(space);
    for (size_t i = 0; i < count; i++) {
        names[i] = space_parameter_at(space, i)->name;
    }
    expr *compiled = NULL;
    TRY_WITHIN(group ? expr_compile(group, names, count, &compiled) : HONE_OK, "the group, %s",
               group);
    pthread_mutex_lock(&sweep->lock);
    custom_job *job = &sweep->settings.custom;
    const bool first = !job->space; /* a run may be using an earlier one */
    if (first) {
        job->space = space_retain(space);
        job->group = compiled;
        job->budget = budget;
    }
    pthread_mutex_unlock(&sweep->lock);
    if (!first) {
        expr_release(compiled);
        return FAIL(HONE_ERROR_ARGUMENT, "the job has a space already");
    }
    return HONE_OK;
}
