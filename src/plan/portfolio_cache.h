/* The portfolios that a database handle has loaded, so that a new size costs no query. */
#ifndef PLAN_PORTFOLIO_CACHE_H
#define PLAN_PORTFOLIO_CACHE_H

#include "lookup/class_portfolio.h"
#include "plan/plan.h"

typedef struct plan_request {
    hone_db *db;
    plan_epoch epoch;
    const hone_problem *problem;
    const hone_device *device;
    shape size;
} plan_request;

typedef struct member_pick {
    bool loaded; /* the cache knows the class, if only that it has no portfolio */

    /* The caller's to free. Without a configuration, only a full lookup can answer. */
    lookup_answer answer;
    launch_spec spec;
    unsigned passed; /* the first-use checks that it was marked with */
} member_pick;

/* Takes over `choice`, which is NULL for a class without a portfolio. Without memory it remembers
 * nothing. */
void portfolio_cache_add(const plan_request *request, class_portfolio *choice);

/* The best member that is admitted, and is not marked as failed. */
hone_status portfolio_cache_choose(const plan_request *request, member_pick *pick);

/* Remembers the first-use checks that a member has passed, or with none that it fails at every
 * size. */
void portfolio_cache_mark(const plan_request *request, size_t member, unsigned passed);

#endif
