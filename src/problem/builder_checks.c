/* The builder's steps for loops and for outputs that may differ, and the rules that hold between
 * arguments once all are there. */
#include "problem/builder.h"

static bool is_integer(const problem_argument *argument) {
    return argument->type.kind != ELEMENT_REAL && !argument->is_record && !argument->is_sampler;
}

hone_status builder_set_counter(hone_builder *builder, problem_stage *stage, const char *name) {
    TRY(problem_argument_index(builder->problem, name, &stage->loop.counter));
    const problem_argument *counter = &builder->problem->arguments[stage->loop.counter];
    return counter->memory == MEMORY_SCALAR && is_integer(counter) && counter->type.lanes == 1
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "%s is not an integer scalar", name);
}

static bool shares_memory(const hone_problem *problem, size_t index) {
    bool shares = problem->arguments[index].is_alias;
    for (size_t i = 0; i < problem->argument_count; i++) {
        shares |= problem->arguments[i].is_alias && problem->arguments[i].parent == index;
    }
    return shares;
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
            shares_memory(problem, pair[side])) {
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

static hone_status check_comparison(const hone_problem *problem, const problem_argument *argument) {
    const comparison *compare = &argument->compare;
    const bool given = argument->expected.kind != FILL_NONE;
    if (!argument->output && (given || compare->kind != COMPARE_EACH)) {
        return FAIL(HONE_ERROR_INPUT, "%s: it comes first in a swap, so it cannot be compared",
                    argument->where);
    }
    if (compare->kind == COMPARE_KERNEL && !problem->check) {
        return FAIL(HONE_ERROR_INPUT, "%s: it is left to a checking kernel, but there is none",
                    argument->where);
    }
    if (compare->kind == COMPARE_EACH || compare->counter == SIZE_MAX) {
        return HONE_OK;
    }
    const problem_argument *counter = &problem->arguments[compare->counter];
    if (!counter->output || !is_integer(counter) || counter->compare.kind != COMPARE_EACH) {
        return FAIL(HONE_ERROR_INPUT, "%s: its count, %s, is not a plain output of integers",
                    argument->where, counter->name);
    }
    return !given || counter->expected.kind != FILL_NONE
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT,
                      "%s: it has expected data, so its count, %s, needs some too", argument->where,
                      counter->name);
}

static hone_status check_versions(const hone_problem *problem, const problem_stage *check) {
    for (size_t i = 0; i < check->argument_count; i++) {
        const problem_argument *argument =
            &problem->arguments[passed_argument(check->arguments[i])];
        const argument_version version = passed_version(check->arguments[i]);
        if (version == VERSION_INPUT
                ? argument->memory != MEMORY_VECTOR || argument->access == ACCESS_WRITE
                : version == VERSION_EXPECTED && !argument->output) {
            return FAIL(HONE_ERROR_INPUT, "%s: it has no %s for the kernel %s", argument->where,
                        version == VERSION_INPUT ? "input" : "expected output", check->kernel_name);
        }
    }
    return HONE_OK;
}

hone_status builder_check_arguments(const hone_problem *problem) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        const problem_argument *argument = &problem->arguments[i];
        TRY(check_comparison(problem, argument));
        if (argument->scratch && shares_memory(problem, i)) {
            return FAIL(HONE_ERROR_INPUT, "%s: scratch cannot share memory", argument->where);
        }
        if (problem->batch &&
            (argument->is_alias || argument->is_sampler || argument->image.kind != IMAGE_NONE)) {
            return FAIL(HONE_ERROR_INPUT, "%s: a batch cannot have images, samplers or aliases",
                        argument->where);
        }
    }
    for (size_t i = 0; problem->batch && i < problem->stage_count; i++) {
        if (problem->stages[i].launches.compiled) {
            return FAIL(HONE_ERROR_INPUT, "%s: a batch repeats a stage by its own Loop",
                        problem->stages[i].launches.where);
        }
    }
    if (!problem->check) {
        return HONE_OK;
    }
    TRY(builder_check_room(problem->stage_count, PROBLEM_MAX_STAGES,
                           "stages, its check among them"));
    return check_versions(problem, problem->check);
}
