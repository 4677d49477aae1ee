/* The servers of identical devices, which serve one search as a pool does. The jobs of a server
 * that fails go to the others. */
#ifndef RUNNER_REMOTE_H
#define RUNNER_REMOTE_H

#include "runner/link.h"
#include "runner/server.h"

/* One rank's use of one device. */
typedef struct slot {
    const hone_device *device;
    int rank;
    char host[HOST_BYTES];
    size_t jobs;
    size_t sharers;           /* the slots that take turns on this hardware, itself included */
    uint64_t device_lock_key; /* the same for all of those */
    uint64_t measured;        /* candidates that it has handed back */
} slot;

typedef struct slot_list {
    slot *slots;
    size_t count;
    rank_dialer dial;
} slot_list;

typedef struct remote_runner remote_runner;

/* These are as in pool.h. The slots outlive the remote runner, and finalists go to the first that
 * works. */
hone_status remote_runner_create(const runner_settings *settings, const slot_list *slots,
                                 remote_runner **created);
void remote_runner_release(remote_runner *servers);
void remote_runner_submit(remote_runner *servers, job *work);
bool remote_runner_wants_work(const remote_runner *servers);
size_t remote_runner_pending(const remote_runner *servers);
void remote_runner_set_admission(remote_runner *servers, admission admitted);
void remote_runner_set_best(remote_runner *servers, double best_ms);
const trial_findings *remote_runner_findings(const remote_runner *servers);
hone_status remote_runner_wait(remote_runner *servers, double seconds, job **finished);
job *remote_runner_take_finished(remote_runner *servers);
void remote_runner_abandon(remote_runner *servers);

#endif
