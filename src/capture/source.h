/* A captured kernel's source and options, free of the program's folders. */
#ifndef CAPTURE_SOURCE_H
#define CAPTURE_SOURCE_H

#include "capture/draft.h"

/* Sets `code`, `options` and `freed_macros`. */
hone_status draft_prepare_source(problem_draft *draft);

/* Whether the name is like those that people give to the size of a work-group or tile. */
bool name_sounds_like_group(const char *name);

/* The same, or to an unrolling or to the work of one work-item. */
bool name_sounds_tunable(const char *name);

/* An option as Hone's compilers take it. */
const char *draft_quote_option(const problem_draft *draft, const char *word);

#endif
