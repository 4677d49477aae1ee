/* A workload's buffers on a device, between guard bytes, and launching candidates on them. */
#ifndef MEASURE_RIG_H
#define MEASURE_RIG_H

#include "measure/workload.h"

/* What guard bytes read as. A result that differs between these comes from a read past a buffer. */
typedef enum guard_kind {
    GUARD_ORDINARY, /* a number near 1, or a large integer */
    GUARD_NAN,      /* or an integer near -1 */
    GUARD_HUGE,
    GUARD_NEGATIVE,
    GUARD_ZERO,
    GUARD_KIND_COUNT
} guard_kind;

typedef struct guarded_buffer {
    hone_buffer *whole, *data;
    uint32_t guard_word;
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

/* Each does part of that. */
hone_status rig_poison(rig *bench, const mounted *candidate);
hone_status rig_restore(rig *bench, size_t argument);

hone_status rig_evict_cache(rig *bench);

/* Queues all of the candidate's stages. */
hone_status rig_launch(rig *bench, const mounted *candidate);

/* Reads an argument into `staging`. */
hone_status rig_read(rig *bench, size_t argument);

/* Rewrites the guards of one argument, or of all. They must be ordinary again when a trial ends. */
hone_status rig_set_guard(rig *bench, mounted *candidate, size_t argument, guard_kind kind);
hone_status rig_set_guards(rig *bench, mounted *candidate, guard_kind kind);

/* Describes in `damage` the first guard that was written to, if any. */
hone_status rig_inspect_guards(rig *bench, const mounted *candidate, text *damage);

#endif
