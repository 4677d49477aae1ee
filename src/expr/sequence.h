/* Operations on lists and strings. */
#ifndef EXPR_SEQUENCE_H
#define EXPR_SEQUENCE_H

#include "expr/evaluate.h"

/* A list as it is, or a string's characters. */
hone_status sequence_items(evaluation *run, const value *sequence, value *list);

/* The parts one after another, `times` over. They are all lists or all strings; at least one. */
hone_status sequence_join(evaluation *run, const value *parts, size_t count, uint64_t times,
                          value *result);

hone_status sequence_index(evaluation *run, const value *sequence, const value *index,
                           value *result);

/* `bounds` are start, stop and step, each NULL if omitted. */
hone_status sequence_slice(evaluation *run, const value *sequence, const value *const bounds[3],
                           value *result);

/* `arguments` is the list of range()'s one to three. */
hone_status sequence_range(evaluation *run, const value *arguments, value *list);
hone_status sequence_range_has(const value *arguments, const value *item, bool *found);

/* Stable, by value_order. With `distinct`, only the first of equal items stays. */
hone_status sequence_sort(evaluation *run, const value *sequence, bool distinct, value *list);

/* Unlike value_to_integer, and like Python, this takes no float. */
hone_status sequence_integer(const value *item, int64_t *integer);

#endif
