#include "tune/leaders.h"

#include "base/array.h"

#include <stdlib.h>

hone_status leaders_post(leaders *board, const hone_config *config) {
    pthread_mutex_lock(&board->lock);
    const hone_status status = ARRAY_RESERVE(board->posted, board->capacity, board->count + 1);
    if (status == HONE_OK) {
        board->posted[board->count++] = hone_config_retain(config);
    }
    pthread_mutex_unlock(&board->lock);
    return status;
}

const hone_config *leaders_at(leaders *board, size_t index) {
    pthread_mutex_lock(&board->lock);
    const hone_config *config = index < board->count ? board->posted[index] : NULL;
    pthread_mutex_unlock(&board->lock);
    return config;
}

void leaders_free(leaders *board) {
    for (size_t i = 0; i < board->count; i++) {
        hone_config_release(board->posted[i]);
    }
    free(board->posted);
    pthread_mutex_destroy(&board->lock);
}
