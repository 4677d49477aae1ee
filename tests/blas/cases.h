/* Runs random cases under random configurations of one problem, in every precision. */
#ifndef BLAS_CASES_H
#define BLAS_CASES_H

#include "base/array.h"
#include "blas/precision.h"
#include "device/each_device.h"
#include "support/blas.h"

#include <math.h>
#include <string.h>

typedef struct trial {
    hone_queue *queue;
    hone_blas *blas;
    hone_precision precision;
    const char *params;
    random_state *random;
    bool tidy;
    int most_elements; /* of an operand */
} trial;

static inline int setting(const char *name, int otherwise) {
    const char *given = getenv(name);
    return given ? (int)strtol(given, NULL, 10) : otherwise;
}

static inline int below(const trial *run, int bound) {
    return (int)random_below(run->random, (uint64_t)bound);
}

/* From 1 to `most`, small as often as large, and often at or beside a power of two. */
static inline int awkward(const trial *run, int most) {
    const int power = 1 << below(run, (int)log2(most) + 1);
    const int choices[] = {power,
                           power + 1,
                           power - 1,
                           power + 8 * below(run, power / 8 + 1),
                           power + below(run, power),
                           most - below(run, most / 2 + 1)};
    const int chosen = choices[below(run, COUNT_OF(choices))];
    return chosen < 1 ? 1 : chosen > most ? most : chosen;
}

static inline int any_increment(const trial *run) {
    static const int increments[] = {1, 1, -1, -1, 2, -3};
    return run->tidy ? 1 : increments[below(run, COUNT_OF(increments))];
}

static inline operand any_vector(const trial *run, int length) {
    return random_vector(run->queue, run->precision, length, any_increment(run), run->tidy,
                         run->random);
}

static inline operand any_matrix(const trial *run, hone_layout layout, int rows, int columns) {
    return random_matrices(run->queue, run->precision, layout, rows, columns, 1, run->tidy,
                           run->random);
}

static inline hone_layout any_layout(const trial *run) {
    return below(run, 2) ? HONE_ROW_MAJOR : HONE_COLUMN_MAJOR;
}

static inline void any_shape(const trial *run, int *m, int *n) {
    const int first = awkward(run, run->most_elements / 16);
    const int second = awkward(run, run->most_elements / (first + 8));
    const bool tall = below(run, 2);
    *m = tall ? first : second;
    *n = tall ? second : first;
}

/* TEST_ROUNDS configurations for each precision, from TEST_SEED, with TEST_CASES cases each. A CPU
 * compiles slowly, so by default it leaves out one real and one complex precision. */
static inline void try_configurations(hone_queue *queue, const char *path,
                                      void (*try_case)(const trial *run)) {
    static size_t turn;
    const bool sparing =
        !getenv("TEST_ROUNDS") && strcmp(hone_device_type(tested_device), "cpu") == 0;
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1)) + ++turn};
    for (int round = 0; round < setting("TEST_ROUNDS", 1) * PRECISION_COUNT; round++) {
        const hone_precision precision = all_precisions[round % PRECISION_COUNT];
        if (sparing && precision != HONE_HALF &&
            (precision_is_double(precision) == precision_is_complex(precision)) ==
                (turn % 2 == 0)) {
            continue;
        }
        forced_blas forced = force_config(queue, path, precision, (shape){0}, NULL, &random);
        trial run = {.queue = queue,
                     .blas = forced.blas,
                     .precision = precision,
                     .params = hone_config_text(forced.config),
                     .random = &random,
                     .most_elements = setting("TEST_ELEMENTS", 100000)};
        for (int i = 0; i < setting("TEST_CASES", 40); i++) {
            run.tidy = i % 2 == 0;
            try_case(&run);
            assert_true(forced_was_used(&forced));
        }
        release_forced(&forced);
    }
}

#endif
