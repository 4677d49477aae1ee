#include "formats/t1_reader.h"

#include "base/array.h"

hone_status t1_where(const t1_reader *reader, const json_field *at, const char **where) {
    char path[FIELD_PATH_BYTES];
    *where = arena_string(&reader->problem->pool, field_path(at, path));
    return *where ? HONE_OK : FAIL_MEMORY();
}

hone_status t1_compile(const t1_reader *reader, const json_field *at, const char *expression,
                       size_t variable_count, formula *read) {
    hone_problem *problem = reader->problem;
    TRY(t1_expand(reader, at, &expression));
    TRY(ARRAY_RESERVE(problem->expressions, problem->expression_capacity,
                      problem->expression_count + 1));
    expr **slot = &problem->expressions[problem->expression_count];
    TRY_AT(at, expr_compile(expression, problem->variable_names, variable_count, slot));
    problem->expression_count++;
    read->compiled = *slot;
    return t1_where(reader, at, &read->where);
}

hone_status t1_formula(const t1_reader *reader, const json_field *at, size_t variable_count,
                       formula *read) {
    if (!at->json) {
        return HONE_OK;
    }
    value written = {0};
    TRY(field_scalar(at, &written));
    text spelling = {0};
    value_format(&written, &spelling);
    hone_status status = text_status(&spelling);
    if (status == HONE_OK) {
        status = t1_compile(reader, at, text_string(&spelling), variable_count, read);
    }
    text_free(&spelling);
    return status;
}
