/* The child of a fork can look up, and is told that it cannot use its parent's devices. */
#include "support/fixture.h"

#include "blas/handle.h"
#include "db/fixtures.h"

#include <hone/hone.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const hone_device *device;
static hone_problem *problem;
static hone_queue *queue;
static hone_buffer *buffer;
static hone_blas *blas;
static atomic_bool stopping;

static void assert_in_child(bool (*holds)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(30);
        _exit(!holds());
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool finds_the_winner(int64_t size) {
    hone_plan *plan = NULL;
    const bool found = hone_lookup(NULL, problem, device, &size, 1, &plan) == HONE_OK &&
                       hone_plan_match(plan) == HONE_MATCH_DEVICE;
    hone_plan_release(plan);
    return found;
}

static void *look_up_for_ever(void *first) {
    for (int64_t size = *(int64_t *)first; !stopping; size += 32) {
        finds_the_winner(size);
    }
    return NULL;
}

static bool looks_up(void) {
    return finds_the_winner(1 << 28);
}

static bool uses_a_device(void) {
    return hone_device_find(cpu_device_id(), &device) == HONE_OK &&
           hone_queue_create(device, &queue) == HONE_OK && hone_queue_finish(queue) == HONE_OK;
}

static void a_child_may_be_the_first_to_use_a_device(void **state) {
    (void)state;
    assert_in_child(uses_a_device);
}

static void a_child_looks_up_whatever_other_threads_did(void **state) {
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* a fork can leave the sanitizer's own allocator locked */
#endif
    write_fixture("");
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_device_find(cpu_device_id(), &device));
    hone_db *db = open_db(NULL);
    import_winner(db, imported(hone_device_name(device), "", ""), "MODE=1,WG=16");
    hone_db_release(db);
    int64_t firsts[] = {16, 32};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, look_up_for_ever, &firsts[i]), 0);
    }
    for (int i = 0; i < 20; i++) {
        usleep(2000);
        assert_in_child(looks_up);
    }
    stopping = true;
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
    hone_problem_release(problem);
}

static bool is_refused(hone_status status) {
    return check_status(status, HONE_ERROR_DEVICE, "before a fork");
}

static hone_status run_a_routine(void) {
    return blas_run(&(blas_call){.blas = blas, .routine = "copy"}, NULL, NULL);
}

static bool is_refused_the_device(void) {
    hone_queue *other = NULL;
    hone_buffer *more = NULL;
    hone_program *program = NULL;
    hone_event *event = NULL;
    int value = 0;
    const bool refused = is_refused(hone_queue_create(device, &other)) &&
                         is_refused(hone_queue_finish(queue)) &&
                         is_refused(hone_buffer_create(queue, 4, &more)) &&
                         is_refused(hone_buffer_write(queue, buffer, 0, &value, 4)) &&
                         is_refused(hone_buffer_read(queue, buffer, 0, &value, 4)) &&
                         is_refused(hone_buffer_fill(queue, buffer, 0, 4, &value, 4)) &&
                         is_refused(hone_event_record(queue, &event)) &&
                         is_refused(hone_program_build(queue, "", NULL, NULL, 0, &program)) &&
                         is_refused(run_a_routine());
    hone_buffer_release(buffer);
    hone_queue_release(queue);
    return refused;
}

static void a_child_is_refused_its_parents_device(void **state) {
    (void)state;
    assert_true(uses_a_device());
    assert_ok(hone_buffer_create(queue, 4, &buffer));
    assert_ok(hone_blas_create(queue, NULL, &blas));
    pthread_mutex_lock(&blas->lock); /* as a thread in a routine would */
    assert_in_child(is_refused_the_device);
    pthread_mutex_unlock(&blas->lock);
    assert_ok(run_a_routine());
    assert_ok(hone_buffer_write(queue, buffer, 0, &(int){1}, 4));
    hone_blas_release(blas);
    hone_buffer_release(buffer);
    hone_queue_release(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_may_be_the_first_to_use_a_device),
        cmocka_unit_test(a_child_looks_up_whatever_other_threads_did),
        cmocka_unit_test(a_child_is_refused_its_parents_device),
    };
    return RUN_TESTS(tests);
}
