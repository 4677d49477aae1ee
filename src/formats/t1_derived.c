/* Hone.Derived: names for expressions, which are pasted wherever they are used. */
#include "formats/t1_reader.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_DERIVED = 128
};

static const char *meaning_of(const hone_problem *problem, const char *word, size_t length) {
    for (size_t i = 0; i < problem->derived_count; i++) {
        const problem_derived *derived = &problem->derived[i];
        if (strlen(derived->name) == length && memcmp(derived->name, word, length) == 0) {
            return expr_source(derived->meaning.compiled);
        }
    }
    return NULL;
}

/* A whole word, a whole string, or one other character. */
static size_t token_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') {
        length++;
    }
    if (length > 0 || (*at != '\'' && *at != '"')) {
        return length > 0 ? length : 1;
    }
    for (length = 1; at[length] && at[length] != *at; length++) {
        length += at[length] == '\\' && at[length + 1];
    }
    return length + (at[length] != '\0');
}

hone_status t1_expand(const t1_reader *reader, const json_field *at, const char **expression) {
    hone_problem *problem = reader->problem;
    if (problem->derived_count == 0) {
        return HONE_OK;
    }
    text expanded = {0};
    for (const char *token = *expression; *token && expanded.length <= EXPR_MAX_LENGTH;) {
        const size_t length = token_length(token);
        const char *meaning = meaning_of(problem, token, length);
        if (meaning) {
            text_format(&expanded, "(%s)", meaning);
        } else {
            text_append_bytes(&expanded, token, length);
        }
        token += length;
    }
    const bool too_long = expanded.length > EXPR_MAX_LENGTH;
    *expression = expanded.failed ? NULL : arena_string(&problem->pool, text_string(&expanded));
    text_free(&expanded);
    if (too_long) {
        return FAIL_AT(at, "with its derived names written out, it is past the limit of %d bytes",
                       EXPR_MAX_LENGTH);
    }
    return *expression ? HONE_OK : FAIL_MEMORY();
}

static hone_status read_macros(const t1_reader *reader) {
    hone_problem *problem = reader->problem;
    const json_field list = field_member(&reader->hone, "Macros");
    size_t count = 0;
    TRY(field_list(&list, MAX_DERIVED, &count));
    for (size_t i = 0; i < count; i++) {
        const json_field entry = field_item(&list, i);
        const char *name = "";
        TRY(field_string(&entry, &name));
        size_t index = 0;
        while (index < problem->derived_count && strcmp(problem->derived[index].name, name) != 0) {
            index++;
        }
        if (index == problem->derived_count) {
            return FAIL_AT(&entry, "Hone.Derived has no \"%s\"", name);
        }
        problem->derived[index].is_macro = true;
    }
    return HONE_OK;
}

hone_status t1_read_derived(const t1_reader *reader) {
    hone_problem *problem = reader->problem;
    const json_field all = field_member(&reader->hone, "Derived");
    TRY(field_object(&all));
    if (json_object_size(all.json) > MAX_DERIVED) {
        return FAIL_AT(&all, "a problem has at most %d derived names", MAX_DERIVED);
    }
    TRY(T1_ALLOCATE(reader, problem->derived, json_object_size(all.json)));
    const char *name = NULL;
    json_t *json = NULL;
    json_object_foreach((json_t *)all.json, name, json) {
        const json_field entry = field_member(&all, name);
        problem_derived *derived = &problem->derived[problem->derived_count];
        derived->name = name;
        TRY(field_require(&entry));
        TRY(t1_check_new_name(reader, &entry, problem_index_variable(problem) + 1, name));
        TRY(t1_formula(reader, &entry, problem_index_variable(problem), &derived->meaning));
        problem->derived_count++;
    }
    return read_macros(reader);
}
