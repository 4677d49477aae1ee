#include "base/fork_safe_lock.h"

/* Holders of a mutex share it, and a fork takes it alone. */
static pthread_rwlock_t holders = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local unsigned mutexes_held;
static unsigned generation = 1;

void fork_safe_lock(pthread_mutex_t *mutex) {
    if (mutexes_held++ == 0) {
        pthread_rwlock_rdlock(&holders);
    }
    pthread_mutex_lock(mutex);
}

void fork_safe_unlock(pthread_mutex_t *mutex) {
    pthread_mutex_unlock(mutex);
    if (--mutexes_held == 0) {
        pthread_rwlock_unlock(&holders);
    }
}

unsigned fork_generation(void) {
    return generation;
}

/* A signal handler may fork while its thread holds a mutex, and must not wait for itself. */
static void before_fork(void) {
    if (mutexes_held == 0) {
        pthread_rwlock_wrlock(&holders);
    }
}

static void in_parent(void) {
    if (mutexes_held == 0) {
        pthread_rwlock_unlock(&holders);
    }
}

static void in_child(void) {
    holders = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (mutexes_held > 0) {
        pthread_rwlock_rdlock(&holders);
    }
    generation++;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}
