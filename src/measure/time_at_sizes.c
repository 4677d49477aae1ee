#include "measure/time_at_sizes.h"

#include "base/clock.h"
#include "measure/check_buffers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_SAMPLES = 5,
    HOST_PACED_LAUNCHES = 10
};

/* A launch by itself takes this much longer than one of a train, at most. */
static const double LAUNCH_LATENCY_MS = 0.02;

/* A shorter launch is slowed by cold caches, and so its first does not count as a sample. */
static const double COLD_START_MATTERS_MS = 1;

/* The buffers of a size that has a workload of its own. */
typedef struct own_inputs {
    size_t shared_at;
    workload data;
    test_harness harness;
    arena pool;
    struct own_inputs *next;
} own_inputs;

static void free_own(own_inputs *own) {
    harness_close(&own->harness);
    if (own->data.shared) {
        munmap((void *)own->data.shared, own->data.shared_bytes);
    }
    arena_free(&own->pool);
    free(own);
}

void size_buffers_free(size_buffers *kept) {
    for (size_t i = 0; i < PROBLEM_MAX_ARGUMENTS; i++) {
        guarded_buffer_release(&kept->grown.buffers[i]);
    }
    for (own_inputs *own = NULL; (own = kept->own);) {
        kept->own = own->next;
        free_own(own);
    }
}

static hone_status open_own(const test_harness *usual, const sized_launch *launch,
                            own_inputs *own) {
    own->shared_at = launch->shared_at;
    own->data = launch->own;
    own->data.arguments =
        arena_allocate(&own->pool, own->data.argument_count, sizeof *own->data.arguments);
    REQUIRE_MEMORY(own->data.arguments);
    for (size_t i = 0; i < own->data.argument_count; i++) {
        own->data.arguments[i] = launch->own.arguments[i];
        own->data.arguments[i].name = usual->data->arguments[i].name;
        own->data.arguments[i].fields = usual->data->arguments[i].fields;
    }
    TRY(workload_map(&own->data, usual->data->descriptor, launch->shared_at));
    return harness_open(&own->harness, hone_queue_device(usual->queue), &own->data);
}

static hone_status find_own(const trial *run, const sized_launch *launch, test_harness **found) {
    own_inputs *own = run->size_buffers->own;
    while (own && own->shared_at != launch->shared_at) {
        own = own->next;
    }
    if (!own) {
        own = calloc(1, sizeof *own);
        REQUIRE_MEMORY(own);
        const hone_status status = open_own(run->harness, launch, own);
        if (status != HONE_OK) {
            free_own(own);
            return status;
        }
        own->next = run->size_buffers->own;
        run->size_buffers->own = own;
    }
    *found = &own->harness;
    return HONE_OK;
}

/* Fills the start of a grown buffer with the usual input, over and over. */
static hone_status repeat_input(const trial *run, size_t argument, size_t bytes) {
    hone_queue *queue = run->harness->queue;
    hone_buffer *input = run->harness->buffers[argument].pristine;
    hone_buffer *grown = run->size_buffers->grown.buffers[argument].data;
    const size_t done = hone_buffer_bytes(input) < bytes ? hone_buffer_bytes(input) : bytes;
    TRY(hone_buffer_copy(queue, grown, 0, input, 0, done));
    return buffer_repeat(queue, grown, done, bytes);
}

static hone_status bind_grown(const trial *run, size_t argument, loaded_candidate *candidate) {
    guarded_buffer *buffer = &run->size_buffers->grown.buffers[argument];
    const size_t wanted = candidate->spec->arguments[argument].bytes;
    const size_t bytes = wanted > 0 ? wanted : 1;
    if (!buffer->data || hone_buffer_bytes(buffer->data) < bytes) {
        guarded_buffer_release(buffer);
        TRY(guarded_buffer_create(run->harness->queue, argument, bytes, buffer));
        TRY(run->harness->buffers[argument].pristine ? repeat_input(run, argument, bytes)
                                                     : HONE_OK);
    }
    candidate->bindings[argument].buffer = buffer->data;
    return HONE_OK;
}

static hone_status restore_grown(const trial *run, const launch_spec *spec) {
    for (size_t i = 0; i < spec->argument_count; i++) {
        if (launch_updates(run, i) && run->harness->buffers[i].pristine) {
            TRY(repeat_input(run, i, spec->arguments[i].bytes));
        }
    }
    return HONE_OK;
}

/* `here` is `run` with the harness of this size. Other work only adds time, so the least counts. */
static hone_status sample(const trial *run, trial *here, const trial_entry *entry,
                          sized_launch *launch) {
    /* On a CPU the first launch may include compiling for this geometry. */
    const bool on_cpu = device_is_cpu(hone_queue_device(run->harness->queue));
    size_t train = 1;
    double spent_ms = 0;
    launch->time_ms = INFINITY;
    for (size_t taken = 1;; taken++) {
        launch_announce(run, ACTIVITY_FIRST_LAUNCH, entry);
        TRY(launch->shared_at ? launch_restore_updated(here)
                              : restore_grown(run, entry->candidate->spec));
        TRY(run->harness->eviction ? harness_evict_cache(run->harness) : HONE_OK);
        TRY(hone_queue_finish(run->harness->queue));
        launch_span took;
        TRY(launch_timed(here, entry, train, &took));
        launch->time_ms = fmin(launch->time_ms, launch_trusted_ms(run, took) / (double)train);
        const bool warms_up = taken == 1 && (on_cpu || launch->time_ms < COLD_START_MATTERS_MS);
        spent_ms += warms_up ? 0 : took.host_ms;
        const bool loses =
            launch->give_up_ms > 0 && launch->time_ms > launch->give_up_ms + LAUNCH_LATENCY_MS;
        /* The host sets the pace of such short launches, so one stall can make a loser. */
        const bool is_doubtful = taken == 2 && train >= HOST_PACED_LAUNCHES &&
                                 (launch->give_up_ms == 0 || launch->time_ms > launch->give_up_ms);
        if (!is_doubtful &&
            (taken == MOST_SAMPLES || (loses && !warms_up) || spent_ms >= launch->sample_ms)) {
            return HONE_OK;
        }
        train = launch_can_repeat(run) && !loses ? timing_repeats(launch->time_ms) : 1;
    }
}

static hone_status time_with_own_inputs(const trial *run, const trial_entry *entry,
                                        sized_launch *launch) {
    trial here = *run;
    TRY(find_own(run, launch, &here.harness));
    TRY(harness_load(here.harness, entry->candidate));
    TRY(harness_reset(here.harness, entry->candidate));
    TRY(sample(run, &here, entry, launch));
    return check_guards(here.harness, entry->candidate, entry->result);
}

static hone_status time_with_grown(trial *run, const trial_entry *entry, sized_launch *launch,
                                   bool *near_end) {
    const workload *data = run->harness->data;
    for (size_t i = 0; i < data->argument_count; i++) {
        const workload_argument *argument = &data->arguments[i];
        argument_binding *bound = &entry->candidate->bindings[i];
        *bound = (argument_binding){argument->name, argument->type,          argument->memory,
                                    NULL,           workload_input(data, i), argument->bytes};
        if (argument->is_sampler) {
            bound->input = &run->harness->samplers[i].native;
        } else if (argument->bytes > 0 || argument->scratch) {
            TRY(bind_grown(run, i, entry->candidate));
            *near_end |= argument->access != ACCESS_READ && !argument->scratch &&
                         2 * launch->spec.arguments[i].bytes > hone_buffer_bytes(bound->buffer);
        }
    }
    TRY(binder_write_symbols(run->harness->queue, entry->candidate->program, entry->candidate->spec,
                             entry->candidate->bindings));
    return sample(run, run, entry, launch);
}

hone_status time_at_sizes(trial *run, const trial_entry *entry) {
    test_harness *grown = &run->size_buffers->grown;
    grown->data = run->harness->data;
    grown->queue = run->harness->queue;
    grown->staging = run->harness->staging;
    bool near_end = false; /* reading the guards takes as long as several timings */
    const double deadline = clock_seconds() + run->final_seconds;
    for (size_t i = 0;
         i < run->size_count && entry_is_ok(entry) && (i == 0 || clock_seconds() < deadline); i++) {
        sized_launch *launch = &run->sizes[i];
        launch->spec.recipe = entry->candidate->spec->recipe;
        loaded_candidate resized = {.spec = &launch->spec, .program = entry->candidate->program};
        const trial_entry at_size = {&resized, entry->result, entry->index, 1};
        const hone_status status = launch->shared_at
                                       ? time_with_own_inputs(run, &at_size, launch)
                                       : time_with_grown(run, &at_size, launch, &near_end);
        resized.program = NULL;
        harness_unload(&resized);
        /* Too many groups, or too much scratch, rules out this size only. */
        if (status == HONE_ERROR_LAUNCH || status == HONE_ERROR_MEMORY) {
            launch->time_ms = INFINITY;
            TRY(hone_queue_finish(run->harness->queue));
        } else {
            TRY(status);
        }
    }
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    return near_end ? check_guards(grown, &(loaded_candidate){0}, entry->result) : HONE_OK;
}
