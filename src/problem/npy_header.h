/* The header of a NumPy .npy file. */
#ifndef PROBLEM_NPY_HEADER_H
#define PROBLEM_NPY_HEADER_H

#include "problem/element_type.h"

/* Gives where the numbers start, if they are all there, in C order and of this type. A `record`
 * takes any dtype, and structured ones if they have its size. */
hone_status npy_find_data(const void *file, size_t bytes, element_type type, bool record,
                          size_t *start);

#endif
