#include "select/pooled_model.h"

#include "select/least_squares.h"
#include "space/config.h"

#include <stdlib.h>

static void take_samples(const timing_table *table, term_list *list) {
    pooled_samples *pooled = table->pooled;
    pooled->measured = table->measured;
    pooled->rows = table->measured < POOLED_MAX_SAMPLES ? table->measured : POOLED_MAX_SAMPLES;
    size_t seen = 0;
    size_t row = 0;
    for (size_t c = 0; c < table->candidate_count; c++) {
        const table_candidate *candidate = &table->candidates[c];
        model_terms_list(&candidate->readings[0], table->roles, list);
        pooled->columns = list->shared < POOLED_MAX_TERMS ? list->shared : POOLED_MAX_TERMS;
        for (size_t s = 0; s < table->size_count; s++) {
            if (!table_learns_from(table, c, s) ||
                !takes_next(&seen, table->measured, pooled->rows)) {
                continue;
            }
            const table_size *size = &table->sizes[s];
            const double seconds = candidate->cells[s].seconds;
            model_factors factors = size->factors;
            factors_set_tiling(&factors, &candidate->readings[0]);
            const double scale = exp(size->offset) / seconds;
            for (size_t j = 0; j < pooled->columns; j++) {
                pooled->matrix[j * pooled->rows + row] =
                    term_value(&list->terms[j], &factors) * scale;
            }
            pooled->candidate[row] = c;
            pooled->weight[row++] = table_relevance(size, seconds);
        }
    }
}

static hone_status solve(pooled_samples *pooled, const double *weights, double *coefficients,
                         double *error) {
    double least_gain[POOLED_MAX_TERMS];
    for (size_t j = 0; j < pooled->columns; j++) {
        least_gain[j] = 1 / ((double)pooled->rows + 8);
        for (size_t row = 0; row < pooled->rows; row++) {
            pooled->weighted[j * pooled->rows + row] =
                pooled->matrix[j * pooled->rows + row] * weights[row];
        }
    }
    const least_squares problem = {pooled->rows, pooled->columns, pooled->weighted,
                                   weights,      SIZE_MAX,        least_gain};
    return least_squares_solve(&problem, coefficients, error);
}

/* Higher powers can mimic a cache's edge, and then go wild beyond the range. So they are allowed
 * only if the times cannot be explained without them. */
hone_status pooled_gather(timing_table *table, term_list *list) {
    table->pooled = table->pooled ? table->pooled : malloc(sizeof *table->pooled);
    REQUIRE_MEMORY(table->pooled);
    double errors[MAX_EXTRA_DEGREE + 1];
    int degree = 0;
    for (int tried = 0; tried <= MAX_EXTRA_DEGREE; tried++) {
        double coefficients[POOLED_MAX_TERMS];
        table->roles.extra_degree = tried;
        take_samples(table, list);
        TRY(solve(table->pooled, table->pooled->weight, coefficients, &errors[tried]));
        degree = errors[tried] < 0.6 * errors[degree] ? tried : degree;
    }
    table->roles.extra_degree = degree;
    take_samples(table, list);
    return HONE_OK;
}

/* Chosen by cross-validation on GEMM's times on an H100; the result depends little on them. */
static double likeness(const table_candidate *a, const table_candidate *b) {
    const tiling *one = &a->readings[0];
    const tiling *other = &b->readings[0];
    double doublings = 0;
    for (size_t i = 0; i < one->axis_count && i < other->axis_count; i++) {
        doublings += fabs(log2((double)one->axes[i].tile / other->axes[i].tile));
    }
    double differences = 0;
    for (size_t i = 0; a->program != b->program && i < hone_config_count(a->config); i++) {
        const char *value = hone_config_value(b->config, hone_config_name(a->config, i));
        differences += !value || strcmp(value, config_value_at(a->config, i)) != 0;
    }
    return 0.02 + exp(-0.7 * doublings - 0.3 * differences);
}

hone_status pooled_fit(const timing_table *table, size_t candidate,
                       double coefficients[POOLED_MAX_TERMS]) {
    pooled_samples *pooled = table->pooled;
    double weights[POOLED_MAX_SAMPLES];
    double like = 0;
    for (size_t row = 0; row < pooled->rows; row++) {
        if (row == 0 || pooled->candidate[row] != pooled->candidate[row - 1]) {
            like =
                likeness(&table->candidates[candidate], &table->candidates[pooled->candidate[row]]);
        }
        weights[row] = like * pooled->weight[row];
    }
    double error = 0;
    return solve(pooled, weights, coefficients, &error);
}

double pooled_seconds(const double *coefficients, const term_list *list,
                      const model_factors *factors) {
    double seconds = 1e-12;
    for (size_t j = 0; j < list->shared && j < POOLED_MAX_TERMS; j++) {
        seconds += coefficients[j] > 0 ? coefficients[j] * term_value(&list->terms[j], factors) : 0;
    }
    return seconds;
}
