/* T1 fields that hold an expression, or the name of an argument. */
#include "formats/t1_reader.h"

hone_status t1_where(const t1_reader *reader, const json_field *at, const char **where) {
    char path[FIELD_PATH_BYTES];
    *where = field_path(at, path);
    return builder_keep(reader->builder, where);
}

hone_status t1_either(const json_field *object, const char *key, const char *expression_key,
                      json_field *found) {
    const json_field expression = field_member(object, expression_key);
    *found = field_member(object, key);
    if (found->json && expression.json) {
        return FAIL_AT(&expression, "give this or %s, not both", key);
    }
    *found = expression.json ? expression : *found;
    return HONE_OK;
}

static hone_status spell(const json_field *at, text *spelling) {
    const bool is_list = json_is_array(at->json);
    size_t count = 0;
    TRY(field_list(at, SIZE_MAX, &count));
    text_append(spelling, is_list ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        const json_field item = is_list ? field_item(at, i) : *at;
        value written = {0};
        TRY(field_scalar(&item, &written));
        text_append(spelling, i > 0 ? ", " : "");
        value_format(&written, spelling);
    }
    text_append(spelling, is_list ? "]" : "");
    return text_status(spelling);
}

hone_status t1_formula(const t1_reader *reader, const json_field *at, size_t variable_count,
                       formula *read) {
    if (!at->json) {
        return HONE_OK;
    }
    text spelling = {0};
    hone_status status = spell(at, &spelling);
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
