/* A CBLAS call, whose operands are in the host's memory. `entry` is the cblas_* function's name. */
#ifndef COMPAT_CBLAS_HOST_H
#define COMPAT_CBLAS_HOST_H

#include "compat/routine.h"

/* Does the whole call. It returns with the results in place, or after cblas_xerbla, or never. */
void host_call(const char *entry, compat_call *call);

/* Measures a call of level 2 or 3, or else reports its first bad argument to cblas_xerbla. */
bool host_check(const char *entry, compat_call *call);

/* One element. */
hone_scalar host_load(hone_precision precision, const void *address);

/* axpy, copy, swap, rot or rotm with an output whose increment is 0, so that each step needs the
 * one before. */
void host_run_in_order(const compat_call *call);

/* The elements of an operand, and which way they are copied. Of line j they are those from
 * `begin + slope * j` up to `end + slope * j`, as far as the line reaches. On the device, lines
 * follow each other without gaps. */
typedef struct host_region {
    char *memory;
    int64_t element_bytes;
    int64_t line, lines, step;
    int64_t begin, end, slope;
    bool is_sent, is_received;
} host_region;

/* Sends a region for each operand, runs the native routine and receives its results. If the device
 * fails, it says so and aborts. */
void host_run_on_device(const char *entry, compat_call *call, const host_region *regions,
                        size_t count);

#endif
