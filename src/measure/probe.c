/* One term of a million is smaller than a float sum's rounding. But on small integers a sum is
 * exact in any order, so there any difference is a lead. It is followed by halving the part of the
 * input that is not zero, and counts only if one element alone gives grossly different outputs. */
#include "measure/probe.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUDGES = 3,
    PERIOD = 4093,   /* of the pattern; a prime, so that it lines up with no tile */
    LEAST_TERMS = 16 /* inputs for each output, below which a tolerance is enough */
};

static int significand_bits(element_type type) {
    return type.bytes == 2 ? 11 : type.bytes == 4 ? 24 : 53;
}

static size_t count_of(const workload_argument *argument) {
    return argument->bytes / argument->type.bytes;
}

static bool is_real_input(const workload *data, size_t index) {
    const workload_argument *argument = &data->arguments[index];
    return argument->memory == MEMORY_VECTOR && argument->type.kind == ELEMENT_REAL &&
           workload_input(data, index);
}

/* A generator or a file may make a sorted or a symmetric input, which a pattern is not. */
static bool takes_patterns(const workload *data, size_t index) {
    const workload_argument *argument = &data->arguments[index];
    return argument->memory == MEMORY_VECTOR && argument->unstructured &&
           workload_input(data, index);
}

static bool is_real_output(const workload_argument *argument) {
    return argument->compared && argument->type.kind == ELEMENT_REAL;
}

static hone_status finish(trial *run, const trial_entry *entry) {
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    TRY(harness_set_guards(run->bench, entry->candidate, GUARD_ORDINARY));
    return harness_reset(run->bench, entry->candidate);
}

/* Towards zero, so that an input stays within its range. */
static hone_status nudge(harness *bench, size_t index, double share, random_state *random) {
    const workload_argument *argument = &bench->data->arguments[index];
    const element_type type = argument->type;
    share = fmax(share, ldexp(8, -significand_bits(type)));
    const void *input = workload_input(bench->data, index);
    for (size_t i = 0; i < count_of(argument); i++) {
        element_store_real(type, bench->staging, i,
                           element_load(type, input, i) * (1 - 2 * share * random_unit(random)));
    }
    return hone_buffer_write(bench->queue, bench->buffers[index].data, 0, bench->staging,
                             argument->bytes);
}

hone_status probe_cancellation(trial *run, const trial_entry *entry, size_t output, const void *got,
                               bool *cancels) {
    harness *bench = run->bench;
    const workload_argument *argument = &bench->data->arguments[output];
    random_state random = {0};
    *cancels = false;
    for (size_t round = 0; round < NUDGES && !*cancels && !run->findings.probes_fail; round++) {
        TRY(harness_reset(bench, entry->candidate));
        for (size_t i = 0; i < bench->data->argument_count; i++) {
            TRY(is_real_input(bench->data, i)
                    ? nudge(bench, i, fmin(argument->allowed.limit, 0x1p-6), &random)
                    : HONE_OK);
        }
        TRY(launch_probe(run, entry));
        launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
        TRY(harness_read(bench, output));
        *cancels = compare_is_cancellation(argument->type, argument->allowed, got,
                                           workload_expected(bench->data, output), bench->staging,
                                           count_of(argument));
    }
    return finish(run, entry);
}

/* The elements of the largest input that are not zero. */
typedef struct window {
    size_t start, end;
} window;

typedef struct term_search {
    trial *run;
    const trial_entry *entry, *reference;
    size_t input, output;
    size_t sparsity;  /* one element in this many is set, so that the sum stays exact */
    bool others_zero; /* else the other inputs hold patterns too */
    void *wanted;
} term_search;

/* The element in which two outputs differ most. */
typedef struct gap {
    double size, got, wanted;
    double magnitude; /* of the largest element */
    size_t at;
} gap;

static hone_status clear(harness *bench, size_t index, size_t start, size_t end) {
    const size_t bytes = bench->data->arguments[index].type.bytes;
    return end > start
               ? hone_buffer_fill(bench->queue, bench->buffers[index].data, start * bytes,
                                  (end - start) * bytes, &(uint32_t){0}, bytes > 4 ? 4 : bytes)
               : HONE_OK;
}

static hone_status write_pattern(harness *bench, size_t index, size_t sparsity, window kept) {
    const workload_argument *argument = &bench->data->arguments[index];
    hone_buffer *buffer = bench->buffers[index].data;
    const size_t bytes = argument->type.bytes;
    const size_t length = kept.end - kept.start;
    const size_t written = length < PERIOD ? length : PERIOD;
    for (size_t i = 0; i < written; i++) {
        const uint64_t bits = random_mix((kept.start + i) % PERIOD + index * PERIOD);
        const bool set = length == 1 || (bits >> 1U) % sparsity == 0;
        /* Random integers may be indices, of which only 0 and 1 are sure to be valid. */
        const bool two = argument->type.kind == ELEMENT_REAL && bits & 1U;
        element_store_real(argument->type, bench->staging, i, set ? 1 + (double)two : 0);
    }
    TRY(written > 0 ? hone_buffer_write(bench->queue, buffer, kept.start * bytes, bench->staging,
                                        written * bytes)
                    : HONE_OK);
    for (size_t done = written; done < length; done *= 2) {
        TRY(hone_buffer_copy(bench->queue, buffer, (kept.start + done) * bytes, buffer,
                             kept.start * bytes,
                             (length - done < done ? length - done : done) * bytes));
    }
    TRY(clear(bench, index, 0, kept.start));
    return clear(bench, index, kept.end, count_of(argument));
}

hone_status probe_other_inputs(trial *run, const trial_entry *entry) {
    const workload *data = run->bench->data;
    if (run->findings.probes_fail) {
        return HONE_OK;
    }
    TRY(harness_reset(run->bench, entry->candidate));
    for (size_t i = 0; i < data->argument_count; i++) {
        TRY(is_real_input(data, i) ? nudge(run->bench, i, 0.25, &(random_state){i}) : HONE_OK);
    }
    TRY(launch_probe(run, entry));
    return finish(run, entry);
}

static hone_status launch_on(const term_search *search, const trial_entry *entry, window kept) {
    harness *bench = search->run->bench;
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        if (i == search->input) {
            TRY(write_pattern(bench, i, search->sparsity, kept));
        } else if (is_real_input(bench->data, i) && takes_patterns(bench->data, i)) {
            const size_t end = search->others_zero ? 0 : count_of(&bench->data->arguments[i]);
            TRY(write_pattern(bench, i, 1, (window){0, end}));
        } else if (launch_updates(search->run, i) && bench->buffers[i].pristine) {
            TRY(harness_restore(bench, i));
        }
    }
    TRY(launch_probe(search->run, entry));
    return harness_read(bench, search->output);
}

static hone_status measure_gap(const term_search *search, window kept, gap *found) {
    const harness *bench = search->run->bench;
    const workload_argument *argument = &bench->data->arguments[search->output];
    TRY(launch_on(search, search->reference, kept));
    memcpy(search->wanted, bench->staging, argument->bytes);
    TRY(launch_on(search, search->entry, kept));
    *found = (gap){0};
    for (size_t i = 0; i < count_of(argument); i++) {
        const double got = element_load(argument->type, bench->staging, i);
        const double wanted = element_load(argument->type, search->wanted, i);
        if (isfinite(got) && isfinite(wanted)) {
            const double magnitude = fmax(found->magnitude, fmax(fabs(got), fabs(wanted)));
            if (fabs(got - wanted) > found->size) {
                *found = (gap){fabs(got - wanted), got, wanted, 0, i};
            }
            found->magnitude = magnitude;
        }
    }
    return HONE_OK;
}

/* Narrows the window to the element behind the gap, unless the gap falls below `least` first. */
static hone_status follow_gap(const term_search *search, double least, window *kept, gap *found) {
    while (found->size > least && kept->end - kept->start > 1) {
        const size_t middle = kept->start + (kept->end - kept->start) / 2;
        gap left;
        gap right;
        TRY(measure_gap(search, (window){kept->start, middle}, &left));
        TRY(measure_gap(search, (window){middle, kept->end}, &right));
        *kept =
            left.size > right.size ? (window){kept->start, middle} : (window){middle, kept->end};
        *found = left.size > right.size ? left : right;
    }
    return HONE_OK;
}

static hone_status judge_element(const term_search *search, size_t element, const gap *found,
                                 double least) {
    const workload_argument *arguments = search->run->bench->data->arguments;
    const workload_argument *output = &arguments[search->output];
    const double share = output->allowed.method == TOLERANCE_SCALED ? output->allowed.limit : 0;
    if (found->size <= fmax(least, fmax(1e-2, 16 * share) * found->magnitude)) {
        return HONE_OK;
    }
    /* It is the reference that errs if it ignores the element, or counts it twice. */
    gap again;
    TRY(measure_gap(search, (window){element, element + 1}, &again));
    const uint64_t wanted_with = hash_key(search->wanted, output->bytes);

    /* Zeros may be terms too, as in a sum of cosines, and then the element is not to blame. */
    gap without;
    TRY(measure_gap(search, (window){0, 0}, &without));
    if (without.size >= found->size / 16) {
        return HONE_OK;
    }
    const double base = element_load(output->type, search->run->bench->staging, found->at);
    const bool reference_errs = hash_key(search->wanted, output->bytes) == wanted_with ||
                                found->wanted - base == 2 * (found->got - base);
    hone_set_error_message("it loses or repeats a term: when %s is 0 but for element %zu, %s[%zu] "
                           "is %g, but should be %g",
                           arguments[search->input].name, element, output->name, found->at,
                           reference_errs ? found->wanted : found->got,
                           reference_errs ? found->got : found->wanted);
    measurement_fail((reference_errs ? search->reference : search->entry)->result,
                     HONE_OUTCOME_WRONG);
    return HONE_OK;
}

static bool is_undecided(const term_search *search) {
    return is_sound(search->entry) && is_sound(search->reference);
}

static hone_status seek_lost_term(term_search *search) {
    const size_t count = count_of(&search->run->bench->data->arguments[search->input]);
    window kept = {0, count};
    gap found;
    search->others_zero = false;
    TRY(measure_gap(search, kept, &found));
    const bool differs = found.size > 0;
    /* A sixteenth of the mean term. */
    const double least = found.magnitude * (double)search->sparsity / (double)count / 16;

    /* The ends are where terms get lost, and a maximum or an inexact sum shows nothing else. */
    const size_t ends[] = {count - 1, 0};
    for (size_t i = 0; i < 2 && is_undecided(search); i++) {
        gap alone;
        TRY(measure_gap(search, (window){ends[i], ends[i] + 1}, &alone));
        TRY(judge_element(search, ends[i], &alone, least));
    }
    /* A product needs its other factor, and a difference must do without. */
    for (int pass = 0; differs && pass < 2 && is_undecided(search); pass++) {
        search->others_zero = pass == 1;
        kept = (window){0, count};
        TRY(search->others_zero ? measure_gap(search, kept, &found) : HONE_OK);
        TRY(follow_gap(search, least, &kept, &found));
        TRY(judge_element(search, kept.start, &found, least));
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

hone_status probe_lost_terms(trial *run, const trial_entry *entry, const trial_entry *reference) {
    const workload *data = run->bench->data;
    term_search search = {run, entry, reference, .input = largest_input(data)};
    if (search.input == SIZE_MAX || run->findings.probes_fail) {
        return HONE_OK;
    }
    for (; search.output < data->argument_count && is_undecided(&search); search.output++) {
        const workload_argument *output = &data->arguments[search.output];
        const size_t terms = is_real_output(output)
                                 ? count_of(&data->arguments[search.input]) / count_of(output)
                                 : 0;
        if (terms < LEAST_TERMS) {
            continue;
        }
        /* A product of two elements is at most 4. */
        search.sparsity = 1 + (size_t)ldexp(4 * (double)terms, -significand_bits(output->type));
        search.wanted = malloc(output->bytes);
        const hone_status status = search.wanted ? seek_lost_term(&search) : FAIL_MEMORY();
        free(search.wanted);
        TRY(status);
    }
    return finish(run, entry);
}
