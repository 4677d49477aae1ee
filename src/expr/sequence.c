#include "expr/sequence.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

hone_status sequence_integer(const value *item, int64_t *integer) {
    if (!value_is_integer(item)) {
        return FAIL(HONE_ERROR_INPUT, "expected an integer, not %s%s", value_kind_name(item),
                    item->kind == VALUE_REAL ? "; \"//\" divides to an integer" : "");
    }
    *integer = item->integer;
    return HONE_OK;
}

/* Of the UTF-8 character that starts here. */
static size_t character_bytes(const char *start) {
    size_t bytes = 1;
    while (((unsigned char)start[bytes] & 0xC0U) == 0x80) {
        bytes++;
    }
    return bytes;
}

hone_status sequence_items(evaluation *run, const value *sequence, value *list) {
    if (sequence->kind == VALUE_LIST) {
        *list = *sequence;
        return HONE_OK;
    }
    if (sequence->kind != VALUE_STRING) {
        return FAIL(HONE_ERROR_INPUT, "expected a list, not %s", value_kind_name(sequence));
    }
    value *items = NULL;
    TRY(evaluation_new_list(run, strlen(sequence->string), &items));
    size_t count = 0;
    for (const char *at = sequence->string; *at; at += character_bytes(at)) {
        char *character = NULL;
        TRY(evaluation_new_string(run, character_bytes(at), &character));
        items[count++] = value_of_string(memcpy(character, at, character_bytes(at)));
    }
    *list = value_of_list(items, count);
    return HONE_OK;
}

static size_t length_of(const value *part) {
    return part->kind == VALUE_STRING ? strlen(part->string) : part->count;
}

hone_status sequence_join(evaluation *run, const value *parts, size_t count, uint64_t times,
                          value *result) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += length_of(&parts[i]);
    }
    TRY(evaluation_spend(run, parts->kind == VALUE_STRING ? total : 0));
    if (__builtin_mul_overflow(total, times, &total)) {
        total = SIZE_MAX;
    }
    if (parts->kind == VALUE_STRING) {
        char *string = NULL;
        TRY(evaluation_new_string(run, total, &string));
        *result = value_of_string(string);
        for (size_t i = 0; string < result->string + total; i++) {
            string = stpcpy(string, parts[i % count].string);
        }
        return HONE_OK;
    }
    value *items = NULL;
    TRY(evaluation_new_list(run, total, &items));
    for (size_t i = 0, filled = 0; filled < total; i++) {
        const value *part = &parts[i % count];
        for (size_t j = 0; j < part->count; j++) {
            items[filled++] = part->items[j];
        }
    }
    *result = value_of_list(items, total);
    return HONE_OK;
}

hone_status sequence_index(evaluation *run, const value *sequence, const value *index,
                           value *result) {
    value list;
    int64_t position = 0;
    TRY(sequence_items(run, sequence, &list));
    TRY(sequence_integer(index, &position));
    const int64_t count = (int64_t)list.count;
    if (position < -count || position >= count) {
        return FAIL(HONE_ERROR_INPUT, "index %" PRId64 " is out of range for %s of length %zu",
                    position, value_kind_name(sequence), list.count);
    }
    *result = list.items[position < 0 ? position + count : position];
    return HONE_OK;
}

/* Unsigned, since the distance between two integers can take all 64 bits. */
static uint64_t range_length(int64_t start, int64_t stop, int64_t step) {
    if (step > 0) {
        return start < stop ? ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1 : 0;
    }
    return start > stop ? ((uint64_t)start - (uint64_t)stop - 1) / (0 - (uint64_t)step) + 1 : 0;
}

static hone_status check_step(int64_t step) {
    return step != 0 ? HONE_OK : FAIL(HONE_ERROR_INPUT, "the step is zero");
}

typedef struct integer_range {
    int64_t start, stop, step;
} integer_range;

static hone_status read_range(const value *arguments, integer_range *read) {
    *read = (integer_range){0, 0, 1};
    const value *given = arguments->items;
    if (arguments->count > 1) {
        TRY(sequence_integer(given++, &read->start));
    }
    TRY(sequence_integer(given, &read->stop));
    if (arguments->count > 2) {
        TRY(sequence_integer(given + 1, &read->step));
    }
    return check_step(read->step);
}

hone_status sequence_range(evaluation *run, const value *arguments, value *list) {
    integer_range all;
    TRY(read_range(arguments, &all));
    const size_t count = range_length(all.start, all.stop, all.step);
    value *items = NULL;
    TRY(evaluation_new_list(run, count, &items));
    for (size_t i = 0; i < count; i++) {
        items[i] = value_of_integer(i == 0 ? all.start : items[i - 1].integer + all.step);
    }
    *list = value_of_list(items, count);
    return HONE_OK;
}

hone_status sequence_range_has(const value *arguments, const value *item, bool *found) {
    integer_range all;
    TRY(read_range(arguments, &all));
    value whole = *item;
    if (item->kind == VALUE_REAL && item->real >= -0x1p63 && item->real < 0x1p63) {
        whole = value_of_integer((int64_t)item->real);
    }
    *found = false;
    if (value_is_integer(&whole) && value_equal(&whole, item)) {
        __extension__ const __int128 offset = (__int128)whole.integer - all.start;
        *found = offset % all.step == 0 && offset / all.step >= 0 &&
                 offset / all.step < range_length(all.start, all.stop, all.step);
    }
    return HONE_OK;
}

static hone_status clamp_bound(const value *bound, int64_t count, int64_t step, int64_t *position) {
    if (bound) {
        TRY(sequence_integer(bound, position));
        const int64_t least = step > 0 ? 0 : -1;
        const int64_t from_start = *position < 0 ? *position + count : *position;
        *position = from_start < least           ? least
                    : from_start > least + count ? least + count
                                                 : from_start;
    }
    return HONE_OK;
}

hone_status sequence_slice(evaluation *run, const value *sequence, const value *const bounds[3],
                           value *result) {
    value list;
    TRY(sequence_items(run, sequence, &list));
    int64_t step = 1;
    if (bounds[2]) {
        TRY(sequence_integer(bounds[2], &step));
        TRY(check_step(step));
    }
    const int64_t length = (int64_t)list.count;
    int64_t start = step > 0 ? 0 : length - 1;
    int64_t stop = step > 0 ? length : -1;
    TRY(clamp_bound(bounds[0], length, step, &start));
    TRY(clamp_bound(bounds[1], length, step, &stop));
    const size_t count = range_length(start, stop, step);
    value *items = NULL;
    TRY(evaluation_new_list(run, count, &items));
    for (size_t i = 0; i < count; i++) {
        items[i] = list.items[start + (int64_t)i * step];
    }
    *result = sequence->kind == VALUE_LIST ? value_of_list(items, count) : value_of_string("");
    return sequence->kind == VALUE_STRING && count > 0 ? sequence_join(run, items, count, 1, result)
                                                       : HONE_OK;
}

static int compare_positions(const void *a, const void *b, void *items) {
    const int64_t first = ((const value *)a)->integer;
    const int64_t second = ((const value *)b)->integer;
    const int order = value_order((const value *)items + first, (const value *)items + second);
    return order != 0 ? order : (first > second) - (first < second);
}

hone_status sequence_sort(evaluation *run, const value *sequence, bool distinct, value *list) {
    value given;
    TRY(sequence_items(run, sequence, &given));
    for (size_t rest = given.count; rest > 1; rest /= 2) {
        TRY(evaluation_spend_on(run, &given));
    }
    value *items = NULL;
    TRY(evaluation_new_list(run, given.count, &items));
    for (size_t i = 0; i < given.count; i++) {
        items[i] = value_of_integer((int64_t)i);
    }
    qsort_r(items, given.count, sizeof *items, compare_positions, (void *)given.items);
    size_t count = 0;
    for (size_t i = 0; i < given.count; i++) {
        const value *item = &given.items[items[i].integer];
        if (!distinct || count == 0 || !value_equal(&items[count - 1], item)) {
            items[count++] = *item;
        }
    }
    *list = value_of_list(items, count);
    return HONE_OK;
}
