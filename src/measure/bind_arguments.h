/* Passing a problem's arguments to the kernels of a launch specification. */
#ifndef MEASURE_BIND_ARGUMENTS_H
#define MEASURE_BIND_ARGUMENTS_H

#include "problem/problem.h"

/* Where one argument's data is. There is one for each of the problem's arguments, in its order. */
typedef struct argument_binding {
    const char *name;
    element_type type;
    memory_kind memory;
    hone_buffer *buffer;
    const void
        *input;   /* on the host, or NULL; for a scalar it replaces the specification's value */
    size_t bytes; /* of a buffer's input */
} argument_binding;

/* Copies inputs to the program's variables of the same names. */
hone_status binder_write_symbols(hone_queue *queue, hone_program *program, const launch_spec *spec,
                                 const argument_binding *bindings);

/* What a kernel is passed for each of the specification's arguments. */
void binder_bind(const launch_spec *spec, const argument_binding *bindings, hone_argument *bound);

/* Queues one stage. */
hone_status binder_launch(hone_queue *queue, hone_program *program, const launch_spec *spec,
                          size_t stage, const argument_binding *bindings);

#endif
