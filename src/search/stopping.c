#include "search/stopping.h"

#include <stdio.h>

/* A larger space hides its gains longer, and a search that needed long for its last gain will need
 * long for the next. */
static const struct patience {
    double tries_per_bit, share_of_past;
} patience_of[] = {
    [HONE_EFFORT_QUICK] = {2, 0.25},
    [HONE_EFFORT_NORMAL] = {6, 0.5},
    [HONE_EFFORT_THOROUGH] = {24, 1},
};

enum {
    LEAST_BITS = 8,
    PATIENCE_WITHOUT_SUCCESS = 3
};

static double size_in_bits(const search_domain *domain) {
    if (domain->points) {
        return log2((double)domain->count);
    }
    double bits = 0;
    for (size_t i = 0; i < domain->width; i++) {
        bits += log2((double)domain->axes[i].count);
    }
    return bits;
}

size_t stopping_point(const search_domain *domain, const observations *past, hone_effort effort) {
    const struct patience *patience = &patience_of[effort];
    const double least = patience->tries_per_bit * fmax(size_in_bits(domain), LEAST_BITS);
    if (past->best_count == 0) {
        return (size_t)(least * PATIENCE_WITHOUT_SUCCESS);
    }
    return past->progress_at +
           (size_t)fmax(least, patience->share_of_past * (double)past->progress_at);
}

void stopping_explain(const observations *past, char *reason, size_t bytes) {
    if (past->best_count == 0) {
        snprintf(reason, bytes, "none of %zu configurations worked", past->told_count);
    } else {
        snprintf(reason, bytes, "the last %zu of %zu tries gained less than 1%%",
                 past->told_count - past->progress_at, past->told_count);
    }
}
