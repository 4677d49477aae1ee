/* A tuning problem: kernels, their space, arguments, geometry and reference. */
#ifndef HONE_PROBLEM_H
#define HONE_PROBLEM_H

#include <hone/status.h>

HONE_BEGIN

/* Immutable. builder.h makes one in memory, and docs/problem-format.md describes the file. */
typedef struct hone_problem hone_problem;

/* Reads a T1 file and its kernel source. `variant` names one of Hone.Variants; NULL is the first.
 */
HONE_API hone_status hone_problem_load(const char *path, const char *variant,
                                       hone_problem **problem);

/* The same from memory. Files that it names are sought under `directory` (NULL: the current one).
 */
HONE_API hone_status hone_problem_parse(const char *json, size_t bytes, const char *directory,
                                        const char *variant, hone_problem **problem);
HONE_API void hone_problem_release(hone_problem *problem);

/* The name and variant that its results are stored under. The variant may be "". */
HONE_API const char *hone_problem_name(const hone_problem *problem);
HONE_API const char *hone_problem_variant(const hone_problem *problem);

/* Makes embedded data readable as a problem, kernel, header or data file under a relative `path`,
 * ahead of the disk. The data is not copied, and must stay valid for the life of the process.
 * Start the path with your library's name: a path cannot be registered with other data. */
HONE_API hone_status hone_register_file(const char *path, const void *data, size_t bytes);

HONE_END

#endif
