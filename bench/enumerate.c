/* Times a space from its expressions to its first samples. bench/enumerate.py runs this.
 *
 * Usage: enumerate [NAME VALUES]... -- [CONDITION]... */
#include "base/clock.h"
#include "space/space.h"

#include <stdio.h>
#include <string.h>

enum {
    SAMPLES = 100
};

static hone_status build(hone_space *space, char **words) {
    for (; words[0] && words[1] && strcmp(words[0], "--") != 0; words += 2) {
        TRY(hone_space_add_parameter(space, words[0], words[1]));
    }
    while (*words && *++words) {
        TRY(hone_space_add_condition(space, *words));
    }
    return HONE_OK;
}

static hone_status measure(hone_space *space, char **words) {
    const double start = clock_seconds();
    const value_index *points = NULL;
    size_t count = 0;
    TRY(build(space, words));
    TRY(space_enumerate(space, &points, &count));
    const double enumerated = clock_seconds();

    random_state random = {1};
    value_index point[SPACE_MAX_PARAMETERS];
    for (int i = 0; i < SAMPLES; i++) {
        TRY(space_sample(space, &random, point));
    }
    const double sampled = clock_seconds();

    double valid = 0;
    bool exact = false;
    TRY(hone_space_count(space, NULL, &valid, &exact));
    printf("{\"listed\": %zu, \"valid\": %.17g, \"exact\": %s, \"enumerate_s\": %g, "
           "\"sample_s\": %g, \"count_s\": %g}\n",
           count, valid, exact ? "true" : "false", enumerated - start,
           (sampled - enumerated) / SAMPLES, clock_seconds() - sampled);
    return HONE_OK;
}

int main(int count, char **words) {
    (void)count;
    hone_space *space = NULL;
    const bool done = hone_space_create(&space) == HONE_OK && measure(space, words + 1) == HONE_OK;
    if (!done) {
        fprintf(stderr, "enumerate: %s\n", hone_error_message());
    }
    hone_space_release(space);
    return !done;
}
