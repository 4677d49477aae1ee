/* What `hone batch` prints. */
#ifndef CLI_BATCH_OUTPUT_H
#define CLI_BATCH_OUTPUT_H

#include "batch_size/sweep_result.h"

/* The table of sizes, and what follows from it. */
void batch_print(const hone_batch *batch);

#endif
