#include "capture/preload/sample.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    POINTER_ALIGNMENT = 256 /* of CUDA's allocations, and so of Hone's buffers */
};

obstacle sample_add_value(sample *taken, recorded_argument *argument, const void *value,
                          size_t bytes) {
    if (bytes > RECORDING_VALUE_BYTES - taken->value_bytes) {
        return OBSTACLE_ARGUMENT;
    }
    argument->kind = RECORDED_VALUE;
    argument->offset = taken->value_bytes;
    argument->bytes = bytes;
    memcpy(taken->launch.values + taken->value_bytes, value, bytes);
    taken->value_bytes += bytes;
    return OBSTACLE_NONE;
}

static bool overlap(const region *a, const region *b) {
    return a->owner && a->owner == b->owner && a->start < b->start + b->bytes &&
           b->start < a->start + a->bytes;
}

/* Grows until it holds every region that it touches. */
static region span_from(const sample *taken, region span) {
    for (size_t i = 0; i < taken->launch.argument_count; i++) {
        const region *other = &taken->reached[i];
        const uint64_t end = span.start + span.bytes, other_end = other->start + other->bytes;
        if (overlap(&span, other) && (other->start < span.start || other_end > end)) {
            span.start = other->start < span.start ? other->start : span.start;
            span.bytes = (other_end > end ? other_end : end) - span.start;
            return span_from(taken, span);
        }
    }
    /* A candidate must see the pointer as badly aligned as the program has it. */
    const uint64_t lead = taken->open_ended ? span.start % POINTER_ALIGNMENT : 0;
    return (region){span.owner, span.start - lead, span.bytes + lead, span.image};
}

/* The data of a pointer probably end where the next pointer's begin. */
static uint64_t own_bytes(const sample *taken, const region *reached) {
    uint64_t bytes = reached->bytes;
    for (size_t i = 0; taken->open_ended && i < taken->launch.argument_count; i++) {
        const region *other = &taken->reached[i];
        if (overlap(reached, other) && other->start > reached->start &&
            other->start - reached->start < bytes) {
            bytes = other->start - reached->start;
        }
    }
    return bytes;
}

/* Arguments that overlap share one memory. Gives the bytes of all. */
static uint64_t assign_memories(sample *taken) {
    recorded_launch *launch = &taken->launch;
    uint64_t total = 0;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const region *reached = &taken->reached[i];
        if (!reached->owner) {
            continue;
        }
        uint32_t memory = 0;
        while (memory < launch->memory_count && !overlap(&taken->memories[memory], reached)) {
            memory++;
        }
        if (memory == launch->memory_count) {
            taken->memories[launch->memory_count++] = span_from(taken, *reached);
            total += launch->memory_bytes[memory] = taken->memories[memory].bytes;
        }
        launch->arguments[i].memory = memory;
        launch->arguments[i].offset = reached->start - taken->memories[memory].start;
        launch->arguments[i].bytes = own_bytes(taken, reached);
    }
    return total;
}

static bool read_memory(const sample *taken, size_t memory, unsigned char **copy) {
    *copy = malloc(taken->memories[memory].bytes);
    return *copy && taken->read(taken->queue, &taken->memories[memory], *copy);
}

obstacle sample_read_inputs(sample *taken) {
    if (assign_memories(taken) > table_get()->limit_bytes) {
        return OBSTACLE_OVER_LIMIT;
    }
    for (size_t i = 0; i < taken->launch.memory_count; i++) {
        if (!read_memory(taken, i, &taken->before[i])) {
            return OBSTACLE_UNREADABLE;
        }
    }
    return OBSTACLE_NONE;
}

/* Keeps only the memories that changed. */
static obstacle read_outputs(sample *taken) {
    obstacle met = OBSTACLE_NO_CHANGE;
    for (size_t i = 0; i < taken->launch.memory_count; i++) {
        if (!read_memory(taken, i, &taken->after[i])) {
            return OBSTACLE_UNREADABLE;
        }
        if (memcmp(taken->before[i], taken->after[i], taken->memories[i].bytes) == 0) {
            free(taken->after[i]);
            taken->after[i] = NULL;
        }
    }
    for (size_t i = 0; i < taken->launch.argument_count; i++) {
        recorded_argument *argument = &taken->launch.arguments[i];
        const unsigned char *after = taken->after[argument->memory];
        argument->changed = argument->kind >= RECORDED_BUFFER && after &&
                            memcmp(taken->before[argument->memory] + argument->offset,
                                   after + argument->offset, argument->bytes) != 0;
        met = argument->changed ? OBSTACLE_NONE : met;
    }
    return met;
}

/* These give an errno, or 0. */
static int write_file(const char *folder, const char *name, const void *data, size_t bytes) {
    /* Past this limit a write would kill the program. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) {
        return EFBIG;
    }
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    if (!file) {
        return errno;
    }
    const int error = fwrite(data, 1, bytes, file) == bytes ? 0 : errno;
    return fclose(file) != 0 && !error ? errno : error;
}

static int write_sample(const sample *taken, const traced_program *program, uint32_t number) {
    char folder[PATH_MAX + 16];
    snprintf(folder, sizeof folder, "%s/%u", table_get()->folder, number);
    int error = mkdir(folder, 0777) == 0 ? 0 : errno;
    error = error ? error : write_file(folder, "launch", &taken->launch, sizeof taken->launch);
    error = error ? error : write_file(folder, "program", program->content, program->bytes);
    for (uint32_t i = 0; !error && i < 2 * taken->launch.memory_count; i++) {
        const unsigned char *data = i % 2 ? taken->after[i / 2] : taken->before[i / 2];
        char name[16];
        snprintf(name, sizeof name, "%u.%s", i / 2, i % 2 ? "out" : "in");
        error = data ? write_file(folder, name, data, taken->memories[i / 2].bytes) : 0;
    }
    return error;
}

obstacle sample_save(sample *taken, const counted_launch *launch, const traced_program *program,
                     double ms) {
    const obstacle met = read_outputs(taken);
    /* Its outputs may have been right already, as in a program that compares two kernels. */
    if (met && met != OBSTACLE_NO_CHANGE) {
        return met;
    }
    uint64_t bytes = sizeof taken->launch + program->bytes;
    for (size_t i = 0; i < taken->launch.memory_count; i++) {
        bytes += taken->memories[i].bytes * (taken->after[i] ? 2 : 1);
    }
    uint32_t number = 0;
    if (!table_begin_saving(launch, bytes, met ? -1 : ms, &number)) {
        return met ? met : OBSTACLE_OVER_LIMIT;
    }
    const int error = write_sample(taken, program, number);
    table_end_saving(number, error);
    return error ? OBSTACLE_DISK : met;
}

void sample_free(sample *taken) {
    for (size_t i = 0; taken && i < taken->launch.memory_count; i++) {
        free(taken->before[i]);
        free(taken->after[i]);
    }
    free(taken);
}
