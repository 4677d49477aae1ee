/* The values of Python expressions. */
#ifndef EXPR_VALUE_H
#define EXPR_VALUE_H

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

static inline value value_of_bool(bool truth) {
    return (value){.kind = VALUE_BOOL, .integer = truth};
}

static inline value value_of_integer(int64_t integer) {
    return (value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline value value_of_real(double real) {
    return (value){.kind = VALUE_REAL, .real = real};
}

static inline value value_of_string(const char *string) {
    return (value){.kind = VALUE_STRING, .string = string};
}

static inline value value_of_list(const value *items, size_t count) {
    return (value){.kind = VALUE_LIST, .items = items, .count = count};
}

static inline bool value_is_integer(const value *item) {
    return item->kind <= VALUE_INTEGER;
}

static inline bool value_is_number(const value *item) {
    return item->kind <= VALUE_REAL;
}

/* Of a number. */
static inline double value_real(const value *number) {
    return number->kind == VALUE_REAL ? number->real : (double)number->integer;
}

/* Python's bool(). */
static inline bool value_is_true(const value *item) {
    if (value_is_integer(item)) {
        return item->integer != 0;
    }
    if (item->kind == VALUE_REAL) {
        return item->real != 0;
    }
    return item->kind == VALUE_STRING ? item->string[0] != '\0' : item->count > 0;
}

/* For messages: "an integer", "a list". */
const char *value_kind_name(const value *item);

/* Appends the value as a configuration spells it: 1 for True, 0.5, a string without quotes. */
void value_format(const value *item, text *out);

/* Integers, booleans and whole reals; otherwise HONE_ERROR_INPUT. */
hone_status value_to_integer(const value *item, int64_t *integer);
hone_status value_to_real(const value *item, double *real);

/* Python's ==. */
bool value_equal(const value *a, const value *b);

/* An order over all values, for sorting: numbers, NaN, strings, lists. */
int value_order(const value *a, const value *b);

/* A deep copy. */
hone_status value_copy(const value *item, arena *pool, value *copy);

#endif
