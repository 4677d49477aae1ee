/* The readers of recorded sweeps, and how they add to a batch. */
#ifndef FORMATS_SWEEP_IMPORT_H
#define FORMATS_SWEEP_IMPORT_H

#include "base/error.h"
#include "batch_size/sweep_result.h"

/* Of several times for one size the shortest is kept: a sweep measures sizes again to replace
 * times from cold clocks, and noise only adds time. */
hone_status sweep_import_point(hone_batch *batch, double items, const sweep_point *measured);
void sweep_import_stop(hone_batch *batch, sweep_stop why, const char *reason);

hone_status sweep_read_john_log(char *content, hone_batch *batch); /* changes the content */
hone_status sweep_read_csv(const char *content, hone_batch *batch);

#endif
