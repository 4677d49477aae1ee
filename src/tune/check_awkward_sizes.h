/* Checking configurations at their awkward sizes. Those that have a size in common share its inputs
 * and its reference. */
#ifndef TUNE_CHECK_AWKWARD_SIZES_H
#define TUNE_CHECK_AWKWARD_SIZES_H

#include "problem/awkward_sizes.h"
#include "tune/check_at_size.h"

typedef struct awkward_case {
    const hone_config *config;
    awkward_sizes sizes;
    size_t launches; /* to make in all, if there is time; tiny sizes get none of them */
    size_t first;    /* the size to start at; afterwards the one that did not pass, if any */

    size_report report; /* starts as {0}; SIZE_UNCHECKED if there are no sizes */
    bool done[MAX_AWKWARD_SIZES];
} awkward_case;

/* Launches are repeated for `seconds` at a size, but for `middling_seconds` at the first, which is
 * quick and has enough groups for a race. At most MAX_CHECKED_TOGETHER cases. */
hone_status awkward_check(size_checker *checker, awkward_case *cases, size_t count, double seconds,
                          double middling_seconds);

#endif
