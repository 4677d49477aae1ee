/* Whether the parameters can have an effect on the kernel. */
#ifndef PROBLEM_CHECK_PARAMETERS_USED_H
#define PROBLEM_CHECK_PARAMETERS_USED_H

#include "problem/instance.h"

/* Sets `only_in_formulas` for each parameter that a formula uses and the compiler cannot. */
void parameter_use_find_macros(hone_problem *problem);

/* These concern only parameters with several values. */

/* Refuses one that CompilerOptions defines too, and warns of one that nothing mentions. */
hone_status parameter_use_check(const instance *sized);

/* Where the source may define a parameter before using it, only a compiler knows if it does. This
 * writes a source that fails to build either way, or nothing if there is no such place. */
hone_status parameter_use_mark_source(const instance *sized, text *marked);

/* Refuses the problem if the log of that build shows such a definition. */
hone_status parameter_use_read_log(const instance *sized, const char *log);

#endif
