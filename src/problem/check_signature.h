/* Comparing a stage's arguments with its kernel's declaration in the source. */
#ifndef PROBLEM_CHECK_SIGNATURE_H
#define PROBLEM_CHECK_SIGNATURE_H

#include "problem/problem.h"
#include <hone/builder.h>

/* Refuses only what is certainly wrong. Nothing is preprocessed, so a typedef or macro fits any
 * type, and a kernel that is declared twice or has a directive among its parameters fits any
 * arguments. `types` has one for each of the problem's arguments. */
hone_status signature_check(const hone_problem *problem, const char *code,
                            const problem_stage *stage, const hone_type *types);

#endif
