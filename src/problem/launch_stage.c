/* Launching a stage as often as it repeats. */
#include "problem/instance.h"

#include "problem/problem.h"

static void swap_buffers(const stage_loop *loop, hone_argument *bound) {
    for (size_t i = 0; i < loop->swap_count; i++) {
        const hone_argument first = bound[loop->swaps[i][0]];
        bound[loop->swaps[i][0]] = bound[loop->swaps[i][1]];
        bound[loop->swaps[i][1]] = first;
    }
}

hone_status stage_launch(hone_queue *queue, hone_kernel *kernel, const launch_spec_stage *stage,
                         hone_argument *bound) {
    const stage_loop *loop = &stage->loop;
    /* Devices are little-endian, so a narrower counter is the start of this one. */
    uint64_t counter = 0;
    if (loop->counter != SIZE_MAX) {
        const hone_argument *first = &bound[loop->counter];
        REQUIRE(first->value && first->bytes <= sizeof counter);
        memcpy(&counter, first->value, first->bytes);
    }
    for (size_t launch = 0; launch < loop->launches; launch++, counter++) {
        if (launch > 0) {
            swap_buffers(loop, bound);
        }
        hone_argument passed[PROBLEM_MAX_ARGUMENTS];
        for (size_t i = 0; i < stage->argument_count; i++) {
            passed[i] = bound[stage->arguments[i]];
            passed[i].value = stage->arguments[i] == loop->counter ? &counter : passed[i].value;
        }
        TRY(hone_launch(queue, kernel, &stage->geometry, passed, stage->argument_count));
    }
    return HONE_OK;
}

size_t launch_spec_holder(const launch_spec *spec, size_t argument) {
    for (size_t stage = spec->stage_count; stage-- > 0;) {
        const stage_loop *loop = &spec->stages[stage].loop;
        const bool swapped = loop->launches > 0 && loop->launches % 2 == 0;
        for (size_t i = 0; swapped && i < loop->swap_count; i++) {
            const size_t *pair = loop->swaps[i];
            argument = argument == pair[0] ? pair[1] : argument == pair[1] ? pair[0] : argument;
        }
    }
    return argument;
}
