#include "gemm_build.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/settings.h"
#include "base/string_set.h"
#include "blas/handle.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    MOST_PROCESSES = 16
};

/* A build that takes longer did not come from the cache. */
#define CACHED_SECONDS 0.2

typedef struct planner {
    const bench_run *run;
    hone_problem *problems[TASK_PRECISIONS];
} planner;

/* The plan that hone_blas_gemm asks for. With a queue it is built too. */
static hone_status plan_task(planner *self, const blas_task *task, hone_queue *queue,
                             hone_plan **plan) {
    size_t index = 0;
    while (task_precisions[index] != task->precision) {
        index++;
    }
    hone_problem **problem = &self->problems[index];
    char variant[16];
    snprintf(variant, sizeof variant, "%d", (int)task->precision);
    TRY(*problem ? HONE_OK : hone_problem_load("hone/blas/gemm.json", variant, problem));
    const size_t leading = (size_t)task_leading_a(task) | (size_t)task_leading_b(task);
    const int64_t size[] = {task->m,
                            task->n,
                            task->k,
                            task->batch,
                            1 + task->transpose_a,
                            1 + task->transpose_b,
                            leading * precision_bytes(task->precision) % 16 ? 1 : 3};
    const bench_run *run = self->run;
    return queue ? hone_prepare(run->db, *problem, queue, size, COUNT_OF(size), plan)
                 : hone_lookup(run->db, *problem, run->device, size, COUNT_OF(size), plan);
}

static hone_status build(planner *self, const blas_task *task, hone_queue *queue) {
    hone_plan *plan = NULL;
    TRY(plan_task(self, task, queue, &plan));
    hone_plan_release(plan);
    return HONE_OK;
}

static void planner_free(planner *self) {
    for (size_t i = 0; i < TASK_PRECISIONS; i++) {
        hone_problem_release(self->problems[i]);
    }
}

/* One name for each program, from the first on that the cache lacks. */
static size_t list_unbuilt(planner *self, hone_queue *queue, const gemm_shapes *shapes,
                           const char **names) {
    string_set programs = {0};
    size_t count = 0;
    bool cached = true;
    for (const gemm_shape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        const size_t known = programs.count;
        hone_plan *plan = NULL;
        if (plan_task(self, &shape->task, NULL, &plan) == HONE_OK &&
            string_set_add(&programs, hone_plan_build_options(plan), NULL) == HONE_OK &&
            programs.count > known) {
            const double start = clock_seconds();
            if (cached) {
                cached = build(self, &shape->task, queue) == HONE_OK &&
                         clock_seconds() - start < CACHED_SECONDS;
            } else {
                names[count++] = shape->name;
            }
        }
        hone_plan_release(plan);
    }
    string_set_free(&programs);
    return count;
}

/* For every `step`th name. Gives 0 if it did not start. */
static pid_t start_builder(const bench_run *run, const char *const *names, size_t count,
                           size_t step) {
    const char *database = cli_text(run->arguments, "db");
    const char *const fixed[] = {"hone-bench", "blas",  "--device", hone_device_id(run->device),
                                 "--db",       database};
    const char **words = calloc(COUNT_OF(fixed) + 2 * count + 1, sizeof *words);
    if (!words) {
        return 0;
    }
    size_t used = COUNT_OF(fixed) - (database ? 0 : 2);
    memcpy(words, fixed, used * sizeof *words);
    for (size_t i = 0; i < count; i += step) {
        words[used++] = "--build";
        words[used++] = names[i];
    }
    pid_t child = 0;
    const int error = posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *const *)words,
                                  settings_environment());
    free(words);
    return error ? 0 : child;
}

void gemm_build_ahead(const bench_run *run, hone_queue *queue, const gemm_shapes *shapes) {
    const double start = clock_seconds();
    planner self = {.run = run};
    const char **names = calloc(shapes->count, sizeof *names);
    const size_t count = names ? list_unbuilt(&self, queue, shapes, names) : 0;
    const size_t cores = parallel_core_count(),
                 most = cores < MOST_PROCESSES ? cores : MOST_PROCESSES;
    const size_t processes = count < most ? count : most;
    pid_t children[MOST_PROCESSES];
    for (size_t i = 0; i < processes; i++) {
        children[i] = start_builder(run, names + i, count - i, processes);
    }
    for (size_t i = 0; i < processes; i++) {
        if (children[i] > 0) {
            waitpid(children[i], NULL, 0);
        }
    }
    log_info("%zu processes built %zu programs ahead, in %.1f s", processes, count,
             clock_seconds() - start);
    free(names);
    planner_free(&self);
}

static hone_status build_cases(planner *self, hone_queue **queue) {
    TRY(blas_register());
    TRY(hone_queue_create(self->run->device, queue));
    const char *name = NULL;
    for (size_t i = 0; (name = cli_text_at(self->run->arguments, "build", i)); i++) {
        blas_task task;
        TRY(task_parse(name, &task));
        TRY(task.routine == TASK_GEMM ? build(self, &task, *queue)
                                      : FAIL(HONE_ERROR_ARGUMENT, "--build %s: no GEMM", name));
    }
    return HONE_OK;
}

hone_status gemm_build_here(bench_run *run) {
    planner self = {.run = run};
    hone_queue *queue = NULL;
    const hone_status status = build_cases(&self, &queue);
    hone_queue_release(queue);
    planner_free(&self);
    return status;
}
