#include "support/run_once.h"

#include "measure/run_once.h"

#include <stdio.h>

hone_status parse_quoted(const char *quoted, hone_problem **problem) {
    char *json = strdup(quoted);
    assert_non_null(json);
    for (char *at = json; (at = strchr(at, '\''));) {
        *at = '"';
    }
    const hone_status status = hone_problem_parse(json, strlen(json), NULL, NULL, problem);
    free(json);
    return status;
}

const char *run_default(const hone_problem *problem, const hone_device *device, const char *size) {
    static char outcome[1024];
    shape extents = {0};
    instance *sized = NULL;
    hone_config *config = NULL;
    run_once_report report = {0};
    assert_ok(size ? shape_parse(size, &extents) : HONE_OK);
    assert_ok(instance_create(problem, &extents, device, NULL, 0, &sized));
    assert_ok(instance_default(sized, device, NULL, &config));
    const hone_status status =
        run_once(&(run_once_settings){sized, device, config, config, .check = true}, &report);
    snprintf(outcome, sizeof outcome, "%s",
             status != HONE_OK ? hone_error_message()
             : report.work->results[0].outcome == HONE_OUTCOME_OK
                 ? "ok"
                 : text_string(&report.work->results[0].log));
    run_once_report_free(&report);
    hone_config_release(config);
    instance_release(sized);
    return outcome;
}
