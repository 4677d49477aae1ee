/* Marking a trial's result as failed. */
#include "measure/trial.h"

void trial_result_fail(trial_result *result, hone_outcome outcome) {
    result->outcome = outcome;
    result->measured = (measurement){0};
    text_clear(&result->log);
    text_append(&result->log, hone_error_message());
}

void trial_result_fail_build(trial_result *result, hone_status status) {
    trial_result_fail(result, HONE_OUTCOME_COMPILE);
    result->in_compiler = true;
    result->misdeclared = status == HONE_ERROR_NOT_FOUND;
    result->spoiled = status != HONE_ERROR_COMPILE && !result->misdeclared;
}
