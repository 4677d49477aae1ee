/* The parts of the T1 reader. Each fills in its share of the problem, in this order. */
#ifndef FORMATS_T1_READER_H
#define FORMATS_T1_READER_H

#include "formats/json_field.h"
#include "problem/problem.h"

typedef struct t1_reader {
    hone_problem *problem;
    json_field root, space, kernel, hone;
} t1_reader;

/* Refuses, or warns of, a field that is in the wrong object or looks like a typo. */
hone_status t1_check_fields(const t1_reader *reader);

/* Variants, sizes, parameters, conditions and budget. */
hone_status t1_read_space(const t1_reader *reader, const char *variant);
hone_status t1_read_derived(const t1_reader *reader);
hone_status t1_read_arguments(const t1_reader *reader);
hone_status t1_read_stages(const t1_reader *reader);
hone_status t1_read_batch(const t1_reader *reader);
hone_status t1_read_source(const t1_reader *reader);

/* Reads a number or an expression over the first `variable_count` variables. */
hone_status t1_formula(const t1_reader *reader, const json_field *at, size_t variable_count,
                       formula *read);
hone_status t1_compile(const t1_reader *reader, const json_field *at, const char *expression,
                       size_t variable_count, formula *read);

/* Writes out the derived names in an expression. */
hone_status t1_expand(const t1_reader *reader, const json_field *at, const char **expression);

/* Refuses what is no name, or is that of one of the first `variable_count` variables. */
hone_status t1_check_new_name(const t1_reader *reader, const json_field *at, size_t variable_count,
                              const char *name);

/* The field's path, kept with the problem. */
hone_status t1_where(const t1_reader *reader, const json_field *at, const char **where);

/* The index of the argument that the field names. */
hone_status t1_argument_index(const t1_reader *reader, const json_field *at, const char *name,
                              size_t *index);

#define T1_ALLOCATE(reader, pointer, count)                                                        \
    (((pointer) = arena_allocate(&(reader)->problem->pool, (count), sizeof *(pointer)))            \
         ? HONE_OK                                                                                 \
         : FAIL_MEMORY())

#endif
