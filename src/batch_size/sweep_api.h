/* The parts of hone_sweep_run. */
#ifndef BATCH_SIZE_SWEEP_API_H
#define BATCH_SIZE_SWEEP_API_H

#include "batch_size/sweep_result.h"
#include "batch_size/sweep_settings.h"

/* Each sets the batch's configuration, and its full load if it tunes. */
hone_status batch_choose_for_problem(const batch_settings *settings, hone_db *db,
                                     hone_batch *batch);
hone_status batch_choose_for_custom(const batch_settings *settings, hone_batch *batch);

/* A custom job with one configuration, which may be NULL. It must not move. */
typedef struct custom_run {
    sweep_job job;
    const custom_job *custom;
    const hone_config *config;
} custom_run;

hone_status custom_open(custom_run *run, const custom_job *custom, const hone_config *config);

/* A short, rough sweep, to learn where the device is full. */
hone_status batch_pilot(const sweep_job *job, const sweep_limits *limits, hone_batch *pilot);

/* The size at which to compare configurations: past the pilot's peak, with several of the widest
 * groups on each unit, and at most `most`. It is units times 3 times a power of two, so that groups
 * of 768 divide it as those of 512 do. */
uint64_t batch_full_load(const hone_batch *pilot, uint64_t units, uint64_t widest_step,
                         double most);

#endif
