/* A workload's buffers on a device, between guard bytes, and launching candidates on them. */
#ifndef MEASURE_RIG_H
#define MEASURE_RIG_H

#include "measure/workload.h"

typedef struct guarded_buffer {
    hone_buffer *whole, *data;
    hone_buffer *pristine; /* the input, to restore from */
} guarded_buffer;

typedef struct rig {
    const workload *data;
    hone_queue *queue;
    guarded_buffer buffers[PROBLEM_MAX_ARGUMENTS];
    hone_buffer *eviction;
    void *staging; /* room on the host for any one buffer */
} rig;

/* A built candidate. It owns the program and its own scratch buffers. */
typedef struct mounted {
    const layout *laid;
    hone_program *program;
    guarded_buffer scratch[PROBLEM_MAX_ARGUMENTS];
} mounted;

/* Close it whatever the status. */
hone_status rig_open(rig *bench, const hone_device *device, const workload *data);
void rig_close(rig *bench);

/* Makes the scratch buffers and fills the symbols of a candidate with a layout and program. */
hone_status rig_mount(rig *bench, mounted *candidate);
void rig_unmount(mounted *candidate);

/* Restores every input, and poisons pure outputs and scratch. */
hone_status rig_reset(rig *bench, const mounted *candidate);

hone_status rig_restore(rig *bench, size_t argument);
hone_status rig_evict_cache(rig *bench);

/* Queues all of the candidate's stages. */
hone_status rig_launch(rig *bench, const mounted *candidate);

/* Reads an argument into `staging`. */
hone_status rig_read(rig *bench, size_t argument);

/* Describes in `damage` the first guard that was written to, if any. */
hone_status rig_inspect_guards(rig *bench, const mounted *candidate, text *damage);

#endif
