/* Times the SGEMM example, as tuned in the default database, against CLBlast and cuBLAS on the same
 * device and data, in turn. A peer that is not installed is left out.
 *
 *     sgemm_example examples/sgemm/sgemm.json cuda:0 4096x4096x4096 */
#include "base/array.h"
#include "peers/turns.h"
#include "problem/instance.h"

#include <hone/lookup.h>
#include <stdio.h>

enum {
    PLAYERS = 3
};

static const double batch_seconds = 0.1;
static hone_problem *problem;

static hone_status open_example(peer *self, const hone_device *device) {
    return hone_queue_create(device, &self->queue);
}

static hone_status prepare_example(peer *self, const blas_task *task) {
    hone_plan *plan = NULL;
    TRY(hone_prepare(NULL, problem, self->queue, (int64_t[]){task->m, task->n, task->k}, 3, &plan));
    self->handle = plan;
    const bool tuned = hone_plan_match(plan) == HONE_MATCH_DEVICE && !hone_plan_stale(plan);
    printf("%s (%s)\n", hone_config_text(hone_plan_config(plan)),
           !tuned                       ? "not tuned on this device and back end"
           : hone_plan_exact_size(plan) ? "tuned"
                                        : "tuned at another size");
    return HONE_OK;
}

static hone_status call_example(const peer *self, const blas_task *task,
                                const task_operands *operands) {
    const hone_argument arguments[] = {
        {NULL, &task->m, sizeof(int)},    {NULL, &task->n, sizeof(int)},
        {NULL, &task->k, sizeof(int)},    {.buffer = operands->buffers[0]},
        {.buffer = operands->buffers[1]}, {.buffer = operands->buffers[2]}};
    return hone_launch(self->queue, hone_plan_kernel(self->handle, 0),
                       hone_plan_geometry(self->handle, 0), arguments, COUNT_OF(arguments));
}

static void close_example(peer *self) {
    hone_plan_release(self->handle);
}

static const peer_library example = {.name = "hone",
                                     .open = open_example,
                                     .prepare = prepare_example,
                                     .call = call_example,
                                     .close = close_example};

static hone_status read_task(char **words, const hone_device **device, blas_task *task) {
    shape size;
    TRY(hone_problem_load(words[1], NULL, &problem));
    TRY(hone_device_find(words[2], device));
    TRY(problem_parse_size(problem, words[3], &size));
    const int64_t *extent = size.extent;
    for (size_t i = 0; i < 3; i++) {
        if (size.rank != 3 || extent[i] < 1 || extent[i] > 1 << 20) {
            return FAIL(HONE_ERROR_ARGUMENT, "the size is MxNxK, each from 1 to 1048576");
        }
    }
    *task = (blas_task){TASK_GEMM,      HONE_SINGLE,    (int)extent[0],
                        (int)extent[1], (int)extent[2], .batch = 1};
    printf("%s (%s), %dx%dx%d\n", hone_device_name(*device), hone_device_id(*device), task->m,
           task->n, task->k);
    return HONE_OK;
}

static hone_status compare(const contest *held, const hone_device *device, peer *players,
                           contender *all) {
    const peer_library *const libraries[PLAYERS] = {&example, &peer_clblast, &peer_cublas};
    for (size_t i = 0; i < PLAYERS; i++) {
        hone_status status = peer_open(libraries[i], device, &players[i]);
        status = status == HONE_OK ? contender_enter(held, &players[i], &all[i]) : status;
        if (status == HONE_ERROR_NO_DEVICE && i > 0) {
            printf("%s is left out: %s\n", libraries[i]->name, hone_error_message());
        } else if (status != HONE_OK) {
            return FAIL_WITHIN(status, "%s", libraries[i]->name);
        }
    }
    TRY(time_in_turn(all, PLAYERS, 7, batch_seconds));
    printf("%-8s %10s %9s %14s %9s\n", "", "median ms", "TFLOP/s", "Hone's speed", "error");
    for (size_t i = 0; i < PLAYERS; i++) {
        if (all[i].player) {
            printf("%-8s %10.3f %9.4g %13.2fx %9.1e\n", libraries[i]->name, all[i].ms,
                   1e-9 * task_work(&held->task) / all[i].ms, all[i].ms / all->ms, all[i].error);
        }
    }
    return HONE_OK;
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: sgemm_example PROBLEM DEVICE MxNxK\n", stderr);
        return 2;
    }
    const hone_device *device = NULL;
    blas_task task = {0};
    contest held = {0};
    peer players[PLAYERS] = {0};
    contender all[PLAYERS] = {0};
    hone_status status = read_task(words, &device, &task);
    status = status == HONE_OK ? contest_create(&task, &held) : status;
    status = status == HONE_OK ? compare(&held, device, players, all) : status;
    if (status != HONE_OK) {
        fprintf(stderr, "sgemm_example: %s\n", hone_error_message());
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        contender_leave(&all[i]);
        peer_close(&players[i]);
    }
    contest_free(&held);
    hone_problem_release(problem);
    return status != HONE_OK;
}
