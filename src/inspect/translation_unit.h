/* One pass of Clang over a kernel's source: its errors, and what it defines outside functions. */
#ifndef INSPECT_TRANSLATION_UNIT_H
#define INSPECT_TRANSLATION_UNIT_H

#include "device/prepare_source.h"
#include "inspect/libclang.h"

#include <limits.h>

/* The offset of what lies in the prelude, an option or a file that only the compiler included. */
#define OUTSIDE_SOURCE UINT_MAX

typedef struct unit_input {
    const char *code; /* with its includes pasted in */
    bool cuda, skip_bodies;
    word_list options;   /* for Clang */
    const char *prelude; /* comes after the language's own */
} unit_input;

typedef struct unit_error {
    const char *message;
    const char *place; /* "FILE:LINE" */
    unsigned offset;
} unit_error;

typedef struct unit_definition {
    const char *name; /* without its namespaces */
    cx_cursor cursor;
    unsigned begin, end;
    bool function;
    bool kernel; /* also one that Clang took for a variable, for want of a type */
} unit_definition;

/* Starts as {0}. Strings belong to the pool. */
typedef struct translation_unit {
    arena *pool;
    const char *code;
    bool cuda, skip_bodies;
    void *index, *native, *file;
    unit_error *errors;
    size_t error_count, error_capacity;
    unit_definition *definitions;
    size_t definition_count, definition_capacity;
} translation_unit;

/* Replaces what the unit held. Errors in the source are no failure. */
hone_status unit_parse(translation_unit *unit, const unit_input *input, arena *pool);
void unit_free(translation_unit *unit);

unsigned unit_offset(const translation_unit *unit, cx_location location);

/* The last definition of that name and cursor kind, or NULL. */
const unit_definition *unit_find(const translation_unit *unit, const char *name, int kind);

#endif
