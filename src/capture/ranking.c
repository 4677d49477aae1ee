#include "capture/ranking.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_PROGRAM_BYTES = 64 << 20
};

static int hotter_kernel_first(const void *left, const void *right) {
    const captured_kernel *a = left, *b = right;
    return (a->ms < b->ms) - (a->ms > b->ms);
}

hone_status ranking_create(const recording *table, arena *pool, kernel_ranking *ranking) {
    captured_kernel *all = arena_allocate(pool, RECORDING_KERNELS, sizeof *all);
    double(*items)[2] = arena_allocate(pool, RECORDING_KERNELS, sizeof *items); /* untimed, timed */
    REQUIRE_MEMORY(all && items);
    for (size_t i = 0; i < RECORDING_SHAPES; i++) {
        const recorded_shape *launches = &table->shapes[i];
        const size_t kernel = launches->kernel % RECORDING_KERNELS;
        all[kernel].launches += launches->launches;
        all[kernel].ms += shape_total_ms(launches);
        items[kernel][launches->weight > 0] += (double)launches->items * (double)launches->launches;
    }
    *ranking = (kernel_ranking){.kernels = all};
    for (size_t i = 0; i < RECORDING_KERNELS; i++) {
        if (all[i].launches > 0) {
            /* Shapes that were never timed go by the kernel's others. */
            all[i].ms *= items[i][1] > 0 ? 1 + items[i][0] / items[i][1] : 1;
            all[i].recorded = &table->kernels[i];
            ranking->ms += all[i].ms;
            all[ranking->count++] = all[i];
        }
    }
    qsort(all, ranking->count, sizeof *all, hotter_kernel_first);
    return HONE_OK;
}

/* Removes the file, which on a full disk makes room for the problem. */
static hone_status read_part(const char *folder, const char *name, arena *pool, char **content,
                             size_t *bytes) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    text read = {0};
    hone_status status = file_read(path, MAX_PROGRAM_BYTES, &read);
    remove(path);
    *bytes = read.length;
    *content = arena_allocate(pool, read.length + 1, 1);
    if (status == HONE_OK && *content) {
        memcpy(*content, text_string(&read), read.length);
    }
    text_free(&read);
    return *content ? status : FAIL_MEMORY();
}

static bool arguments_agree(const recorded_argument *a, const recorded_argument *b) {
    return a->kind == b->kind && a->memory == b->memory && a->image_type == b->image_type &&
           a->channel_order == b->channel_order && a->channel_type == b->channel_type &&
           a->normalized == b->normalized && a->addressing == b->addressing &&
           a->filter == b->filter;
}

static bool launches_agree(const recorded_launch *a, const recorded_launch *b) {
    bool agree = a->argument_count == b->argument_count && !a->group[0] == !b->group[0] &&
                 memcmp(a->offset, b->offset, sizeof a->offset) == 0;
    for (size_t i = 0; agree && i < a->argument_count; i++) {
        agree = arguments_agree(&a->arguments[i], &b->arguments[i]);
    }
    return agree;
}

static uint64_t memory_bytes(const recorded_launch *launch) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < launch->memory_count; i++) {
        bytes += launch->memory_bytes[i];
    }
    return bytes;
}

/* Drops the samples that do not fit beside hotter ones, and names the rest. */
static void choose_sizes(captured_kernel *kernel) {
    size_t kept = 0;
    bool needs_bytes = false;
    for (size_t i = 0; i < kernel->size_count; i++) {
        const recorded_launch *launch = kernel->sizes[i].launch;
        bool fits = launches_agree(kernel->sizes[0].launch, launch);
        bool same_global = false;
        for (size_t j = 0; j < kept; j++) {
            const recorded_launch *other = kernel->sizes[j].launch;
            if (memcmp(other->global, launch->global, sizeof other->global) == 0) {
                same_global = true;
                fits &= memory_bytes(other) != memory_bytes(launch);
            }
        }
        if (fits) {
            needs_bytes |= same_global;
            kernel->dimensions =
                launch->dimensions > kernel->dimensions ? launch->dimensions : kernel->dimensions;
            kernel->sizes[kept++] = kernel->sizes[i];
        }
    }
    kernel->size_count = kept;
    for (captured_size *each = kernel->sizes; each < kernel->sizes + kept; each++) {
        for (size_t axis = 0; axis < kernel->dimensions; axis++) {
            each->size.extent[each->size.rank++] = (int64_t)each->launch->global[axis];
        }
        if (needs_bytes) {
            each->size.extent[each->size.rank++] = (int64_t)memory_bytes(each->launch);
        }
    }
}

static int hotter_size_first(const void *left, const void *right) {
    const captured_size *a = left, *b = right;
    return (a->ms < b->ms) - (a->ms > b->ms);
}

static hone_status read_sample(const recording *table, uint32_t number, arena *pool,
                               captured_size *read) {
    const recorded_shape *launches = &table->shapes[table->samples[number].shape];
    *read = (captured_size){.launches = launches->launches, .ms = shape_total_ms(launches)};
    text folder = {0};
    text_format(&folder, "%s/%u", table->folder, number);
    TRY(text_move_to_arena(&folder, pool, &read->folder));
    char *content = NULL;
    size_t bytes = 0;
    TRY(read_part(read->folder, "launch", pool, &content, &bytes));
    if (bytes != sizeof *read->launch) {
        return FAIL(HONE_ERROR_SYSTEM, "%s/launch has been cut short", read->folder);
    }
    read->launch = (recorded_launch *)content;
    for (size_t axis = read->launch->dimensions; axis < 3; axis++) {
        read->launch->group[axis] = 1;
    }
    return HONE_OK;
}

static hone_status read_samples(const recording *table, arena *pool, captured_kernel *kernel) {
    for (uint32_t i = 0; i < table->sample_count && kernel->size_count < RECORDING_SIZES; i++) {
        const recorded_sample *sample = &table->samples[i];
        if (sample->kept && (sample->ms < 0) == kernel->changes_nothing &&
            &table->kernels[table->shapes[sample->shape].kernel] == kernel->recorded) {
            TRY(read_sample(table, i, pool, &kernel->sizes[kernel->size_count]));
            kernel->size_count++;
        }
    }
    return HONE_OK;
}

hone_status ranking_read_samples(const recording *table, arena *pool, captured_kernel *kernel) {
    TRY(read_samples(table, pool, kernel));
    kernel->changes_nothing = kernel->size_count == 0;
    TRY(kernel->changes_nothing ? read_samples(table, pool, kernel) : HONE_OK);
    if (kernel->size_count == 0) {
        return HONE_OK;
    }
    qsort(kernel->sizes, kernel->size_count, sizeof *kernel->sizes, hotter_size_first);
    choose_sizes(kernel);
    char *program = NULL;
    TRY(read_part(kernel->sizes[0].folder, "program", pool, &program, &kernel->program_bytes));
    kernel->program = program;
    return HONE_OK;
}
