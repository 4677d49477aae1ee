/* Finding the fields of an output whose records mix large and small numbers. Pure. */
#ifndef MEASURE_INFER_FIELD_SCALES_H
#define MEASURE_INFER_FIELD_SCALES_H

#include "problem/element_type.h"

enum {
    MAX_FIELDS = 64
};

/* Fields take turns, `run` numbers each: 1 in an array of records, more in a record of arrays. */
typedef struct output_fields {
    size_t count, run;
    double scale[MAX_FIELDS]; /* the typical magnitude; 0 if a field is all zero */
} output_fields;

/* One field, unless some are at least 16 times as large as others. */
output_fields fields_find(element_type type, const void *data, size_t count);

static inline size_t fields_index(const output_fields *fields, size_t position) {
    return position / fields->run % fields->count;
}

#endif
