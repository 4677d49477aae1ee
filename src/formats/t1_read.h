/* Reading a problem from a T1 document. docs/problem-format.md describes it. */
#ifndef FORMATS_T1_READ_H
#define FORMATS_T1_READ_H

#include <hone/problem.h>

/* hone_problem_load without opening the kernel file, so the fingerprint is "". */
hone_status problem_load_without_source(const char *path, const char *variant,
                                        hone_problem **problem);

#endif
