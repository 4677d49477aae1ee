/* Ranking configurations by their geometric mean speed over a group of devices, relative to each
 * device's winner. Where only winners are known, their medoid comes first. */
#ifndef DB_RANKING_H
#define DB_RANKING_H

#include "db/group_defaults.h"
#include "db/record.h"

/* A series of the group. */
typedef struct ranked_series {
    int64_t id;
    db_series series;
    device_keys keys;
    bool confirmed;
    const char *scope; /* NULL if it has none at the level being ranked */
} ranked_series;

/* Memory that one ranking leaves to the next. Starts as {0}. */
typedef struct ranking_workspace {
    struct config_score *scores;
    size_t count, capacity;
    uint32_t *score_of_config; /* an index plus 1, by the configuration's id */
    size_t config_limit;
    struct relative_speed *speeds;
    size_t speed_capacity;
    double *global_points; /* by id: points in the latest global ranking */
    double global_weight;  /* of its devices; 0 if there was none */
} ranking_workspace;

/* The order that ranking_compute needs: each device and back end together, its best series first.
 */
int ranked_series_compare(const ranked_series *a, const ranked_series *b);

/* Ranks at least the `most` best. A vendor's ranking draws on the global one before it. */
hone_status ranking_compute(ranking_workspace *workspace, connection *link, hone_match level,
                            ranked_series *const *members, size_t count, size_t most,
                            ranking *list);
void ranking_workspace_free(ranking_workspace *workspace);

/* For each configuration, the sum of its distances to all of them: over the parameters, the
 * difference of log2(1 + value) between numbers, and 1 between other values that differ. */
hone_status medoid_distances(const char *const *configs, size_t count, double *distances);

#endif
