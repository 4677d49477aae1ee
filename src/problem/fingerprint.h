/* What decides whether a stored measurement still holds. */
#ifndef PROBLEM_FINGERPRINT_H
#define PROBLEM_FINGERPRINT_H

#include "problem/problem.h"

/* Source, options, arguments and geometry, but not the candidate values. */
void fingerprint_code(const hone_problem *problem, char digits[HASH_TEXT_BYTES]);

/* Reference, tolerances and the data of files and arrays. `basis` is the text of the configuration
 * that the reference depends on, if any. */
hone_status fingerprint_check(const hone_problem *problem, const char *basis,
                              char digits[HASH_TEXT_BYTES]);

/* Makes that hash cover the files for this size too, if the problem has files for each size. */
hone_status fingerprint_add_files(const instance *sized, char digits[HASH_TEXT_BYTES]);

bool problem_has_expected_data(const hone_problem *problem);

/* "kernel", "data" or "default". */
const char *problem_reference_kind(const hone_problem *problem);

/* Whether any output has neither given values nor a reference kernel. */
bool problem_needs_default_output(const hone_problem *problem);

#endif
