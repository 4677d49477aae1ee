#include "cli/tune_target.h"

#include "cli/ranks.h"
#include "cli/tune_options.h"
#include "cluster/multi_device.h"
#include "db/store.h"

#include <string.h>
#include <unistd.h>

bool is_all_devices(const char *id) {
    return id && strcmp(id, "all") == 0;
}

bool is_for_many(const char *id) {
    return is_all_devices(id) || ranks_are_many();
}

device_choice choice_of_devices(const char *id) {
    return (device_choice){.every = is_all_devices(id), .id = is_all_devices(id) ? NULL : id};
}

static hone_status aim(const target *what, const hone_problem *problem, hone_tuner *tuner) {
    shape size = {0};
    TRY(what->size ? problem_parse_size(problem, what->size, &size) : HONE_OK);
    TRY(hone_tuner_set_size(tuner, size.extent, size.rank));
    return what->seconds > 0 ? hone_tuner_set_time_limit(tuner, what->seconds) : HONE_OK;
}

static hone_status tune_on_one(const target *what, const hone_problem *problem, hone_tuner *tuner,
                               hone_db *db, hone_result **result) {
    const hone_device *device = NULL;
    TRY(what->device ? problem_find_device(problem, what->device, &device) : HONE_OK);
    TRY(device ? hone_tuner_set_device(tuner, device) : HONE_OK);
    return hone_tune(tuner, db, result);
}

static hone_status tune_on_many(const target *what, hone_tuner *tuner, hone_db *db,
                                hone_result **results) {
    const cluster *ranks = NULL;
    TRY(ranks_cluster(&ranks));
    device_choice choice = choice_of_devices(what->device);
    choice.admits = what->admits;
    choice.context = what->context;
    return multi_device_run(tuner, ranks, &choice, db, results);
}

hone_status tune_target(const cli_arguments *arguments, const target *what, hone_db *db,
                        json_t *reports) {
    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    progress_line line = {.terminal = isatty(STDERR_FILENO),
                          .names_device = is_all_devices(what->device)};
    hone_status status = hone_problem_load(what->path, what->variant, &problem);
    status = status == HONE_OK ? hone_tuner_create(problem, &tuner) : status;
    status = status == HONE_OK ? cli_configure_tuner(arguments, &line, tuner) : status;
    status = status == HONE_OK ? aim(what, problem, tuner) : status;
    if (status == HONE_OK) {
        status = is_for_many(what->device) ? tune_on_many(what, tuner, db, &result)
                                           : tune_on_one(what, problem, tuner, db, &result);
    }
    progress_clear(&line);
    for (const hone_result *each = result; each; each = hone_result_next(each)) {
        if (cli_flag(arguments, "json")) {
            json_array_append_new(reports, tune_result_json(problem, each));
        } else if (hone_result_config(each)) {
            tune_result_print(problem, each, db_path(db));
        }
    }
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
    return status;
}
