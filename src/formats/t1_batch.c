/* Reading Hone.Batch. */
#include "formats/t1_reader.h"

#include <string.h>

static hone_status read_extent(const t1_reader *reader, const json_field *at, size_t *extent) {
    const char *name = "";
    TRY(field_required_string(at, &name));
    return problem_find_extent(reader->problem, name, extent)
               ? HONE_OK
               : FAIL_AT(at, "\"%s\" is not one of Hone.SizeNames", name);
}

static hone_status read_transfers(const t1_reader *reader, const json_field *at,
                                  bool *transferred) {
    size_t count = 0;
    TRY(field_list(at, PROBLEM_MAX_ARGUMENTS, &count));
    for (size_t i = 0; i < count; i++) {
        const json_field entry = field_item(at, i);
        size_t index = 0;
        TRY(t1_argument_index(reader, &entry, &index));
        const problem_argument *argument = &reader->problem->arguments[index];
        if (argument->memory != MEMORY_VECTOR || argument->scratch) {
            return FAIL_AT(&entry, "%s must be a Vector, and not scratch", argument->name);
        }
        transferred[index] = true;
    }
    return HONE_OK;
}

static hone_status read_counter(const t1_reader *reader, const json_field *at,
                                const problem_stage *stage, size_t *index) {
    TRY(t1_argument_index(reader, at, index));
    const problem_argument *argument = &reader->problem->arguments[*index];
    if (argument->memory != MEMORY_SCALAR || argument->type.lanes != 1 ||
        (argument->type.kind != ELEMENT_SIGNED && argument->type.kind != ELEMENT_UNSIGNED)) {
        return FAIL_AT(at, "%s must be an integer Scalar", argument->name);
    }
    for (size_t i = 0; i < stage->argument_count; i++) {
        if (stage->arguments[i] == *index) {
            return HONE_OK;
        }
    }
    return FAIL_AT(at, "%s is not an argument of %s", argument->name, stage->kernel_name);
}

static hone_status find_stage(const t1_reader *reader, const json_field *at, size_t *stage) {
    const hone_problem *problem = reader->problem;
    const char *name = "";
    size_t found = 0;
    TRY(field_required_string(at, &name));
    for (size_t i = 0; i < problem->stage_count; i++) {
        if (strcmp(problem->stages[i].kernel_name, name) == 0) {
            *stage = i;
            found++;
        }
    }
    return found == 1 ? HONE_OK
                      : FAIL_AT(at, "%s stage has the kernel \"%s\"",
                                found ? "more than one" : "no", name);
}

static hone_status read_loop(const t1_reader *reader, const json_field *at, problem_batch *batch) {
    const json_field name = field_member(at, "KernelName");
    const json_field iterations = field_member(at, "Iterations");
    const json_field count = field_member(at, "Count");
    const json_field first = field_member(at, "First");
    TRY(field_object(at));
    TRY(find_stage(reader, &name, &batch->loop_stage));
    TRY(field_require(&iterations));
    TRY(t1_formula(reader, &iterations, problem_first_parameter(reader->problem),
                   &batch->iterations));
    if (expr_uses(batch->iterations.compiled,
                  problem_size_variable(reader->problem) + 1 + batch->extent)) {
        return FAIL_AT(&iterations, "must not depend on the size of the batch");
    }
    const problem_stage *stage = &reader->problem->stages[batch->loop_stage];
    TRY(field_require(&count));
    TRY(read_counter(reader, &count, stage, &batch->count_argument));
    TRY(first.json ? read_counter(reader, &first, stage, &batch->first_argument) : HONE_OK);
    return batch->first_argument != batch->count_argument
               ? HONE_OK
               : FAIL_AT(&first, "must be another argument than Count");
}

hone_status t1_read_batch(const t1_reader *reader) {
    const json_field at = field_member(&reader->hone, "Batch");
    if (!at.json) {
        return HONE_OK;
    }
    const json_field size = field_member(&at, "Size");
    const json_field upload = field_member(&at, "Upload");
    const json_field download = field_member(&at, "Download");
    const json_field loop = field_member(&at, "Loop");
    TRY(field_object(&at));
    TRY(BUILDER_ALLOCATE(reader->builder, reader->problem->batch, 1));
    problem_batch *batch = reader->problem->batch;
    batch->loop_stage = batch->count_argument = batch->first_argument = SIZE_MAX;
    TRY(read_extent(reader, &size, &batch->extent));
    TRY(read_transfers(reader, &upload, batch->uploaded));
    TRY(read_transfers(reader, &download, batch->downloaded));
    return loop.json ? read_loop(reader, &loop, batch) : HONE_OK;
}
