/* A runner that shares one search's jobs among the servers of identical devices. The jobs of a
 * server that fails go to the others. */
#ifndef RUNNER_REMOTE_H
#define RUNNER_REMOTE_H

#include "runner/server.h"
#include "runner/server_connection.h"

/* One rank's use of one device. */
typedef struct device_slot {
    const hone_device *device;
    int rank;
    char host[HOST_BYTES];
    size_t jobs;
    size_t sharers;           /* the slots that take turns on this hardware, itself included */
    uint64_t device_lock_key; /* the same for all of those */
    uint64_t measured;        /* candidates that it has measured */
} device_slot;

struct device_slot_list {
    device_slot *slots;
    size_t count;
    rank_dialer dial;
};

/* The slots outlive the runner. */
hone_status remote_runner_create(const runner_settings *settings, const device_slot_list *slots,
                                 runner **created);

#endif
