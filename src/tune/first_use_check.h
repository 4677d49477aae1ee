/* Drivers miscompile. So a library's kernel is checked once on each device and driver before it
 * answers there, unless it was tuned there. A shipped result that has never run at awkward sizes
 * does so before it answers at another size. */
#ifndef TUNE_FIRST_USE_CHECK_H
#define TUNE_FIRST_USE_CHECK_H

#include "plan/plan.h"

/* lookup_problem for a device of this machine, passing over the answers that fail that check. It
 * concerns only kernels with shipped results. `explanation` may be NULL. */
hone_status first_use_lookup(hone_db *db, const instance *sized, const hone_device *device,
                             text *explanation, lookup_answer *answer);

/* The same check, of one answer. */
bool first_use_needs_check(const lookup_answer *answer);
hone_status first_use_check(const instance *sized, const hone_device *device,
                            const lookup_answer *answer, bool *usable);

/* Whether it needs none, or is known to have passed. */
bool first_use_has_passed(const instance *sized, const hone_device *device,
                          const lookup_answer *answer);

#endif
