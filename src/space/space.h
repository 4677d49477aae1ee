/* A space's parameters and points.
 *
 * A point is an array with, for each parameter in the order added, an index into its values. */
#ifndef SPACE_SPACE_H
#define SPACE_SPACE_H

#include "base/random.h"
#include "expr/expr.h"
#include <hone/space.h>

enum {
    SPACE_MAX_PARAMETERS = 128,
    SPACE_MAX_VALUES = 65535,
    SPACE_MAX_CLAUSES = 4096,
    SPACE_MAX_POINTS = 1 << 21 /* that space_enumerate holds */
};

typedef uint16_t value_index;

typedef struct space_parameter {
    const char *name;
    size_t count;
    const value *values;      /* distinct scalars, in the order given */
    const char *const *texts; /* as value_format spells them */
    const value_index *order; /* the indices by value_order: numbers ascending, then strings */
} space_parameter;

static inline bool space_is_numeric(const space_parameter *parameter) {
    return value_is_number(&parameter->values[parameter->order[parameter->count - 1]]);
}

hone_space *space_retain(hone_space *space);

/* A name that later values and conditions may use, such as a problem size. The value is copied. */
hone_status space_add_constant(hone_space *space, const char *name, const value *constant);

/* Like hone_space_add_parameter, from scalars, which are copied. Repeats are dropped. */
hone_status space_add_values(hone_space *space, const char *name, const value *values,
                             size_t count);

/* hone_space_add_condition in two steps, for a condition that many spaces will have. */
hone_status space_parse_condition(const char *source, arena *pool, expr_draft *draft);
hone_status space_add_condition(hone_space *space, const expr_draft *draft);

/* Leaves only these points valid, as in a recorded space. They are copied. */
hone_status space_restrict(hone_space *space, const value_index *points, size_t count);

size_t space_parameter_count(const hone_space *space);
const space_parameter *space_parameter_at(const hone_space *space, size_t index);

/* HONE_ERROR_INPUT, naming the condition, if one cannot be evaluated. Reads no other point.
 * `broken` may be NULL; it receives the source of a condition that the point breaks. */
hone_status space_check(hone_space *space, const value_index *point, bool *valid,
                        const char **broken);

hone_status space_config(const hone_space *space, const value_index *point, hone_config **config);

/* False unless the configuration has exactly the space's parameters, each with one of its values.
 * Does not check the conditions. */
bool space_point(const hone_space *space, const hone_config *config, value_index *point);

/* The index of the value that is spelled so or is the same number, else -1. */
int space_value_index(const space_parameter *parameter, const char *spelling);

/* hone_space_count's counts with all their digits; -1 where one is not exact or does not fit. */
hone_status space_count_exactly(hone_space *space, int64_t *cartesian, int64_t *valid);

/* All valid points, one after another, the last parameter changing fastest. They belong to the
 * space. `points` is NULL if there are too many to hold or to find quickly. HONE_ERROR_INPUT,
 * naming the conditions that conflict, if no point is valid. */
hone_status space_enumerate(hone_space *space, const value_index **points, size_t *count);

/* Steps through the valid points in the same order without storing them. With `first`, the
 * point's content is ignored. `found` is false after the last. */
hone_status space_next(hone_space *space, bool first, value_index *point, bool *found);

/* A random valid point, without enumerating. HONE_ERROR_INPUT if none can be found. */
hone_status space_sample(hone_space *space, random_state *random, value_index *point);

/* The same, which also gives the steps that it took. */
hone_status space_sample_counting(hone_space *space, random_state *random, value_index *point,
                                  uint64_t *work);

/* Moves the point to the nearest valid one that `accept` (which may be NULL) takes: the fewest
 * parameters changed, then the fewest steps. Quick when one is close. HONE_ERROR_INPUT if there
 * is none. */
typedef bool (*space_filter)(const value_index *point, void *context);
hone_status space_nearest(hone_space *space, space_filter accept, void *context,
                          value_index *point);

#endif
