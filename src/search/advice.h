/* What all the priors together advise: which points to open with, and what to expect of any. */
#ifndef SEARCH_ADVICE_H
#define SEARCH_ADVICE_H

#include "search/witness.h"

enum {
    ADVICE_MOST_WITNESSES = 16,
    ADVICE_MOST_OPENINGS = 4
};

typedef struct advice {
    domain *area;
    features traits;
    witness witnesses[ADVICE_MOST_WITNESSES];
    size_t witness_count;
    point_set favourites;                  /* valid points that do well in the priors */
    size_t openings[ADVICE_MOST_OPENINGS]; /* numbers of favourites */
    size_t opening_count;
} advice;

/* The domain and the priors must outlive it. Without priors it has no witness. */
hone_status advice_create(domain *area, const priors *known, advice **made);
void advice_free(advice *self);

/* The first opening that has not been tried, if any. The very first has the best geometric mean of
 * relative speed; each later one best serves the sources that those before it serve badly. */
bool advice_open(const advice *self, const history *past, value_index *point);

#endif
