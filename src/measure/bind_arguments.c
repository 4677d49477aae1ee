#include "measure/bind_arguments.h"

#include <string.h>

hone_status binder_write_symbols(hone_queue *queue, hone_program *program, const launch_spec *spec,
                                 const argument_binding *bindings) {
    for (const argument_binding *bound = bindings; bound < bindings + spec->argument_count;
         bound++) {
        for (size_t i = 0; bound->input && i < spec->recipe.symbol_count; i++) {
            if (strcmp(spec->recipe.symbol_names[i], bound->name) == 0) {
                TRY(program_write_symbol(queue, program, i, bound->input, bound->bytes));
            }
        }
    }
    return HONE_OK;
}

static hone_argument to_argument(const argument_binding *bound, const launch_spec_argument *spec) {
    if (bound->memory == MEMORY_SCALAR) {
        return (hone_argument){.value = bound->input ? bound->input : spec->scalar,
                               .bytes = spec->bytes};
    }
    if (bound->memory == MEMORY_LOCAL) {
        /* OpenCL refuses local memory of no bytes. */
        return (hone_argument){.bytes = spec->bytes > 0 ? spec->bytes : 1};
    }
    /* A symbol of one element is passed by value. */
    if (bound->memory == MEMORY_SYMBOL && bound->bytes == bound->type.bytes * bound->type.lanes) {
        return (hone_argument){.value = bound->input, .bytes = bound->bytes};
    }
    return (hone_argument){.buffer = bound->buffer};
}

void binder_bind(const launch_spec *spec, const argument_binding *bindings, hone_argument *bound) {
    for (size_t i = 0; i < spec->argument_count; i++) {
        bound[i] = to_argument(&bindings[i], &spec->arguments[i]);
    }
}

hone_status binder_launch(hone_queue *queue, hone_program *program, const launch_spec *spec,
                          size_t stage, const argument_binding *bindings) {
    hone_argument bound[PROBLEM_MAX_ARGUMENTS];
    binder_bind(spec, bindings, bound);
    return stage_launch(queue, hone_program_kernel(program, stage), &spec->stages[stage], bound);
}
