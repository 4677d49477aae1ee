#include "runner/in_process.h"

#include <stdlib.h>

typedef struct in_process_runner {
    runner base;
    job *queue;
    test_harness harness;
    loaded_candidate candidates[MAX_FINALISTS];
} in_process_runner;

static void submit(runner *self, job *work) {
    job_append(&((in_process_runner *)self)->queue, work);
}

static void build(in_process_runner *own, job *work, size_t index) {
    loaded_candidate *candidate = &own->candidates[index];
    candidate->spec = &work->entries[index].spec;
    const hone_status status =
        program_build(own->harness.queue, &candidate->spec->recipe, NULL, &candidate->program);
    if (status != HONE_OK) {
        trial_result_fail_build(&work->results[index], status);
    } else if (harness_load(&own->harness, candidate) != HONE_OK) {
        trial_result_fail(&work->results[index], HONE_OUTCOME_LAUNCH);
    }
}

static void run_job(in_process_runner *own, job *work) {
    for (size_t i = 0; i < work->count; i++) {
        if (work->results[i].outcome != HONE_OUTCOME_OK) { /* it cannot launch on the device */
            return;
        }
    }
    for (size_t i = 0; i < work->count; i++) {
        build(own, work, i);
    }
    trial run = {.harness = &own->harness,
                 .kind = work->kind,
                 .findings = own->base.findings,
                 .best_ms = own->base.best_ms,
                 .final_seconds = work->final_seconds,
                 .launches = work->launches};
    run.findings.probes_fail = true; /* a kernel may crash on inputs that it was never promised */
    trial_run(&run, own->candidates, work->results, work->count);
    own->base.findings = run.findings;
    for (size_t i = 0; i < work->count; i++) {
        harness_unload(&own->candidates[i]);
    }
}

static hone_status wait_for_job(runner *self, double seconds, job **finished) {
    (void)seconds;
    in_process_runner *own = (in_process_runner *)self;
    job *work = *finished = own->queue;
    if (work) {
        own->queue = work->next;
        self->pending--;
        run_job(own, work);
        work->state = JOB_DONE;
    }
    return HONE_OK;
}

static job *take_finished(runner *self) {
    (void)self;
    return NULL;
}

static void abandon(runner *self) {
    in_process_runner *own = (in_process_runner *)self;
    self->pending -= job_free_list(own->queue);
    own->queue = NULL;
}

static void release(runner *self) {
    abandon(self);
    harness_close(&((in_process_runner *)self)->harness);
    free(self);
}

hone_status in_process_runner_create(const runner_settings *settings, runner **created) {
    static const runner_operations operations = {submit, wait_for_job, take_finished, abandon,
                                                 release};
    in_process_runner *own = calloc(1, sizeof *own);
    REQUIRE_MEMORY(own);
    own->base = (runner){&operations, *settings, .capacity = 1};
    const hone_status status = harness_open(&own->harness, settings->device, settings->data);
    if (status != HONE_OK) {
        release(&own->base);
        return status;
    }
    *created = &own->base;
    return HONE_OK;
}
