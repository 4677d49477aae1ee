#include "problem/fill_arguments.h"

#include "base/parallel.h"
#include "problem/formula_scope.h"
#include "problem/registered_files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct data_file {
    const void *data;
    size_t bytes;
    bool mapped;
} data_file;

static hone_status open_data(const problem_fill *fill, data_file *file) {
    *file = (data_file){0};
    file->data = files_registered(fill->path, &file->bytes);
    if (file->data) {
        return HONE_OK;
    }
    struct stat info;
    const int descriptor = open(fill->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return FAIL(HONE_ERROR_INPUT, "%s: cannot read %s: %s", fill->where, fill->path,
                    strerror(errno));
    }
    if (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0 &&
        (size_t)info.st_size <= MAX_BUFFER_BYTES) {
        file->bytes = (size_t)info.st_size;
        file->data = mmap(NULL, file->bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
        file->mapped = file->data != MAP_FAILED;
    }
    close(descriptor);
    return file->mapped ? HONE_OK
                        : FAIL(HONE_ERROR_INPUT, "%s: %s is not a regular file of 1 byte to 16 GiB",
                               fill->where, fill->path);
}

static void close_data(const data_file *file) {
    if (file->mapped) {
        munmap((void *)file->data, file->bytes);
    }
}

hone_status fill_hash_content(const problem_fill *fill, hash *sum) {
    if (fill->kind == FILL_FILE) {
        data_file file;
        TRY(open_data(fill, &file));
        hash_bytes(sum, file.data, file.bytes);
        close_data(&file);
    } else if (fill->kind == FILL_MEMORY) {
        hash_bytes(sum, fill->data, fill->bytes);
    }
    return HONE_OK;
}

static hone_status fill_from_file(const problem_fill *fill, void *data, size_t bytes) {
    data_file file;
    TRY(open_data(fill, &file));
    if (file.bytes == bytes) {
        memcpy(data, file.data, bytes);
    }
    close_data(&file);
    if (file.bytes != bytes) {
        return FAIL(HONE_ERROR_INPUT,
                    "%s: %s has %zu bytes, but the argument's Size and Type make %zu", fill->where,
                    fill->path, file.bytes, bytes);
    }
    return HONE_OK;
}

hone_status fill_check_fit(const instance *sized, size_t index, const problem_fill *fill,
                           size_t bytes) {
    if (fill->kind != FILL_MEMORY) {
        return HONE_OK;
    }
    const hone_problem *problem = instance_problem(sized);
    /* Even at an equal length: the numbers of a 2x8 matrix are not those of an 8x2 one. */
    if (!shape_equal(instance_size(sized), &problem->size)) {
        char own[SHAPE_TEXT_BYTES];
        shape_format(&problem->size, own);
        return FAIL(HONE_ERROR_INPUT, "%s fits only the size %s", fill->where, own);
    }
    const size_t each = problem->arguments[index].type.bytes;
    return fill->bytes == bytes
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "%s has %zu numbers, but the buffer's length is %zu",
                      fill->where, fill->bytes / each, bytes / each);
}

typedef struct random_fill {
    element_type type;
    random_state random;
    double bound;
    void *data;
} random_fill;

/* Each number takes one draw, so the data does not depend on how the work is split. */
static void fill_uniform(size_t start, size_t end, void *context) {
    random_fill fill = *(random_fill *)context;
    random_skip(&fill.random, start);
    for (size_t i = start; i < end; i++) {
        element_store_real(fill.type, fill.data, i, fill.bound * random_unit(&fill.random));
    }
}

static void fill_normal(size_t start, size_t end, void *context) {
    random_fill fill = *(random_fill *)context;
    random_skip(&fill.random, start);
    for (size_t i = start; i < end; i += 2) {
        const float radius = sqrtf(-2 * logf((float)(1 - random_unit(&fill.random))));
        const float angle = (float)(2 * M_PI * random_unit(&fill.random));
        element_store_real(fill.type, fill.data, i, radius * cosf(angle));
        if (i + 1 < end) {
            element_store_real(fill.type, fill.data, i + 1, radius * sinf(angle));
        }
    }
}

static hone_status fill_random(scope *names, size_t index, const problem_fill *fill, void *data,
                               size_t count) {
    const element_type type = names->problem->arguments[index].type;
    const bool real = type.kind == ELEMENT_REAL;
    double bound = real ? 1 : element_largest(type);
    TRY(scope_real(names, &fill->amount, &bound));
    if (!real && (bound < 0 || bound > element_largest(type) + (type.bytes < 8))) {
        return FAIL(HONE_ERROR_INPUT, "%s: %g does not fit the argument's type", fill->amount.where,
                    bound);
    }
    /* Arguments with one seed hold the same numbers, as in KTT; without one, each has its own. */
    const random_state random = {
        random_mix(fill->seed >= 0 ? (uint64_t)fill->seed : ~(uint64_t)index)};
    /* A bound below 2 would make integers all zero. */
    random_fill task = {type, random, real ? bound : fmax(bound, 2), data};
    parallel_for(count, (size_t)1 << 19U,
                 real && names->problem->normal_random ? fill_normal : fill_uniform, &task);
    return HONE_OK;
}

typedef struct computed_fill {
    const scope *names;
    element_type type;
    const problem_fill *fill;
    void *data;
    atomic_bool failed;
} computed_fill;

static hone_status compute_range(const computed_fill *task, size_t start, size_t end) {
    const problem_fill *fill = task->fill;
    scope own = *task->names;
    hone_status status = HONE_OK;
    for (size_t i = start; status == HONE_OK && i < end; i++) {
        arena pool = {0};
        value number = {.kind = VALUE_INTEGER};
        own.variables[problem_index_variable(own.problem)] = value_of_integer((int64_t)i);
        if (fill->amount.compiled) {
            status = expr_evaluate(fill->amount.compiled, own.variables, &pool, &number);
        }
        if (status == HONE_OK) {
            status =
                element_store(task->type, task->data, i, &number, fill->kind == FILL_GENERATOR);
        }
        if (status != HONE_OK && fill->kind == FILL_GENERATOR) {
            error_prefix("at i = %zu", i);
        }
        arena_free(&pool);
    }
    return status;
}

static void compute_share(size_t start, size_t end, void *context) {
    computed_fill *task = context;
    if (compute_range(task, start, end) != HONE_OK) {
        task->failed = true;
    }
}

static hone_status fill_computed(scope *names, element_type type, const problem_fill *fill,
                                 void *data, size_t count) {
    const size_t computed = fill->kind == FILL_GENERATOR ? count : 1;
    computed_fill task = {names, type, fill, data, false};
    parallel_for(computed, (size_t)1 << 16U, compute_share, &task);
    /* Again on this thread, for the message of the first failure. */
    TRY_WITHIN(task.failed ? compute_range(&task, 0, computed) : HONE_OK, "%s", fill->amount.where);
    for (size_t done = computed; done < count; done *= 2) {
        memcpy((char *)data + done * type.bytes, data,
               (count - done < done ? count - done : done) * type.bytes);
    }
    return HONE_OK;
}

hone_status fill_data(const instance *sized, size_t index, const problem_fill *fill, void *data,
                      size_t bytes) {
    if (fill->kind == FILL_FILE) {
        return fill_from_file(fill, data, bytes);
    }
    if (fill->kind == FILL_MEMORY) {
        TRY(fill_check_fit(sized, index, fill, bytes));
        memcpy(data, fill->data, bytes);
        return HONE_OK;
    }
    const element_type type = instance_problem(sized)->arguments[index].type;
    scope names;
    scope_open(&names, sized, NULL);
    const hone_status status = fill->kind == FILL_RANDOM
                                   ? fill_random(&names, index, fill, data, bytes / type.bytes)
                                   : fill_computed(&names, type, fill, data, bytes / type.bytes);
    scope_close(&names);
    return status;
}
