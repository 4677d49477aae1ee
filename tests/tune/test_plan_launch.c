/* One call launches a whole plan. */
#include "../device/each_device.h"

#include "base/array.h"

#include <hone/hone.h>
#include <pthread.h>

/* The first stage writes n * in to scratch. The second adds that to `out`, three times. */
static const char problem_json[] =
    "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"WG\", \"Values\": [8]}]},"
    " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"k.cl\","
    "  \"ProblemSize\": [64], \"Arguments\": ["
    "  {\"Name\": \"in\", \"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": \"n\","
    "   \"AccessType\": \"ReadOnly\", \"FillValue\": 1},"
    "  {\"Name\": \"out\", \"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": \"n\","
    "   \"AccessType\": \"ReadWrite\", \"FillValue\": 0},"
    "  {\"Name\": \"factor\", \"Type\": \"int32\", \"MemoryType\": \"Scalar\", \"FillValue\": "
    "\"n\"},"
    "  {\"Name\": \"between\", \"Type\": \"int32\", \"MemoryType\": \"Vector\", \"Size\": \"n\"}]},"
    " \"Hone\": {\"Name\": \"k\", \"SizeNames\": [\"n\"], \"Scratch\": [\"between\"], \"Stages\": ["
    "  {\"KernelName\": \"scale\", \"GlobalSize\": {\"X\": \"n\"}, \"LocalSize\": {\"X\": \"WG\"}},"
    "  {\"KernelName\": \"add\", \"GlobalSize\": {\"X\": \"n\"}, \"LocalSize\": {\"X\": \"WG\"},"
    "   \"Repeat\": 3}]}}";

static const char source[] =
    "#include <hone/kernel.h>\n"
    "#define ALL GLOBAL int *in, GLOBAL int *out, int factor, GLOBAL int *between\n"
    "KERNEL void scale(ALL) { between[get_global_id(0)] = factor * in[get_global_id(0)]; }\n"
    "KERNEL void add(ALL) { out[get_global_id(0)] += between[get_global_id(0)]; }\n";

static hone_plan *prepare(hone_queue *queue, int64_t n) {
    write_file("k.cl", source);
    write_file("k.json", problem_json);
    hone_problem *problem = NULL;
    hone_plan *plan = NULL;
    assert_ok(hone_problem_load("k.json", NULL, &problem));
    assert_ok(hone_prepare(NULL, problem, queue, &n, 1, &plan));
    hone_problem_release(problem);
    return plan;
}

static void what_is_left_out_is_the_plans_own(void **state) {
    hone_queue *queue = *state;
    hone_plan *small = prepare(queue, 64);
    hone_plan *large = prepare(queue, 1 << 16);
    hone_buffer *in = filled_buffer(queue, 1 << 16, 2);
    hone_buffer *out = filled_buffer(queue, 1 << 16, 0);
    hone_buffer *tiny = filled_buffer(queue, 63, 0);
    const hone_argument given[] = {{.buffer = in}, {.buffer = out}, {NULL, &(int){5}, 4}, {0}, {0}};
    assert_ok(hone_plan_launch(small, queue, given, 2));
    assert_int_equal(element_of(queue, out, 63), 3 * 64 * 2);
    assert_ok(hone_plan_launch(large, queue, given, 4));
    assert_int_equal(element_of(queue, out, 65535), 3 * 5 * 2);

    assert_fails(hone_plan_launch(small, queue, given, 1), HONE_ERROR_ARGUMENT,
                 "k: argument 1 (out): it must be given");
    assert_fails(hone_plan_launch(small, queue, given, 5), HONE_ERROR_ARGUMENT, "4 arguments");
    assert_fails(
        hone_plan_launch(small, queue, (hone_argument[]){{.buffer = in}, {.buffer = tiny}}, 2),
        HONE_ERROR_ARGUMENT, "(out): it has 252 bytes, and needs 256");
    const hone_argument narrow[] = {{.buffer = in}, {.buffer = out}, {NULL, &(short){5}, 2}};
    assert_fails(hone_plan_launch(small, queue, narrow, 3), HONE_ERROR_ARGUMENT,
                 "(factor): its value has 2 bytes, and needs 4");
    hone_buffer_release(in);
    hone_buffer_release(out);
    hone_buffer_release(tiny);
    hone_plan_release(small);
    hone_plan_release(large);
}

typedef struct launcher {
    hone_queue *queue;
    hone_plan *plan;
    hone_buffer *in, *out;
    pthread_t thread;
} launcher;

static void *launch_often(void *context) {
    const launcher *own = context;
    for (int i = 0; i < 100; i++) {
        hone_plan_launch(own->plan, own->queue,
                         (hone_argument[]){{.buffer = own->in}, {.buffer = own->out}}, 2);
    }
    return NULL;
}

static void threads_on_one_queue_do_not_mix_their_scratch(void **state) {
    hone_queue *queue = *state;
    hone_plan *plan = prepare(queue, 64);
    launcher threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        threads[i] = (launcher){queue, plan, filled_buffer(queue, 64, (int)i + 1),
                                .out = filled_buffer(queue, 64, 0)};
        assert_int_equal(pthread_create(&threads[i].thread, NULL, launch_often, &threads[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i].thread, NULL);
        assert_int_equal(element_of(queue, threads[i].out, 0), (i + 1) * 100 * 3 * 64);
        hone_buffer_release(threads[i].in);
        hone_buffer_release(threads[i].out);
    }
    hone_plan_release(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(what_is_left_out_is_the_plans_own),
                                       DEVICE_TEST(threads_on_one_queue_do_not_mix_their_scratch)};
    return RUN_ON_EACH_DEVICE(tests);
}
