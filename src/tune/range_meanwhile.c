/* Keeping the workers busy, and the user informed, while the tuner computes or checks. */
#include "tune/range_tuning.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>

hone_status range_report_progress(const range_tuning *run) {
    const tuning *base = &run->base;
    base->result->seconds = clock_seconds() - base->started;
    base->result->seconds_left = fmax(run->seconds - base->result->seconds, 0);
    return !base->settings.progress ||
                   base->settings.progress(base->result, base->settings.progress_context)
               ? HONE_OK
               : FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
}

/* Keeps the workers busy while no candidate may change, so finished jobs have to wait. */
static hone_status feed_workers(range_tuning *run) {
    job *work = NULL;
    TRY(runner_wait(run->base.workers, 1e-4, &work));
    for (; work; work = runner_take_finished(run->base.workers)) {
        job_append(&run->arrived, work);
    }
    return HONE_OK;
}

static hone_status while_checking(void *context) {
    range_tuning *run = context;
    if (!run->on_cpu && clock_seconds() > run->polled_at + 0.05) {
        TRY(feed_workers(run));
        run->polled_at = clock_seconds();
    }
    return range_report_progress(run);
}

typedef struct computation {
    hone_status (*compute)(void *context);
    void *context;
    hone_status status;
    text message;
    atomic_bool done;
} computation;

static void *compute_aside(void *context) {
    computation *task = context;
    task->status = task->compute(task->context);
    text_append(&task->message, task->status == HONE_OK ? "" : hone_error_message());
    task->done = true;
    return NULL;
}

/* Workers end with the thread that started them, so it is the computing that moves. */
hone_status range_compute(range_tuning *run, hone_status (*compute)(void *context), void *context) {
    computation task = {compute, context, .status = HONE_OK};
    pthread_t thread;
    if (run->on_cpu || run->base.workers->pending == 0 ||
        pthread_create(&thread, NULL, compute_aside, &task) != 0) {
        return compute(context);
    }
    hone_status status = HONE_OK;
    while (status == HONE_OK && !task.done && run->base.workers->pending > 0) {
        status = feed_workers(run);
    }
    pthread_join(thread, NULL);
    status = status == HONE_OK && task.status != HONE_OK
                 ? FAIL(task.status, "%s", text_string(&task.message))
                 : status;
    text_free(&task.message);
    return status;
}

size_checker range_checker(range_tuning *run) {
    tuning *base = &run->base;
    const tune_settings *settings = &base->settings;
    return (size_checker){.sized = base->sized,
                          .anchor = base->anchor,
                          .usual = reference_trusted(base),
                          .tuned = &base->data,
                          .workers = {settings->device, NULL, 1, 8 * settings->launch_limit_s,
                                      settings->build_limit_s, NULL, 1},
                          .probes_fail = runner_findings(base->workers)->probes_fail,
                          .keep_going = while_checking,
                          .context = run};
}
