/* The functions of <hone/builder.h> for arguments that are more than random numbers. */
#include "problem/builder_public.h"

#include <stdio.h>

static hone_status find_argument(const hone_builder *builder, const char *name,
                                 problem_argument **argument) {
    REQUIRE(name != NULL);
    const hone_problem *problem = builder->problem;
    size_t index = 0;
    TRY_WITHIN(problem_argument_index(problem, name, &index), "%s", problem->label);
    *argument = &problem->arguments[index];
    return problem->stage_count == 0 && !problem->reference && !problem->check
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT, "%s: describe arguments before stages",
                      (*argument)->where);
}

static hone_status add_field(hone_builder *builder, problem_argument *argument,
                             const hone_field *given) {
    REQUIRE(given->name != NULL);
    REQUIRE(given->offset <= PROBLEM_MAX_STRUCT_BYTES && given->count <= PROBLEM_MAX_STRUCT_BYTES);
    struct_field field = {.offset = given->offset};
    problem_fill fill = {.kind = given->value ? FILL_GENERATOR : FILL_NONE, .seed = -1};
    snprintf(field.name, sizeof field.name, "%s", given->name);
    TRY(builder_element_type(argument->where, given->type, &field.type));
    field.type.lanes = given->count > 0 ? given->count : 1;
    field.allowed = builder_default_tolerance(field.type);
    if (given->value) {
        TRY(builder_compile(builder, argument->where, given->value,
                            problem_index_variable(builder->problem) + 1, &fill.amount));
    }
    return builder_add_field(builder, argument, &field, &fill);
}

static hone_status set_fields(hone_builder *builder, const char *name, const hone_field *fields,
                              size_t count, size_t struct_bytes) {
    REQUIRE(fields != NULL && count > 0 && struct_bytes <= PROBLEM_MAX_STRUCT_BYTES);
    problem_argument *argument = NULL;
    TRY(find_argument(builder, name, &argument));
    if (builder->types[argument - builder->problem->arguments] != HONE_TYPE_BYTES ||
        argument->field_count > 0 || argument->is_sampler || argument->image.kind != IMAGE_NONE ||
        argument->compare.kind != COMPARE_EACH ||
        (argument->memory == MEMORY_SCALAR && argument->type.lanes != struct_bytes)) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "%s is not a plain HONE_TYPE_BYTES buffer, or value of %zu", argument->where,
                    struct_bytes);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(add_field(builder, argument, &fields[i]));
    }
    TRY_WITHIN(builder_end_fields(argument, struct_bytes), "%s", argument->where);
    return HONE_OK;
}

hone_status hone_builder_set_fields(hone_builder *builder, const char *name,
                                    const hone_field *fields, size_t count, size_t struct_bytes) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_fields(builder, name, fields, count, struct_bytes));
}

static hone_status set_sampler(problem_argument *argument, const hone_sampler *sampler) {
    TRY_WITHIN(
        builder_set_sampler(argument, sampler->normalized, sampler->addressing, sampler->filter),
        "%s", argument->where);
    return HONE_OK;
}

static hone_status add_image(hone_builder *builder, const char *name, hone_usage usage,
                             hone_type type, const hone_image *image) {
    REQUIRE(image != NULL);
    problem_argument *argument = NULL;
    size_t rank = 0;
    TRY(builder_add_memory(builder, name, usage, type, &argument));
    for (; rank < 3 && image->size[rank]; rank++) {
        TRY(builder_formula(builder, argument->where, image->size[rank],
                            &argument->image_size[rank]));
    }
    TRY_WITHIN(
        builder_set_image(argument, rank, image->kind, image->channel_order, image->channel_type),
        "%s", argument->where);
    return image->sampler ? set_sampler(argument, image->sampler) : HONE_OK;
}

hone_status hone_builder_add_image(hone_builder *builder, const char *name, hone_usage usage,
                                   hone_type type, const hone_image *image) {
    TRY(builder_enter(builder));
    return builder_leave(builder, add_image(builder, name, usage, type, image));
}

static hone_status add_sampler(hone_builder *builder, const char *name,
                               const hone_sampler *sampler) {
    REQUIRE(sampler != NULL);
    problem_argument *argument = NULL;
    TRY(builder_add_typed(builder, name, HONE_TYPE_BYTES, &argument));
    argument->type.lanes = sizeof(void *);
    return set_sampler(argument, sampler);
}

hone_status hone_builder_add_sampler(hone_builder *builder, const char *name,
                                     const hone_sampler *sampler) {
    TRY(builder_enter(builder));
    return builder_leave(builder, add_sampler(builder, name, sampler));
}

static hone_status set_alias(hone_builder *builder, const char *name, const char *parent,
                             const char *offset) {
    REQUIRE(parent != NULL);
    problem_argument *argument = NULL;
    TRY(find_argument(builder, name, &argument));
    TRY_WITHIN(builder_set_alias(builder, argument, parent), "%s", argument->where);
    return offset ? builder_compile(builder, argument->where, offset,
                                    problem_first_fact(builder->problem), &argument->offset)
                  : HONE_OK;
}

hone_status hone_builder_set_alias(hone_builder *builder, const char *name, const char *parent,
                                   const char *offset) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_alias(builder, name, parent, offset));
}

static hone_status set_symbol(hone_builder *builder, const char *name, bool passed) {
    problem_argument *argument = NULL;
    TRY(find_argument(builder, name, &argument));
    const size_t index = (size_t)(argument - builder->problem->arguments);
    if (!argument_has_data(argument) || argument->access != ACCESS_READ ||
        argument->image.kind != IMAGE_NONE || problem_shares_memory(builder->problem, index)) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s is not a plain input buffer", argument->where);
    }
    argument->copied_to_symbol = true;
    argument->memory = passed ? MEMORY_VECTOR : MEMORY_SYMBOL;
    return HONE_OK;
}

hone_status hone_builder_set_symbol(hone_builder *builder, const char *name, bool passed) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_symbol(builder, name, passed));
}

static hone_status set_file(hone_builder *builder, const char *name, bool is_output,
                            const char *path) {
    REQUIRE(path != NULL);
    problem_argument *argument = NULL;
    TRY(builder_find_buffer(builder, name, is_output, &argument));
    return builder_set_file(builder, argument->where, path,
                            is_output ? &argument->expected : &argument->fill);
}

hone_status hone_builder_set_input_file(hone_builder *builder, const char *name, const char *path) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_file(builder, name, false, path));
}

hone_status hone_builder_set_expected_file(hone_builder *builder, const char *name,
                                           const char *path) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_file(builder, name, true, path));
}

static hone_status set_indices(hone_builder *builder, const char *name, const char *field,
                               hone_indices kind, const char *bound) {
    REQUIRE((size_t)kind <= HONE_INDICES_OFFSETS);
    problem_argument *argument = NULL;
    TRY(builder_find_buffer(builder, name, false, &argument));
    size_t i = 0;
    while (field && i < argument->field_count && strcmp(argument->fields[i].name, field) != 0) {
        i++;
    }
    if (field && i == argument->field_count) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s has no field %s", argument->where, field);
    }
    problem_fill *fill = field ? &argument->field_fills[i] : &argument->fill;
    *fill = (problem_fill){.kind = FILL_RANDOM, .seed = -1, .where = argument->where};
    TRY(bound ? builder_formula(builder, argument->where, bound, &fill->amount) : HONE_OK);
    TRY_WITHIN(builder_set_distribution(fill, field ? argument->fields[i].type : argument->type,
                                        (fill_distribution)(DISTRIBUTION_INDEX + kind)),
               "%s", argument->where);
    return HONE_OK;
}

hone_status hone_builder_set_indices(hone_builder *builder, const char *name, const char *field,
                                     hone_indices kind, const char *bound) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_indices(builder, name, field, kind, bound));
}

static hone_status set_comparison(hone_builder *builder, const char *name, hone_comparison kind,
                                  const char *count, size_t columns) {
    REQUIRE((size_t)kind <= HONE_COMPARE_KERNEL && columns > 0);
    problem_argument *argument = NULL;
    TRY(builder_find_buffer(builder, name, true, &argument));
    return builder_set_comparison(builder, argument->where, argument,
                                  (comparison_kind)(COMPARE_SET + kind), count, columns);
}

hone_status hone_builder_set_comparison(hone_builder *builder, const char *name,
                                        hone_comparison kind, const char *count, size_t columns) {
    TRY(builder_enter(builder));
    return builder_leave(builder, set_comparison(builder, name, kind, count, columns));
}
