/* Proposing what to tune in a captured kernel, and how its geometry follows. */
#ifndef CAPTURE_PARAMETERS_H
#define CAPTURE_PARAMETERS_H

#include "capture/draft.h"

/* Starts the name of a parameter that is an axis of the work-group, and no macro of the source. */
#define GROUP_PARAMETER "HONE_GROUP_"

/* Sets `proposals` and `group`. Unless trials follow, only a name can make a macro tunable. */
void draft_propose(problem_draft *draft, bool trials_follow);

/* T1's ConfigurationSpace. */
json_t *draft_space(const problem_draft *draft);

/* Sets the geometry and the options in T1's KernelSpecification. */
void draft_describe_launch(const problem_draft *draft, json_t *kernel);

#endif
