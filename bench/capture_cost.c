/* What `hone capture` adds to a program once its samples are taken.
 *
 *   capture_cost HONE DEVICE
 *
 * Runs itself in turn alone and under that command, and prints the ratios of the least times. */
#include "base/array.h"
#include "base/clock.h"
#include "device/opencl/opencl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TURNS = 3,
    ROUNDS = 15,
    MOST_ITEMS = 1 << 22
};

/* A round is long enough to hold its share of timed launches. */
static const struct launch_case {
    const char *name;
    size_t items;
    int launches;
    bool waits;
} cases[] = {{"64 items, queued", 64, 610, false},
             {"64 items, each awaited", 64, 244, true},
             {"4M items, each awaited", MOST_ITEMS, 10, true}};

static hone_status open_queue(const hone_device *device, hone_queue **queue) {
    hone_queue *own = NULL;
    TRY(hone_queue_create(device, &own));
    if (hone_device_backend(device) != HONE_BACKEND_OPENCL) {
        *queue = own;
        return HONE_OK;
    }
    /* Hone's own queues keep times anyway, and a program's need not. */
    return hone_queue_adopt_opencl(
        cl.CreateCommandQueue(own->context->native, own->context->native_device, 0, NULL), queue);
}

/* The program that is captured. It prints the seconds of a launch in each case. */
static hone_status launch_many(const char *id) {
    const hone_device *device = NULL;
    hone_queue *queue = NULL;
    hone_program *program = NULL;
    hone_buffer *buffer = NULL;
    TRY(hone_device_find(id, &device));
    TRY(open_queue(device, &queue));
    TRY(hone_buffer_create(queue, MOST_ITEMS * sizeof(int), &buffer));
    TRY(hone_program_build(queue,
                           "#include <hone/kernel.h>\n"
                           "KERNEL void add(int n, GLOBAL int *x) { x[get_global_id(0)] += n; }",
                           NULL, (const char *[]){"add"}, 1, &program));
    for (const struct launch_case *each = cases; each < cases + COUNT_OF(cases); each++) {
        const hone_geometry geometry = {{each->items / 64, 1, 1}, {64, 1, 1}, 0};
        double least = INFINITY;
        for (int round = 0; round < ROUNDS; round++) {
            const double start = clock_seconds();
            for (int i = 1; i <= each->launches; i++) {
                const hone_argument arguments[] = {{NULL, &i, sizeof i}, {.buffer = buffer}};
                TRY(hone_launch(queue, hone_program_kernel(program, 0), &geometry, arguments, 2));
                TRY(each->waits || i == each->launches ? hone_queue_finish(queue) : HONE_OK);
            }
            least = fmin(least, (clock_seconds() - start) / each->launches);
        }
        printf("%g\n", least);
    }
    return HONE_OK;
}

static bool lower_by_run(const char *command, double *least) {
    FILE *output = popen(command, "r");
    char line[64];
    size_t count = 0;
    for (; output && count < COUNT_OF(cases) && fgets(line, sizeof line, output); count++) {
        least[count] = fmin(least[count] > 0 ? least[count] : INFINITY, strtod(line, NULL));
    }
    return output && pclose(output) == 0 && count == COUNT_OF(cases);
}

int main(int count, char **words) {
    if (count == 2) {
        return launch_many(words[1]) == HONE_OK ? 0 : puts(hone_error_message()) != 0;
    }
    if (count != 3 || setenv("HONE", words[1], 1) || setenv("DEVICE", words[2], 1) ||
        setenv("SELF", words[0], 1)) {
        fputs("usage: capture_cost HONE DEVICE\n", stderr);
        return 2;
    }
    double alone[COUNT_OF(cases)] = {0}, captured[COUNT_OF(cases)] = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        if (!lower_by_run("\"$SELF\" \"$DEVICE\"", alone) ||
            !lower_by_run(
                "folder=$(mktemp -d) && trap 'rm -r \"$folder\"' EXIT && \"$HONE\" capture "
                "--no-check -o \"$folder\" -- \"$SELF\" \"$DEVICE\" 2>/dev/null",
                captured)) {
            fputs("capture_cost: a run failed\n", stderr);
            return 1;
        }
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        printf("%-24s %8.2f us alone, %8.2f us captured, ratio %.2f\n", cases[i].name,
               alone[i] * 1e6, captured[i] * 1e6, captured[i] / alone[i]);
    }
    return 0;
}
