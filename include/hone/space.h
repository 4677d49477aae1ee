/* A search space: parameters, their candidate values, and conditions on them. */
#ifndef HONE_SPACE_H
#define HONE_SPACE_H

#include <hone/config.h>

HONE_BEGIN

typedef struct hone_space hone_space;

HONE_API hone_status hone_space_create(hone_space **space);
HONE_API void hone_space_release(hone_space *space);

/* `values` is a Python expression for a list, such as "[2**i for i in range(6)]". Parameters and
 * conditions cannot be added once the space has been counted or searched. */
HONE_API hone_status hone_space_add_parameter(hone_space *space, const char *name,
                                              const char *values);

/* `condition` is a Python expression over the parameters added so far, such as
 * "32 <= x * y <= 1024". A configuration for which it divides by zero is not valid,
 * and the log gets a warning. */
HONE_API hone_status hone_space_add_condition(hone_space *space, const char *condition);

/* Counts all combinations, and those that meet the conditions. A count is exact up to 2^53. Where
 * the space is too large to walk, `valid` is estimated from a sample and `exact` is false. Any
 * output may be NULL. */
HONE_API hone_status hone_space_count(hone_space *space, double *cartesian, double *valid,
                                      bool *exact);

HONE_END

#endif
