/* <hone/overlap.h>: which kernels start early, and that they still run in order. */
#include "device/each_device.h"

#include "device/backend.h"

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
    "#if HONE_CUDA && __CUDA_ARCH__ >= 900\n"
    "    asm volatile(\"griddepcontrol.launch_dependents;\");\n"
    "#endif\n"
    "    volatile int count = from[(get_group_id(0) + 1) % get_num_groups(0)];\n"
    "    for (int i = 0; i < 1000; i++) count = count + 1;\n"
    "    to[get_group_id(0)] = count;\n"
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

static void overlapping_kernels_keep_their_order(void **state) {
    hone_program *program = build(*state);
    hone_buffer *counts[] = {filled_buffer(*state, GROUPS, 0), filled_buffer(*state, GROUPS, 0)};
    const hone_geometry geometry = {{GROUPS, 1, 1}, {1, 1, 1}, 0};
    for (int i = 0; i < LAUNCHES; i++) {
        const hone_argument arguments[] = {{.buffer = counts[i % 2]},
                                           {.buffer = counts[1 - i % 2]}};
        assert_ok(hone_launch(*state, hone_program_kernel(program, 0), &geometry, arguments, 2));
    }
    for (size_t i = 0; i < GROUPS; i++) {
        assert_int_equal(element_of(*state, counts[LAUNCHES % 2], i), 1000 * LAUNCHES);
    }
    hone_buffer_release(counts[0]);
    hone_buffer_release(counts[1]);
    hone_program_release(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(only_marked_kernels_overlap_and_only_from_hopper_on),
        DEVICE_TEST(overlapping_kernels_keep_their_order),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
