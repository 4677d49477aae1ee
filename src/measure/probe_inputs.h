/* Launches on inputs of Hone's choosing, which tell rounding from faults where a tolerance cannot.
 * Each leaves the buffers reset. */
#ifndef MEASURE_PROBE_INPUTS_H
#define MEASURE_PROBE_INPUTS_H

#include "measure/launch.h"
#include "measure/output_part.h"

/* Whether the errors in the small values of `got`, a part of this candidate's output, are
 * cancellation: such values move as far when the inputs are nudged, and a field that was lost does
 * not. */
hone_status probe_cancellation(trial *run, const trial_entry *entry, size_t output,
                               output_part *part, const void *got, bool *cancels);

/* Launches on other inputs. What that leaves in local memory no longer passes for the right values
 * in a kernel that lacks a barrier. */
hone_status probe_other_inputs(trial *run, const trial_entry *entry);

/* Marks as wrong the one of the two that leaves out, or repeats, a term of a long sum. */
hone_status probe_lost_terms(trial *run, const trial_entry *entry, const trial_entry *reference);

#endif
