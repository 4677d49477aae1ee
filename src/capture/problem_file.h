/* Writing a captured kernel's problem file and source. */
#ifndef CAPTURE_PROBLEM_FILE_H
#define CAPTURE_PROBLEM_FILE_H

#include "capture/draft.h"

const char *draft_problem_path(const problem_draft *draft);
hone_status draft_write_source(const problem_draft *draft);

/* May be called again, after the proposals have changed. */
hone_status draft_write_problem(const problem_draft *draft);

#endif
