/* hone_prepare_portfolio: checking and building every member ahead of use. */
#include "lookup/class_portfolio.h"
#include "runner/idle_workers.h"
#include "tune/first_use_check.h"

typedef struct portfolio_build {
    const instance *sized;
    hone_queue *queue;
    class_portfolio *choice;
    hone_plan *plan; /* which keeps the others alive */
} portfolio_build;

static hone_status load(hone_db *db, void *context) {
    portfolio_build *build = context;
    const hone_device *device = hone_queue_device(build->queue);
    const device_identity identity = device_identify(device);
    return class_portfolio_load(db, build->sized, device, &identity, &build->choice);
}

static hone_status keep_built(portfolio_build *build, const instance *sized,
                              const lookup_answer *answer) {
    const hone_device *device = hone_queue_device(build->queue);
    bool usable = false;
    const hone_status status = first_use_check(sized, device, answer, &usable);
    if (status != HONE_OK || !usable) {
        hone_config_release(answer->config);
        return status;
    }
    hone_plan *plain = NULL;
    hone_plan *prepared = NULL;
    TRY(plan_create(sized, device, answer, &plain));
    TRY(plan_prepare(plain, build->queue, &prepared));
    prepared->next = build->plan->next;
    build->plan->next = prepared;
    return HONE_OK;
}

static hone_status build_members(portfolio_build *build) {
    shape size;
    for (size_t i = 0; class_portfolio_example(build->choice, i, &size); i++) {
        instance *sized = NULL;
        TRY(instance_resize(build->sized, &size, &sized));
        member_walk walk = {size, .skipped = ~(1U << i)};
        lookup_answer answer;
        hone_status status = class_portfolio_next(build->choice, &walk, &answer, NULL);
        status = status == HONE_OK && answer.config ? keep_built(build, sized, &answer) : status;
        instance_release(sized);
        TRY(status);
    }
    return HONE_OK;
}

hone_status hone_prepare_portfolio(hone_db *db, const hone_problem *problem, hone_queue *queue,
                                   const int64_t *size, size_t rank, hone_plan **plan) {
    TRY(hone_prepare(db, problem, queue, size, rank, plan));
    shape asked;
    instance *sized = NULL;
    hone_status status = shape_make(size, rank, &asked);
    if (status == HONE_OK) {
        status = instance_create(problem, &asked, hone_queue_device(queue), NULL, 0, &sized);
    }
    portfolio_build build = {sized, queue, .plan = *plan};
    status = status == HONE_OK ? db_ask_or_do_without(db, load, &build) : status;
    if (status == HONE_OK && build.choice) {
        idle_workers_open();
        status = build_members(&build);
        idle_workers_close();
    }
    class_portfolio_free(build.choice);
    instance_release(sized);
    if (status != HONE_OK) {
        hone_plan_release(*plan);
        *plan = NULL;
    }
    return status;
}
