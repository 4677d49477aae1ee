/* Costs measured elsewhere, moved onto the points of this space. */
#ifndef SEARCH_PRIORS_H
#define SEARCH_PRIORS_H

#include "base/string_set.h"
#include "search/domain.h"

typedef struct prior_record {
    double cost; /* INFINITY for a failure */
    bool exact;  /* it had every parameter, with a value of the space */
} prior_record;

/* A record has the number of its point, which may break the conditions. */
typedef struct prior_source {
    bool has[SPACE_MAX_PARAMETERS]; /* where it lacks a parameter, points hold the middle value */
    point_set points;
    prior_record *records;
    size_t capacity;
} prior_source;

/* Starts as {0}. */
typedef struct prior_set {
    prior_source *sources;
    size_t count, capacity;
    string_set names; /* of the sources, in the same order */
} prior_set;

/* A number outside the space counts for the nearest value. Of records that map to one point, an
 * exact one is kept, else the cheapest. */
hone_status priors_add(prior_set *priors, const search_domain *domain, const char *name,
                       const hone_config *config, double cost);

/* The number of the record that matches on the parameters that the source has, or POINT_ABSENT. */
size_t priors_find(const prior_source *source, const search_domain *domain,
                   const value_index *point);
void priors_free(prior_set *priors);

#endif
