#include "tune/shared_leaders.h"

#include "base/array.h"

#include <stdlib.h>

hone_status leaderboard_add(leaderboard *board, const hone_config *config) {
    pthread_mutex_lock(&board->lock);
    const hone_status status = ARRAY_RESERVE(board->configs, board->capacity, board->count + 1);
    if (status == HONE_OK) {
        board->configs[board->count++] = hone_config_retain(config);
    }
    pthread_mutex_unlock(&board->lock);
    return status;
}

const hone_config *leaderboard_at(leaderboard *board, size_t index) {
    pthread_mutex_lock(&board->lock);
    const hone_config *config = index < board->count ? board->configs[index] : NULL;
    pthread_mutex_unlock(&board->lock);
    return config;
}

void leaderboard_free(leaderboard *board) {
    for (size_t i = 0; i < board->count; i++) {
        hone_config_release(board->configs[i]);
    }
    free(board->configs);
    pthread_mutex_destroy(&board->lock);
}
