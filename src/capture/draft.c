#include "capture/draft.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FILE_NAME = 100
};

const char *draft_format(const problem_draft *draft, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *made = NULL;
    const bool done = vasprintf(&made, format, values) >= 0;
    va_end(values);
    const char *kept = done ? arena_string(draft->pool, made) : NULL;
    free(done ? made : NULL);
    return kept ? kept : "";
}

const char *draft_by_size(const problem_draft *draft, const char *const values[RECORDING_SIZES]) {
    const char *list = values[0];
    bool differ = false;
    for (size_t i = 1; i < draft->kernel->size_count && i < RECORDING_SIZES; i++) {
        differ |= strcmp(values[i], values[0]) != 0;
        list = draft_format(draft, "%s, %s", list, values[i]);
    }
    return differ ? draft_format(draft, "[%s][size_index]", list) : values[0];
}

const char *draft_count_by_size(const problem_draft *draft,
                                const uint64_t counts[RECORDING_SIZES]) {
    const char *values[RECORDING_SIZES];
    for (size_t i = 0; i < RECORDING_SIZES; i++) {
        values[i] = draft_format(draft, "%" PRIu64, counts[i]);
    }
    return draft_by_size(draft, values);
}

const char *draft_size_name(const problem_draft *draft, size_t axis) {
    return axis < draft->kernel->dimensions ? draft_format(draft, "global_%c", "xyz"[axis])
                                            : "memory_bytes";
}

const char *draft_group_items(const problem_draft *draft) {
    const char *product = draft->group[0];
    for (size_t axis = 1; axis < draft->kernel->dimensions; axis++) {
        if (strcmp(draft->group[axis], "1") != 0) {
            product = draft_format(draft, "%s * %s", product, draft->group[axis]);
        }
    }
    return product;
}

const char *draft_local_count(const problem_draft *draft, const uint64_t counts[RECORDING_SIZES]) {
    uint64_t items[RECORDING_SIZES] = {0};
    for (size_t i = 0; i < draft->kernel->size_count; i++) {
        items[i] = 1;
        for (size_t axis = 0; axis < draft->kernel->dimensions; axis++) {
            items[i] *= draft_launch(draft, i)->group[axis];
        }
    }
    const char *count = draft_count_by_size(draft, counts);
    return draft_format(draft, "max(%s, ceil(%s * %s / %s))", count, count,
                        draft_group_items(draft), draft_count_by_size(draft, items));
}

const char *draft_file_name(arena *pool, const char *name) {
    char *safe = arena_substring(pool, name, strnlen(name, MAX_FILE_NAME));
    for (char *at = safe; at && *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) ? *at : '_');
    }
    return safe ? safe : "kernel";
}
