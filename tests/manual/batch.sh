# shellcheck shell=bash
run_commands_briefly
run_program hone <<'END'
int main(void) {
    const hone_device *device = NULL;
    hone_problem *problem = NULL;
    hone_device_find(NULL, &device);
    hone_problem_load("examples/chain/chain.json", NULL, &problem);
    const int64_t size[] = {0, 10000};
    int64_t items = 0, iterations_per_launch = 0;
#include "blocks/use-the-result.c"
    assert(items > 0 && iterations_per_launch > 0);
}
END

# The block is a function, an empty line, and statements.
sed '/^$/,$d' blocks/sweep-your-own-kernels.c >function.c
sed '1,/^$/d' blocks/sweep-your-own-kernels.c >statements.c
run_program hone <<'END'
#include <unistd.h>
static bool launch_my_stage(void *context, const hone_stage_call *call) {
    return usleep(100 + (useconds_t)(call->items / 16)) == 0;
}
static hone_status resize_my_buffers(uint64_t items, const hone_config *config, void *context) {
    return HONE_OK;
}
#include "function.c"
int main(void) {
    const hone_device *device = NULL;
    hone_device_find(NULL, &device);
    hone_batch *batch = NULL;
    hone_status status = HONE_ERROR_NO_RESULT;
    int state = 0, compute_units = 2;
#include "statements.c"
    assert(status == HONE_OK && hone_batch_peak(batch) >= 512);
}
END
