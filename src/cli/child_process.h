/* Running a command's kernels in a child process, so that a crash or a hang costs only that.
 *
 * A process that holds a driver cannot fork safely. So the command first forks a server, which
 * never loads one and forks each child. A child thus starts with the memory that the command had
 * then, and sees the problem as it was loaded, whatever becomes of its files. */
#ifndef CLI_CHILD_PROCESS_H
#define CLI_CHILD_PROCESS_H

#include "cli/cli.h"
#include "measure/trial.h"
#include "runner/serialise.h"

#include <sys/types.h>

#define CLI_IN_PROCESS                                                                             \
    { "in-process", NULL, "launch in this process, for a profiler or debugger; with no time-out" }

/* Starts as {0}. The command and each child have their own copy. */
typedef struct isolation {
    pid_t server;
    int control; /* to the server */
    bool running;
    int socket; /* between the command and the running child */
    struct watchdog *shared;
    double launch_limit_s, build_limit_s;

    /* Why the last child was lost: a crash or a time-out, and in which activity. */
    hone_outcome lost_by;
    activity lost_in;

    /* The child's. It sets the first two, which lengthen its limits as they do a worker's. */
    bool on_cpu, in_reference;
    double announced_at, build_seconds;
} isolation;

/* Reads --timeout and --compile-timeout. Call it before any driver, database or thread is opened,
 * and close it whatever the status. Each child runs `serve`, and ends. */
hone_status isolation_open(isolation *self, const cli_arguments *arguments,
                           const hone_problem *problem, void (*serve)(void *context),
                           void *context);
void isolation_close(isolation *self);

/* One child runs at a time. */
hone_status isolation_start(isolation *self);
void isolation_stop(isolation *self);

/* From either side. It frees the message. If the other has gone, the next receive finds that out.
 */
void isolation_send(const isolation *self, wire *message);

/* The child's next message, to free whatever the status. HONE_ERROR_DEVICE if the child has crashed
 * or passed a limit, which the error describes. After any failure it has been stopped. */
hone_status isolation_receive(isolation *self, wire *message);

/* In the child, as a trial's `announce`: starts the limit for what it does next. */
void isolation_announce(activity doing, size_t candidate, void *self);

#endif
