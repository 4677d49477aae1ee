/* The values of Python expressions. */
#ifndef SPACE_VALUE_H
#define SPACE_VALUE_H

#include "base/arena.h"
#include "base/text.h"

typedef enum value_kind {
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_STRING,
    VALUE_LIST
} value_kind;

/* Does not own its string or items. A boolean is an integer of 0 or 1. */
typedef struct value {
    value_kind kind;
    union {
        int64_t integer;
        double real;
        const char *string;
        struct {
            const struct value *items;
            size_t count;
        };
    };
} value;

/* Appends the value as a configuration spells it: 1 for True, 0.5, a string without quotes. */
void value_format(const value *item, text *out);

/* Integers, booleans and whole reals; otherwise HONE_ERROR_INPUT. */
hone_status value_to_integer(const value *item, int64_t *integer);
hone_status value_to_real(const value *item, double *real);

/* Python's ==. */
bool value_equal(const value *a, const value *b);

/* A deep copy. */
hone_status value_copy(const value *item, arena *pool, value *copy);

#endif
