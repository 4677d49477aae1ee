#include "measure/harness.h"

#include "measure/compare_outputs.h"
#include "problem/formula_scope.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUARD_BYTES = 256 << 10
};

/* Each is of its kind as half, float or double. The ordinary one shows a kernel that adds to it,
 * and differs between buffers, so that copying past the end shows too. */
static uint32_t guard_word(guard_kind kind, size_t argument) {
    static const uint32_t words[GUARD_KIND_COUNT] = {
        [GUARD_NAN] = 0xfffefffeU, [GUARD_HUGE] = 0x7b7b7b7bU, [GUARD_NEGATIVE] = 0xfb81fb81U};
    return kind == GUARD_ORDINARY ? 0x3f9d3c01U + (uint32_t)argument * 0x101U : words[kind];
}

static size_t whole_words(size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

hone_status guarded_buffer_create(hone_queue *queue, size_t argument, size_t bytes,
                                  guarded_buffer *buffer) {
    if (bytes > MAX_BUFFER_BYTES) {
        return FAIL(HONE_ERROR_LAUNCH, "%zu bytes are past the limit of 16 GiB for a buffer",
                    bytes);
    }
    const size_t total = whole_words(bytes) + 2 * (size_t)GUARD_BYTES;
    buffer->guard_word = guard_word(GUARD_ORDINARY, argument);
    TRY(hone_buffer_create(queue, total, &buffer->whole));
    TRY(hone_buffer_fill(queue, buffer->whole, 0, total, &buffer->guard_word, sizeof(uint32_t)));
    return buffer_slice(buffer->whole, GUARD_BYTES, bytes, &buffer->data);
}

void guarded_buffer_release(guarded_buffer *buffer) {
    hone_buffer_release(buffer->data);
    hone_buffer_release(buffer->whole);
    hone_buffer_release(buffer->pristine);
    *buffer = (guarded_buffer){0};
}

static void release_guarded(guarded_buffer buffers[PROBLEM_MAX_ARGUMENTS]) {
    for (size_t i = 0; i < PROBLEM_MAX_ARGUMENTS; i++) {
        guarded_buffer_release(&buffers[i]);
    }
}

static hone_status upload(test_harness *harness, size_t argument) {
    const size_t bytes = harness->data->arguments[argument].bytes;
    const void *input = workload_input(harness->data, argument);
    guarded_buffer *buffer = &harness->buffers[argument];
    TRY(guarded_buffer_create(harness->queue, argument, bytes, buffer));
    if (!input) {
        return HONE_OK;
    }
    TRY(hone_buffer_create(harness->queue, bytes, &buffer->pristine));
    return hone_buffer_write(harness->queue, buffer->pristine, 0, input, bytes);
}

hone_status harness_open(test_harness *harness, const hone_device *device, const workload *data) {
    *harness = (test_harness){.data = data};
    TRY(queue_create_timed(device, &harness->queue));
    size_t largest = GUARD_BYTES;
    for (size_t i = 0; i < data->argument_count; i++) {
        const size_t bytes = data->arguments[i].bytes;
        largest = bytes > largest ? bytes : largest;
        TRY_WITHIN(bytes > 0 ? upload(harness, i) : HONE_OK, "argument %s",
                   data->arguments[i].name);
    }
    if (data->eviction_bytes > 0) {
        TRY(hone_buffer_create(harness->queue, data->eviction_bytes, &harness->eviction));
    }
    harness->staging = malloc(largest);
    return harness->staging ? hone_queue_finish(harness->queue) : FAIL_MEMORY();
}

void harness_close(test_harness *harness) {
    release_guarded(harness->buffers);
    hone_buffer_release(harness->eviction);
    hone_queue_release(harness->queue);
    free(harness->staging);
    *harness = (test_harness){0};
}

static const guarded_buffer *buffer_of(const test_harness *harness,
                                       const loaded_candidate *candidate, size_t argument) {
    return candidate->scratch[argument].data ? &candidate->scratch[argument]
                                             : &harness->buffers[argument];
}

hone_status harness_load(test_harness *harness, loaded_candidate *candidate) {
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        const workload_argument *argument = &harness->data->arguments[i];
        if (argument->scratch) {
            const size_t bytes = candidate->spec->arguments[i].bytes;
            TRY(guarded_buffer_create(harness->queue, i, bytes > 0 ? bytes : 1,
                                      &candidate->scratch[i]));
        }
        candidate->bindings[i] = (argument_binding){argument->name,
                                                    argument->type,
                                                    argument->memory,
                                                    buffer_of(harness, candidate, i)->data,
                                                    workload_input(harness->data, i),
                                                    argument->bytes};
    }
    return binder_write_symbols(harness->queue, candidate->program, candidate->spec,
                                candidate->bindings);
}

void harness_unload(loaded_candidate *candidate) {
    release_guarded(candidate->scratch);
    hone_program_release(candidate->program);
    candidate->program = NULL;
}

hone_status harness_restore(test_harness *harness, size_t argument) {
    const guarded_buffer *buffer = &harness->buffers[argument];
    return hone_buffer_copy(harness->queue, buffer->data, 0, buffer->pristine, 0,
                            hone_buffer_bytes(buffer->data));
}

hone_status harness_reset(test_harness *harness, const loaded_candidate *candidate) {
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        TRY(harness->buffers[i].pristine ? harness_restore(harness, i) : HONE_OK);
    }
    return harness_poison(harness, candidate);
}

hone_status harness_poison(test_harness *harness, const loaded_candidate *candidate) {
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        const guarded_buffer *buffer = buffer_of(harness, candidate, i);
        if (buffer->data && !buffer->pristine) {
            const uint32_t poison = compare_poison(harness->data->arguments[i].type) * 0x01010101U;
            const size_t bytes = hone_buffer_bytes(buffer->data);
            TRY(hone_buffer_fill(harness->queue, buffer->data, 0, bytes, &poison,
                                 bytes % 4 ? 1 : 4));
        }
    }
    return HONE_OK;
}

hone_status harness_evict_cache(test_harness *harness) {
    /* Not zero, which hardware may compress or skip. */
    const uint32_t word = guard_word(GUARD_ORDINARY, 0);
    return hone_buffer_fill(harness->queue, harness->eviction, 0,
                            hone_buffer_bytes(harness->eviction), &word, sizeof word);
}

hone_status harness_launch(test_harness *harness, const loaded_candidate *candidate) {
    for (size_t i = 0; i < candidate->spec->stage_count; i++) {
        TRY(binder_launch(harness->queue, candidate->program, candidate->spec, i,
                          candidate->bindings));
    }
    return HONE_OK;
}

hone_status harness_read(test_harness *harness, size_t argument) {
    const hone_buffer *data = harness->buffers[argument].data;
    return hone_buffer_read(harness->queue, data, 0, harness->staging, hone_buffer_bytes(data));
}

/* It may spill into the last bytes of the data, which the next reset writes again. */
hone_status harness_set_guard(test_harness *harness, loaded_candidate *candidate, size_t argument,
                              guard_kind kind) {
    guarded_buffer *buffer = (guarded_buffer *)buffer_of(harness, candidate, argument);
    if (!buffer->data) {
        return HONE_OK;
    }
    buffer->guard_word = guard_word(kind, argument);
    const size_t after = GUARD_BYTES + hone_buffer_bytes(buffer->data) / 4 * 4;
    TRY(hone_buffer_fill(harness->queue, buffer->whole, 0, GUARD_BYTES, &buffer->guard_word,
                         sizeof(uint32_t)));
    return hone_buffer_fill(harness->queue, buffer->whole, after,
                            hone_buffer_bytes(buffer->whole) - after, &buffer->guard_word,
                            sizeof(uint32_t));
}

hone_status harness_set_guards(test_harness *harness, loaded_candidate *candidate,
                               guard_kind kind) {
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        TRY(harness_set_guard(harness, candidate, i, kind));
    }
    return HONE_OK;
}

static hone_status guard_is_intact(test_harness *harness, const guarded_buffer *buffer,
                                   size_t offset, bool *intact) {
    TRY(hone_buffer_read(harness->queue, buffer->whole, offset, harness->staging, GUARD_BYTES));
    const uint32_t words[] = {buffer->guard_word, buffer->guard_word};
    const char *read = harness->staging;
    *intact = memcmp(read, (const char *)words + offset % 4, 4) == 0 &&
              memcmp(read, read + 4, GUARD_BYTES - 4) == 0;
    return HONE_OK;
}

hone_status harness_inspect_guards(test_harness *harness, const loaded_candidate *candidate,
                                   text *damage) {
    for (size_t i = 0; i < harness->data->argument_count; i++) {
        const guarded_buffer *buffer = buffer_of(harness, candidate, i);
        for (size_t after = 0; buffer->data && after < 2; after++) {
            bool intact = true;
            TRY(guard_is_intact(harness, buffer,
                                after * (GUARD_BYTES + hone_buffer_bytes(buffer->data)), &intact));
            if (!intact) {
                text_format(damage, "overrun: it wrote %s of %s",
                            after ? "past the end" : "before the start",
                            harness->data->arguments[i].name);
                return text_status(damage);
            }
        }
    }
    return HONE_OK;
}
