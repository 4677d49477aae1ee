/* A captured kernel's arguments as T1 has them, and their data files. */
#ifndef CAPTURE_ARGUMENTS_H
#define CAPTURE_ARGUMENTS_H

#include "capture/draft.h"

/* Moves the samples' data into the problem's folder, and fills `arguments` and `expected`. */
hone_status draft_describe_arguments(problem_draft *draft);

#endif
