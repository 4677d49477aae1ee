/* Synthetic spaces and costs for the search's tests. */
#ifndef SEARCH_LANDSCAPE_H
#define SEARCH_LANDSCAPE_H

#include "base/array.h"
#include "base/hash.h"
#include "base/random.h"
#include "search/search.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

/* Parameters a, b, c and so on, each with these values. */
static inline hone_space *make_space(size_t width, const char *values, const char *condition) {
    hone_space *space = NULL;
    assert_ok(hone_space_create(&space));
    for (size_t i = 0; i < width; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        assert_ok(hone_space_add_parameter(space, name, values));
    }
    if (condition) {
        assert_ok(hone_space_add_condition(space, condition));
    }
    return space;
}

static inline hone_search *make_search(hone_space *space, const char *strategy, uint64_t budget,
                                       uint64_t seed) {
    hone_search *search = NULL;
    assert_ok(hone_search_create(space, &search));
    assert_ok(hone_search_set_strategy(search, strategy));
    assert_ok(hone_search_set_budget(search, budget));
    assert_ok(hone_search_set_seed(search, seed));
    return search;
}

/* Valid until the next call. */
static inline const hone_config *spelled(const char *spelling) {
    static hone_config *latest;
    hone_config_release(latest);
    assert_ok(hone_config_parse(spelling, &latest));
    return latest;
}

static inline double value_of(const hone_config *config, size_t index) {
    double number = 0;
    assert_ok(hone_config_real(config, hone_config_name(config, index), &number));
    return number;
}

/* In [0, 1), and unrelated for different configurations or salts. */
static inline double scatter(const hone_config *config, uint64_t salt) {
    const char *spelling = hone_config_text(config);
    random_state random = {hash_key(spelling, strlen(spelling)) + salt};
    return random_unit(&random);
}

/* A slanted valley whose floor, of cost 1, is at a=2, b=5, c=2, d=5 and so on. */
static inline double valley(const hone_config *config) {
    double cost = 1;
    double previous = 0;
    for (size_t i = 0; i < hone_config_count(config); i++) {
        const double offset = value_of(config, i) - (i % 2 == 0 ? 2 : 5);
        cost += 0.05 * offset * offset + 0.05 * fabs(offset - previous);
        previous = offset;
    }
    return cost;
}

typedef double (*cost_function)(const hone_config *config);

enum {
    MOST_TRIES = 2048
};

typedef struct outcome {
    size_t tries;
    uint64_t trail; /* depends on every configuration asked, and their order */
    double best;
} outcome;

/* Runs to the end, telling in random order. Fails the test if a configuration is asked twice. */
static inline outcome run_search(hone_search *search, cost_function cost, size_t in_flight) {
    outcome seen = {.best = INFINITY};
    hone_config *flying[MOST_TRIES];
    uint64_t keys[MOST_TRIES];
    size_t count = 0;
    random_state order = {1};
    for (;;) {
        hone_config *config = NULL;
        if (count < in_flight) {
            assert_ok(hone_search_ask(search, &config));
        }
        if (config) {
            const char *spelling = hone_config_text(config);
            assert_true(seen.tries < MOST_TRIES);
            keys[seen.tries] = hash_key(spelling, strlen(spelling));
            for (size_t i = 0; i < seen.tries; i++) {
                assert_true(keys[i] != keys[seen.tries]);
            }
            seen.trail = random_mix(seen.trail + keys[seen.tries++]);
            flying[count++] = config;
        } else if (count > 0) {
            const size_t landed = random_below(&order, count);
            const double result = cost(flying[landed]);
            seen.best = fmin(seen.best, result);
            assert_ok(hone_search_tell(search, flying[landed], result));
            hone_config_release(flying[landed]);
            flying[landed] = flying[--count];
        } else {
            return seen;
        }
    }
}

/* NULL expects the end of the search. */
static inline void assert_asks(hone_search *search, const char *spelling) {
    hone_config *config = NULL;
    assert_ok(hone_search_ask(search, &config));
    assert_int_equal(config != NULL, spelling != NULL);
    assert_string_equal(hone_config_text(config), spelling ? spelling : "");
    hone_config_release(config);
}

#endif
