/* Running a captured problem, to see that it replays and which proposals leave it right. */
#ifndef CAPTURE_TRIALS_H
#define CAPTURE_TRIALS_H

#include "capture/draft.h"

/* Writes the problem, and fails with the reason unless its default gives the captured outputs. */
hone_status draft_replay(const problem_draft *draft);

/* Makes WriteOnly each buffer that gets its captured content even when it starts poisoned. It may
 * have held the result before the launch, and then a candidate that skips work would pass. */
void draft_find_pure_outputs(problem_draft *draft);

/* Finds how the global size follows each proposal, and leaves one value to those that change the
 * outputs. The problem must be written again afterwards. */
void draft_try_proposals(problem_draft *draft);

#endif
