/* The builder's steps for what a buffer holds: a struct's fields, files, indices, and the memory of
 * another. */
#include "problem/builder.h"

#include "problem/registered_files.h"

hone_status builder_add_field(hone_builder *builder, problem_argument *argument,
                              const struct_field *field, const problem_fill *fill) {
    const size_t count = argument->field_count;
    TRY(builder_check_room(count, PROBLEM_MAX_FIELDS, "fields in a struct"));
    /* The lists are full at each power of two. The old ones stay valid, for `field` and `fill`. */
    if ((count & (count - 1)) == 0) {
        const problem_argument old = *argument;
        TRY(BUILDER_ALLOCATE(builder, argument->fields, 2 * count + 1));
        TRY(BUILDER_ALLOCATE(builder, argument->field_fills, 2 * count + 1));
        for (size_t i = 0; i < count; i++) {
            argument->fields[i] = old.fields[i];
            argument->field_fills[i] = old.field_fills[i];
        }
    }
    argument->fields[count] = *field;
    argument->field_fills[count] = *fill;
    argument->field_count++;
    return HONE_OK;
}

hone_status builder_end_fields(problem_argument *argument, size_t struct_bytes) {
    const struct_field *fields = argument->fields;
    for (size_t i = 0; i < argument->field_count; i++) {
        const size_t end = fields[i].offset + field_bytes(&fields[i]);
        if (end > struct_bytes) {
            return FAIL(HONE_ERROR_INPUT, "the field %s ends at byte %zu, but the struct has %zu",
                        fields[i].name, end, struct_bytes);
        }
        for (const struct_field *other = fields; other < fields + i; other++) {
            if (other->offset < end && fields[i].offset < other->offset + field_bytes(other)) {
                return FAIL(HONE_ERROR_INPUT, "the fields %s and %s overlap", other->name,
                            fields[i].name);
            }
        }
    }
    argument->is_record = true;
    builder_set_type(argument, (element_type){ELEMENT_UNSIGNED, 1, struct_bytes});
    return HONE_OK;
}

/* "x_{n}.npy" becomes 'x_' + str(n) + '.npy'. */
static hone_status spell_file_name(const char *name, text *expression) {
    text_append(expression, "'");
    for (const char *at = name; *at; at++) {
        const size_t length = *at == '{' ? strcspn(at, "}") : 0;
        if (!at[length]) {
            return FAIL(HONE_ERROR_INPUT, "a { in the file's name has no }");
        }
        if (length > 0) {
            text_format(expression, "' + str(%.*s) + '", (int)length - 1, at + 1);
        } else {
            text_format(expression, "%s%c", *at == '\'' || *at == '\\' ? "\\" : "", *at);
        }
        at += length;
    }
    text_append(expression, "'");
    return text_status(expression);
}

hone_status builder_set_file(hone_builder *builder, const char *where, const char *name,
                             problem_fill *fill) {
    fill->kind = FILL_FILE;
    fill->where = where;
    fill->amount = (formula){0};
    fill->distribution = DISTRIBUTION_ANY;
    TRY(builder_keep(builder, &fill->where));
    fill->path = files_join(&builder->problem->pool, builder->directory, name);
    REQUIRE_MEMORY(fill->path);
    if (!strchr(name, '{') || files_exist(fill->path)) {
        return HONE_OK;
    }
    fill->path = builder->directory;
    text expression = {0};
    hone_status status = spell_file_name(name, &expression);
    status = status == HONE_OK
                 ? builder_compile(builder, where, text_string(&expression),
                                   problem_first_fact(builder->problem), &fill->amount)
                 : FAIL_WITHIN(status, "%s", where);
    text_free(&expression);
    return status;
}

hone_status builder_set_distribution(problem_fill *fill, element_type type,
                                     fill_distribution distribution) {
    if (fill->kind != FILL_RANDOM || type.kind == ELEMENT_REAL) {
        return FAIL(HONE_ERROR_INPUT, "indices need a random fill of an integer type");
    }
    fill->distribution = distribution;
    return fill->amount.compiled || distribution == DISTRIBUTION_PERMUTATION
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "these indices need a bound, as the fill's value");
}

static bool is_plain_buffer(const problem_argument *argument) {
    return argument->memory == MEMORY_VECTOR && !argument->copied_to_symbol && !argument->scratch &&
           (argument->image.kind == IMAGE_NONE || argument->image.kind == IMAGE_1D_BUFFER);
}

hone_status builder_set_alias(hone_builder *builder, problem_argument *argument,
                              const char *parent_name) {
    TRY(problem_argument_index(builder->problem, parent_name, &argument->parent));
    const problem_argument *parent = &builder->problem->arguments[argument->parent];
    if (!is_plain_buffer(argument)) {
        return FAIL(HONE_ERROR_INPUT, "an alias must be a buffer in global memory or a 1D_BUFFER "
                                      "image, and not scratch");
    }
    if (parent >= argument || !is_plain_buffer(parent) || parent->is_alias ||
        parent->access == ACCESS_WRITE) {
        return FAIL(HONE_ERROR_INPUT,
                    "%s must be an earlier buffer that is filled (ReadOnly or ReadWrite), and no "
                    "alias itself",
                    parent->name);
    }
    argument->is_alias = true;
    argument->fill = (problem_fill){.seed = -1};
    argument->access = argument->access == ACCESS_READ ? ACCESS_READ : ACCESS_READ_WRITE;
    return HONE_OK;
}
