/* Times the SGEMM example, as tuned in the default database, against CLBlast and cuBLAS on the same
 * device and data, in turn. A peer that is not installed is left out.
 *
 *     sgemm_example examples/sgemm/sgemm.json cuda:0 4096x4096x4096 */
#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "device/driver.h"
#include "problem/instance.h"

#include <hone/lookup.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 7,
    CHECKED_ELEMENTS = 4096,
    CLBLAST_COLUMN_MAJOR = 102,
    CLBLAST_NO_TRANSPOSE = 111
};

static const double batch_seconds = 0.1;

/* Far above single precision's error, and below that of tensor cores' shortened inputs. */
static const double tolerance = 5e-5;

static struct peer_api {
    int (*clblast_sgemm)(int, int, int, size_t, size_t, size_t, float, void *, size_t, size_t,
                         void *, size_t, size_t, float, void *, size_t, size_t, void **, void **);
    int (*cublas_create)(void **);
    int (*cublas_destroy)(void *);
    int (*cublas_set_stream)(void *, void *);
    int (*cublas_sgemm)(void *, int, int, int, int, int, const float *, const void *, int,
                        const void *, int, const float *, void *, int);
    int (*set_context)(void *);
    int (*stream_context)(void *, void **);
} peers;

typedef struct workload {
    hone_problem *problem;
    const hone_device *device;
    shape size;
    int m, n, k;
    float *matrices[3];
    size_t bytes[3];
} workload;

typedef struct contender {
    const char *name;
    hone_status (*open)(struct contender *self, const workload *work);
    hone_status (*multiply)(struct contender *self, const workload *work);
    hone_queue *queue;
    hone_buffer *buffers[3];
    hone_plan *plan;
    void *handle;
    bool ready;
    int calls;
    double error, seconds[ROUNDS];
} contender;

/* The same hardware as the workload's device, through that back end. */
static hone_status open_twin(contender *self, const workload *work, hone_backend backend) {
    const hone_device *twin = hone_device_backend(work->device) == backend ? work->device : NULL;
    for (size_t i = 0; !twin && i < hone_device_count(); i++) {
        const hone_device *device = hone_device_at(i);
        if (hone_device_backend(device) == backend &&
            strcmp(hone_device_name(device), hone_device_name(work->device)) == 0) {
            twin = device;
        }
    }
    return twin ? hone_queue_create(twin, &self->queue)
                : FAIL(HONE_ERROR_NO_DEVICE, "its back end does not list this device");
}

static hone_status open_hone(contender *self, const workload *work) {
    TRY(hone_queue_create(work->device, &self->queue));
    TRY(hone_prepare(NULL, work->problem, self->queue, work->size.extent, 3, &self->plan));
    const bool tuned =
        hone_plan_match(self->plan) == HONE_MATCH_DEVICE && !hone_plan_stale(self->plan);
    printf("%s (%s)\n", hone_config_text(hone_plan_config(self->plan)),
           !tuned                             ? "not tuned on this device and back end"
           : hone_plan_exact_size(self->plan) ? "tuned"
                                              : "tuned at another size");
    return HONE_OK;
}

static hone_status multiply_hone(contender *self, const workload *work) {
    const hone_argument arguments[] = {{NULL, &work->m, sizeof(int)}, {NULL, &work->n, sizeof(int)},
                                       {NULL, &work->k, sizeof(int)}, {.buffer = self->buffers[0]},
                                       {.buffer = self->buffers[1]},  {.buffer = self->buffers[2]}};
    return hone_launch(self->queue, hone_plan_kernel(self->plan, 0),
                       hone_plan_geometry(self->plan, 0), arguments, COUNT_OF(arguments));
}

static hone_status check_peer(int code) {
    return code ? FAIL(HONE_ERROR_DEVICE, "a call returned %d", code) : HONE_OK;
}

#define PEER(symbol, member)                                                                       \
    { symbol, offsetof(struct peer_api, member), false }

static hone_status open_clblast(contender *self, const workload *work) {
    static const driver_entry entries[] = {PEER("CLBlastSgemm", clblast_sgemm)};
    TRY(open_twin(self, work, HONE_BACKEND_OPENCL));
    return driver_load("libclblast.so.1", entries, COUNT_OF(entries), &peers);
}

static hone_status multiply_clblast(contender *self, const workload *work) {
    const size_t m = (size_t)work->m;
    const size_t k = (size_t)work->k;
    void *queue = hone_queue_native(self->queue);
    return check_peer(peers.clblast_sgemm(
        CLBLAST_COLUMN_MAJOR, CLBLAST_NO_TRANSPOSE, CLBLAST_NO_TRANSPOSE, m, (size_t)work->n, k, 1,
        hone_buffer_native(self->buffers[0]), 0, m, hone_buffer_native(self->buffers[1]), 0, k, 0,
        hone_buffer_native(self->buffers[2]), 0, m, &queue, NULL));
}

static hone_status open_cublas(contender *self, const workload *work) {
    static const driver_entry driver[] = {PEER("cuCtxSetCurrent", set_context),
                                          PEER("cuStreamGetCtx", stream_context)};
    static const driver_entry entries[] = {
        PEER("cublasCreate_v2", cublas_create), PEER("cublasDestroy_v2", cublas_destroy),
        PEER("cublasSetStream_v2", cublas_set_stream), PEER("cublasSgemm_v2", cublas_sgemm)};
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                                        "/usr/local/cuda/lib64/libcublas.so"};
    TRY(open_twin(self, work, HONE_BACKEND_CUDA));
    hone_status status = HONE_ERROR_NO_DEVICE;
    for (size_t i = 0; status != HONE_OK && i < COUNT_OF(files); i++) {
        status = driver_load(files[i], entries, COUNT_OF(entries), &peers);
    }
    TRY(status);
    TRY(driver_load("libcuda.so.1", driver, COUNT_OF(driver), &peers));
    void *context = NULL;
    TRY(check_peer(peers.stream_context(hone_queue_native(self->queue), &context)));
    TRY(check_peer(peers.set_context(context)));
    TRY(check_peer(peers.cublas_create(&self->handle)));
    return check_peer(peers.cublas_set_stream(self->handle, hone_queue_native(self->queue)));
}

static hone_status multiply_cublas(contender *self, const workload *work) {
    return check_peer(peers.cublas_sgemm(self->handle, 0, 0, work->m, work->n, work->k, &(float){1},
                                         hone_buffer_native(self->buffers[0]), work->m,
                                         hone_buffer_native(self->buffers[1]), work->k, &(float){0},
                                         hone_buffer_native(self->buffers[2]), work->m));
}

/* The relative error of a sample of C, against sums in double precision. */
static double sampled_error(const workload *work) {
    const size_t m = (size_t)work->m;
    const size_t k = (size_t)work->k;
    const size_t count = m * (size_t)work->n;
    random_state random = {2};
    double error = 0;
    double norm = 0;
    for (size_t sample = 0; sample < CHECKED_ELEMENTS; sample++) {
        const size_t at = sample ? random_below(&random, count) : count - 1;
        double sum = 0;
        for (size_t p = 0; p < k; p++) {
            sum += (double)work->matrices[0][at % m + p * m] * work->matrices[1][p + at / m * k];
        }
        error += pow(work->matrices[2][at] - sum, 2);
        norm += sum * sum;
    }
    return sqrt(error / norm);
}

static hone_status time_batch(contender *self, const workload *work, int calls, double *seconds) {
    const double start = clock_seconds();
    for (int i = 0; i < calls; i++) {
        TRY(self->multiply(self, work));
    }
    TRY(hone_queue_finish(self->queue));
    *seconds = (clock_seconds() - start) / calls;
    return HONE_OK;
}

static hone_status check_and_calibrate(contender *self, const workload *work) {
    for (size_t i = 0; i < 3; i++) {
        TRY(hone_buffer_create(self->queue, work->bytes[i], &self->buffers[i]));
        TRY(hone_buffer_write(self->queue, self->buffers[i], 0, work->matrices[i], work->bytes[i]));
    }
    const float poison = 1e30F; /* not NaN, which CLBlast would multiply by a beta of 0 */
    TRY(hone_buffer_fill(self->queue, self->buffers[2], 0, work->bytes[2], &poison, sizeof poison));
    TRY(self->multiply(self, work));
    TRY(hone_buffer_read(self->queue, self->buffers[2], 0, work->matrices[2], work->bytes[2]));
    size_t unwritten = 0;
    for (size_t i = 0; i < work->bytes[2] / sizeof(float); i++) {
        unwritten += !(fabsf(work->matrices[2][i]) <= (float)work->k);
    }
    self->error = sampled_error(work);
    if (unwritten || !(self->error < tolerance)) {
        return FAIL(HONE_ERROR_NO_RESULT,
                    "%s is wrong: %zu elements out of range, relative error %g", self->name,
                    unwritten, self->error);
    }
    double seconds = 0;
    TRY(time_batch(self, work, 2, &seconds));
    self->calls = (int)ceil(batch_seconds / seconds);
    self->ready = true;
    return HONE_OK;
}

static hone_status make_workload(char **words, workload *work) {
    TRY(hone_problem_load(words[1], NULL, &work->problem));
    TRY(hone_device_find(words[2], &work->device));
    TRY(problem_parse_size(work->problem, words[3], &work->size));
    const int64_t *extent = work->size.extent;
    for (size_t i = 0; i < 3; i++) {
        if (work->size.rank != 3 || extent[i] < 1 || extent[i] > 1 << 20) {
            return FAIL(HONE_ERROR_ARGUMENT, "the size is MxNxK, each from 1 to 1048576");
        }
    }
    work->m = (int)extent[0];
    work->n = (int)extent[1];
    work->k = (int)extent[2];
    const int64_t counts[] = {extent[0] * extent[2], extent[2] * extent[1], extent[0] * extent[1]};
    random_state random = {1};
    for (size_t i = 0; i < 3; i++) {
        work->bytes[i] = (size_t)counts[i] * sizeof(float);
        work->matrices[i] = malloc(work->bytes[i]);
        if (!work->matrices[i]) {
            return FAIL_MEMORY();
        }
        for (int64_t j = 0; j < counts[i]; j++) {
            work->matrices[i][j] = (float)(2 * random_unit(&random) - 1);
        }
    }
    printf("%s (%s), %dx%dx%d\n", hone_device_name(work->device), hone_device_id(work->device),
           work->m, work->n, work->k);
    return HONE_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static hone_status compare(contender *all, size_t count, const workload *work) {
    for (size_t i = 0; i < count; i++) {
        const hone_status status = all[i].open(&all[i], work);
        if (status == HONE_ERROR_NO_DEVICE && i > 0) {
            printf("%s is left out: %s\n", all[i].name, hone_error_message());
            continue;
        }
        TRY(status);
        TRY(check_and_calibrate(&all[i], work));
    }
    for (size_t turn = 0; turn < ROUNDS * count; turn++) {
        contender *next = &all[turn % count];
        if (next->ready) {
            TRY(time_batch(next, work, next->calls, &next->seconds[turn / count]));
        }
    }
    printf("%-8s %10s %8s %9s %14s %9s\n", "", "median ms", "range", "TFLOP/s", "Hone's speed",
           "error");
    for (contender *next = all; next < all + count; next++) {
        qsort(next->seconds, ROUNDS, sizeof *next->seconds, ascending);
        const double median = next->seconds[ROUNDS / 2];
        if (next->ready) {
            printf("%-8s %10.3f %7.1f%% %9.4g %13.2fx %9.1e\n", next->name, median * 1e3,
                   100 * (next->seconds[ROUNDS - 1] - next->seconds[0]) / median,
                   2e-12 * work->m * work->n * work->k / median, median / all->seconds[ROUNDS / 2],
                   next->error);
        }
    }
    return HONE_OK;
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: sgemm_example PROBLEM DEVICE MxNxK\n", stderr);
        return 2;
    }
    workload work = {0};
    contender all[] = {{.name = "Hone", .open = open_hone, .multiply = multiply_hone},
                       {.name = "CLBlast", .open = open_clblast, .multiply = multiply_clblast},
                       {.name = "cuBLAS", .open = open_cublas, .multiply = multiply_cublas}};
    hone_status status = make_workload(words, &work);
    if (status == HONE_OK) {
        status = compare(all, COUNT_OF(all), &work);
    }
    if (status != HONE_OK) {
        fprintf(stderr, "sgemm_example: %s\n", hone_error_message());
    }
    for (contender *next = all; next < all + COUNT_OF(all); next++) {
        if (next->handle) {
            peers.cublas_destroy(next->handle);
        }
        for (size_t i = 0; i < 3; i++) {
            hone_buffer_release(next->buffers[i]);
        }
        hone_plan_release(next->plan);
        hone_queue_release(next->queue);
    }
    for (size_t i = 0; i < 3; i++) {
        free(work.matrices[i]);
    }
    hone_problem_release(work.problem);
    return status != HONE_OK;
}
