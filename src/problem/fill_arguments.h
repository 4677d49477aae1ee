/* Making an argument's data. */
#ifndef PROBLEM_FILL_ARGUMENTS_H
#define PROBLEM_FILL_ARGUMENTS_H

#include "problem/problem.h"

/* Writes `bytes` of the fill of argument `index`, or of its expected output. */
hone_status fill_data(const instance *sized, size_t index, const problem_fill *fill, void *data,
                      size_t bytes);

/* Refuses data from memory unless it is for this size and has `bytes`. */
hone_status fill_check_fit(const instance *sized, size_t index, const problem_fill *fill,
                           size_t bytes);

/* Adds the data of a file, or from memory, to the hash. */
hone_status fill_hash_content(const problem_fill *fill, hash *sum);

#endif
