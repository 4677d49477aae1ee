/* A shared or exclusive lock on one device, between the threads and processes of a host. No call
 * blocks, and the lock is released when its holder dies. */
#ifndef RUNNER_DEVICE_LOCK_H
#define RUNNER_DEVICE_LOCK_H

#include "base/error.h"

typedef struct device_lock {
    int descriptor;
    int64_t offset;
    bool held;
    bool queued; /* it waits for the exclusive lock, and meanwhile no other may lock */
} device_lock;

/* Locks with the same key exclude each other. */
hone_status device_lock_open(uint64_t key, device_lock *opened);
void device_lock_close(device_lock *opened);

/* If the exclusive lock is refused, the caller stays queued: try again soon, or cancel. */
bool device_lock_try(device_lock *lock, bool exclusive);
void device_lock_unlock(device_lock *lock);
void device_lock_cancel(device_lock *lock);

#endif
