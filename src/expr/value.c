#include "expr/value.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

const char *value_kind_name(const value *item) {
    static const char *const names[] = {"a boolean", "an integer", "a float", "a string", "a list"};
    return names[item->kind];
}

/* Many times quicker than printf, which counts where a space has millions of values. */
static void append_integer(int64_t integer, text *out) {
    char digits[NUMBER_TEXT_BYTES];
    size_t start = sizeof digits;
    uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (integer < 0) {
        digits[--start] = '-';
    }
    text_append_bytes(out, digits + start, sizeof digits - start);
}

void value_format(const value *item, text *out) {
    if (value_is_integer(item)) {
        append_integer(item->integer, out);
    } else if (item->kind == VALUE_REAL) {
        char digits[NUMBER_TEXT_BYTES];
        number_format_real(item->real, digits);
        text_append(out, digits);
    } else if (item->kind == VALUE_STRING) {
        text_append(out, item->string);
    } else {
        text_append(out, "[");
        for (size_t i = 0; i < item->count; i++) {
            text_append(out, i > 0 ? ", " : "");
            value_format(&item->items[i], out);
        }
        text_append(out, "]");
    }
}

hone_status value_to_integer(const value *item, int64_t *integer) {
    if (value_is_integer(item)) {
        *integer = item->integer;
        return HONE_OK;
    }
    if (item->kind != VALUE_REAL) {
        return FAIL(HONE_ERROR_INPUT, "expected an integer, not %s", value_kind_name(item));
    }
    const bool whole = item->real == floor(item->real);
    if (!whole || item->real < -0x1p63 || item->real >= 0x1p63) {
        char digits[NUMBER_TEXT_BYTES];
        number_format_real(item->real, digits);
        return whole ? FAIL(HONE_ERROR_INPUT, "%s does not fit in 64 bits", digits)
                     : FAIL(HONE_ERROR_INPUT, "expected an integer, not %s", digits);
    }
    *integer = (int64_t)item->real;
    return HONE_OK;
}

hone_status value_to_real(const value *item, double *real) {
    if (!value_is_number(item)) {
        return FAIL(HONE_ERROR_INPUT, "expected a number, not %s", value_kind_name(item));
    }
    *real = value_real(item);
    return HONE_OK;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef enum value_family {
    FAMILY_NUMBER,
    FAMILY_NAN,
    FAMILY_STRING,
    FAMILY_LIST
} value_family;

static value_family family_of(const value *item) {
    if (value_is_number(item)) {
        return item->kind == VALUE_REAL && isnan(item->real) ? FAMILY_NAN : FAMILY_NUMBER;
    }
    return item->kind == VALUE_STRING ? FAMILY_STRING : FAMILY_LIST;
}

/* Exact, also where the integer has more digits than a double. */
static int order_mixed(int64_t integer, double real) {
    if ((double)integer != real) {
        return ORDER((double)integer, real);
    }
    return real >= 0x1p63 ? -1 : ORDER(integer, (int64_t)real);
}

static int order_numbers(const value *a, const value *b) {
    if (a->kind == VALUE_REAL) {
        return b->kind == VALUE_REAL ? ORDER(a->real, b->real) : -order_mixed(b->integer, a->real);
    }
    return b->kind == VALUE_REAL ? order_mixed(a->integer, b->real) : ORDER(a->integer, b->integer);
}

int value_order(const value *a, const value *b) {
    const value_family first = family_of(a);
    const value_family second = family_of(b);
    if (first != second || first == FAMILY_NAN) {
        return ORDER(first, second);
    }
    if (first == FAMILY_NUMBER) {
        return order_numbers(a, b);
    }
    if (first == FAMILY_STRING) {
        return strcmp(a->string, b->string);
    }
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        const int order = value_order(&a->items[i], &b->items[i]);
        if (order != 0) {
            return order;
        }
    }
    return ORDER(a->count, b->count);
}

bool value_equal(const value *a, const value *b) {
    return family_of(a) != FAMILY_NAN && value_order(a, b) == 0;
}

hone_status value_copy(const value *item, arena *pool, value *copy) {
    const value original = *item;
    *copy = original;
    if (original.kind == VALUE_STRING) {
        copy->string = arena_string(pool, original.string);
        return copy->string ? HONE_OK : FAIL_MEMORY();
    }
    if (original.kind == VALUE_LIST) {
        value *items = arena_allocate(pool, original.count, sizeof *items);
        REQUIRE_MEMORY(items);
        for (size_t i = 0; i < original.count; i++) {
            TRY(value_copy(&original.items[i], pool, &items[i]));
        }
        copy->items = items;
    }
    return HONE_OK;
}
