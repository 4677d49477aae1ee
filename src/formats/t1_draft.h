/* Drafting a T1 problem file from a kernel's source. Its values, sizes and geometry are guesses. */
#ifndef FORMATS_T1_DRAFT_H
#define FORMATS_T1_DRAFT_H

#include "base/arena.h"
#include "base/text.h"

/* Appends the draft to `out`, to be saved as `problem_path`. `kernel_name` chooses among the file's
 * kernels; if it is NULL, it is set to the first one's, which belongs to the pool. */
hone_status t1_draft(const char *kernel_path, const char **kernel_name, const char *problem_path,
                     arena *pool, text *out);

#endif
