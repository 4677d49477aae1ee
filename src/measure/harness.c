#include "measure/harness.h"

#include "measure/compare.h"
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

static hone_status create_guarded(hone_queue *queue, size_t argument, size_t bytes,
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

static void release_guarded(guarded_buffer buffers[PROBLEM_MAX_ARGUMENTS]) {
    for (size_t i = 0; i < PROBLEM_MAX_ARGUMENTS; i++) {
        hone_buffer_release(buffers[i].data);
        hone_buffer_release(buffers[i].whole);
        hone_buffer_release(buffers[i].pristine);
        buffers[i] = (guarded_buffer){0};
    }
}

static hone_status upload(harness *bench, size_t argument) {
    const size_t bytes = bench->data->arguments[argument].bytes;
    const void *input = workload_input(bench->data, argument);
    guarded_buffer *buffer = &bench->buffers[argument];
    TRY(create_guarded(bench->queue, argument, bytes, buffer));
    if (!input) {
        return HONE_OK;
    }
    TRY(hone_buffer_create(bench->queue, bytes, &buffer->pristine));
    return hone_buffer_write(bench->queue, buffer->pristine, 0, input, bytes);
}

hone_status harness_open(harness *bench, const hone_device *device, const workload *data) {
    *bench = (harness){.data = data};
    TRY(queue_create_timed(device, &bench->queue));
    size_t largest = GUARD_BYTES;
    for (size_t i = 0; i < data->argument_count; i++) {
        const size_t bytes = data->arguments[i].bytes;
        largest = bytes > largest ? bytes : largest;
        const hone_status status = bytes > 0 ? upload(bench, i) : HONE_OK;
        if (status != HONE_OK) {
            return FAIL_WITHIN(status, "argument %s", data->arguments[i].name);
        }
    }
    if (data->eviction_bytes > 0) {
        TRY(hone_buffer_create(bench->queue, data->eviction_bytes, &bench->eviction));
    }
    bench->staging = malloc(largest);
    return bench->staging ? hone_queue_finish(bench->queue) : FAIL_MEMORY();
}

void harness_close(harness *bench) {
    release_guarded(bench->buffers);
    hone_buffer_release(bench->eviction);
    hone_queue_release(bench->queue);
    free(bench->staging);
    *bench = (harness){0};
}

static const guarded_buffer *buffer_of(const harness *bench, const loaded_candidate *candidate,
                                       size_t argument) {
    return candidate->scratch[argument].data ? &candidate->scratch[argument]
                                             : &bench->buffers[argument];
}

hone_status harness_load(harness *bench, loaded_candidate *candidate) {
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        const workload_argument *argument = &bench->data->arguments[i];
        if (argument->scratch) {
            const size_t bytes = candidate->spec->arguments[i].bytes;
            TRY(create_guarded(bench->queue, i, bytes > 0 ? bytes : 1, &candidate->scratch[i]));
        }
        candidate->bindings[i] = (argument_binding){argument->name,
                                                    argument->type,
                                                    argument->memory,
                                                    buffer_of(bench, candidate, i)->data,
                                                    workload_input(bench->data, i),
                                                    argument->bytes};
    }
    return binder_write_symbols(bench->queue, candidate->program, candidate->spec,
                                candidate->bindings);
}

void harness_unload(loaded_candidate *candidate) {
    release_guarded(candidate->scratch);
    hone_program_release(candidate->program);
    candidate->program = NULL;
}

hone_status harness_restore(harness *bench, size_t argument) {
    const guarded_buffer *buffer = &bench->buffers[argument];
    return hone_buffer_copy(bench->queue, buffer->data, 0, buffer->pristine, 0,
                            hone_buffer_bytes(buffer->data));
}

hone_status harness_reset(harness *bench, const loaded_candidate *candidate) {
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        TRY(bench->buffers[i].pristine ? harness_restore(bench, i) : HONE_OK);
    }
    return harness_poison(bench, candidate);
}

hone_status harness_poison(harness *bench, const loaded_candidate *candidate) {
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        const guarded_buffer *buffer = buffer_of(bench, candidate, i);
        if (buffer->data && !buffer->pristine) {
            const uint32_t poison = compare_poison(bench->data->arguments[i].type) * 0x01010101U;
            const size_t bytes = hone_buffer_bytes(buffer->data);
            TRY(hone_buffer_fill(bench->queue, buffer->data, 0, bytes, &poison, bytes % 4 ? 1 : 4));
        }
    }
    return HONE_OK;
}

hone_status harness_evict_cache(harness *bench) {
    /* Not zero, which hardware may compress or skip. */
    const uint32_t word = guard_word(GUARD_ORDINARY, 0);
    return hone_buffer_fill(bench->queue, bench->eviction, 0, hone_buffer_bytes(bench->eviction),
                            &word, sizeof word);
}

hone_status harness_launch(harness *bench, const loaded_candidate *candidate) {
    for (size_t i = 0; i < candidate->spec->stage_count; i++) {
        TRY(binder_launch(bench->queue, candidate->program, candidate->spec, i,
                          candidate->bindings));
    }
    return HONE_OK;
}

hone_status harness_read(harness *bench, size_t argument) {
    const hone_buffer *data = bench->buffers[argument].data;
    return hone_buffer_read(bench->queue, data, 0, bench->staging, hone_buffer_bytes(data));
}

/* It may spill into the last bytes of the data, which the next reset writes again. */
hone_status harness_set_guard(harness *bench, loaded_candidate *candidate, size_t argument,
                              guard_kind kind) {
    guarded_buffer *buffer = (guarded_buffer *)buffer_of(bench, candidate, argument);
    if (!buffer->data) {
        return HONE_OK;
    }
    buffer->guard_word = guard_word(kind, argument);
    const size_t after = GUARD_BYTES + hone_buffer_bytes(buffer->data) / 4 * 4;
    TRY(hone_buffer_fill(bench->queue, buffer->whole, 0, GUARD_BYTES, &buffer->guard_word,
                         sizeof(uint32_t)));
    return hone_buffer_fill(bench->queue, buffer->whole, after,
                            hone_buffer_bytes(buffer->whole) - after, &buffer->guard_word,
                            sizeof(uint32_t));
}

hone_status harness_set_guards(harness *bench, loaded_candidate *candidate, guard_kind kind) {
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        TRY(harness_set_guard(bench, candidate, i, kind));
    }
    return HONE_OK;
}

static hone_status guard_is_intact(harness *bench, const guarded_buffer *buffer, size_t offset,
                                   bool *intact) {
    TRY(hone_buffer_read(bench->queue, buffer->whole, offset, bench->staging, GUARD_BYTES));
    const uint32_t words[] = {buffer->guard_word, buffer->guard_word};
    const char *read = bench->staging;
    *intact = memcmp(read, (const char *)words + offset % 4, 4) == 0 &&
              memcmp(read, read + 4, GUARD_BYTES - 4) == 0;
    return HONE_OK;
}

hone_status harness_inspect_guards(harness *bench, const loaded_candidate *candidate,
                                   text *damage) {
    for (size_t i = 0; i < bench->data->argument_count; i++) {
        const guarded_buffer *buffer = buffer_of(bench, candidate, i);
        for (size_t after = 0; buffer->data && after < 2; after++) {
            bool intact = true;
            TRY(guard_is_intact(bench, buffer,
                                after * (GUARD_BYTES + hone_buffer_bytes(buffer->data)), &intact));
            if (!intact) {
                text_format(damage, "overrun: it wrote %s of %s",
                            after ? "past the end" : "before the start",
                            bench->data->arguments[i].name);
                return text_status(damage);
            }
        }
    }
    return HONE_OK;
}
