/* What `hone run` reports. Its JSON is also how that leaves the child process. */
#ifndef CLI_RUN_OUTPUT_H
#define CLI_RUN_OUTPUT_H

#include "measure/run_once.h"

#include <jansson.h>

/* The report may be of a run that is under way. NULL without memory. */
json_t *run_result_json(const run_once_settings *settings, const run_once_report *report);

/* Replaces the outcome, and gives the thread's error message as the reason. */
hone_status run_result_fail(json_t *result, hone_outcome outcome);

bool run_result_is_ok(const json_t *result);

/* Succeeds only if the result is `ok`. */
hone_status run_result_print(json_t *result, bool as_json);

#endif
