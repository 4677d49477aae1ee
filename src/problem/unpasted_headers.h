/* The headers that are not pasted into the source, and which the compiler reads for itself: those
 * of #include MACRO and of the -include option. Results must go stale when one of them changes.
 *
 * Which file is read can depend on the configuration, so every file counts that a directive, an
 * option or a value names. If a name may be put together from parts, so does every source file in
 * the include folders and two levels below them. */
#ifndef PROBLEM_UNPASTED_HEADERS_H
#define PROBLEM_UNPASTED_HEADERS_H

#include "problem/problem.h"

/* Appends a comment with their hash to `code`, if there are any. Folders are "" or end in a slash.
 */
hone_status compiler_headers_stamp(hone_problem *problem, const char *const *folders,
                                   size_t folder_count, const char **code);

#endif
