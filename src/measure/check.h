/* Whether a launch left the right data behind. */
#ifndef MEASURE_CHECK_H
#define MEASURE_CHECK_H

#include "measure/launch.h"

/* These mark the verdict wrong; a failed status means that the device failed. */
hone_status check_guards(rig *bench, const mounted *candidate, verdict *result);
hone_status check_inputs(rig *bench, const trial_findings *findings, verdict *result);

/* It may launch the candidate again, and then leaves the buffers reset. */
hone_status check_outputs(trial *run, const entrant *entry);

/* Takes the outputs as the reference, and notes which inputs were written to. */
hone_status check_adopt_reference(rig *bench, trial_findings *findings);

#endif
