/* CLBlast has no handles, so one is kept here for each of the caller's queues. */
#ifndef COMPAT_CLBLAST_HANDLES_H
#define COMPAT_CLBLAST_HANDLES_H

#include "compat/clblast/opencl.h"

#include <hone/blas.h>
#include <pthread.h>

enum {
    CLBLAST_MOST_HANDLES = 64
};

typedef struct clblast_handle {
    cl_command_queue callers; /* retained, so that no other queue gets its address */
    hone_queue *queue;        /* the same one, or an in-order one beside an out-of-order one */
    hone_blas *blas;
    hone_buffer *index; /* where Hone's 64-bit indices pass through */
    bool has_double;
    pthread_mutex_t turn;
    _Atomic size_t owners; /* the list of handles, and calls */
    struct clblast_handle *next;
} clblast_handle;

/* Finds or makes the queue's handle, which is this thread's alone until it leaves. */
clblast_status clblast_enter(cl_command_queue queue, clblast_handle **handle);
void clblast_leave(clblast_handle *handle);

/* These two enclose a routine, and give it its place in the caller's queue. */
clblast_status clblast_begin_work(const clblast_handle *handle);
clblast_status clblast_end_work(const clblast_handle *handle);

/* A handle that is in use is released when its call returns. */
void clblast_forget_handles(void);

#endif
