/* Reading a recorded sweep: John the Ripper's verbose log, or a CSV. */
#ifndef FORMATS_RECORDED_SWEEP_H
#define FORMATS_RECORDED_SWEEP_H

#include "batch_size/sweep_result.h"

/* Fills in a new batch's curve, stages and stop reason. */
hone_status recorded_sweep_read(const char *path, hone_batch *batch);

#endif
