/* The lookup for a problem: a stored configuration or a portfolio's member that fits it, else its
 * declared defaults. */
#ifndef LOOKUP_FOR_PROBLEM_H
#define LOOKUP_FOR_PROBLEM_H

#include "lookup/fallback_levels.h"
#include "problem/instance.h"
#include "select/portfolio.h"

/* For a caller that checks the answer before using it. */
typedef struct lookup_checker {
    string_set failed; /* one of these answers only if nothing else is valid */
    bool skips_stored;
    bool checks_shipped; /* as in lookup_query */
} lookup_checker;

/* Tries every level, down to the declared defaults. `device` is NULL for one that is only
 * described, and then no limits apply. `checks` and `explanation` may be NULL. */
hone_status lookup_problem(hone_db *db, const instance *sized, const hone_device *device,
                           const device_identity *identity, const lookup_checker *checks,
                           text *explanation, lookup_answer *answer);

/* All the members of the portfolio that may answer at this size, the best first. Their
 * configurations are the caller's to release, also on failure. */
hone_status lookup_members(hone_db *db, const instance *sized, const hone_device *device,
                           lookup_answer answers[PORTFOLIO_MAX_MEMBERS], size_t *count);

/* Records the size as wanted, if the user has opted in and the answer is not the device's own for
 * it. A failure is only a warning. */
void lookup_note_wanted(hone_db *db, const lookup_query *query, const lookup_answer *answer,
                        const char *problem);

#endif
