#include "cli/cli.h"

#include "base/log.h"
#include "cli/recording.h"
#include "search/search.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct prior_table {
    recording table;
    hone_config **configs; /* by row */
} prior_table;

typedef struct replay {
    recording table;
    prior_table *priors;
    size_t prior_count;
    int64_t budget, seed, repeat, in_flight;
    int strategy, effort;
    bool json;
} replay;

typedef struct run_log {
    size_t *rows;
    hone_config **configs; /* NULL once told */
    size_t asked, told;
    double best_time;
} run_log;

static hone_status read_options(const cli_arguments *arguments, replay *job) {
    static const char *const efforts[] = {"quick", "normal", "thorough", NULL};
    job->json = cli_flag(arguments, "json");
    TRY(cli_integer(arguments, "budget", 1, INT64_MAX, &job->budget));
    TRY(cli_integer(arguments, "seed", 0, INT64_MAX, &job->seed));
    TRY(cli_integer(arguments, "repeat", 1, INT64_MAX, &job->repeat));
    TRY(cli_integer(arguments, "in-flight", 1, INT64_MAX, &job->in_flight));
    TRY(cli_choice(arguments, "strategy", search_strategy_names, &job->strategy));
    return cli_choice(arguments, "effort", efforts, &job->effort);
}

static hone_status read_prior(const char *path, const hone_space *space, prior_table *prior) {
    TRY(recording_read(path, &prior->table));
    prior->configs = calloc(prior->table.row_count, sizeof *prior->configs);
    if (!prior->configs) {
        return FAIL_MEMORY();
    }
    for (size_t row = 0; row < prior->table.row_count; row++) {
        TRY(recording_config(&prior->table, row, &prior->configs[row]));
    }
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        if (hone_config_value(prior->configs[0], space_parameter_at(space, i)->name)) {
            return HONE_OK;
        }
    }
    log_warning("%s shares no parameter with the space, so it cannot guide the search", path);
    return HONE_OK;
}

static hone_status read_tables(const cli_arguments *arguments, replay *job) {
    TRY(recording_read(arguments->operands[0], &job->table));
    job->priors = calloc(arguments->option_count + 1, sizeof *job->priors);
    if (!job->priors) {
        return FAIL_MEMORY();
    }
    for (const char *path = NULL; (path = cli_text_at(arguments, "prior", job->prior_count));) {
        TRY(read_prior(path, job->table.space, &job->priors[job->prior_count++]));
    }
    return HONE_OK;
}

static hone_status set_up(const replay *job, uint64_t seed, hone_search *search) {
    TRY(hone_search_set_strategy(search, search_strategy_names[job->strategy]));
    TRY(hone_search_set_seed(search, seed));
    TRY(hone_search_set_budget(search, (uint64_t)job->budget));
    TRY(hone_search_set_effort(search, (hone_effort)job->effort));
    for (size_t i = 0; i < job->prior_count; i++) {
        const prior_table *prior = &job->priors[i];
        for (size_t row = 0; row < prior->table.row_count; row++) {
            TRY(hone_search_add_prior(search, prior->table.path, prior->configs[row],
                                      prior->table.times[row]));
        }
    }
    return HONE_OK;
}

/* Keeps as many in flight as it may, and tells the oldest. */
static hone_status play(const replay *job, hone_search *search, run_log *log) {
    for (;;) {
        hone_config *config = NULL;
        if (log->asked - log->told < (size_t)job->in_flight) {
            TRY(hone_search_ask(search, &config));
        }
        if (config) {
            log->rows[log->asked] = recording_row(&job->table, config);
            log->configs[log->asked++] = config;
        } else if (log->told < log->asked) {
            const double time = job->table.times[log->rows[log->told]];
            TRY(hone_search_tell(search, log->configs[log->told], time));
            hone_config_release(log->configs[log->told++]);
            log->best_time = fmin(log->best_time, time);
        } else {
            return HONE_OK;
        }
    }
}

static double fraction_of_optimum(const replay *job, const run_log *log) {
    return log->best_time < INFINITY ? job->table.best_time / log->best_time : 0;
}

static hone_status report(const replay *job, uint64_t seed, const run_log *log, const char *reason,
                          json_t *runs) {
    const double fraction = fraction_of_optimum(job, log);
    if (!job->json) {
        printf("seed %" PRIu64 ": %.4f of the optimum after %zu %s; %s\n", seed, fraction,
               log->asked, log->asked == 1 ? "try" : "tries", reason);
        return HONE_OK;
    }
    json_t *rows = json_array();
    for (size_t i = 0; i < log->asked; i++) {
        if (json_array_append_new(rows, json_integer((json_int_t)log->rows[i])) != 0) {
            json_decref(rows);
            return FAIL_MEMORY();
        }
    }
    json_t *run =
        json_pack("{s:o,s:f,s:s}", "rows", rows, "fraction", fraction, "stop_reason", reason);
    return json_array_append_new(runs, run) == 0 ? HONE_OK : FAIL_MEMORY();
}

static hone_status run_once(const replay *job, uint64_t seed, json_t *runs, double *fraction) {
    run_log log = {.rows = calloc(job->table.row_count, sizeof *log.rows),
                   .configs = calloc(job->table.row_count, sizeof *log.configs),
                   .best_time = INFINITY};
    hone_search *search = NULL;
    hone_status status =
        log.rows && log.configs ? hone_search_create(job->table.space, &search) : FAIL_MEMORY();
    status = status == HONE_OK ? set_up(job, seed, search) : status;
    status = status == HONE_OK ? play(job, search, &log) : status;
    if (status == HONE_OK) {
        *fraction = fraction_of_optimum(job, &log);
        status = report(job, seed, &log, hone_search_stop_reason(search), runs);
    }
    while (log.told < log.asked) {
        hone_config_release(log.configs[log.told++]);
    }
    hone_search_release(search);
    free(log.rows);
    free(log.configs);
    return status;
}

static hone_status run_all(const replay *job, json_t *runs) {
    double sum = 0;
    for (int64_t i = 0; i < job->repeat; i++) {
        double fraction = 0;
        TRY(run_once(job, (uint64_t)job->seed + (uint64_t)i, runs, &fraction));
        sum += fraction;
    }
    if (job->json) {
        return cli_print_json(json_pack("{s:O}", "runs", runs));
    }
    if (job->repeat > 1) {
        printf("mean of %" PRId64 " runs: %.4f\n", job->repeat, sum / (double)job->repeat);
    }
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    replay job = {.repeat = 1, .in_flight = 1, .effort = HONE_EFFORT_NORMAL};
    TRY(read_options(arguments, &job));
    json_t *runs = json_array();
    hone_status status = runs ? read_tables(arguments, &job) : FAIL_MEMORY();
    status = status == HONE_OK ? run_all(&job, runs) : status;
    json_decref(runs);
    for (size_t i = 0; i < job.prior_count; i++) {
        prior_table *prior = &job.priors[i];
        for (size_t row = 0; prior->configs && row < prior->table.row_count; row++) {
            hone_config_release(prior->configs[row]);
        }
        free(prior->configs);
        recording_free(&prior->table);
    }
    free(job.priors);
    recording_free(&job.table);
    return status;
}

static const cli_option options[] = {
    {"budget", "N", "try this many rows (default: until the effort is spent)"},
    {"effort", "LEVEL", "quick, normal (default) or thorough"},
    {"strategy", "S", "model (default), genetic, random or exhaustive"},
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
