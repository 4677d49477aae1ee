/* The leading configurations of searches that run at once, for each other to try. */
#ifndef TUNE_SHARED_LEADERS_H
#define TUNE_SHARED_LEADERS_H

#include "base/error.h"
#include <hone/config.h>
#include <pthread.h>

/* Starts as {.lock = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct leaderboard {
    pthread_mutex_t lock;
    hone_config **configs;
    size_t count, capacity;
} leaderboard;

hone_status leaderboard_add(leaderboard *board, const hone_config *config);

/* In the order of adding, and NULL past the last. It lives as long as the board. */
const hone_config *leaderboard_at(leaderboard *board, size_t index);
void leaderboard_free(leaderboard *board);

#endif
