/* Buffers, events, timers and lifetimes. */
#include "device/each_device.h"

#include "base/clock.h"
#include "base/random.h"
#include "device/backend.h"

#include <string.h>
#include <unistd.h>

static void transfers_match_a_host_model(void **state) {
    enum {
        BYTES = 1024
    };
    hone_queue *queue = *state;
    hone_buffer *buffer = filled_buffer(queue, 2 * (size_t)BYTES / sizeof(int), 0);
    unsigned char model[2 * BYTES] = {0};
    unsigned char data[2 * BYTES];
    random_state random = {1};
    for (int step = 0; step < 200; step++) {
        const size_t unit = (size_t)1 << random_below(&random, 3);
        const size_t offset = random_below(&random, BYTES / unit) * unit;
        const size_t bytes = random_below(&random, (BYTES - offset) / unit + 1) * unit;
        for (size_t i = 0; i < sizeof data; i++) {
            data[i] = (unsigned char)random_next(&random);
        }
        if (step % 3 == 0) {
            assert_ok((step % 2 ? hone_buffer_send : hone_buffer_write)(queue, buffer, offset, data,
                                                                        bytes));
            memcpy(model + offset, data, bytes);
        } else if (step % 3 == 1) {
            assert_ok(hone_buffer_fill(queue, buffer, offset, bytes, data, unit));
            for (size_t i = 0; i < bytes; i++) {
                model[offset + i] = data[i % unit];
            }
        } else {
            assert_ok(
                hone_buffer_copy(queue, buffer, 2 * (size_t)BYTES - bytes, buffer, offset, bytes));
            memcpy(model + sizeof model - bytes, model + offset, bytes);
        }
        assert_ok(hone_buffer_read(queue, buffer, 0, data, sizeof data));
        assert_memory_equal(data, model, sizeof data);
    }
    hone_buffer_release(buffer);
}

static void bad_ranges_are_refused(void **state) {
    hone_queue *queue = *state;
    hone_buffer *buffer = filled_buffer(queue, 4, 7);
    int data[8] = {0};
    assert_fails(hone_buffer_write(queue, buffer, 4, data, 16), HONE_ERROR_ARGUMENT, "outside");
    assert_fails(hone_buffer_read(queue, buffer, SIZE_MAX, data, 2), HONE_ERROR_ARGUMENT,
                 "outside");
    assert_fails(hone_buffer_copy(queue, buffer, 4, buffer, 0, 8), HONE_ERROR_ARGUMENT, "overlap");
    assert_fails(hone_buffer_fill(queue, buffer, 0, 6, data, 3), HONE_ERROR_ARGUMENT, "pattern");
    assert_fails(hone_buffer_fill(queue, buffer, 2, 4, data, 4), HONE_ERROR_ARGUMENT, "offset");
    assert_int_equal(element_of(queue, buffer, 1), 7);
    hone_buffer *huge = buffer;
    assert_fails(hone_buffer_create(queue, SIZE_MAX, &huge), HONE_ERROR_MEMORY, "past the limit");
    assert_null(huge);
    hone_buffer_release(buffer);
}

static void empty_work_succeeds(void **state) {
    hone_queue *queue = *state;
    hone_program *samples = build_samples(queue);
    hone_buffer *empty = filled_buffer(queue, 0, 0);
    assert_ok(hone_buffer_read(queue, empty, 0, NULL, 0));
    double milliseconds = -1;
    assert_ok(queue_start_timer(queue));
    assert_ok(launch_add(queue, samples, 1, empty));
    assert_ok(queue_stop_timer(queue, &milliseconds));
    assert_true(milliseconds == 0);
    hone_buffer_release(empty);
    hone_program_release(samples);
}

static void a_slice_is_a_window_on_its_buffer(void **state) {
    hone_queue *queue = *state;
    hone_program *samples = build_samples(queue);
    hone_buffer *whole = filled_buffer(queue, 4096, 1);
    hone_buffer *slice = NULL;
    hone_buffer *inner = NULL;
    assert_fails(buffer_slice(whole, 8192, 8196, &slice), HONE_ERROR_ARGUMENT, "outside");
    assert_ok(buffer_slice(whole, 4096, 8192, &slice));
    assert_ok(buffer_slice(slice, 4096, 40, &inner));
    assert_ok(launch_add(queue, samples, 10, slice));
    assert_ok(launch_add(queue, samples, 100, inner));
    const int expected[][2] = {{1023, 1},   {1024, 11}, {2048, 111},
                               {2057, 111}, {2058, 11}, {3072, 1}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_int_equal(element_of(queue, whole, (size_t)expected[i][0]), expected[i][1]);
    }
    assert_fails(hone_buffer_copy(queue, inner, 0, whole, 8196, 8), HONE_ERROR_ARGUMENT, "overlap");
    assert_ok(hone_buffer_fill(queue, whole, 8192, 4, &(int){5}, 4));
    hone_buffer_release(whole);
    hone_buffer_release(slice);
    assert_ok(launch_add(queue, samples, 1, inner));
    assert_int_equal(element_of(queue, inner, 0), 6);
    hone_buffer_release(inner);
    hone_program_release(samples);
}

static void an_event_orders_two_queues(void **state) {
    hone_queue *first = *state;
    hone_queue *second = NULL;
    assert_ok(hone_queue_create(tested_device, &second));
    assert_ptr_equal(queue_context(first), queue_context(second));
    hone_program *samples = build_samples(first);
    hone_buffer *data = filled_buffer(first, 1 << 20, 0);
    for (int i = 0; i < 20; i++) {
        assert_ok(launch_add(first, samples, 1, data));
    }
    hone_event *done = NULL;
    hone_event *alias = NULL;
    assert_ok(hone_event_record(first, &done));
    assert_ok(hone_event_adopt(second, hone_event_native(done), &alias));
    assert_ok(hone_queue_wait(second, alias));
    hone_event_release(alias);
    assert_int_equal(element_of(second, data, (1 << 20) - 1), 20);
    assert_ok(hone_event_wait(done));
    hone_queue_release(second);
    hone_event_release(done);
    hone_buffer_release(data);
    hone_program_release(samples);
}

static void the_timer_spans_all_launches(void **state) {
    hone_queue *queue = *state;
    hone_program *samples = build_samples(queue);
    hone_buffer *data = filled_buffer(queue, 1024, 0);
    for (unsigned pause_ms = 0; pause_ms <= 20; pause_ms += 20) {
        double milliseconds = 0;
        const double start = clock_seconds();
        assert_ok(queue_start_timer(queue));
        assert_ok(launch_add(queue, samples, 1, data));
        queue_mark_inner_launches(queue, true);
        const void *last_event = queue->last_event;
        assert_ok(launch_add(queue, samples, 1, data));
        assert_ptr_equal(queue->last_event, last_event);
        assert_ok(hone_queue_finish(queue));
        usleep(pause_ms * 1000);
        queue_mark_inner_launches(queue, false);
        assert_ok(launch_add(queue, samples, 1, data));
        assert_ok(queue_stop_timer(queue, &milliseconds));
        assert_true(milliseconds > pause_ms * 0.9);
        assert_true(milliseconds < (clock_seconds() - start) * 1100);
    }
    hone_buffer_release(data);
    hone_program_release(samples);
}

static void handles_are_released_in_any_order(void **state) {
    hone_queue *queue = NULL;
    hone_event *done = NULL;
    assert_ok(hone_queue_create(tested_device, &queue));
    hone_program *samples = build_samples(queue);
    hone_buffer *data = filled_buffer(queue, 1 << 16, 1);
    assert_ok(launch_add(queue, samples, 2, data));
    assert_ok(hone_event_record(queue, &done));
    hone_queue_release(queue);
    hone_program_release(samples);
    assert_ok(hone_event_wait(done));
    assert_int_equal(element_of(*state, data, 100), 3);
    hone_buffer_release(data);
    hone_event_release(done);
    hone_queue_release(NULL);
    hone_buffer_release(NULL);
    hone_program_release(NULL);
    hone_event_release(NULL);
}

static size_t resident_bytes(void) {
    char *figures = read_file("/proc/self/statm");
    const size_t pages = strtoul(strchr(figures, ' '), NULL, 10);
    free(figures);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void memory_stays_flat_over_cycles(void **state) {
    enum {
        CYCLES = 100,
        ELEMENTS = 1 << 20
    };
#ifdef __SANITIZE_ADDRESS__
    skip(); /* The sanitizer holds freed memory back, and finds leaks by itself. */
#endif
    hone_program *samples = build_samples(*state);
    size_t before = 0;
    for (int cycle = -10; cycle < CYCLES; cycle++) {
        before = cycle == 0 ? resident_bytes() : before;
        hone_queue *queue = NULL;
        hone_event *done = NULL;
        assert_ok(hone_queue_create(tested_device, &queue));
        hone_buffer *data = filled_buffer(queue, ELEMENTS, cycle);
        assert_ok(launch_add(queue, samples, 1, data));
        assert_ok(hone_event_record(queue, &done));
        assert_int_equal(element_of(queue, data, 0), cycle + 1);
        hone_queue_release(queue);
        hone_buffer_release(data);
        hone_event_release(done);
    }
    assert_true(resident_bytes() < before + sizeof(int) * ELEMENTS * CYCLES / 8);
    hone_program_release(samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(transfers_match_a_host_model),
        DEVICE_TEST(bad_ranges_are_refused),
        DEVICE_TEST(empty_work_succeeds),
        DEVICE_TEST(a_slice_is_a_window_on_its_buffer),
        DEVICE_TEST(an_event_orders_two_queues),
        DEVICE_TEST(the_timer_spans_all_launches),
        DEVICE_TEST(handles_are_released_in_any_order),
        DEVICE_TEST(memory_stays_flat_over_cycles),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
