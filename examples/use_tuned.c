/* Launches the stencil with the best configuration known for this device and size:
 *     hone tune examples/stencil/stencil.json && use_tuned examples/stencil/stencil.json */
#include <hone/hone.h>
#include <stdio.h>
#include <stdlib.h>

static void check(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
        exit(1);
    }
}

int main(int argc, char **argv) {
    static float grid[1024][1024];
    const int side = 1024;
    const hone_device *device = NULL;
    hone_problem *problem = NULL;
    hone_queue *queue = NULL;
    hone_plan *plan = NULL;
    hone_buffer *in = NULL, *out = NULL;

    check(hone_problem_load(argc > 1 ? argv[1] : "examples/stencil/stencil.json", NULL, &problem));
    check(hone_device_find(NULL, &device));
    check(hone_queue_create(device, &queue));
    check(hone_prepare(NULL, problem, queue, (int64_t[]){side, side}, 2, &plan));

    grid[500][500] = 8; /* one hot cell */
    check(hone_buffer_create(queue, sizeof grid, &in));
    check(hone_buffer_create(queue, sizeof grid, &out));
    check(hone_buffer_write(queue, in, 0, grid, sizeof grid));
    const hone_argument extent = {.value = &side, .bytes = sizeof side};
    const hone_argument arguments[] = {extent, extent, {.buffer = in}, {.buffer = out}};
    check(hone_launch(queue, hone_plan_kernel(plan, 0), hone_plan_geometry(plan, 0), arguments, 4));
    check(hone_buffer_read(queue, out, 0, grid, sizeof grid));

    int wrong = 0;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            const int distance = abs(x - 500) + abs(y - 500);
            wrong += grid[y][x] != (distance == 0 ? 4.0F : distance == 1 ? 1.0F : 0.0F);
        }
    }
    printf("%s on %s (%s): %d wrong cells\n", hone_config_text(hone_plan_config(plan)),
           hone_device_name(device),
           hone_plan_match(plan) == HONE_MATCH_DEVICE ? "tuned" : "not tuned here yet", wrong);

    hone_buffer_release(in);
    hone_buffer_release(out);
    hone_plan_release(plan);
    hone_queue_release(queue);
    hone_problem_release(problem);
    return wrong != 0;
}
