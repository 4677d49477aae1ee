/* Keeps an evaluation within its limits on steps and memory. */
#include "expr/evaluate.h"

#include <string.h>

hone_status evaluation_spend(evaluation *run, size_t steps) {
    run->steps += steps;
    return run->steps <= EXPR_MAX_STEPS
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "the expression takes more than %d steps", EXPR_MAX_STEPS);
}

static hone_status spend_on(evaluation *run, const value *item, unsigned depth) {
    if (item->kind == VALUE_STRING) {
        return evaluation_spend(run, strlen(item->string));
    }
    if (item->kind != VALUE_LIST) {
        return HONE_OK;
    }
    if (depth > EXPR_MAX_DEPTH) {
        return FAIL(HONE_ERROR_INPUT, "lists are nested more than %d deep", EXPR_MAX_DEPTH);
    }
    TRY(evaluation_spend(run, item->count));
    for (size_t i = 0; i < item->count; i++) {
        TRY(spend_on(run, &item->items[i], depth + 1));
    }
    return HONE_OK;
}

hone_status evaluation_spend_on(evaluation *run, const value *item) {
    return spend_on(run, item, 0);
}

static hone_status allocate(evaluation *run, size_t count, size_t item_bytes, void **memory) {
    if (count > EXPR_MAX_ITEMS) {
        return FAIL(HONE_ERROR_INPUT, "a range, list or string has more than %d items",
                    EXPR_MAX_ITEMS);
    }
    TRY(evaluation_spend(run, count));
    /* With room for a terminator, which also stands for the arena's padding. */
    run->bytes += count * item_bytes + sizeof(max_align_t);
    if (run->bytes > EXPR_MAX_BYTES) {
        return FAIL(HONE_ERROR_INPUT, "the expression needs more than %d MiB",
                    EXPR_MAX_BYTES >> 20U);
    }
    *memory = arena_allocate(run->pool, count * item_bytes + 1, 1);
    return *memory ? HONE_OK : FAIL_MEMORY();
}

hone_status evaluation_new_list(evaluation *run, size_t count, value **items) {
    void *memory = NULL;
    TRY(allocate(run, count, sizeof(value), &memory));
    *items = memory;
    return HONE_OK;
}

hone_status evaluation_new_string(evaluation *run, size_t length, char **string) {
    void *memory = NULL;
    TRY(allocate(run, length, 1, &memory));
    *string = memory;
    return HONE_OK;
}
