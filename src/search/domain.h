/* A space as the strategies see it: ordered values, and ways to draw points. */
#ifndef SEARCH_DOMAIN_H
#define SEARCH_DOMAIN_H

#include "search/observations.h"

/* One parameter's values in numeric order, or as given if some are not numbers. Parameters
 * with equal lists share these tables. */
typedef struct domain_axis {
    size_t count;
    const double *numbers;      /* by value index; NULL unless all are numbers */
    const value_index *rank;    /* of each value in the order */
    const value_index *by_rank; /* the value index at each rank */
} domain_axis;

typedef struct search_domain {
    hone_space *space;
    size_t width;
    domain_axis axes[SPACE_MAX_PARAMETERS];
    size_t varying[SPACE_MAX_PARAMETERS]; /* the parameters with more than one value */
    size_t varying_count;
    const value_index *points; /* NULL if the space is too large to list */
    size_t count;
    random_state random;
    arena pool; /* also for all else that lives as long as the search */

    bool sampling_is_slow; /* so a random walk from the latest sample replaces it */
    value_index latest[SPACE_MAX_PARAMETERS];

    uint32_t *remaining; /* numbers of listed points; the first `removed` are known to be tried */
    size_t removed;
    value_index cursor[SPACE_MAX_PARAMETERS];
    size_t cursor_steps;
    bool cursor_ended;
} search_domain;

/* Retains the space. Call domain_close whatever the status. */
hone_status domain_open(search_domain *domain, hone_space *space);
void domain_close(search_domain *domain);

void domain_copy(const search_domain *domain, value_index *to, const value_index *from);

/* A point on which a condition cannot be evaluated is not valid. */
bool domain_valid(const search_domain *domain, const value_index *point);

/* A random valid point, tried or not. False if sampling found none. */
bool domain_sample(search_domain *domain, value_index *point);

/* Mutates until the point is valid and untried, changing more as attempts fail. False, with the
 * point changed, if a few attempts find none. */
bool domain_neighbour(search_domain *domain, const observations *past, value_index *point);

/* An untried point, in order or at random, which the caller must then try. `found` is false only
 * if there is none. */
hone_status domain_next(search_domain *domain, const observations *past, value_index *point,
                        bool *found);
hone_status domain_draw(search_domain *domain, const observations *past, value_index *point,
                        bool *found);

/* From 0 to count - 1, mostly near 0. */
size_t domain_favour_first(search_domain *domain, size_t count);

#endif
