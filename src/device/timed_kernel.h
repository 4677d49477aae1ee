/* A stand-in for a kernel, whose first launches are timed on the device, on any queue. Nothing here
 * waits for the device. Launches into a graph are not timed. */
#ifndef DEVICE_TIMED_KERNEL_H
#define DEVICE_TIMED_KERNEL_H

#include "device/device.h"

enum {
    TIMED_LAUNCHES = 5
};

/* The kernel must outlive it. */
hone_status timed_kernel_create(hone_kernel *kernel, hone_kernel **timed);
void timed_kernel_free(hone_kernel *timed);

/* Gives the times of the launches so far, or false while one of them has not finished. */
bool timed_kernel_read(hone_kernel *timed, double milliseconds[TIMED_LAUNCHES], size_t *count);

/* For hone_launch, which has checked the arguments. */
hone_status timed_kernel_launch(hone_queue *queue, hone_kernel *timed,
                                const hone_geometry *geometry, const hone_argument *arguments,
                                size_t count);

#endif
