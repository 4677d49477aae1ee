#include "blas_cases.h"

#include "base/array.h"
#include "base/number.h"
#include "base/shape.h"
#include "device/device.h"

#include <stdio.h>
#include <string.h>

static const blas_case gpu_cases[] = {
    {"sgemm 4096x4096x4096", GROUP_CORE},
    {"sgemm 1024x1024x1024", GROUP_CORE},
    {"sgemm 4097x4095x4093", GROUP_CORE},
    {"sgemm 4096x16x4096", GROUP_CORE},
    {"sgemm 64x64x65536", GROUP_CORE},
    {"sgemm 8192x8192x128", GROUP_CORE},
    {"dgemm 4096x4096x4096", GROUP_CORE},
    {"cgemm 4096x4096x4096", GROUP_CORE},
    {"zgemm 4096x4096x4096", GROUP_CORE},
    {"hgemm 4096x4096x4096", GROUP_CORE},
    {"saxpy 134217728", GROUP_CORE | GROUP_MEMORY},
    {"sdot 134217728", GROUP_CORE | GROUP_MEMORY},
    {"sgemv 8192x8192 N", GROUP_CORE | GROUP_MEMORY},
    {"sgemv 8192x8192 T", GROUP_CORE | GROUP_MEMORY},
    {"sger 8192x8192", GROUP_CORE | GROUP_MEMORY},
    {"stranspose 8192x8192", GROUP_CORE | GROUP_MEMORY},
    {"saxpy 1024", GROUP_CORE},
    {"sgemm 1000x1000x1000", GROUP_UNTUNED},
    {"sgemm 3000x3000x3000 TN", GROUP_UNTUNED},
    {"sgemm 2048x768x3072 NT", GROUP_UNTUNED},
    {"sgemm 96x361x550", GROUP_UNTUNED},
    {"sgemm 8000x24x5000", GROUP_UNTUNED},
    {"sgemm 200x200x30000", GROUP_UNTUNED},
    {"sgemm 48x48x48 batch 512", GROUP_UNTUNED},
    {"dgemm 1500x1500x1500", GROUP_UNTUNED},
    {"dgemm 6550x6550x300", GROUP_UNTUNED},
    {"hgemm 5000x3000x2000", GROUP_UNTUNED},
    {"hgemm 32x11008x4096", GROUP_UNTUNED},
    {"sgemv 30000x700 N", GROUP_UNTUNED},
    {0},
};

static const blas_case cpu_cases[] = {
    {"sgemm 1024x1024x1024", GROUP_CORE},
    {"dgemm 1024x1024x1024", GROUP_CORE},
    {"cgemm 512x512x512", GROUP_CORE},
    {"zgemm 512x512x512", GROUP_CORE},
    {"hgemm 1024x1024x1024", GROUP_CORE},
    {"saxpy 16777216", GROUP_CORE | GROUP_MEMORY},
    {"sdot 16777216", GROUP_CORE | GROUP_MEMORY},
    {"sgemv 4096x4096 N", GROUP_CORE | GROUP_MEMORY},
    {"sgemv 4096x4096 T", GROUP_CORE | GROUP_MEMORY},
    {"sger 4096x4096", GROUP_CORE | GROUP_MEMORY},
    {"stranspose 4096x4096", GROUP_CORE | GROUP_MEMORY},
    {"saxpy 1024", 0},
    {"sgemm 1000x1000x1000", GROUP_UNTUNED},
    {"sgemm 96x361x550", GROUP_UNTUNED},
    {"sgemm 48x48x48 batch 512", GROUP_UNTUNED},
    {"sgemv 30000x700 N", GROUP_UNTUNED},
    {0},
};

const blas_case *blas_cases_for(const hone_device *device) {
    return device_is_cpu(device) ? cpu_cases : gpu_cases;
}

static const struct {
    const char *name;
    size_t rank, operations;
} routines[] = {[TASK_AXPY] = {"axpy", 1, 0},     [TASK_DOT] = {"dot", 1, 0},
                [TASK_GEMV] = {"gemv", 2, 1},     [TASK_GER] = {"ger", 2, 0},
                [TASK_COPY] = {"omatcopy", 2, 0}, [TASK_TRANSPOSE] = {"transpose", 2, 0},
                [TASK_GEMM] = {"gemm", 3, 2}};

static bool read_routine(const char *word, blas_task *task) {
    static const char letters[] = "hsdcz";
    static const hone_precision precisions[] = {HONE_HALF, HONE_SINGLE, HONE_DOUBLE,
                                                HONE_COMPLEX_SINGLE, HONE_COMPLEX_DOUBLE};
    const char *letter = *word ? strchr(letters, *word) : NULL;
    for (size_t i = 0; letter && i < COUNT_OF(routines); i++) {
        if (strcmp(word + 1, routines[i].name) == 0) {
            task->routine = (task_routine)i;
            task->precision = precisions[letter - letters];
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
    return true;
}

hone_status blas_case_parse(const char *name, blas_task *task) {
    char words[6][64] = {""};
    sscanf(name, "%63s %63s %63s %63s %63s %63s", words[0], words[1], words[2], words[3], words[4],
           words[5]);
    *task = (blas_task){0};
    bool valid = read_routine(words[0], task);
    size_t next = 2;
    const size_t operations = routines[task->routine].operations;
    if (operations && strlen(words[next]) == operations &&
        strspn(words[next], "NT") == operations) {
        task->transpose_a = words[next][0] == 'T';
        task->transpose_b = words[next][1] == 'T';
        next++;
    }
    int64_t batch = 1;
    if (task->routine == TASK_GEMM && strcmp(words[next], "batch") == 0) {
        valid = valid && number_parse_integer(words[next + 1], &batch);
        next += 2;
    }
    return valid && !*words[next] && read_extents(words[1], batch, task)
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT,
                      "\"%s\" is no case; write one like \"ddot 1000\", \"hgemv 30x20 T\" or "
                      "\"sgemm 64x32x16 NT batch 8\", with under 2^31 elements an operand",
                      name);
}
