/* Whether a reference's outputs can tell right from wrong. */
#include "measure/workload.h"

#include "base/log.h"
#include "measure/compare_outputs.h"
#include "measure/output_part.h"

static const char *const POISON_HINT =
    " (a WriteOnly buffer starts poisoned: declare it ReadWrite if the kernel adds to it)";

static void warn_if_loose(const output_part *part) {
    char name[PLACE_BYTES];
    output_part_place(part, SIZE_MAX, name);
    if (compare_is_lax(part->type, part->allowed, part->wanted, part->count)) {
        log_warning(
            "the tolerance of %g for %s is larger than most of its values, so it proves little",
            part->allowed.limit, name);
    }
    if (!part->initial && compare_is_mostly_unwritten(part->type, part->wanted, part->count)) {
        log_warning("the reference gives no value for most of %s%s", name, POISON_HINT);
    }
}

/* A struct proves something if any field does, as kernels often leave the others alone. */
static hone_status find_weakness(const workload *data, size_t index, weakness *found) {
    hone_status status = HONE_OK;
    *found = WEAKNESS_UNTOUCHED;
    for (size_t i = 0; status == HONE_OK && i < output_part_count(&data->arguments[index]); i++) {
        output_part part;
        status = output_part_open(data, index, i, &part);
        const weakness own =
            status == HONE_OK ? compare_weakness(part.type, part.wanted, part.initial, part.count)
                              : WEAKNESS_UNTOUCHED;
        if (own == WEAKNESS_NONE) {
            warn_if_loose(&part);
        }
        *found = own == WEAKNESS_NONE || *found == WEAKNESS_UNTOUCHED ? own : *found;
        output_part_close(&part);
    }
    return status;
}

hone_status workload_vet_reference(const workload *data, const char *described) {
    static const char *const reasons[] = {[WEAKNESS_UNTOUCHED] = "is untouched",
                                          [WEAKNESS_ZERO] = "is all zero",
                                          [WEAKNESS_ZERO_OR_NAN] = "is all zero or NaN",
                                          [WEAKNESS_NOT_FINITE] = "is all NaN or infinite"};
    text weak = {0};
    bool proves_something = false;
    bool poisoned = false;
    for (size_t i = 0; i < data->argument_count; i++) {
        const workload_argument *argument = &data->arguments[i];
        if (!argument->compared) {
            continue;
        }
        weakness found = WEAKNESS_NONE;
        if (argument->compare.kind != COMPARE_KERNEL && find_weakness(data, i, &found) != HONE_OK) {
            text_free(&weak);
            return HONE_ERROR_MEMORY;
        }
        proves_something |= found == WEAKNESS_NONE;
        if (found != WEAKNESS_NONE) {
            text_format(&weak, "%s%s %s", weak.length ? ", " : "", argument->name, reasons[found]);
            poisoned |=
                argument->access == ACCESS_WRITE && !argument->given && found != WEAKNESS_ZERO;
        }
    }
    const char *hint = poisoned ? POISON_HINT : "";
    hone_status status = HONE_OK;
    if (!proves_something) {
        status = FAIL(HONE_ERROR_INPUT,
                      "the reference proves nothing and is refused: with %s, %s%s; use inputs that "
                      "give a real result, or --no-check",
                      described, text_string(&weak), hint);
    } else if (weak.length > 0) {
        log_warning("part of the reference proves little: with %s, %s%s", described,
                    text_string(&weak), hint);
    }
    text_free(&weak);
    return status;
}
