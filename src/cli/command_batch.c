/* `hone batch`: sweeps batch sizes, or reads a stored or recorded sweep. */
#include "cli/cli.h"

#include "base/log.h"
#include "batch_size/sweep_settings.h"
#include "cli/batch_output.h"
#include "cli/sweep_child.h"
#include "cli/tune_options.h"
#include "db/store.h"
#include "formats/recorded_sweep.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each list has a space around every name. */
#define STORED_OPTIONS " json db device size variant stored no-tune "
#define SWEEP_OPTIONS STORED_OPTIONS "max-launch within max-items sweep-time verify set in-process "
#define WATCHED_OPTIONS SWEEP_OPTIONS "timeout compile-timeout "
#define REPLAY_OPTIONS " json db replay within "

static bool is_listed(const char *name, const char *list) {
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return strstr(list, spaced) != NULL;
}

static void warn_of_others(const cli_arguments *arguments, const char *used, const char *mode) {
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (!is_listed(arguments->options[i].name, used)) {
            log_warning("--%s has no effect with --%s", arguments->options[i].name, mode);
        }
    }
}

static hone_status read_tolerance(const cli_arguments *arguments, double *share) {
    double percent = 100 * (sweep_limits)SWEEP_DEFAULT_LIMITS.tolerance;
    TRY(cli_positive(arguments, "within", &percent));
    *share = percent / 100;
    return percent < 100 ? HONE_OK
                         : FAIL(HONE_ERROR_ARGUMENT, "--within is a percentage below 100");
}

/* Takes over `more`. */
static hone_status print_json(const hone_batch *batch, json_t *more) {
    json_t *document = json_loads(hone_batch_json(batch), 0, NULL);
    if (json_object_update_new(document, more) != 0) {
        json_decref(document);
        return FAIL_MEMORY();
    }
    return cli_print_json(document);
}

static hone_status replay_into(const cli_arguments *arguments, hone_batch *batch) {
    double share = 0;
    TRY(read_tolerance(arguments, &share));
    TRY(recorded_sweep_read(cli_text(arguments, "replay"), batch));
    batch_mark(batch, share);
    if (!cli_flag(arguments, "json")) {
        batch_print(batch);
        return HONE_OK;
    }
    TRY(batch_write_json(batch));
    return print_json(batch, json_object());
}

static hone_status replay(const cli_arguments *arguments) {
    if (arguments->operand_count > 0) {
        return FAIL(HONE_ERROR_ARGUMENT, "give either a problem or --replay");
    }
    for (size_t i = 0; i < arguments->option_count; i++) {
        const char *name = arguments->options[i].name;
        if (!is_listed(name, REPLAY_OPTIONS)) {
            return FAIL(HONE_ERROR_ARGUMENT, "--%s has no meaning with --replay", name);
        }
    }
    hone_batch *batch = NULL;
    TRY(batch_create(&batch));
    const hone_status status = replay_into(arguments, batch);
    hone_batch_release(batch);
    return status;
}

/* Starts as {0}. */
typedef struct batch_run {
    hone_db *db;
    hone_problem *problem;
    const hone_device *device;
    shape size;
    hone_tuner *tuner;
    hone_sweep *sweep;
    batch_child child;
    hone_batch *batch;
    progress_line line;
} batch_run;

static hone_status set_limits(const cli_arguments *arguments, hone_sweep *sweep) {
    sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    int64_t max_items = (int64_t)limits.max_items;
    TRY(cli_positive(arguments, "max-launch", &limits.max_launch_ms));
    TRY(cli_positive(arguments, "sweep-time", &limits.seconds));
    TRY(cli_integer(arguments, "max-items", 1, INT64_MAX, &max_items));
    TRY(read_tolerance(arguments, &limits.tolerance));
    TRY(hone_sweep_set_max_launch(sweep, limits.max_launch_ms));
    TRY(hone_sweep_set_time_limit(sweep, limits.seconds));
    TRY(hone_sweep_set_max_items(sweep, (uint64_t)max_items));
    TRY(hone_sweep_set_tolerance(sweep, limits.tolerance));
    return hone_sweep_set_verify(sweep, cli_flag(arguments, "verify"));
}

/* No driver is loaded yet. */
static hone_status configure_sweep(const cli_arguments *arguments, batch_run *run) {
    TRY(hone_sweep_set_size(run->sweep, run->size.extent, run->size.rank));
    TRY(set_limits(arguments, run->sweep));
    if (!cli_flag(arguments, "no-tune")) {
        TRY(hone_tuner_create(run->problem, &run->tuner));
        TRY(cli_configure_tuner(arguments, &run->line, run->tuner));
        TRY(hone_sweep_set_tuner(run->sweep, run->tuner));
    } else if (cli_flag(arguments, "set")) {
        return FAIL(HONE_ERROR_ARGUMENT, "--set changes the search, which --no-tune leaves out");
    }
    return cli_flag(arguments, "in-process") ? HONE_OK
                                             : batch_child_open(&run->child, arguments, run->sweep);
}

static hone_status sweep_problem(batch_run *run) {
    TRY(hone_sweep_set_device(run->sweep, run->device));
    cli_catch_interrupts();
    sweep_watch(run->sweep, &cli_interrupted);
    const hone_status status = hone_sweep_run(run->sweep, run->db, &run->batch);
    progress_clear(&run->line);
    return status;
}

static hone_status report(const cli_arguments *arguments, const batch_run *run) {
    const hone_batch *batch = run->batch;
    if (cli_flag(arguments, "json")) {
        return print_json(
            batch,
            json_pack("{so so so ss so sb so}", "kernel",
                      json_string_lenient(hone_problem_name(run->problem)), "variant",
                      json_string_lenient(hone_problem_variant(run->problem)), "device",
                      json_string_lenient(hone_device_name(run->device)), "device_id",
                      hone_device_id(run->device), "params",
                      batch->config ? cli_json_params(batch->config) : json_object(), "stale",
                      batch->stale, "tuning",
                      batch->tuning ? tune_result_json(run->problem, batch->tuning) : json_null()));
    }
    if (batch->tuning) {
        tune_result_print(run->problem, batch->tuning, db_path(run->db));
    } else {
        printf("%s on %s, with %s%s\n", hone_problem_name(run->problem),
               hone_device_name(run->device),
               batch->config ? hone_config_text(batch->config) : "no parameters",
               batch->stale ? " (stale)" : "");
    }
    putchar('\n');
    batch_print(batch);
    return HONE_OK;
}

static hone_status run_live(const cli_arguments *arguments, batch_run *run) {
    const char *size = cli_text(arguments, "size");
    TRY(hone_problem_load(arguments->operands[0], cli_text(arguments, "variant"), &run->problem));
    TRY(hone_sweep_create(run->problem, &run->sweep));
    TRY(size ? problem_parse_size(run->problem, size, &run->size) : HONE_OK);
    TRY(cli_flag(arguments, "stored") ? HONE_OK : configure_sweep(arguments, run));
    TRY(problem_find_device(run->problem, cli_text(arguments, "device"), &run->device));
    TRY(hone_db_open(cli_text(arguments, "db"), &run->db));
    TRY(cli_flag(arguments, "stored")
            ? hone_batch_lookup(run->db, run->problem, run->device, run->size.extent,
                                run->size.rank, &run->batch)
            : sweep_problem(run));
    return report(arguments, run);
}

static hone_status run(const cli_arguments *arguments) {
    if (cli_flag(arguments, "replay")) {
        return replay(arguments);
    }
    if (arguments->operand_count == 0) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "usage: hone batch PROBLEM [OPTIONS], or hone batch --replay LOG");
    }
    if (cli_flag(arguments, "stored")) {
        warn_of_others(arguments, STORED_OPTIONS, "stored");
    } else if (cli_flag(arguments, "no-tune")) {
        warn_of_others(arguments,
                       cli_flag(arguments, "in-process") ? SWEEP_OPTIONS : WATCHED_OPTIONS,
                       "no-tune");
    }
    batch_run live = {.line.terminal = isatty(STDERR_FILENO)};
    const hone_status status = run_live(arguments, &live);
    batch_child_close(&live.child);
    hone_batch_release(live.batch);
    hone_sweep_release(live.sweep);
    hone_tuner_release(live.tuner);
    hone_problem_release(live.problem);
    hone_db_release(live.db);
    return status;
}

static const cli_option options[] = {
    {"max-launch", "MS", "the cap on one launch (default 200)"},
    {"within", "PERCENT", "how far below the best throughput the peak may be (default 2)"},
    {"max-items", "N", "the largest batch to try"},
    {"sweep-time", "SECONDS", "the most that a noisy device is measured for (default 10)"},
    {"verify", NULL, "end with one whole run at the peak, and compare it with the prediction"},
    {"no-tune", NULL, "sweep with the configuration that a lookup gives"},
    {"stored", NULL, "print the stored sweep, and measure nothing"},
    {"replay", "LOG", "read a sweep from John the Ripper's verbose log, or a CSV"},
    CLI_IN_PROCESS,
    CLI_SIZE,
    CLI_VARIANT,
    CLI_TUNING,
    CLI_DEVICE,
    CLI_DB,
    CLI_JSON,
    {0},
};

const cli_command command_batch = {
    .name = "batch",
    .operands = "PROBLEM",
    .summary =
        "Finds how many items a job should launch at once.\n"
        "It tunes the parameters at full load, sweeps the batch size, and stores the knee (the\n"
        "least worth launching) and the peak (the smallest at full throughput).",
    .max_operands = 1,
    .options = options,
    .run = run,
};
