#include "runner/runner.h"

#include <stdlib.h>

struct runner {
    local_runner *own;
    remote_runner *servers;
};

#define FORWARD(action, workers, ...)                                                              \
    ((workers)->own ? local_runner_##action((workers)->own, __VA_ARGS__)                           \
                    : remote_runner_##action((workers)->servers, __VA_ARGS__))
#define ASK(action, workers)                                                                       \
    ((workers)->own ? local_runner_##action((workers)->own)                                        \
                    : remote_runner_##action((workers)->servers))

hone_status runner_create(const runner_settings *settings, const slot_list *slots,
                          runner **created) {
    runner *workers = calloc(1, sizeof *workers);
    if (!workers) {
        return FAIL_MEMORY();
    }
    const hone_status status = slots ? remote_runner_create(settings, slots, &workers->servers)
                                     : local_runner_create(settings, &workers->own);
    if (status != HONE_OK) {
        free(workers);
        return status;
    }
    *created = workers;
    return HONE_OK;
}

void runner_release(runner *workers) {
    if (workers) {
        ASK(release, workers);
        free(workers);
    }
}

void runner_submit(runner *workers, job *work) {
    FORWARD(submit, workers, work);
}

bool runner_wants_work(const runner *workers) {
    return ASK(wants_work, workers);
}

size_t runner_pending(const runner *workers) {
    return ASK(pending, workers);
}

void runner_set_admission(runner *workers, admission admitted) {
    FORWARD(set_admission, workers, admitted);
}

void runner_set_best(runner *workers, double best_ms) {
    FORWARD(set_best, workers, best_ms);
}

const trial_findings *runner_findings(const runner *workers) {
    return ASK(findings, workers);
}

hone_status runner_wait(runner *workers, double seconds, job **finished) {
    return FORWARD(wait, workers, seconds, finished);
}

job *runner_take_finished(runner *workers) {
    return ASK(take_finished, workers);
}

void runner_abandon(runner *workers) {
    ASK(abandon, workers);
}
