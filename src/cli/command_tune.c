#include "cli/cli.h"

#include "base/log.h"
#include "cli/tune_options.h"
#include "db/wanted.h"

#include <string.h>
#include <unistd.h>

typedef struct target {
    const char *path, *variant, *size, *device;
} target;

static hone_status aim(const target *what, const hone_problem *problem, hone_tuner *tuner) {
    shape size = {0};
    TRY(what->size ? problem_parse_size(problem, what->size, &size) : HONE_OK);
    TRY(hone_tuner_set_size(tuner, size.extent, size.rank));
    const hone_device *device = NULL;
    TRY(what->device ? problem_find_device(problem, what->device, &device) : HONE_OK);
    return device ? hone_tuner_set_device(tuner, device) : HONE_OK;
}

/* With --json the result is appended to `reports` rather than printed. */
static hone_status tune_target(const cli_arguments *arguments, const target *what, hone_db *db,
                               json_t *reports) {
    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    progress_line line = {.terminal = isatty(STDERR_FILENO)};
    hone_status status = hone_problem_load(what->path, what->variant, &problem);
    status = status == HONE_OK ? hone_tuner_create(problem, &tuner) : status;
    status = status == HONE_OK ? cli_configure_tuner(arguments, &line, tuner) : status;
    status = status == HONE_OK ? aim(what, problem, tuner) : status;
    status = status == HONE_OK ? hone_tune(tuner, db, &result) : status;
    progress_clear(&line);
    if (result && cli_flag(arguments, "json")) {
        json_array_append_new(reports, tune_result_json(problem, result));
    } else if (hone_result_config(result)) {
        tune_result_print(problem, result, db_path(db));
    }
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
    return status;
}

typedef struct wanted_job {
    const cli_arguments *arguments;
    hone_db *db;
    json_t *reports;
    const hone_problem *only; /* the PROBLEM operand, if any */
    size_t tuned, failed;
} wanted_job;

static const hone_device *local_device(const device_identity *wanted) {
    for (size_t i = 0; i < hone_device_count(); i++) {
        const device_identity here = device_identify(hone_device_at(i));
        if (strcmp(here.name, wanted->name) == 0 &&
            (!*wanted->backend || strcmp(here.backend, wanted->backend) == 0)) {
            return hone_device_at(i);
        }
    }
    return NULL;
}

static hone_status tune_wanted_size(const db_wanted *wanted, void *context) {
    wanted_job *work = context;
    if (work->only && strcmp(hone_problem_name(work->only), wanted->kernel) != 0) {
        return HONE_OK;
    }
    char size[SHAPE_TEXT_BYTES];
    shape_format(&wanted->size, size);
    const char *path = work->only ? work->arguments->operands[0] : wanted->problem;
    const hone_device *device = local_device(&wanted->device);
    if (!device || !*path) {
        log_warning("%s %s on %s stays wanted: %s", wanted->kernel, size, wanted->device.name,
                    device ? "name its problem file, which the application did not load from disk"
                           : "that device is not here");
        return HONE_OK;
    }
    const target what = {path, wanted->variant, size, hone_device_id(device)};
    const hone_status status = tune_target(work->arguments, &what, work->db, work->reports);
    if (status == HONE_OK) {
        work->tuned++;
        return db_clear_wanted(work->db, wanted);
    }
    if (status == HONE_ERROR_INTERRUPTED || status == HONE_ERROR_DATABASE) {
        return status;
    }
    log_warning("%s %s stays wanted: %s", wanted->kernel, size, hone_error_message());
    work->failed++;
    return HONE_OK;
}

static hone_status tune_wanted(const cli_arguments *arguments, hone_db *db, json_t *reports) {
    if (cli_flag(arguments, "size") || cli_flag(arguments, "variant") ||
        cli_flag(arguments, "device")) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "--wanted takes size, variant and device from the recorded lookups");
    }
    hone_problem *only = NULL;
    TRY(arguments->operand_count > 0 ? hone_problem_load(arguments->operands[0], NULL, &only)
                                     : HONE_OK);
    wanted_job work = {arguments, db, reports, only, 0, 0};
    const hone_status status = db_visit_wanted(db, tune_wanted_size, &work);
    hone_problem_release(only);
    if (cli_flag(arguments, "json")) {
        cli_print_json(json_incref(reports));
    }
    TRY(status);
    if (work.tuned + work.failed == 0) {
        log_info(
            "nothing to tune; run the application with HONE_RECORD_WANTED=1 to record its sizes");
    }
    return work.failed == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "%zu of %zu wanted sizes could not be tuned",
                      work.failed, work.tuned + work.failed);
}

static hone_status tune_named(const cli_arguments *arguments, hone_db *db, json_t *reports) {
    if (arguments->operand_count == 0) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "usage: hone tune PROBLEM [OPTIONS], or hone tune --wanted");
    }
    const target what = {arguments->operands[0], cli_text(arguments, "variant"),
                         cli_text(arguments, "size"), cli_text(arguments, "device")};
    const hone_status status = tune_target(arguments, &what, db, reports);
    if (json_array_size(reports) > 0) {
        cli_print_json(json_incref(json_array_get(reports, 0)));
    }
    return status;
}

static hone_status run(const cli_arguments *arguments) {
    cli_catch_interrupts();
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    json_t *reports = json_array();
    const hone_status status = cli_flag(arguments, "wanted") ? tune_wanted(arguments, db, reports)
                                                             : tune_named(arguments, db, reports);
    json_decref(reports);
    hone_db_release(db);
    return status;
}

static const cli_option options[] = {
    CLI_TUNING,
    {"wanted", NULL, "tune the sizes that recorded lookups missed; PROBLEM is optional"},
    CLI_DEVICE,
    CLI_DB,
    CLI_JSON,
    {0},
};

const cli_command command_tune = {
    .name = "tune",
    .operands = "PROBLEM",
    .summary = "Finds a kernel's fastest correct configuration.\nEvery measurement is stored as it "
               "arrives, so a second run resumes.",
    .max_operands = 1,
    .options = options,
    .run = run,
};
