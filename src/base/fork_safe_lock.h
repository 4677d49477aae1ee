/* What keeps Hone usable in the child of a fork. Only the forking thread lives on there, so a mutex
 * that another thread held would stay locked for ever. */
#ifndef BASE_FORK_SAFE_LOCK_H
#define BASE_FORK_SAFE_LOCK_H

#include <pthread.h>

/* A fork waits until no thread holds a mutex through these. So the holder must not wait for another
 * thread of the process, nor call a driver, which may fork. */
void fork_safe_lock(pthread_mutex_t *mutex);
void fork_safe_unlock(pthread_mutex_t *mutex);

/* At least 1, and greater in a child than in its parent. */
unsigned fork_generation(void);

#endif
