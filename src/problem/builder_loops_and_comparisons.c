/* The builder's steps for loops, and for outputs that may differ. */
#include "problem/builder.h"

hone_status builder_set_counter(hone_builder *builder, problem_stage *stage, const char *name) {
    TRY(problem_argument_index(builder->problem, name, &stage->loop.counter));
    const problem_argument *counter = &builder->problem->arguments[stage->loop.counter];
    return counter->memory == MEMORY_SCALAR && argument_is_integer(counter) &&
                   counter->type.lanes == 1
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "%s is not an integer scalar", name);
}

static bool are_alike(const problem_argument *a, const problem_argument *b) {
    return a->type.kind == b->type.kind && a->type.bytes == b->type.bytes &&
           a->type.lanes == b->type.lanes && a->scratch == b->scratch &&
           a->image.kind == b->image.kind && a->image.order == b->image.order &&
           a->image.type == b->image.type;
}

hone_status builder_add_swap(hone_builder *builder, problem_stage *stage,
                             const char *const names[2]) {
    const hone_problem *problem = builder->problem;
    stage_loop *loop = &stage->loop;
    TRY(builder_check_room(loop->swap_count, STAGE_MAX_SWAPS, "pairs that a stage swaps"));
    size_t *pair = loop->swaps[loop->swap_count];
    for (size_t side = 0; side < 2; side++) {
        TRY(problem_argument_index(problem, names[side], &pair[side]));
        const problem_argument *argument = &problem->arguments[pair[side]];
        if (argument->memory != MEMORY_VECTOR || argument->copied_to_symbol ||
            problem_shares_memory(problem, pair[side])) {
            return FAIL(HONE_ERROR_INPUT, "%s is not a buffer with global memory of its own",
                        names[side]);
        }
        for (size_t i = 0; i < 2 * loop->swap_count + side; i++) {
            if (loop->swaps[i / 2][i % 2] == pair[side]) {
                return FAIL(HONE_ERROR_INPUT, "%s is swapped twice", names[side]);
            }
        }
    }
    problem_argument *from = &problem->arguments[pair[0]];
    const problem_argument *to = &problem->arguments[pair[1]];
    if (!are_alike(from, to)) {
        return FAIL(HONE_ERROR_INPUT, "%s and %s need one type, and both or neither be scratch",
                    names[0], names[1]);
    }
    if (to->access == ACCESS_READ) {
        return FAIL(HONE_ERROR_INPUT, "%s is only read; name the buffer that is written second",
                    to->name);
    }
    from->access = from->access == ACCESS_READ ? ACCESS_READ_WRITE : from->access;
    from->output = false;
    loop->swap_count++;
    return HONE_OK;
}

static hone_status set_count(hone_builder *builder, const char *where, problem_argument *argument,
                             const char *count) {
    const hone_problem *problem = builder->problem;
    for (size_t i = 0; i < problem->argument_count; i++) {
        if (problem->arguments[i].memory == MEMORY_VECTOR &&
            strcmp(problem->arguments[i].name, count) == 0) {
            argument->compare.counter = i;
            return HONE_OK;
        }
    }
    TRY(builder_compile(builder, where, count, problem_index_variable(problem), &argument->rows));
    for (size_t i = problem_first_parameter(problem); i < problem_index_variable(problem); i++) {
        if (argument->compare.kind == COMPARE_SET && expr_uses(argument->rows.compiled, i)) {
            return FAIL(HONE_ERROR_INPUT, "%s: a set's count cannot depend on the parameter %s",
                        where, problem->variable_names[i]);
        }
    }
    return HONE_OK;
}

hone_status builder_set_comparison(hone_builder *builder, const char *where,
                                   problem_argument *argument, comparison_kind kind,
                                   const char *count, size_t columns) {
    if (!argument->output) {
        return FAIL(HONE_ERROR_INPUT, "%s: %s is not an output", where, argument->name);
    }
    if (comparison_reduces(kind) && argument->is_record) {
        return FAIL(HONE_ERROR_INPUT, "%s: only numbers and vectors can be reduced", where);
    }
    if (kind == COMPARE_KERNEL && (count || columns > 1)) {
        return FAIL(HONE_ERROR_INPUT, "%s: a checking kernel takes no count or columns", where);
    }
    argument->compare = (comparison){kind, SIZE_MAX, 0};
    if (__builtin_mul_overflow(columns, argument->type.bytes * argument->type.lanes,
                               &argument->compare.row_bytes)) {
        return FAIL(HONE_ERROR_INPUT, "%s: %zu columns are too many", where, columns);
    }
    return count ? set_count(builder, where, argument, count) : HONE_OK;
}
