/* Starting and ending one worker process. */
#ifndef RUNNER_SPAWN_WORKER_H
#define RUNNER_SPAWN_WORKER_H

#include "base/text.h"
#include <sys/types.h>

/* `id` is 0 while none runs. */
typedef struct process {
    pid_t id;
    int socket;
    int output; /* what it has written to stderr */
    size_t
        stale_replies; /* replies for an earlier run, which are still to come and will be ignored */
} process;

/* The caller frees the path. */
hone_status process_find_worker(char **path);

/* Spawns, never forks: the caller may hold a driver. The worker ends with the calling thread. */
hone_status process_start(const char *path, int shared_memory, process *started);

/* Does not wait, so that many can end at once. */
void process_kill(const process *running);

/* Kills and waits. `description` may be NULL; it receives how the process ended and the tail of its
 * stderr. Returns whether a signal from outside, rather than a fault, ended it. */
bool process_end(process *running, text *description);

/* Drops what it has written so far, so that a description is about one candidate. */
void process_forget_output(const process *running);

#endif
