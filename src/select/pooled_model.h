/* A model of the terms that all tilings share, fitted to many candidates' times together. */
#ifndef SELECT_POOLED_MODEL_H
#define SELECT_POOLED_MODEL_H

#include "select/table_state.h"

enum {
    POOLED_MAX_SAMPLES = 1000,
    POOLED_MAX_TERMS = 112
};

/* A row is a sample's terms over its time. */
typedef struct pooled_samples {
    size_t measured; /* in the table, when they were taken */
    size_t rows, columns;
    size_t candidate[POOLED_MAX_SAMPLES];
    double weight[POOLED_MAX_SAMPLES];
    double matrix[POOLED_MAX_SAMPLES * POOLED_MAX_TERMS],
        weighted[POOLED_MAX_SAMPLES * POOLED_MAX_TERMS];
} pooled_samples;

/* Takes the table's samples anew, and sets the `extra_degree` of its roles. `list` is scratch. */
hone_status pooled_gather(timing_table *table, term_list *list);

/* For one candidate: the more another is like it in tiles and parameters, the more that counts. */
hone_status pooled_fit(const timing_table *table, size_t candidate,
                       double coefficients[POOLED_MAX_TERMS]);

double pooled_seconds(const double *coefficients, const term_list *list,
                      const model_factors *factors);

#endif
