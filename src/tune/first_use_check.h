/* What an answer must pass before a lookup gives it. docs/checking.md lists the cases. Each check
 * is made once, and its outcome is kept in the binary cache. */
#ifndef TUNE_FIRST_USE_CHECK_H
#define TUNE_FIRST_USE_CHECK_H

#include "plan/plan.h"

/* lookup_problem for a device of this machine, passing over the answers that fail. `explanation`
 * may be NULL. */
hone_status first_use_lookup(hone_db *db, const instance *sized, const hone_device *device,
                             text *explanation, lookup_answer *answer);

/* A bit for each check that the answer needs at this size. One that has passed a check needs no
 * other for that bit at any size, unless its `only_this_size` is set. */
unsigned first_use_checks(const hone_problem *problem, const shape *size,
                          const lookup_answer *answer);

/* The bit of the check whose failure holds at every size. */
enum {
    FIRST_USE_OF_PROGRAM = 1 << (SHAPE_MAX_RANK + 1)
};

/* The checks of one answer. The second runs none, and is false if one is still owed. */
hone_status first_use_check(const instance *sized, const hone_device *device,
                            const lookup_answer *answer, bool *usable);
bool first_use_has_passed(const instance *sized, const hone_device *device,
                          const lookup_answer *answer);

#endif
