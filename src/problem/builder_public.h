/* What the files behind <hone/builder.h> share. */
#ifndef PROBLEM_BUILDER_PUBLIC_H
#define PROBLEM_BUILDER_PUBLIC_H

#include "problem/builder.h"

/* The builder stays locked unless entering fails. Leaving keeps a failure for all later calls. */
hone_status builder_enter(hone_builder *builder);
hone_status builder_leave(hone_builder *builder, hone_status status);

enum {
    WHERE_BYTES = 512
};

/* "PROBLEM: KIND NAME" */
const char *builder_describe(const hone_builder *builder, const char *kind, const char *name,
                             char where[WHERE_BYTES]);

hone_status builder_element_type(const char *where, hone_type type, element_type *element);

/* It starts as a scalar. */
hone_status builder_add_typed(hone_builder *builder, const char *name, hone_type type,
                              problem_argument **argument);

/* It has no size yet. */
hone_status builder_add_memory(hone_builder *builder, const char *name, hone_usage usage,
                               hone_type type, problem_argument **added);

/* A buffer that is compared, or else one that is filled. */
hone_status builder_find_buffer(const hone_builder *builder, const char *name, bool is_output,
                                problem_argument **argument);

/* Of an expression over the sizes and the parameters. */
static inline hone_status builder_formula(hone_builder *builder, const char *where,
                                          const char *expression, formula *compiled) {
    return builder_compile(builder, where, expression, problem_index_variable(builder->problem),
                           compiled);
}

#endif
