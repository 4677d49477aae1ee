/* Taking turns on one device, between the threads and processes of a host. Nothing here waits, and
 * a holder that dies lets go. */
#ifndef RUNNER_DEVICE_LOCK_H
#define RUNNER_DEVICE_LOCK_H

#include "base/error.h"

typedef struct device_lock {
    int descriptor;
    int64_t offset;
    bool held;
    bool queued; /* it is the next to go in alone, and nobody may pass it */
} device_lock;

/* Gates with the same key are one. */
hone_status device_lock_open(uint64_t key, device_lock *opened);
void device_lock_close(device_lock *opened);

/* After a refusal to go in alone, ask again soon or give up the place in the queue. */
bool device_lock_try(device_lock *lock, bool exclusive);
void device_lock_unlock(device_lock *lock);
void device_lock_cancel(device_lock *lock);

#endif
