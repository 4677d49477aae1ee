#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_THREADS = 32
};

size_t parallel_core_count(void) {
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

typedef struct parallel_task {
    atomic_size_t next;
    size_t count, grain;
    void (*work)(size_t start, size_t end, void *context);
    void *context;
} parallel_task;

static void *take_ranges(void *context) {
    parallel_task *shared = context;
    for (size_t start = 0;
         (start = atomic_fetch_add(&shared->next, shared->grain)) < shared->count;) {
        const size_t end = start + shared->grain;
        shared->work(start, end < shared->count ? end : shared->count, shared->context);
    }
    return NULL;
}

void parallel_for(size_t count, size_t grain, void (*work)(size_t start, size_t end, void *context),
                  void *context) {
    parallel_task shared = {0, count, grain, work, context};
    const size_t cores = parallel_core_count();
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started < MAX_THREADS && started + 1 < cores && (started + 1) * grain < count &&
           pthread_create(&threads[started], NULL, take_ranges, &shared) == 0) {
        started++;
    }
    take_ranges(&shared);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
}
