/* The processor time and memory that the search itself takes, on made-up costs. Exits with 1 if a
 * target is missed.
 *
 * Usage: choosing PROBLEM.json */
#include "base/hash.h"
#include "formats/t1_read.h"
#include "problem/problem.h"
#include <hone/search.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    SHORT_RUN = 400,
    LONG_RUN = 5000,
    VAST_WIDTH = 15,
    PRIOR_SOURCES = 30,
    PRIOR_RECORDS = 3000
};

static const double most_choice_ms = 5;
static const double most_start_ms = 1000;
static const double most_megabytes = 300;

static double processor_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static double scatter(const char *string, uint64_t salt) {
    random_state random = {hash_key(string, strlen(string)) + salt};
    return random_unit(&random);
}

/* Each value has an effect, and each pair of neighbours too. One in ten fails. */
static double made_up_cost(const hone_config *config, uint64_t device) {
    double sum = 0.05 * scatter(hone_config_text(config), device);
    uint64_t previous = 0;
    for (size_t i = 0; i < hone_config_count(config); i++) {
        const char *spelling = hone_config_value(config, hone_config_name(config, i));
        sum += 0.3 * scatter(spelling, i) + 0.1 * scatter(spelling, previous + device);
        previous = hash_key(spelling, strlen(spelling));
    }
    return scatter(hone_config_text(config), ~device) < 0.1 ? INFINITY : exp(sum);
}

static hone_status add_priors(hone_space *space, hone_search *search, size_t sources) {
    random_state random = {1};
    for (size_t i = 0; i < sources * PRIOR_RECORDS; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        hone_config *config = NULL;
        const uint64_t device = 1 + i / PRIOR_RECORDS;
        const char name[] = {(char)('A' + device), '\0'};
        TRY(space_sample(space, &random, point));
        TRY(space_config(space, point, &config));
        const hone_status status =
            hone_search_add_prior(search, name, config, made_up_cost(config, device));
        hone_config_release(config);
        TRY(status);
    }
    return HONE_OK;
}

typedef struct trial_run {
    const char *name;
    size_t tries, prior_sources;
    double most_ms; /* for any choice after the first */
} trial_run;

static hone_status time_choices(const trial_run *run, hone_space *space, hone_search **search,
                                bool *met) {
    const double start = processor_ms();
    TRY(hone_search_create(space, search));
    TRY(hone_search_set_budget(*search, run->tries));
    TRY(add_priors(space, *search, run->prior_sources));
    double start_ms = 0;
    double total_ms = 0;
    double longest_ms = 0;
    size_t tries = 0;
    for (;; tries++) {
        hone_config *config = NULL;
        const double before = processor_ms();
        TRY(hone_search_ask(*search, &config));
        if (!config) {
            break;
        }
        const hone_status status = hone_search_tell(*search, config, made_up_cost(config, 0));
        hone_config_release(config);
        TRY(status);
        const double after = processor_ms();
        if (tries == 0) {
            start_ms = after - start;
        } else {
            total_ms += after - before;
            longest_ms = fmax(longest_ms, after - before);
        }
    }
    printf("%-34s %5zu %9.1f %8.2f %8.2f %8.0f\n", run->name, tries, start_ms,
           total_ms / (double)(tries - 1), longest_ms, peak_megabytes());
    *met = *met && start_ms < most_start_ms && longest_ms < run->most_ms &&
           peak_megabytes() < most_megabytes;
    return HONE_OK;
}

static hone_status measure(trial_run run, hone_space *space, bool *met) {
    hone_search *search = NULL;
    const hone_status status = time_choices(&run, space, &search, met);
    hone_search_release(search);
    return status;
}

static hone_status measure_problem(hone_space *space, bool *met) {
    TRY(measure((trial_run){"the problem", SHORT_RUN, 0, most_choice_ms}, space, met));
    TRY(measure((trial_run){"the problem", LONG_RUN, 0, INFINITY}, space, met));
    return measure(
        (trial_run){"with 30 sources of 3,000 priors", SHORT_RUN, PRIOR_SOURCES, INFINITY}, space,
        met);
}

/* 10^15 points, of which the condition leaves 1 in 10,000. */
static hone_status measure_vast(const char *name, const char *condition, bool *met) {
    hone_space *space = NULL;
    hone_status status = hone_space_create(&space);
    for (int i = 0; status == HONE_OK && i < VAST_WIDTH; i++) {
        const char parameter[] = {(char)('a' + i), '\0'};
        status = hone_space_add_parameter(space, parameter, "range(1, 11)");
    }
    status = status == HONE_OK ? hone_space_add_condition(space, condition) : status;
    if (status == HONE_OK) {
        status = measure((trial_run){name, SHORT_RUN, 0, INFINITY}, space, met);
    }
    hone_space_release(space);
    return status;
}

static hone_status measure_all(const char *path, bool *met) {
    hone_problem *problem = NULL;
    instance *sized = NULL;
    hone_status status = problem_load_without_source(path, NULL, &problem);
    status = status == HONE_OK ? instance_create(problem, NULL, NULL, NULL, 0, &sized) : status;
    if (status == HONE_OK) {
        puts("space                              tries  start ms  mean ms  most ms  peak MB");
        status = measure_problem(instance_space(sized), met);
    }
    instance_release(sized);
    hone_problem_release(problem);
    TRY(status);
    TRY(measure_vast("10^15, four equalities", "a == e and b == f and c == g and d == h", met));
    return measure_vast("10^15, a checksum of all",
                        "(a + 7*b + 49*c + 343*d + 2401*e + 6807*f + 7649*g + 3543*h + 4801*i + "
                        "3607*j + 5249*k + 6743*l + 7201*m + 407*n + 2849*o) % 10000 == 0",
                        met);
}

int main(int count, char **words) {
    if (count != 2) {
        fputs("usage: choosing PROBLEM.json\n", stderr);
        return 2;
    }
    bool met = true;
    if (measure_all(words[1], &met) != HONE_OK) {
        fprintf(stderr, "choosing: %s\n", hone_error_message());
        return 1;
    }
    return !met;
}
