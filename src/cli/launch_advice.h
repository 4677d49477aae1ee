/* What a program needs in order to use a configuration, and what it gains by that. */
#ifndef CLI_LAUNCH_ADVICE_H
#define CLI_LAUNCH_ADVICE_H

#include "cli/cli.h"
#include "lookup/fallback_levels.h"
#include "problem/instance.h"
#include <hone/tune.h>

/* These give {"build_options", "geometry", "gain"}, with null for what is not known. The first
 * also runs a captured problem's winner at its other sizes, and adds "captured_sizes". */
json_t *advice_of_result(const hone_problem *problem, const hone_result *result);

/* `sized` and `device` may be NULL. */
json_t *advice_of_lookup(hone_db *db, const instance *sized, const hone_device *device,
                         const lookup_answer *answer);

/* As lines of `hone tune`'s report. Releases the advice. */
void advice_print(json_t *advice);

#endif
