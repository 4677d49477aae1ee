#include "measure/infer_field_scales.h"

#include "base/random.h"

#include <math.h>

enum {
    SAMPLES = 2048,
    LEAST_SAMPLES_OF_A_FIELD = 8,
    LEAST_EXPONENT_GAP = 4
};

/* The finite numbers other than 0. */
typedef struct number_sample {
    size_t positions[SAMPLES];
    int exponents[SAMPLES];
    size_t count;
} number_sample;

static void draw_sample(element_type type, const void *data, size_t count, number_sample *drawn) {
    random_state random = {0};
    drawn->count = 0;
    for (size_t i = 0; i < count && i < SAMPLES; i++) {
        const size_t position = count <= SAMPLES ? i : random_below(&random, count);
        const double number = element_load(type, data, position);
        if (isfinite(number) && number != 0) {
            drawn->positions[drawn->count] = position;
            drawn->exponents[drawn->count++] = ilogb(number);
        }
    }
}

/* Sets the scales, and gives the variance of the exponents that the fields leave unexplained. */
static double fit_scales(const number_sample *drawn, output_fields *fields) {
    double sums[MAX_FIELDS] = {0};
    double counts[MAX_FIELDS] = {0};
    double variance = 0;
    for (size_t i = 0; i < drawn->count; i++) {
        const size_t field = fields_index(fields, drawn->positions[i]);
        sums[field] += drawn->exponents[i];
        counts[field]++;
        variance += (double)drawn->exponents[i] * drawn->exponents[i];
    }
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t field = 0; field < fields->count; field++) {
        fields->scale[field] = 0;
        if (counts[field] > 0) {
            const double mean = sums[field] / counts[field];
            variance -= mean * sums[field];
            least = fmin(least, mean);
            most = fmax(most, mean);
            fields->scale[field] = exp2(ceil(mean) + 1);
        }
    }
    return fields->count == 1 || most - least >= LEAST_EXPONENT_GAP ? variance : INFINITY;
}

output_fields fields_find(element_type type, const void *data, size_t count) {
    number_sample drawn;
    draw_sample(type, data, count, &drawn);
    output_fields best = {.count = 1, .run = 1};
    double unexplained = fit_scales(&drawn, &best);
    for (size_t n = 2; n <= MAX_FIELDS && n * LEAST_SAMPLES_OF_A_FIELD <= drawn.count; n++) {
        const size_t runs[] = {1, count % n == 0 ? count / n : 0};
        for (size_t i = 0; i < 2 && runs[i] > 0; i++) {
            output_fields tried = {.count = n, .run = runs[i]};
            const double variance = fit_scales(&drawn, &tried);
            /* More fields always fit a little better. */
            if (variance < 0.8 * unexplained) {
                best = tried;
                unexplained = variance;
            }
        }
    }
    return best;
}
