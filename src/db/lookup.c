#include "db/plan.h"

#include "base/log.h"
#include "base/settings.h"
#include "db/handle.h"
#include "db/shipped.h"
#include "db/wanted.h"

#include <stdlib.h>

enum {
    MOST_BARRED_DEFAULTS = 1000
};

typedef struct target {
    hone_db *db;
    const instance *sized;
    const hone_device *device;
    const chain_query *query;
    size_t barred;
} target;

static hone_status fit_to_target(const hone_config *stored, const void *context,
                                 hone_config **fitted) {
    const target *aim = context;
    return instance_adapt(aim->sized, stored, aim->device, fitted);
}

/* Takes anything in the end, so that the search stops. */
static bool is_unbarred(const value_index *point, void *context) {
    target *aim = context;
    if (aim->device && instance_fits(aim->sized, point, aim->device) != HONE_OK) {
        return false;
    }
    hone_config *config = NULL;
    bool barred = false;
    if (space_config(instance_space(aim->sized), point, &config) != HONE_OK ||
        chain_bars(aim->db, aim->query, hone_config_text(config), &barred) != HONE_OK) {
        aim->barred = MOST_BARRED_DEFAULTS;
    }
    hone_config_release(config);
    aim->barred += barred;
    return !barred || aim->barred >= MOST_BARRED_DEFAULTS;
}

static hone_status avoid_barred_default(target *aim, text *doubt, hone_config **config) {
    bool barred = false;
    TRY(chain_bars(aim->db, aim->query, hone_config_text(*config), &barred));
    hone_space *space = instance_space(aim->sized);
    value_index point[SPACE_MAX_PARAMETERS];
    if (!barred || !space_point(space, *config, point)) {
        return HONE_OK;
    }
    text_format(doubt, "%s%s failed on this device", doubt->length ? "; " : "",
                hone_config_text(*config));
    if (space_nearest(space, is_unbarred, aim, point) != HONE_OK ||
        aim->barred >= MOST_BARRED_DEFAULTS) {
        log_warning("%s: the default, %s, failed on this device, and so did the alternatives",
                    aim->query->kernel, hone_config_text(*config));
        return HONE_OK;
    }
    hone_config_release(*config);
    *config = NULL;
    return space_config(space, point, config);
}

static hone_status take_declared(target *aim, hone_config **config) {
    text doubt = {0};
    hone_status status = instance_default(aim->sized, aim->device, &doubt, config);
    status = status == HONE_OK ? avoid_barred_default(aim, &doubt, config) : status;
    if (aim->query->explanation) {
        text_format(aim->query->explanation, "declared: %s%s\n",
                    doubt.length ? "the nearest to the problem's defaults, as "
                                 : "the problem's defaults",
                    text_string(&doubt));
    }
    text_free(&doubt);
    if (status != HONE_OK) {
        hone_config_release(*config);
        *config = NULL;
    }
    return status;
}

void lookup_note_wanted(hone_db *db, const chain_query *query, const chain_answer *answer,
                        const char *problem) {
    if ((answer->match == HONE_MATCH_DEVICE && answer->exact_size) || !settings_record_wanted()) {
        return;
    }
    const db_wanted wanted = {query->kernel, query->variant, query->size, query->device, problem};
    if (db_record_wanted(db, &wanted) != HONE_OK) {
        log_warning("the wanted size of %s was not recorded: %s", query->kernel,
                    hone_error_message());
    }
}

hone_status lookup_problem(hone_db *db, const instance *sized, const hone_device *device,
                           const device_identity *identity, text *explanation,
                           chain_answer *answer) {
    const hone_problem *problem = instance_problem(sized);
    target aim = {.db = db, .sized = sized, .device = device};
    const chain_query query = {.kernel = hone_problem_name(problem),
                               .variant = hone_problem_variant(problem),
                               .fingerprint = problem_fingerprint(problem),
                               .size = *instance_size(sized),
                               .device = *identity,
                               .fit = fit_to_target,
                               .context = &aim,
                               .explanation = explanation};
    aim.query = &query;
    TRY(chain_resolve(db, &query, answer));
    if (!answer->config) {
        TRY(take_declared(&aim, &answer->config));
    }
    if (device) {
        lookup_note_wanted(db, &query, answer, problem_path(problem));
    }
    return HONE_OK;
}

typedef struct plan_request {
    const hone_problem *problem;
    const hone_device *device;
    const shape *size;
    hone_plan **plan;
} plan_request;

static hone_status make_plan(hone_db *db, void *context) {
    const plan_request *request = context;
    const hone_problem *problem = request->problem;
    const hone_device *device = request->device;
    TRY(problem_check_device(problem, device));
    instance *sized = NULL;
    TRY(instance_create(problem, request->size, device, NULL, 0, &sized));
    const device_identity identity = device_identify(device);
    chain_answer answer;
    hone_status status = lookup_problem(db, sized, device, &identity, NULL, &answer);
    status = status == HONE_OK ? plan_create(sized, device, &answer, request->plan) : status;
    instance_release(sized);
    return status;
}

hone_status hone_lookup(hone_db *db, const hone_problem *problem, const hone_device *device,
                        const int64_t *size, size_t rank, hone_plan **plan) {
    REQUIRE(plan != NULL);
    *plan = NULL;
    REQUIRE(problem != NULL && device != NULL);
    plan_key key = {.problem = problem_serial(problem), .device = device};
    TRY(shape_make(size, rank, &key.size));
    TRY(db_or_default(db, &db));
    const plan_epoch epoch = {db->revision, shipped_revision()};
    *plan = plan_cache_find(&db->plans, &key, epoch);
    if (!*plan) {
        TRY(db_ask_or_do_without(db, make_plan, &(plan_request){problem, device, &key.size, plan}));
        plan_cache_add(&db->plans, &key, epoch, *plan);
    }
    return HONE_OK;
}

hone_status hone_prepare(hone_db *db, const hone_problem *problem, hone_queue *queue,
                         const int64_t *size, size_t rank, hone_plan **plan) {
    REQUIRE(plan != NULL);
    *plan = NULL;
    REQUIRE(problem != NULL && queue != NULL);
    hone_plan *plain = NULL;
    TRY(hone_lookup(db, problem, hone_queue_device(queue), size, rank, &plain));
    shared_program *program = NULL;
    hone_plan *made = malloc(sizeof *made);
    const hone_status status = made ? shared_program_get(queue, plain, &program) : FAIL_MEMORY();
    if (status != HONE_OK) {
        error_prefix("%s with %s", hone_problem_name(problem),
                     hone_config_text(plain->answer.config));
        hone_plan_release(plain);
        free(made);
        return status;
    }
    *made = (hone_plan){.owners = 1,
                        .problem = plain->problem,
                        .answer = plain->answer,
                        .laid = plain->laid,
                        .plain = plain,
                        .program = program};
    *plan = made;
    return HONE_OK;
}
