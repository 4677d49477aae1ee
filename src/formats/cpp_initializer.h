/* The braced initializers of a C++ source file, as trees. */
#ifndef FORMATS_CPP_INITIALIZER_H
#define FORMATS_CPP_INITIALIZER_H

#include "base/arena.h"
#include "base/error.h"

typedef enum initializer_kind {
    INITIALIZER_LIST,
    INITIALIZER_STRING,
    INITIALIZER_WORD /* a number, or a name without its scope */
} initializer_kind;

/* A type before a brace, as in Name{"x"}, is dropped. */
typedef struct initializer {
    initializer_kind kind;
    const char *spelling; /* "" for a list */
    size_t line;
    size_t count;
    struct initializer *first, *next;
} initializer;

/* The tree is valid during the call. */
typedef hone_status (*initializer_visitor)(const initializer *tree, void *context);

/* Visits the initializer of each variable of this type. `line` receives the line of a fault in the
 * syntax. */
hone_status initializer_each(const char *source, const char *type, size_t *line,
                             initializer_visitor visit, void *context);

#endif
