# shellcheck shell=bash
run_commands
cp "$SOURCE"/examples/stencil/* .
run_program hone <<'END'
int main(void) {
    const hone_device *device = NULL;
    hone_queue *own = NULL;
    hone_buffer *in = NULL, *out = NULL;
    const int width = 64, height = 32;
    float one = 1, cell = 0;
    hone_device_find("opencl", &device);
    hone_queue_create(device, &own);
    hone_buffer_create(own, sizeof one * width * height, &in);
    hone_buffer_create(own, sizeof one * width * height, &out);
    hone_buffer_fill(own, in, 0, hone_buffer_bytes(in), &one, sizeof one);
    void *my_cl_queue = hone_queue_native(own);
    const hone_argument arguments[] = {{NULL, &width, 4}, {NULL, &height, 4}, {in}, {out}};
#include "blocks/use-a-tuned-result.c"
    assert(hone_buffer_read(queue, out, 0, &cell, sizeof cell) == HONE_OK && cell == 1);
#include "blocks/tune-in-use.c"

#define hone_tuner_set_time_limit(tuner, seconds) hone_tuner_set_budget(tuner, 3)
#include "blocks/tune-from-a-program.c"
    assert(hone_result_measured(result) == 3);

    hone_db *db = NULL;
#include "blocks/on-every-device.c"
    assert(results);
}
END

run_program hone <<'END'
static double my_measurement(const hone_config *config) {
    int64_t chunk = 0;
    hone_config_integer(config, "chunk", &chunk);
    return 1 + fabs(log2((double)chunk / 1024));
}
int main(void) {
    hone_space *space = NULL;
    hone_search *search = NULL;
    hone_config *best = NULL;
    double cost = 0;
#include "blocks/tune-anything-else.c"
    assert(strcmp(hone_config_text(best), "chunk=1024") == 0);
}
END
