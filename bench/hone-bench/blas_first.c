/* What a process pays for its first GEMM, once the kernel is in the binary cache. */
#include "blas_first.h"

#include "base/clock.h"
#include "base/settings.h"
#include "blas_players.h"
#include "cli/cli.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char key[] = "first_gemm_ms";
static const char label[] = "A process's first GEMM adds, in ms";

static hone_status time_gemm(peer *hone, hone_db *db, const blas_task *task,
                             const task_operands *operands, double *seconds) {
    const double start = clock_seconds();
    hone_blas *blas = hone->handle;
    TRY(blas ? HONE_OK : hone_blas_create(hone->queue, db, &blas));
    hone->handle = blas;
    TRY(player_hone.call(hone, task, operands));
    TRY(hone_queue_finish(hone->queue));
    *seconds = clock_seconds() - start;
    return HONE_OK;
}

static hone_status time_first_and_second(bench_run *run, peer *hone, task_operands *operands) {
    blas_task task;
    TRY(task_parse(FIRST_GEMM_CASE, &task));
    TRY(hone_queue_create(run->device, &hone->queue));
    const size_t bytes = (size_t)task.m * (size_t)task.n * sizeof(float);
    for (size_t i = 0; i < 3; i++) {
        TRY(hone_buffer_create(hone->queue, bytes, &operands->buffers[i]));
        TRY(hone_buffer_fill(hone->queue, operands->buffers[i], 0, bytes, &(float){1},
                             sizeof(float)));
    }
    TRY(hone_queue_finish(hone->queue));
    double first = 0, second = 0;
    TRY(time_gemm(hone, run->db, &task, operands, &first));
    TRY(time_gemm(hone, run->db, &task, operands, &second));
    return bench_summarise(run, key, label, (first - second) * 1e3);
}

hone_status first_gemm_here(bench_run *run) {
    peer hone = {0};
    task_operands operands = {0};
    const hone_status status = time_first_and_second(run, &hone, &operands);
    for (size_t i = 0; i < 3; i++) {
        hone_buffer_release(operands.buffers[i]);
    }
    hone_blas_release(hone.handle);
    hone_queue_release(hone.queue);
    return status;
}

hone_status first_gemm_in_child(bench_run *run) {
    const char *database = cli_text(run->arguments, "db");
    const char *const words[] = {"hone-bench",
                                 "blas",
                                 "--first-gemm",
                                 "--json",
                                 "--device",
                                 hone_device_id(run->device),
                                 database ? "--db" : NULL,
                                 database,
                                 NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot make a pipe");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *const *)words,
                                  settings_environment());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    json_t *answer = error ? NULL : json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    if (!error) {
        waitpid(child, NULL, 0);
    }
    const json_t *ms = json_object_get(json_object_get(answer, "summary"), key);
    const hone_status status = ms ? bench_summarise(run, key, label, json_number_value(ms))
                                  : FAIL(HONE_ERROR_SYSTEM, "the first GEMM was not timed: %s",
                                         error ? strerror(error) : "its process failed");
    json_decref(answer);
    return status;
}
