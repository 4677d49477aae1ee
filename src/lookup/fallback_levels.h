/* Tries the device, architecture, vendor and global levels. docs/database.md has the outline. */
#ifndef LOOKUP_FALLBACK_LEVELS_H
#define LOOKUP_FALLBACK_LEVELS_H

#include "base/text.h"
#include "db/store.h"
#include <hone/lookup.h>

/* The check of a series that times members of a portfolio, which have passed theirs. */
#define CHECKED_IN_USE "in use"

/* Whether it has passed only the check that every candidate gets, though its run had a winner's. */
static inline bool record_owes_launches(const db_series *series, const db_record *record) {
    return *series->check && strcmp(series->check, CHECKED_IN_USE) != 0 && !record->verified &&
           !record->size_step;
}

struct goal;

typedef struct lookup_query {
    const char *kernel, *variant;
    const char *fingerprint; /* "" for the latest tuned source */
    shape size;
    device_identity device; /* an unknown back end or driver makes nothing stale */
    hone_match first_level;
    bool as_suggestion;  /* it will be checked, so it may be one that is right at one size only */
    bool checks_shipped; /* an answer may be a shipped one that `owes_sizes` */

    /* May be NULL. Gives the form in which a stored configuration can be used, or
     * HONE_ERROR_NOT_FOUND with the reason. */
    hone_status (*fit)(const hone_config *stored, const void *context, hone_config **fitted);
    const void *context;

    const struct instance
        *sized; /* may be NULL; for the problem's own metrics, and its tolerance */
    const struct goal_request *goal; /* set by lookup_resolve_goal */

    text *explanation; /* may be NULL; receives a line for each step */
} lookup_query;

typedef struct lookup_answer {
    hone_config *config; /* the caller's to release; NULL, and `declared`, if nothing is stored */
    hone_match match;
    bool exact_size, stale;
    bool checked;         /* with this source, at this size or at awkward ones */
    bool owes_sizes;      /* the caller must check it at awkward sizes */
    bool owes_check;      /* it was imported, or checked with another source or other parameters */
    bool owes_launches;   /* it has had only a candidate's checks, as after an interrupted run */
    bool only_this_size;  /* the caller has checked it at the asked size alone */
    bool misses_goal;     /* time has decided, as the objective was not measured */
    bool has_shipped;     /* a library ships results for this kernel; set whatever the answer */
    shape step;           /* it passed at awkward multiples of this; of rank 0 if at none */
    shape tuned_only_at;  /* of rank 0, or the size of a result that was refused for its step */
    shape size;           /* that it was measured at */
    double time_ms;       /* at the device level, if known; else 0 */
    measurement measured; /* likewise */
    char metrics[METRIC_LIST_BYTES];

    bool shipped, other_source, other_backend; /* of the series that it came from */
    bool from_stand_in;                        /* that series is a held device's */
    bool from_portfolio;                       /* then `size` is one at which it was checked */
    size_t member;                             /* its index there */
} lookup_answer;

hone_status lookup_resolve(hone_db *db, const lookup_query *query, lookup_answer *answer);

/* Only the device's own results answer for a goal. If none has its metrics, an absolute bound makes
 * that HONE_ERROR_NO_RESULT; otherwise the answer is empty, for the caller to look up by time. */
hone_status lookup_resolve_goal(hone_db *db, const lookup_query *query, const struct goal *aim,
                                lookup_answer *answer);

/* Whether the device's stored failures exclude a configuration, as they would a stored one. */
hone_status lookup_excludes(hone_db *db, const lookup_query *query, const char *config,
                            bool *excluded);

#endif
