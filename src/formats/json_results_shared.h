/* What the JSON formats of results have in common. */
#ifndef FORMATS_JSON_RESULTS_SHARED_H
#define FORMATS_JSON_RESULTS_SHARED_H

#include "base/text.h"
#include "db/record.h"

#include <jansson.h>

/* A member that is a string, else "". */
const char *result_string(const json_t *object, const char *name);

/* A number, also one that is written as a string. */
bool result_number(const json_t *item, double *number);

/* The same for a figure that may be missing, which makes it 0. */
double result_figure(const json_t *item);

/* The milliseconds in a unit such as "us" or "Microseconds". False, with no change, for others. */
bool result_time_unit(const char *name, double *unit_ms);

/* Hone's name for an API such as "OpenCL", or "". */
const char *result_backend(const char *api);

/* Appends a parameter to the text of a configuration, spelled as Hone would. */
void result_parameter(text *config, const char *name, const json_t *item);

/* A whole number or a list of them; anything else, such as an expression, is no size. */
shape result_size(const json_t *item);

/* Sets the samples and spread from a list of times in units of `unit_ms`, and the time, if it is
 * still 0, to their median. Only times above 0 count. */
hone_status result_samples(const json_t *times, double unit_ms, db_record *record);

#endif
