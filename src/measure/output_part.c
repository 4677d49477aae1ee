#include "measure/output_part.h"

#include "measure/canonical_output.h"
#include "measure/compare_outputs.h"

#include <stdio.h>

hone_status output_part_gather(output_part *part, const void *output, const void **numbers) {
    *numbers = output;
    if (!part->field || !output) {
        return HONE_OK;
    }
    const size_t each = field_bytes(part->field);
    const size_t structs = part->count / part->type.lanes;
    char *gathered = arena_allocate(&part->pool, structs, each);
    REQUIRE_MEMORY(gathered);
    for (size_t i = 0; i < structs; i++) {
        memcpy(gathered + i * each,
               (const char *)output + i * part->argument->type.lanes + part->field->offset, each);
    }
    *numbers = gathered;
    return HONE_OK;
}

static bool is_rearranged(const workload_argument *argument) {
    return argument->compare.kind == COMPARE_SET || comparison_reduces(argument->compare.kind);
}

hone_status output_part_open(const workload *data, size_t index, size_t position,
                             output_part *part) {
    const workload_argument *argument = &data->arguments[index];
    const struct_field *field = argument->field_count > 0 ? &argument->fields[position] : NULL;
    const size_t bytes =
        comparison_reduces(argument->compare.kind) ? argument->compare.row_bytes : argument->bytes;
    *part = (output_part){.argument = argument,
                          .field = field,
                          .type = field ? field->type : argument->type,
                          .allowed = field ? field->allowed : argument->allowed,
                          .count = field ? bytes / argument->type.lanes * field->type.lanes
                                         : bytes / argument->type.bytes};
    const void *input = workload_input(data, index);
    if (input && is_rearranged(argument)) {
        void *copy = arena_allocate(&part->pool, argument->bytes, 1);
        REQUIRE_MEMORY(copy);
        canonical_output(argument, memcpy(copy, input, argument->bytes), argument->bytes);
        input = copy;
    }
    TRY(output_part_gather(part, input, &part->initial));
    return output_part_gather(part, workload_expected(data, index), &part->wanted);
}

void output_part_close(output_part *part) {
    arena_free(&part->pool);
}

const char *output_part_place(const output_part *part, size_t number, char place[PLACE_BYTES]) {
    static const char *const forms[] = {
        [COMPARE_EACH] = "",           [COMPARE_KERNEL] = "",
        [COMPARE_SET] = "the sorted ", [COMPARE_SUM] = "the summed ",
        [COMPARE_MIN] = "the least ",  [COMPARE_MAX] = "the greatest "};
    const char *field = part->field ? part->field->name : "";
    const size_t lanes = part->field ? part->type.lanes : 1;
    char element[24] = "";
    char lane[24] = "";
    if (number != SIZE_MAX) {
        snprintf(element, sizeof element, "[%zu]", number / lanes);
    }
    if (number != SIZE_MAX && lanes > 1) {
        snprintf(lane, sizeof lane, "[%zu]", number % lanes);
    }
    snprintf(place, PLACE_BYTES, "%s%.100s%s%s%.64s%s", forms[part->argument->compare.kind],
             part->argument->name, element, *field ? "." : "", field, lane);
    return place;
}

size_t output_count_untouched(const workload *data, size_t index) {
    const workload_argument *argument = &data->arguments[index];
    const bool tells = argument->compare.kind == COMPARE_EACH ||
                       (is_rearranged(argument) && argument->access == ACCESS_WRITE);
    size_t untouched = 0;
    for (size_t i = 0; tells && i < output_part_count(argument); i++) {
        output_part part;
        if (output_part_open(data, index, i, &part) == HONE_OK) {
            untouched += compare_count_untouched(part.type, part.wanted, part.initial, part.count);
        }
        output_part_close(&part);
    }
    return untouched;
}
