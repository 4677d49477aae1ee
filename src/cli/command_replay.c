/* `hone replay`: runs the search on a recorded space. */
#include "cli/cli.h"

#include "base/log.h"
#include "formats/recorded_space.h"
#include "search/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hone_status read_options(const cli_arguments *arguments, replay_settings *settings,
                                int64_t *repeat) {
    static const char *const efforts[] = {"quick", "normal", "thorough", NULL};
    int64_t budget = 0, seed = 0, in_flight = 1;
    int strategy = 0, effort = HONE_EFFORT_NORMAL;
    TRY(cli_integer(arguments, "budget", 1, INT64_MAX, &budget));
    TRY(cli_integer(arguments, "seed", 0, INT64_MAX, &seed));
    TRY(cli_integer(arguments, "repeat", 1, INT64_MAX, repeat));
    TRY(cli_integer(arguments, "in-flight", 1, INT64_MAX, &in_flight));
    TRY(cli_choice(arguments, "strategy", search_strategy_names, &strategy));
    TRY(cli_choice(arguments, "effort", efforts, &effort));
    *settings = (replay_settings){search_strategy_names[strategy], (hone_effort)effort,
                                  (uint64_t)budget, (uint64_t)seed, .in_flight = (size_t)in_flight};
    return HONE_OK;
}

static bool share_a_parameter(const hone_space *a, const hone_space *b) {
    for (size_t i = 0; i < space_parameter_count(a); i++) {
        for (size_t j = 0; j < space_parameter_count(b); j++) {
            if (strcmp(space_parameter_at(a, i)->name, space_parameter_at(b, j)->name) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* The operand goes into spaces[0], and the priors after it. */
static hone_status read_spaces(const cli_arguments *arguments, recorded_space *spaces,
                               replay_settings *settings) {
    TRY(recorded_space_read(arguments->operands[0], &spaces[0]));
    settings->priors = spaces + 1;
    for (const char *path; (path = cli_text_at(arguments, "prior", settings->prior_count));) {
        recorded_space *prior = &spaces[++settings->prior_count];
        TRY(recorded_space_read(path, prior));
        if (!share_a_parameter(spaces[0].space, prior->space)) {
            log_warning("%s shares no parameter with the space, so it cannot guide the search",
                        path);
        }
    }
    return HONE_OK;
}

/* Prints the result, or appends it to `runs` if that is not NULL. */
static hone_status report(uint64_t seed, const replay_result *result, json_t *runs) {
    if (!runs) {
        printf("seed %" PRIu64 ": %.4f of the optimum after %zu %s; %s\n", seed,
               result->fraction_of_optimum, result->tries, result->tries == 1 ? "try" : "tries",
               result->stop_reason);
        return HONE_OK;
    }
    json_t *rows = json_array();
    for (size_t i = 0; i < result->tries; i++) {
        if (json_array_append_new(rows, json_integer((json_int_t)result->rows[i])) != 0) {
            json_decref(rows);
            return FAIL_MEMORY();
        }
    }
    json_t *run = json_pack("{s:o,s:f,s:s}", "rows", rows, "fraction", result->fraction_of_optimum,
                            "stop_reason", result->stop_reason);
    return json_array_append_new(runs, run) == 0 ? HONE_OK : FAIL_MEMORY();
}

static hone_status replay(const cli_arguments *arguments, recorded_space *spaces, json_t *runs) {
    replay_settings settings;
    int64_t repeat = 1;
    TRY(read_options(arguments, &settings, &repeat));
    TRY(read_spaces(arguments, spaces, &settings));
    double sum = 0;
    for (int64_t i = 0; i < repeat; i++, settings.seed++) {
        replay_result result;
        hone_status status = replay_search(&spaces[0], &settings, &result);
        status = status == HONE_OK ? report(settings.seed, &result, runs) : status;
        sum += result.fraction_of_optimum;
        replay_result_free(&result);
        TRY(status);
    }
    if (runs) {
        return cli_print_json(json_pack("{s:O}", "runs", runs));
    }
    if (repeat > 1) {
        printf("mean of %" PRId64 " runs: %.4f\n", repeat, sum / (double)repeat);
    }
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    const bool json = cli_flag(arguments, "json");
    json_t *runs = json ? json_array() : NULL;
    recorded_space *spaces = calloc(arguments->option_count + 1, sizeof *spaces);
    const hone_status status =
        spaces && (runs || !json) ? replay(arguments, spaces, runs) : FAIL_MEMORY();
    for (size_t i = 0; spaces && i <= arguments->option_count; i++) {
        recorded_space_free(&spaces[i]);
    }
    free(spaces);
    json_decref(runs);
    return status;
}

static const cli_option options[] = {
    {"budget", "N", "try this many rows (default: until the effort is spent)"},
    {"effort", "LEVEL", "quick, normal (default) or thorough"},
    {"strategy", "S", SEARCH_STRATEGY_HELP},
    {"seed", "N", "the first run's seed (default: 0)"},
    {"repeat", "R", "make R runs; run i uses seed + i"},
    {"in-flight", "N", "keep N tries unanswered, as parallel compiling does"},
    {"prior", "SPACE...", "a recording from elsewhere to start from; may be repeated"},
    CLI_JSON,
    {0},
};

const cli_command command_replay = {
    .name = "replay",
    .operands = "SPACE",
    .summary = "Runs the search on a recorded space instead of a device.\n"
               "SPACE is a CSV table, perhaps gzipped, of parameters and time_ms.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
