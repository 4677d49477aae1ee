/* Many threads at once, from the process's first call on. */
#include "device/each_device.h"

#include <pthread.h>

enum {
    THREADS = 8,
    LAUNCHES = 200
};

typedef struct task {
    const hone_device *device;   /* NULL: find the best */
    const hone_program *samples; /* NULL: build one's own */
    int amount, result;
    hone_status status;
} task;

/* PoCL's compiler replaces the signal stack of the thread that starts it, which AddressSanitizer
 * would then try to unmap. */
HONE_API const char *__asan_default_options(void) {
    return "use_sigaltstack=0";
}

static pthread_barrier_t start;

static hone_status add_repeatedly(task *mine, hone_queue **queue, hone_program **own,
                                  hone_buffer **data) {
    if (!mine->device) {
        TRY(hone_device_find(NULL, &mine->device));
    }
    TRY(hone_queue_create(mine->device, queue));
    if (!mine->samples) {
        TRY(hone_program_build(*queue, sample_source, NULL, (const char *[]){"add"}, 1, own));
    }
    TRY(hone_buffer_create(*queue, sizeof(int), data));
    TRY(hone_buffer_write(*queue, *data, 0, &(int){0}, sizeof(int)));
    for (int i = 0; i < LAUNCHES; i++) {
        TRY(launch_add(*queue, mine->samples ? mine->samples : *own, mine->amount, *data));
    }
    return hone_buffer_read(*queue, *data, 0, &mine->result, sizeof(int));
}

static void *work(void *argument) {
    task *mine = argument;
    hone_queue *queue = NULL;
    hone_program *own = NULL;
    hone_buffer *data = NULL;
    pthread_barrier_wait(&start);
    mine->status = add_repeatedly(mine, &queue, &own, &data);
    if (mine->status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
    }
    hone_buffer_release(data);
    hone_program_release(own);
    hone_queue_release(queue);
    return NULL;
}

static void run_threads(const hone_device *device, const hone_program *samples) {
    task tasks[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = (task){.device = device, .samples = samples, .amount = i + 1};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &tasks[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&start);
    if (hone_device_count() == 0) {
        skip();
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(tasks[i].status, HONE_OK);
        assert_ptr_equal(tasks[i].device, tasks[0].device);
        assert_int_equal(tasks[i].result, (i + 1) * LAUNCHES);
    }
}

static void eight_threads_make_the_first_call(void **state) {
    (void)state;
    run_threads(NULL, NULL);
}

static void threads_share_one_kernel(void **state) {
    (void)state;
    for (size_t i = 0; (tested_device = hone_device_at(i)); i++) {
        if (!device_obstacle(tested_device)) {
            hone_queue *queue = NULL;
            assert_ok(hone_queue_create(tested_device, &queue));
            hone_program *samples = build_samples(queue);
            run_threads(tested_device, samples);
            hone_program_release(samples);
            hone_queue_release(queue);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_make_the_first_call),
        cmocka_unit_test(threads_share_one_kernel),
    };
    return RUN_TESTS(tests);
}
