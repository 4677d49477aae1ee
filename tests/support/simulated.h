/* Tuning on the devices of tests/tune/simulated, and what their workers did when. */
#ifndef SUPPORT_SIMULATED_H
#define SUPPORT_SIMULATED_H

#include "support/fixture.h"

/* For the commands that follow; NULL brings the real devices back. It empties the log. */
void simulate(const char *devices);

#define TUNE_SIMULATED "tune p.json --json --db fixture.db --no-check --strategy exhaustive "

/* Entries of the log, by a glob for "ACTIVITY DEVICE" such as "time opencl:[01]". */
size_t count_logged(const char *pattern);

/* Pairs of different entries, one of each pattern, that overlap, or have the same configuration. */
size_t count_overlaps(const char *pattern, const char *other);
size_t count_repeats(const char *pattern);

#endif
