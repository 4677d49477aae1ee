/* What to run on a device that has no results: rankings of the configurations that others ran.
 *
 * There is one for each kernel, size and scope (see device_keys_scope). Its leaders are kept in the
 * database. Every call needs a transaction. */
#ifndef DB_GROUP_DEFAULTS_H
#define DB_GROUP_DEFAULTS_H

#include "base/arena.h"
#include "db/connection.h"
#include "db/device_key.h"

typedef struct ranked_config {
    const char *config;
    int64_t series; /* the latest in which it ran */
    double score;   /* its mean relative speed; 0 where only winners are known */
} ranked_config;

/* Starts as {0}. */
typedef struct ranking {
    ranked_config *items;
    size_t count, capacity;
    size_t length;  /* of the whole ranking, of which these are the first */
    size_t records; /* that went into it */
    arena pool;
} ranking;

void ranking_free(ranking *list);

/* The leaders, or with `deep` a few thousand. Leaders that a store has outdated are computed again
 * if that is quick; otherwise they stand until defaults_update. */
hone_status defaults_load(connection *link, int64_t kernel, const char *size, hone_match level,
                          const char *scope, bool deep, ranking *list);

/* Computes and keeps all that are outdated. */
hone_status defaults_update(connection *link);

/* The same in steps. It counts sizes down from `left`, and starts none once the time is up. */
size_t defaults_count_outdated(connection *link);
hone_status defaults_update_some(connection *link, double seconds, size_t *left);

#endif
