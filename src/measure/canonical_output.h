/* Rewriting an output so that all right ones are alike, number by number. Pure. */
#ifndef MEASURE_CANONICAL_OUTPUT_H
#define MEASURE_CANONICAL_OUTPUT_H

#include "measure/workload.h"

/* Clears a struct's padding. Of the first `rows`, a set is sorted and a reduction is left in the
 * first row; the rest is cleared. With SIZE_MAX a reduction leaves out what was not written. */
void canonical_output(const workload_argument *argument, void *data, size_t rows);

/* Rounding can change the order of a set's rows. This moves each to the place of a wanted one that
 * it matches, as long as there is one. Both are canonical. */
void canonical_match_rows(const workload_argument *argument, void *got, const void *wanted);

/* The rows that the first element of an output counts. */
size_t canonical_count_rows(element_type type, const void *counter);

#endif
