/* A parameter's list of values. */
#ifndef SPACE_PARAMETER_H
#define SPACE_PARAMETER_H

#include "space/space.h"

/* Sets all but the name, from scalars that are copied into the pool. Repeats are dropped. */
hone_status parameter_set_values(space_parameter *parameter, const value *given, size_t count,
                                 arena *pool);

/* Whether it has just these values, in this order and spelled alike. */
bool parameter_has_values(const space_parameter *parameter, const value *given, size_t count);

#endif
