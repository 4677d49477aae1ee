#include "cli/tune_target.h"

#include "cli/tune_options.h"
#include "db/store.h"

#include <unistd.h>

static hone_status aim(const target *what, const hone_problem *problem, hone_tuner *tuner) {
    shape size = {0};
    TRY(what->size ? problem_parse_size(problem, what->size, &size) : HONE_OK);
    TRY(hone_tuner_set_size(tuner, size.extent, size.rank));
    TRY(what->seconds > 0 ? hone_tuner_set_time_limit(tuner, what->seconds) : HONE_OK);
    const hone_device *device = NULL;
    TRY(what->device ? problem_find_device(problem, what->device, &device) : HONE_OK);
    return device ? hone_tuner_set_device(tuner, device) : HONE_OK;
}

hone_status tune_target(const cli_arguments *arguments, const target *what, hone_db *db,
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
