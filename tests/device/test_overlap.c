/* <hone/overlap.h>: which kernels start early, and that they still run in order. */
#include "device/each_device.h"

#include "device/cuda/cuda.h"

#include <dlfcn.h>

enum {
    GROUPS = 8,
    LAUNCHES = 200
};

/* Each group admits the next kernel at once, as a foreign kernel may, and writes late. So a group
 * that did not wait would read an old count. */
static const char source[] =
    "#include <hone/overlap.h>\n"
    "OVERLAPPING(pass_on)\n"
    "KERNEL void pass_on(GLOBAL const int *RESTRICT from, GLOBAL int *RESTRICT to) {\n"
    "    AWAIT_TURN();\n"
    "    const int count = from[(get_group_id(0) + 1) % get_num_groups(0)];\n"
    "#if HONE_OVERLAPS\n"
    "    asm volatile(\"griddepcontrol.launch_dependents; nanosleep.u32 100000;\" ::: "
    "\"memory\");\n"
    "#endif\n"
    "    to[get_group_id(0)] = count + 1;\n"
    "}\n"
    "KERNEL void pass(GLOBAL int *to) { *to = 0; }\n";

static hone_program *build(hone_queue *queue) {
    hone_program *program = NULL;
    assert_ok(
        hone_program_build(queue, source, NULL, (const char *[]){"pass_on", "pass"}, 2, &program));
    return program;
}

static void only_marked_kernels_overlap_and_only_from_hopper_on(void **state) {
    hone_program *program = build(*state);
    const bool able = testing_cuda() && strtod(tested_device->architecture + 2, NULL) >= 9;
    assert_int_equal(hone_program_kernel(program, 0)->overlapping, able);
    assert_false(hone_program_kernel(program, 1)->overlapping);
    hone_program_release(program);
}

static void pass_back_and_forth(hone_queue *queue, const hone_program *program,
                                hone_buffer *const counts[2]) {
    const hone_geometry geometry = {{GROUPS, 1, 1}, {1, 1, 1}, 0};
    for (int i = 0; i < LAUNCHES; i++) {
        const hone_argument arguments[] = {{.buffer = counts[i % 2]},
                                           {.buffer = counts[1 - i % 2]}};
        assert_ok(hone_launch(queue, hone_program_kernel(program, 0), &geometry, arguments, 2));
    }
}

static void overlapping_kernels_keep_their_order(void **state) {
    hone_program *program = build(*state);
    hone_buffer *counts[] = {filled_buffer(*state, GROUPS, 0), filled_buffer(*state, GROUPS, 0)};
    pass_back_and_forth(*state, program, counts);
    for (size_t i = 0; i < GROUPS; i++) {
        assert_int_equal(element_of(*state, counts[LAUNCHES % 2], i), LAUNCHES);
    }
    hone_buffer_release(counts[0]);
    hone_buffer_release(counts[1]);
    hone_program_release(program);
}

/* This form of cuGraphGetEdges fails for any edge but a plain one. */
static void a_captured_graph_has_plain_edges(void **state) {
    if (!testing_cuda()) {
        skip();
    }
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*begin)(void *, int) = dlsym(driver, "cuStreamBeginCapture_v2");
    int (*end)(void *, void **) = dlsym(driver, "cuStreamEndCapture");
    int (*list_edges)(void *, void **, void **, size_t *) = dlsym(driver, "cuGraphGetEdges");
    int (*destroy)(void *) = dlsym(driver, "cuGraphDestroy");
    hone_queue *queue = NULL;
    assert_ok(hone_queue_create(tested_device, &queue));
    hone_program *program = build(*state);
    hone_buffer *counts[] = {filled_buffer(*state, GROUPS, 0), filled_buffer(*state, GROUPS, 0)};
    void *graph = NULL, *from[LAUNCHES], *to[LAUNCHES];
    size_t edges = LAUNCHES;
    bool pushed = false;
    assert_ok(cuda_enter(queue->context->native, &pushed));
    assert_int_equal(begin(queue->native, 0), CUDA_OK);
    pass_back_and_forth(queue, program, counts);
    assert_int_equal(end(queue->native, &graph), CUDA_OK);
    assert_int_equal(list_edges(graph, from, to, &edges), CUDA_OK);
    assert_int_equal(edges, LAUNCHES - 1);
    assert_int_equal(destroy(graph), CUDA_OK);
    cuda_leave(pushed);
    hone_buffer_release(counts[0]);
    hone_buffer_release(counts[1]);
    hone_program_release(program);
    hone_queue_release(queue);
    dlclose(driver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(only_marked_kernels_overlap_and_only_from_hopper_on),
        DEVICE_TEST(overlapping_kernels_keep_their_order),
        DEVICE_TEST(a_captured_graph_has_plain_edges),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
