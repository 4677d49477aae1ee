/* What one source of priors says of any point, measured by it or not.
 *
 * Its answer is a standing: the square root of the share of its records that are cheaper, so 0 for
 * its best and 1 for its worst. */
#ifndef SEARCH_WITNESS_H
#define SEARCH_WITNESS_H

#include "search/features.h"
#include "search/gp.h"
#include "search/priors.h"

typedef struct witness {
    const prior_source *source; /* NULL if it pools the winners of several */
    size_t count, successes;
    uint32_t *ranking; /* records, the cheapest first */
    float *standings;  /* by record */
    bool coherent;     /* false if like configurations show no like costs */
    gp smoother;       /* for points without a record */
    float *coefficients;
} witness;

/* Learns from up to `sample` records. Call witness_free whatever the status. */
hone_status witness_create(const prior_source *source, const features *traits, size_t sample,
                           witness *made);

/* A witness for whom the more of these points are near, the better. */
hone_status witness_pool(const value_index *winners, size_t count, size_t width,
                         const features *traits, witness *made);
void witness_free(witness *self);

/* For up to LANES points, one after another. */
void witness_judge(witness *self, const domain *area, const features *traits,
                   const value_index *points, size_t count, float standings[LANES]);

/* The standing assumed far from all records. */
#define WITNESS_UNKNOWN 0.85F

/* The speed at a standing, as a fraction of the source's best. */
float witness_speed(const witness *self, float standing);

#endif
