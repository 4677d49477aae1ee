/* A job and the settings of its sweep. */
#ifndef BATCH_SIZE_SWEEP_SETTINGS_H
#define BATCH_SIZE_SWEEP_SETTINGS_H

#include "base/shape.h"
#include "batch_size/sweep.h"
#include "expr/expr.h"
#include "measure/trial.h"

#include <signal.h>

typedef struct custom_job {
    hone_prepare_job prepare;
    hone_run_stage run;
    void *context;
    sweep_stage stages[SWEEP_MAX_STAGES];
    size_t stage_count;
    uint64_t step;
    hone_space *space; /* may be NULL, as may `group` */
    const expr *group;
    uint64_t budget;
} custom_job;

typedef struct batch_settings {
    const char *name, *variant;
    const hone_device *device;
    sweep_limits limits;
    bool verify;

    const hone_problem *problem; /* NULL for a custom job */
    shape size;
    hone_tuner *tuner;
    const volatile sig_atomic_t *interrupt; /* may be NULL */
    const struct pipeline_proxy *proxy;     /* NULL to launch in this process */

    /* As a trial's, for a pipeline that launches in this process. May be NULL. */
    void (*announce)(activity doing, size_t candidate, void *context);
    void *announce_context;

    custom_job custom;
} batch_settings;

/* A copy, whose pointers live as long as the sweep. */
batch_settings sweep_settings(hone_sweep *sweep);

/* A problem's sweep ends with HONE_ERROR_INTERRUPTED once the flag is set. */
void sweep_watch(hone_sweep *sweep, const volatile sig_atomic_t *interrupt);

/* The proxy must live until the last run has ended. */
void sweep_set_proxy(hone_sweep *sweep, const struct pipeline_proxy *proxy);

/* Refuses a problem without Hone.Batch, or a size of another rank. Rank 0 is the problem's own. */
hone_status batch_size_of(const hone_problem *problem, const int64_t *extents, size_t rank,
                          shape *size);

#endif
