/* Marking a measurement as failed. */
#include "measure/trial.h"

void measurement_fail(measurement *result, hone_outcome outcome) {
    result->outcome = outcome;
    result->time_ms = result->spread_ms = 0;
    result->samples = 0;
    text_clear(&result->log);
    text_append(&result->log, hone_error_message());
}

void measurement_fail_build(measurement *result, hone_status status) {
    measurement_fail(result, HONE_OUTCOME_COMPILE);
    result->in_compiler = true;
    result->misdeclared = status == HONE_ERROR_NOT_FOUND;
    result->spoiled = status != HONE_ERROR_COMPILE && !result->misdeclared;
}
