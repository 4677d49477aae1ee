/* T1 fields that hold an expression, or the name of an argument. */
#include "formats/t1_reader.h"

hone_status t1_where(const t1_reader *reader, const json_field *at, const char **where) {
    char path[FIELD_PATH_BYTES];
    *where = field_path(at, path);
    return builder_keep(reader->builder, where);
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
        char path[FIELD_PATH_BYTES];
        status = builder_compile(reader->builder, field_path(at, path), text_string(&spelling),
                                 variable_count, read);
    }
    text_free(&spelling);
    return status;
}

hone_status t1_argument_index(const t1_reader *reader, const json_field *at, size_t *index) {
    const char *name = "";
    TRY(field_required_string(at, &name));
    TRY_AT(at, problem_argument_index(reader->problem, name, index));
    return HONE_OK;
}
