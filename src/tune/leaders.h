/* The leading configurations of searches that run at once, for each other to try. */
#ifndef TUNE_LEADERS_H
#define TUNE_LEADERS_H

#include "base/error.h"
#include <hone/config.h>
#include <pthread.h>

/* Starts as {.lock = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct leaders {
    pthread_mutex_t lock;
    hone_config **posted;
    size_t count, capacity;
} leaders;

hone_status leaders_post(leaders *board, const hone_config *config);

/* In the order of posting, and NULL past the last. It lives as long as the board. */
const hone_config *leaders_at(leaders *board, size_t index);
void leaders_free(leaders *board);

#endif
