/* Reading a recorded sweep: John the Ripper's verbose log, or a CSV. */
#ifndef CLI_BATCH_REPLAY_H
#define CLI_BATCH_REPLAY_H

#include "batch/result.h"

/* Fills in a new batch's curve, stages and stop reason. */
hone_status replay_read(const char *path, hone_batch *batch);

/* For the two readers. Of several times for one size the shortest stays, as a pass back down is
 * there to replace times from cold clocks, and noise only adds. */
hone_status replay_add(hone_batch *batch, double items, const sweep_point *measured);
void replay_stop(hone_batch *batch, sweep_stop why, const char *words);

/* The content is changed. */
hone_status replay_read_log(char *content, hone_batch *batch);
hone_status replay_read_csv(const char *content, hone_batch *batch);

#endif
