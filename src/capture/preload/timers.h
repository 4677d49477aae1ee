/* Launches whose times are read later, so that the program never waits for them. */
#ifndef CAPTURE_PRELOAD_TIMERS_H
#define CAPTURE_PRELOAD_TIMERS_H

#include "capture/preload/table.h"

#include <sys/types.h>

enum {
    MAX_TIMERS = 1024
};

typedef struct timer {
    counted_launch launch;
    void *start, *end; /* the driver's events */
} timer;

/* Starts as {.lock = PTHREAD_MUTEX_INITIALIZER, .read = ...}. */
typedef struct timer_queue {
    pthread_mutex_t lock;

    /* False while the launch runs. Otherwise it sets `ms`, if the launch succeeded. */
    bool (*read)(const timer *running, double *ms);
    void (*release)(const timer *done);
    size_t first, count;
    timer timers[MAX_TIMERS];
} timer_queue;

/* Adds the times of the launches that have ended to the table. Then takes `started`, if not NULL.
 */
void timers_advance(timer_queue *queue, const timer *started);

typedef struct exit_reading {
    void (*read)(void);
    _Atomic pid_t process;
} exit_reading;

/* Arranges it once. The driver must have started, so that its own handlers run later. */
void timers_read_at_exit(exit_reading *reading);

#endif
