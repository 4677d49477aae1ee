/* A space may hold millions of values, so each step here is cheap for the usual list: ascending
 * integers. */
#include "space/parameter.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hone_status check_scalars(const value *given, size_t count) {
    for (const value *item = given; item < given + count; item++) {
        if (item->kind == VALUE_LIST || (item->kind == VALUE_REAL && !isfinite(item->real))) {
            return FAIL(HONE_ERROR_INPUT, "a value must be a finite number or a string, not %s",
                        item->kind == VALUE_LIST ? "a list" : "infinity or NaN");
        }
    }
    return HONE_OK;
}

/* Sets each text to its place in one block. */
static hone_status spell_all(const value *given, size_t count, arena *pool, const char **texts) {
    text all = {0};
    for (size_t i = 0; i < count; i++) {
        value_format(&given[i], &all);
        text_append_bytes(&all, "", 1);
    }
    const char *block = NULL;
    TRY(text_move_to_arena(&all, pool, &block));
    for (size_t i = 0; i < count; i++) {
        texts[i] = block;
        block += strlen(block) + 1;
    }
    return HONE_OK;
}

static int compare_places(const void *a, const void *b, void *keys) {
    const value_index first = *(const value_index *)a;
    const value_index second = *(const value_index *)b;
    const int order = value_order((const value *)keys + first, (const value *)keys + second);
    return order != 0 ? order : first - second;
}

/* True if the keys were strictly ascending already. */
static bool sort_places(const value *keys, size_t count, value_index *places) {
    bool ascending = true;
    for (size_t i = 0; i < count; i++) {
        places[i] = (value_index)i;
        ascending = ascending && (i == 0 || value_order(&keys[i - 1], &keys[i]) < 0);
    }
    if (!ascending) {
        qsort_r(places, count, sizeof *places, compare_places, (void *)keys);
    }
    return ascending;
}

/* Clears the text of each value whose key equals an earlier one. */
static void mark_repeats(const value *keys, size_t count, value_index *places, const char **texts) {
    const bool distinct = sort_places(keys, count, places);
    for (size_t i = 1; !distinct && i < count; i++) {
        if (value_equal(&keys[places[i - 1]], &keys[places[i]])) {
            texts[places[i]] = NULL;
        }
    }
}

hone_status parameter_set_values(space_parameter *parameter, const value *given, size_t count,
                                 arena *pool) {
    TRY(check_scalars(given, count));
    value *values = arena_allocate(pool, count, sizeof *values);
    const char **texts = arena_allocate(pool, count, sizeof *texts);
    value_index *order = arena_allocate(pool, count, sizeof *order);
    REQUIRE_MEMORY(values && texts && order);
    TRY(spell_all(given, count, pool, texts));
    bool has_strings = false;
    for (size_t i = 0; i < count; i++) {
        values[i] = value_of_string(texts[i]);
        has_strings = has_strings || given[i].kind == VALUE_STRING;
    }
    /* 1.0 repeats 1, and so does "1", which a configuration could not tell apart. */
    if (has_strings) {
        mark_repeats(values, count, order, texts);
    }
    mark_repeats(given, count, order, texts);
    *parameter = (space_parameter){.values = values, .texts = texts, .order = order};
    for (size_t i = 0; i < count; i++) {
        if (texts[i]) {
            values[parameter->count] = given[i].kind == VALUE_STRING ? values[i] : given[i];
            texts[parameter->count++] = texts[i];
        }
    }
    if (parameter->count < count) {
        sort_places(values, parameter->count, order);
    }
    return HONE_OK;
}

static bool is_same(const value *a, const value *b) {
    return a->kind == b->kind && value_equal(a, b) &&
           (a->kind != VALUE_REAL || signbit(a->real) == signbit(b->real));
}

bool parameter_has_values(const space_parameter *parameter, const value *given, size_t count) {
    /* From the end, since lists tend to start alike. */
    size_t left = count;
    while (parameter->count == count && left > 0 &&
           is_same(&parameter->values[left - 1], &given[left - 1])) {
        left--;
    }
    return left == 0;
}

static int find(const space_parameter *parameter, const value *wanted) {
    for (size_t low = 0, high = parameter->count; low < high;) {
        const size_t middle = (low + high) / 2;
        const int order = value_order(&parameter->values[parameter->order[middle]], wanted);
        if (order == 0) {
            return parameter->order[middle];
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return -1;
}

static bool read_number(const char *spelling, value *number) {
    const bool truth = strcmp(spelling, "True") == 0 || strcmp(spelling, "true") == 0;
    *number = value_of_integer(truth);
    if (truth || strcmp(spelling, "False") == 0 || strcmp(spelling, "false") == 0 ||
        number_parse_integer(spelling, &number->integer)) {
        return true;
    }
    number->kind = VALUE_REAL;
    return number_parse_real(spelling, &number->real);
}

int space_value_index(const space_parameter *parameter, const char *spelling) {
    value wanted = value_of_string(spelling);
    const int index = space_is_numeric(parameter) ? -1 : find(parameter, &wanted);
    return index < 0 && read_number(spelling, &wanted) ? find(parameter, &wanted) : index;
}
