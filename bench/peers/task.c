#include "task.h"

#include "base/array.h"
#include "base/number.h"
#include "base/shape.h"
#include "blas/precision.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    size_t rank, operations;
    bool has_triangle;
} routines[TASK_ROUTINES] = {
    [TASK_AXPY] = {"axpy", 1, 0, false},     [TASK_DOT] = {"dot", 1, 0, false},
    [TASK_NRM2] = {"nrm2", 1, 0, false},     [TASK_ASUM] = {"asum", 1, 0, false},
    [TASK_AMAX] = {"amax", 1, 0, false},     [TASK_GEMV] = {"gemv", 2, 1, false},
    [TASK_SYMV] = {"symv", 1, 0, true},      [TASK_TRMV] = {"trmv", 1, 1, true},
    [TASK_TRSV] = {"trsv", 1, 1, true},      [TASK_GER] = {"ger", 2, 0, false},
    [TASK_COPY] = {"omatcopy", 2, 0, false}, [TASK_TRANSPOSE] = {"transpose", 2, 0, false},
    [TASK_GEMM] = {"gemm", 3, 2, false},     [TASK_SYMM] = {"symm", 2, 0, true},
    [TASK_SYRK] = {"syrk", 2, 1, true},      [TASK_TRMM] = {"trmm", 2, 1, true},
    [TASK_TRSM] = {"trsm", 2, 1, true},
};

const char task_letters[TASK_PRECISIONS + 1] = "hsdcz";
const hone_precision task_precisions[TASK_PRECISIONS] = {HONE_HALF, HONE_SINGLE, HONE_DOUBLE,
                                                         HONE_COMPLEX_SINGLE, HONE_COMPLEX_DOUBLE};

const char *task_name(const blas_task *task) {
    return routines[task->routine].name;
}

void task_count_elements(const blas_task *task, size_t elements[3]) {
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    const size_t batch = (size_t)task->batch, index = sizeof(int64_t) / sizeof(uint16_t);
    const bool turns = task->transpose_a;
    const size_t counts[TASK_ROUTINES][3] = {
        [TASK_AXPY] = {m, m},
        [TASK_DOT] = {m, m, 1},
        [TASK_NRM2] = {m, 1},
        [TASK_ASUM] = {m, 1},
        [TASK_AMAX] = {m, index},
        [TASK_GEMV] = {m * n, turns ? m : n, turns ? n : m},
        [TASK_SYMV] = {m * m, m, m},
        [TASK_TRMV] = {m * m, m},
        [TASK_TRSV] = {m * m, m},
        [TASK_GER] = {m, n, m * n},
        [TASK_COPY] = {m * n, m * n},
        [TASK_TRANSPOSE] = {m * n, m * n},
        [TASK_GEMM] = {m * k * batch, k * n * batch, m * n * batch},
        [TASK_SYMM] = {m * m, m * n, m * n},
        [TASK_SYRK] = {m * n, m * m},
        [TASK_TRMM] = {m * m, m * n},
        [TASK_TRSM] = {m * m, m * n}};
    memcpy(elements, counts[task->routine], sizeof *counts);
}

double task_work(const blas_task *task) {
    if (task->routine >= TASK_GEMM) {
        const double depth = task->routine == TASK_GEMM   ? task->k
                             : task->routine == TASK_SYMM ? task->m
                                                          : task->m / 2.0;
        return (precision_is_complex(task->precision) ? 8.0 : 2.0) * task->m * task->n * depth *
               task->batch;
    }
    size_t elements[3];
    task_count_elements(task, elements);
    const size_t moved = elements[0] / (routines[task->routine].has_triangle ? 2 : 1) +
                         elements[1] * (task->routine == TASK_AXPY ? 2 : 1) +
                         elements[2] * (task->routine == TASK_GER ? 2 : 1);
    return (double)(moved * precision_bytes(task->precision));
}

static bool read_routine(const char *word, blas_task *task) {
    const char *letter = *word ? strchr(task_letters, *word) : NULL;
    for (size_t i = 0; letter && i < COUNT_OF(routines); i++) {
        if (strcmp(word + 1, routines[i].name) == 0) {
            task->routine = (task_routine)i;
            task->precision = task_precisions[letter - task_letters];
            return true;
        }
    }
    return false;
}

/* The peers count elements with an int. */
static bool read_extents(const char *word, int64_t batch, blas_task *task) {
    shape size;
    if (shape_parse(word, &size) != HONE_OK || size.rank != routines[task->routine].rank) {
        return false;
    }
    double extent[3] = {1, 1, 1};
    for (size_t i = 0; i < size.rank; i++) {
        extent[i] = (double)size.extent[i];
    }
    for (size_t i = 0; i < 3; i++) {
        const double elements = extent[i] * extent[(i + 1) % 3] * (double)batch;
        if (batch < 1 || elements < 1 || elements > INT32_MAX) {
            return false;
        }
    }
    task->m = (int)extent[0];
    task->n = (int)extent[1];
    task->k = (int)extent[2];
    task->batch = (int)batch;
    return !routines[task->routine].has_triangle || extent[0] * extent[0] <= INT32_MAX;
}

hone_status task_parse(const char *name, blas_task *task) {
    char words[6][64] = {""};
    sscanf(name, "%63s %63s %63s %63s %63s %63s", words[0], words[1], words[2], words[3], words[4],
           words[5]);
    *task = (blas_task){0};
    bool valid = read_routine(words[0], task);
    size_t next = 2;
    const char *letters = words[next];
    if (routines[task->routine].has_triangle && *letters && strchr("LU", *letters)) {
        task->upper = *letters++ == 'U';
    }
    const size_t operations = routines[task->routine].operations;
    if (operations && strlen(letters) == operations && strspn(letters, "NT") == operations) {
        task->transpose_a = letters[0] == 'T';
        task->transpose_b = letters[1] == 'T';
        letters += operations;
    }
    next += *words[next] && !*letters;
    int64_t batch = 1;
    if (task->routine == TASK_GEMM && strcmp(words[next], "batch") == 0) {
        valid = valid && number_parse_integer(words[next + 1], &batch);
        next += 2;
    }
    return valid && !*words[next] && read_extents(words[1], batch, task)
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT,
                      "\"%s\" is no case; write one like \"ddot 1000\", \"hgemv 30x20 T\", \"strsm "
                      "64x8 UT\" or "
                      "\"sgemm 64x32x16 NT batch 8\", with under 2^31 elements an operand",
                      name);
}
