#include "gemm_shapes.h"

#include "base/array.h"
#include "base/file.h"
#include "base/random.h"
#include "bench.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DRAWN = 100000,
    MOST_FILE_BYTES = 1 << 20,
    LEAST_EXTENT = 8,
    MOST_EXTENT = 16384
};
#define LEAST_OPERATIONS 1e8
#define MOST_OPERATIONS 1e12

typedef struct request {
    const cli_arguments *arguments;
    char letter; /* of the precision whose cases are being added */
    gemm_shapes *shapes;
} request;

static hone_status add(const request *wanted, blas_task task) {
    gemm_shape shape = {.task = task};
    const int length =
        snprintf(shape.name, sizeof shape.name, "%cgemm %dx%dx%d %c%c", wanted->letter, task.m,
                 task.n, task.k, "NT"[task.transpose_a], "NT"[task.transpose_b]);
    if (task.batch > 1) {
        snprintf(shape.name + length, sizeof shape.name - (size_t)length, " batch %d", task.batch);
    }
    gemm_shapes *shapes = wanted->shapes;
    if (bench_wants(&(bench_run){.arguments = wanted->arguments}, shape.name)) {
        TRY(ARRAY_RESERVE(shapes->items, shapes->capacity, shapes->count + 1));
        shapes->items[shapes->count++] = shape;
    }
    return HONE_OK;
}

static int draw_extent(random_state *random, int multiple) {
    const double extent =
        LEAST_EXTENT * pow((double)MOST_EXTENT / LEAST_EXTENT, random_unit(random));
    return (int)lround(extent / multiple) * multiple;
}

/* Each precision has a sequence of its own, so fewer precisions or a larger count only add to it.
 * Every eight shapes have each pair of transposes with and without multiples of 8. */
static hone_status draw(const request *wanted, hone_precision precision, uint64_t seed,
                        size_t count) {
    random_state random = {random_mix(random_mix(seed) + precision)};
    for (size_t i = 0; i < count; i++) {
        const int multiple = i % 2 ? 1 : 8;
        blas_task task = {TASK_GEMM, precision, .batch = 1, .transpose_a = i / 4 % 2,
                          .transpose_b = i / 2 % 2};
        while (task_work(&task) < LEAST_OPERATIONS || task_work(&task) > MOST_OPERATIONS) {
            task.m = draw_extent(&random, multiple);
            task.n = draw_extent(&random, multiple);
            task.k = draw_extent(&random, multiple);
        }
        TRY(add(wanted, task));
    }
    return HONE_OK;
}

/* A line without a routine stands for a case in every precision. */
static hone_status read_line(const request *wanted, hone_precision precision, const char *line,
                             size_t length) {
    char name[128];
    const char routine[] = {wanted->letter, 'g', 'e', 'm', 'm', ' ', '\0'};
    const int needed = snprintf(name, sizeof name, "%s%.*s",
                                isdigit((unsigned char)*line) ? routine : "", (int)length, line);
    blas_task task;
    if (needed >= (int)sizeof name || task_parse(name, &task) != HONE_OK ||
        task.routine != TASK_GEMM) {
        return FAIL(HONE_ERROR_INPUT,
                    "\"%.*s\" is no GEMM; write one like \"64x32x16 NT\" or \"sgemm 64x32x16\", "
                    "with under 2^31 elements an operand",
                    (int)(length < 60 ? length : 60), line);
    }
    return task.precision == precision ? add(wanted, task) : HONE_OK;
}

static hone_status read_lines(const request *wanted, hone_precision precision, const char *path,
                              const char *content) {
    for (size_t number = 1; *content; number++) {
        const char *line = content + strspn(content, " \t");
        const size_t length = strcspn(line, "#\n");
        if (length > 0) {
            TRY_WITHIN(read_line(wanted, precision, line, length), "%s, line %zu", path, number);
        }
        content = strchrnul(line, '\n');
        content += *content == '\n';
    }
    return HONE_OK;
}

static hone_status read_file(const cli_arguments *arguments, const char *path, text *content) {
    if (cli_flag(arguments, "seed") || cli_flag(arguments, "count")) {
        return FAIL(HONE_ERROR_ARGUMENT, "--seed and --count need --suite random");
    }
    TRY(file_read(path, MOST_FILE_BYTES, content));
    TRY_WITHIN(file_normalise_text(content), "%s", path);
    return strlen(text_string(content)) == content->length
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "%s is not text", path);
}

static hone_status collect(const cli_arguments *arguments, text *content, gemm_shapes *shapes) {
    const char *suite = cli_text(arguments, "suite"), *letters = cli_text(arguments, "precision");
    const bool drawn = strcmp(suite, "random") == 0;
    int64_t seed = 1, count = 300;
    TRY(cli_integer(arguments, "seed", 0, INT64_MAX, &seed));
    TRY(cli_integer(arguments, "count", 1, MOST_DRAWN, &count));
    letters = letters ? letters : task_letters;
    size_t left = 0;
    for (size_t i = 0; i < TASK_PRECISIONS; i++) {
        left += strchr(letters, task_letters[i]) != NULL;
    }
    if (left == 0 || left != strlen(letters)) {
        return FAIL(HONE_ERROR_ARGUMENT, "--precision %s: give some of %s, each once", letters,
                    task_letters);
    }
    TRY(drawn ? HONE_OK : read_file(arguments, suite, content));
    for (size_t i = 0; left > 0; i++) {
        const request wanted = {arguments, task_letters[i], shapes};
        if (strchr(letters, wanted.letter)) {
            const size_t share = ((size_t)count + left - 1) / left;
            TRY(drawn ? draw(&wanted, task_precisions[i], (uint64_t)seed, share)
                      : read_lines(&wanted, task_precisions[i], suite, text_string(content)));
            count -= (int64_t)share;
            left--;
        }
    }
    return shapes->count > 0 ? HONE_OK
                             : FAIL(HONE_ERROR_INPUT, "the suite %s has no such case", suite);
}

hone_status gemm_shapes_get(const cli_arguments *arguments, gemm_shapes *shapes) {
    text content = {0};
    const hone_status status = collect(arguments, &content, shapes);
    text_free(&content);
    return status;
}

hone_status gemm_shapes_print(const cli_arguments *arguments) {
    gemm_shapes shapes = {0};
    hone_status status = gemm_shapes_get(arguments, &shapes);
    json_t *list = status == HONE_OK && cli_flag(arguments, "json") ? json_array() : NULL;
    for (size_t i = 0; status == HONE_OK && i < shapes.count; i++) {
        if (list) {
            json_array_append_new(list, json_string(shapes.items[i].name));
        } else {
            puts(shapes.items[i].name);
        }
    }
    free(shapes.items);
    return list ? cli_print_json(list) : status;
}
