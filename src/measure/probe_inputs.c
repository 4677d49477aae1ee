/* One term of a million is smaller than a float sum's rounding. But on small integers a sum is
 * exact in any order, so there any difference is suspect. It is traced by halving the part of the
 * input that is not zero, and counts only if one element alone gives grossly different outputs. */
#include "measure/probe_inputs.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUDGES = 3,
    MOST_PROBED_FIELDS = 64,
    PERIOD = 4093,   /* of the pattern; a prime, so that it lines up with no tile */
    LEAST_TERMS = 16 /* inputs for each output, below which a tolerance is enough */
};

static int significand_bits(element_type type) {
    return type.bytes == 2 ? 11 : type.bytes == 4 ? 24 : 53;
}

/* Of numbers, or of structs. */
static size_t count_of(const workload_argument *argument) {
    return argument->bytes /
           (argument->field_count > 0 ? argument->type.lanes : argument->type.bytes);
}

static bool is_real_input(const workload *data, size_t index) {
    const workload_argument *argument = &data->arguments[index];
    bool real = argument->type.kind == ELEMENT_REAL || channel_is_normalized(argument->image.type);
    for (size_t i = 0; i < argument->field_count; i++) {
        real |= argument->fields[i].type.kind == ELEMENT_REAL;
    }
    return argument->memory == MEMORY_VECTOR && real && workload_input(data, index);
}

/* A generator or a file may make a sorted or a symmetric input, which a pattern is not. */
static bool takes_patterns(const workload *data, size_t index) {
    const workload_argument *argument = &data->arguments[index];
    return argument->memory == MEMORY_VECTOR && argument->unstructured &&
           workload_input(data, index);
}

static bool may_hold_sums(const workload_argument *argument) {
    return argument->compared && argument->compare.kind != COMPARE_SET &&
           argument->compare.kind != COMPARE_KERNEL;
}

static hone_status finish_probe(trial *run, const trial_entry *entry) {
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    TRY(harness_set_guards(run->harness, entry->candidate, GUARD_ORDINARY));
    return harness_reset(run->harness, entry->candidate);
}

/* Towards zero, so that an input stays within its range. A packed struct's are not aligned. */
static void perturb_numbers(element_type type, char *numbers, size_t count, double share,
                            random_state *random) {
    share = fmax(share, ldexp(8, -significand_bits(type)));
    for (char *at = numbers; at < numbers + count * type.bytes; at += type.bytes) {
        any_number number;
        memcpy(&number, at, type.bytes);
        element_store_real(type, &number, 0,
                           element_load(type, &number, 0) * (1 - 2 * share * random_unit(random)));
        memcpy(at, &number, type.bytes);
    }
}

static hone_status perturb_input(test_harness *harness, size_t index, double share,
                                 random_state *random) {
    const workload_argument *argument = &harness->data->arguments[index];
    char *data = memcpy(harness->staging, workload_input(harness->data, index), argument->bytes);
    if (argument->field_count == 0) {
        perturb_numbers(argument->type, data, count_of(argument), share, random);
    }
    for (size_t i = 0; i < argument->field_count; i++) {
        const struct_field *field = &argument->fields[i];
        for (size_t at = field->offset; field->type.kind == ELEMENT_REAL && at < argument->bytes;
             at += argument->type.lanes) {
            perturb_numbers(field->type, data + at, field->type.lanes, share, random);
        }
    }
    TRY(hone_buffer_write(harness->queue, harness->buffers[index].data, 0, data, argument->bytes));
    return harness_commit(harness, index);
}

hone_status probe_cancellation(trial *run, const trial_entry *entry, size_t output,
                               output_part *part, const void *got, bool *cancels) {
    test_harness *harness = run->harness;
    random_state random = {0};
    *cancels = false;
    for (size_t round = 0; round < NUDGES && !*cancels && !run->findings.probes_fail; round++) {
        TRY(harness_reset(harness, entry->candidate));
        for (size_t i = 0; i < harness->data->argument_count; i++) {
            TRY(is_real_input(harness->data, i)
                    ? perturb_input(harness, i, fmin(part->allowed.limit, 0x1p-6), &random)
                    : HONE_OK);
        }
        TRY(launch_probe(run, entry));
        launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
        const void *nudged = NULL;
        TRY(harness_read_output(harness, entry->candidate, output));
        TRY(output_part_gather(part, harness->staging, &nudged));
        *cancels = compare_is_cancellation(part->type, part->allowed, got, part->wanted, nudged,
                                           part->count);
    }
    return finish_probe(run, entry);
}

/* The elements of the largest input that are not zero. */
typedef struct element_range {
    size_t start, end;
} element_range;

typedef struct term_search {
    trial *run;
    const trial_entry *entry, *reference;
    size_t input, output;
    output_part part;
    size_t sparsity;  /* one element in this many is set, so that the sum stays exact */
    bool others_zero; /* else the other inputs hold patterns too */
    void *wanted;
} term_search;

/* The element in which two outputs differ most. */
typedef struct output_gap {
    double size, got, wanted;
    double magnitude; /* of the largest element */
    size_t at;
} output_gap;

static hone_status clear(test_harness *harness, size_t index, size_t start, size_t end) {
    const size_t bytes = harness->data->arguments[index].type.bytes;
    return end > start
               ? hone_buffer_fill(harness->queue, harness->buffers[index].data, start * bytes,
                                  (end - start) * bytes, &(uint32_t){0}, bytes > 4 ? 4 : bytes)
               : HONE_OK;
}

static double pattern_at(size_t element, size_t index, size_t sparsity, element_range kept,
                         element_type type) {
    const uint64_t bits = random_mix(element % PERIOD + index * PERIOD);
    const bool set = kept.end - kept.start == 1 || (bits >> 1U) % sparsity == 0;
    /* Random integers may be indices, of which only 0 and 1 are sure to be valid. */
    const bool two = type.kind == ELEMENT_REAL && bits & 1U;
    return set && element >= kept.start && element < kept.end ? 1 + (double)two : 0;
}

/* All reals of a struct get its one number, and the other fields stay. */
static hone_status write_struct_pattern(test_harness *harness, size_t index, size_t sparsity,
                                        element_range kept) {
    const workload_argument *argument = &harness->data->arguments[index];
    char *data = memcpy(harness->staging, workload_input(harness->data, index), argument->bytes);
    for (const struct_field *field = argument->fields;
         field < argument->fields + argument->field_count; field++) {
        const element_type type = field->type;
        for (size_t i = 0; type.kind == ELEMENT_REAL && i < count_of(argument); i++) {
            any_number number;
            element_store_real(type, &number, 0, pattern_at(i, index, sparsity, kept, type));
            for (size_t at = 0; at < field_bytes(field); at += type.bytes) {
                memcpy(data + i * argument->type.lanes + field->offset + at, &number, type.bytes);
            }
        }
    }
    return hone_buffer_write(harness->queue, harness->buffers[index].data, 0, data,
                             argument->bytes);
}

static hone_status write_pattern(test_harness *harness, size_t index, size_t sparsity,
                                 element_range kept) {
    const workload_argument *argument = &harness->data->arguments[index];
    if (argument->field_count > 0) {
        return write_struct_pattern(harness, index, sparsity, kept);
    }
    hone_buffer *buffer = harness->buffers[index].data;
    const size_t bytes = argument->type.bytes;
    const size_t length = kept.end - kept.start;
    const size_t written = length < PERIOD ? length : PERIOD;
    for (size_t i = 0; i < written; i++) {
        element_store_real(argument->type, harness->staging, i,
                           pattern_at(kept.start + i, index, sparsity, kept, argument->type));
    }
    TRY(written > 0 ? hone_buffer_write(harness->queue, buffer, kept.start * bytes,
                                        harness->staging, written * bytes)
                    : HONE_OK);
    for (size_t done = written; done < length; done *= 2) {
        TRY(hone_buffer_copy(harness->queue, buffer, (kept.start + done) * bytes, buffer,
                             kept.start * bytes,
                             (length - done < done ? length - done : done) * bytes));
    }
    TRY(clear(harness, index, 0, kept.start));
    TRY(clear(harness, index, kept.end, count_of(argument)));
    return harness_commit(harness, index);
}

/* Any values will do for a random input, so a block of them is repeated on the device. */
static hone_status write_other_input(test_harness *harness, size_t index) {
    const workload_argument *argument = &harness->data->arguments[index];
    const size_t count = PERIOD * argument->type.lanes;
    if (!takes_patterns(harness->data, index) || argument->field_count > 0 ||
        count > count_of(argument)) {
        return perturb_input(harness, index, 0.25, &(random_state){index});
    }
    const size_t block = count * argument->type.bytes;
    hone_buffer *buffer = harness->buffers[index].data;
    perturb_numbers(argument->type,
                    memcpy(harness->staging, workload_input(harness->data, index), block), count,
                    0.25, &(random_state){index});
    TRY(hone_buffer_write(harness->queue, buffer, 0, harness->staging, block));
    TRY(buffer_repeat(harness->queue, buffer, block, argument->bytes));
    return harness_commit(harness, index);
}

hone_status probe_other_inputs(trial *run, const trial_entry *entry) {
    const workload *data = run->harness->data;
    if (run->findings.probes_fail) {
        return HONE_OK;
    }
    TRY(harness_reset(run->harness, entry->candidate));
    for (size_t i = 0; i < data->argument_count; i++) {
        TRY(is_real_input(data, i) ? write_other_input(run->harness, i) : HONE_OK);
    }
    TRY(launch_probe(run, entry));
    return finish_probe(run, entry);
}

static hone_status launch_on(const term_search *search, const trial_entry *entry,
                             element_range kept) {
    test_harness *harness = search->run->harness;
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        if (i == search->input) {
            TRY(write_pattern(harness, i, search->sparsity, kept));
        } else if (is_real_input(harness->data, i) && takes_patterns(harness->data, i)) {
            const size_t end = search->others_zero ? 0 : count_of(&harness->data->arguments[i]);
            TRY(write_pattern(harness, i, 1, (element_range){0, end}));
        } else if (launch_updates(search->run, i) && harness->buffers[i].pristine) {
            TRY(harness_restore(harness, i));
        }
    }
    TRY(launch_probe(search->run, entry));
    TRY(harness_read_output(harness, entry->candidate, search->output));
    /* A field's numbers move to the front. */
    const output_part *part = &search->part;
    char *numbers = harness->staging;
    for (size_t i = 0; part->field && i < part->count / part->type.lanes; i++) {
        memmove(numbers + i * field_bytes(part->field),
                numbers + i * part->argument->type.lanes + part->field->offset,
                field_bytes(part->field));
    }
    return HONE_OK;
}

static hone_status measure_gap(const term_search *search, element_range kept, output_gap *found) {
    const test_harness *harness = search->run->harness;
    const output_part *part = &search->part;
    TRY(launch_on(search, search->reference, kept));
    memcpy(search->wanted, harness->staging, part->count * part->type.bytes);
    TRY(launch_on(search, search->entry, kept));
    *found = (output_gap){0};
    for (size_t i = 0; i < part->count; i++) {
        const double got = element_load(part->type, harness->staging, i);
        const double wanted = element_load(part->type, search->wanted, i);
        if (isfinite(got) && isfinite(wanted)) {
            const double magnitude = fmax(found->magnitude, fmax(fabs(got), fabs(wanted)));
            if (fabs(got - wanted) > found->size) {
                *found = (output_gap){fabs(got - wanted), got, wanted, 0, i};
            }
            found->magnitude = magnitude;
        }
    }
    return HONE_OK;
}

/* Narrows the window to the element behind the gap, unless the gap falls below `least` first. */
static hone_status bisect_gap(const term_search *search, double least, element_range *kept,
                              output_gap *found) {
    while (found->size > least && kept->end - kept->start > 1) {
        const size_t middle = kept->start + (kept->end - kept->start) / 2;
        output_gap left;
        output_gap right;
        TRY(measure_gap(search, (element_range){kept->start, middle}, &left));
        TRY(measure_gap(search, (element_range){middle, kept->end}, &right));
        *kept = left.size > right.size ? (element_range){kept->start, middle}
                                       : (element_range){middle, kept->end};
        *found = left.size > right.size ? left : right;
    }
    return HONE_OK;
}

static hone_status check_element(const term_search *search, size_t element, const output_gap *found,
                                 double least) {
    const workload_argument *arguments = search->run->harness->data->arguments;
    const output_part *output = &search->part;
    const size_t bytes = output->count * output->type.bytes;
    const double share = output->allowed.method == TOLERANCE_SCALED ? output->allowed.limit : 0;
    if (found->size <= fmax(least, fmax(1e-2, 16 * share) * found->magnitude)) {
        return HONE_OK;
    }
    /* It is the reference that errs if it ignores the element, or counts it twice. */
    output_gap again;
    TRY(measure_gap(search, (element_range){element, element + 1}, &again));
    const uint64_t wanted_with = hash_key(search->wanted, bytes);

    /* Zeros may be terms too, as in a sum of cosines, and then the element is not to blame. */
    output_gap without;
    TRY(measure_gap(search, (element_range){0, 0}, &without));
    if (without.size >= found->size / 16) {
        return HONE_OK;
    }
    const double base = element_load(output->type, search->run->harness->staging, found->at);
    const bool reference_errs = hash_key(search->wanted, bytes) == wanted_with ||
                                found->wanted - base == 2 * (found->got - base);
    char place[PLACE_BYTES];
    hone_set_error_message(
        "it loses or repeats a term: when %s is 0 but for element %zu, %s "
        "is %g, but should be %g",
        arguments[search->input].name, element, output_part_place(output, found->at, place),
        reference_errs ? found->wanted : found->got, reference_errs ? found->got : found->wanted);
    trial_result_fail((reference_errs ? search->reference : search->entry)->result,
                      HONE_OUTCOME_WRONG);
    return HONE_OK;
}

static bool is_undecided(const term_search *search) {
    return entry_is_ok(search->entry) && entry_is_ok(search->reference);
}

static hone_status find_lost_term(term_search *search) {
    const size_t count = count_of(&search->run->harness->data->arguments[search->input]);
    element_range kept = {0, count};
    output_gap found;
    search->others_zero = false;
    TRY(measure_gap(search, kept, &found));
    const bool differs = found.size > 0;
    /* A sixteenth of the mean term. */
    const double least = found.magnitude * (double)search->sparsity / (double)count / 16;

    /* The ends are where terms get lost, and a maximum or an inexact sum shows nothing else. */
    const size_t ends[] = {count - 1, 0};
    for (size_t i = 0; i < 2 && is_undecided(search); i++) {
        output_gap alone;
        TRY(measure_gap(search, (element_range){ends[i], ends[i] + 1}, &alone));
        TRY(check_element(search, ends[i], &alone, least));
    }
    /* A product needs its other factor, and a difference must do without. */
    for (int pass = 0; differs && pass < 2 && is_undecided(search); pass++) {
        search->others_zero = pass == 1;
        kept = (element_range){0, count};
        TRY(search->others_zero ? measure_gap(search, kept, &found) : HONE_OK);
        TRY(bisect_gap(search, least, &kept, &found));
        TRY(check_element(search, kept.start, &found, least));
    }
    return HONE_OK;
}

/* Of equally long ones a real one, as integers are often indices. */
static size_t largest_input(const workload *data) {
    size_t largest = SIZE_MAX;
    size_t most = 0;
    for (size_t i = 0; i < data->argument_count; i++) {
        const size_t weight = takes_patterns(data, i)
                                  ? 2 * count_of(&data->arguments[i]) + is_real_input(data, i)
                                  : 0;
        largest = weight > most ? i : largest;
        most = weight > most ? weight : most;
    }
    return largest;
}

static hone_status search_part(term_search *search) {
    const output_part *part = &search->part;
    const size_t inputs = count_of(&search->run->harness->data->arguments[search->input]);
    if (part->type.kind != ELEMENT_REAL || part->count == 0 || inputs / part->count < LEAST_TERMS) {
        return HONE_OK;
    }
    const size_t terms = inputs / part->count;
    /* A product of two elements is at most 4. */
    search->sparsity = 1 + (size_t)ldexp(4 * (double)terms, -significand_bits(part->type));
    search->wanted = calloc(part->count, part->type.bytes);
    const hone_status status = search->wanted ? find_lost_term(search) : FAIL_MEMORY();
    free(search->wanted);
    return status;
}

hone_status probe_lost_terms(trial *run, const trial_entry *entry, const trial_entry *reference) {
    const workload *data = run->harness->data;
    term_search search = {run, entry, reference, .input = largest_input(data)};
    if (search.input == SIZE_MAX || run->findings.probes_fail) {
        return HONE_OK;
    }
    for (; search.output < data->argument_count; search.output++) {
        const workload_argument *output = &data->arguments[search.output];
        const size_t parts = may_hold_sums(output) ? output_part_count(output) : 0;
        for (size_t i = 0; i < parts && i < MOST_PROBED_FIELDS && is_undecided(&search); i++) {
            hone_status status = output_part_open(data, search.output, i, &search.part);
            status = status == HONE_OK ? search_part(&search) : status;
            output_part_close(&search.part);
            TRY(status);
        }
    }
    return finish_probe(run, entry);
}
