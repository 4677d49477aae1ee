/* Telling the user of configurations that are not valid only because a condition divides by zero.
 */
#ifndef SPACE_ZERO_DIVISION_H
#define SPACE_ZERO_DIVISION_H

#include "space/partition.h"

/* Warns once of each such condition, with an example. */
hone_status zero_division_warn(const hone_space *space, const plan *made);

#endif
