/* hone_lookup and hone_prepare: from a problem and a size to a cached plan. */
#include "db/handle.h"
#include "db/shipped_results.h"
#include "tune/first_use_check.h"

#include <stdlib.h>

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
    lookup_answer answer;
    hone_status status = first_use_lookup(db, sized, device, NULL, &answer);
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
                        .spec = plain->spec,
                        .plain = plain,
                        .program = program};
    *plan = made;
    return HONE_OK;
}
