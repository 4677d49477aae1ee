/* The parts of the T1 reader. Each hands its fields to the builder, in this order. */
#ifndef FORMATS_T1_READER_H
#define FORMATS_T1_READER_H

#include "formats/json_field.h"
#include "problem/builder.h"

typedef struct t1_reader {
    hone_builder *builder;
    hone_problem *problem; /* the builder's */
    json_field root, space, kernel, hone;
} t1_reader;

/* Refuses, or warns of, a field that is in the wrong object or looks like a typo. */
hone_status t1_check_fields(const t1_reader *reader);

/* Variants, sizes, parameters, derived names, conditions, starts and budget. */
hone_status t1_read_space(const t1_reader *reader, const char *variant);
hone_status t1_read_arguments(const t1_reader *reader);
hone_status t1_read_stages(const t1_reader *reader);
hone_status t1_read_batch(const t1_reader *reader);

/* Reads a number or an expression over the first `variable_count` variables. */
hone_status t1_formula(const t1_reader *reader, const json_field *at, size_t variable_count,
                       formula *read);

/* The field's path, kept with the problem. */
hone_status t1_where(const t1_reader *reader, const json_field *at, const char **where);

/* The index of the argument that the field, which is required, names. */
hone_status t1_argument_index(const t1_reader *reader, const json_field *at, size_t *index);

#endif
