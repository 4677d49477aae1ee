/* A kernel's parameters, from Clang's types. */
#ifndef INSPECT_ARGUMENT_TYPES_H
#define INSPECT_ARGUMENT_TYPES_H

#include "inspect/inspect.h"
#include "inspect/libclang.h"

/* For the prelude: declares the name as a type that argument_read refuses. */
#define UNDEFINED_TYPE_FORMAT                                                                      \
    "typedef struct __attribute__((annotate(\"hone undefined %s\"))) { char c; } %s;\n"

/* Reads a parameter, or a variable as a symbol. */
hone_status argument_read(cx_cursor declaration, arena *pool, kernel_argument *argument);

bool argument_same(const kernel_argument *a, const kernel_argument *b);

#endif
