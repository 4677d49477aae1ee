#include "batch_size/device_job.h"

#include "base/clock.h"
#include "problem/fill_arguments.h"
#include "problem/formula_scope.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_buffer(const problem_argument *argument) {
    return argument->scratch || argument_has_data(argument);
}

static bool is_input(const problem_argument *argument) {
    return argument_has_data(argument) && argument->access != ACCESS_WRITE;
}

/* Checked beforehand, as Linux overcommits memory and then kills the process. */
static hone_status check_memory(const pipeline *self) {
    const hone_problem *problem = self->settings->problem;
    const hone_device *device = self->settings->device;
    double on_device = 0;
    double on_host = 0;
    for (size_t i = 0; i < problem->argument_count; i++) {
        const double bytes = (double)self->spec.arguments[i].bytes;
        on_device += is_buffer(&problem->arguments[i]) ? bytes : 0;
        on_host += bytes * (is_input(&problem->arguments[i]) + problem->batch->downloaded[i]);
    }
    on_host += device_is_cpu(device) ? on_device : 0;
    const double device_limit = (double)hone_device_limit(device, HONE_LIMIT_MEMORY_BYTES);
    const double host_limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
    if (device_limit > 0 && on_device > device_limit) {
        return FAIL(HONE_ERROR_MEMORY, "the buffers need %.0f MiB, and the device has %.0f",
                    on_device / 0x1p20, device_limit / 0x1p20);
    }
    return on_host <= host_limit
               ? HONE_OK
               : FAIL(HONE_ERROR_MEMORY, "the job needs %.0f MiB, over half of the host's memory",
                      on_host / 0x1p20);
}

static bool fill_follows_size(const hone_problem *problem, const problem_fill *fill) {
    const size_t whole = problem_size_variable(problem);
    return fill->amount.compiled &&
           (expr_uses(fill->amount.compiled, whole) ||
            expr_uses(fill->amount.compiled, whole + 1 + problem->batch->extent));
}

static void release_buffer(pipeline *self, size_t index) {
    hone_buffer_release(self->buffers[index]);
    free(self->inputs[index]);
    self->bindings[index].buffer = self->buffers[index] = NULL;
    self->bindings[index].input = self->inputs[index] = NULL;
    self->capacity[index] = 0;
}

/* Also after a failed allocation, so that the previous size finds its memory again. */
static void release_buffers(pipeline *self) {
    for (size_t i = 0; i < PROBLEM_MAX_ARGUMENTS; i++) {
        release_buffer(self, i);
    }
    free(self->downloads);
    self->downloads = NULL;
    self->download_capacity = 0;
}

static hone_status grow_buffer(pipeline *self, size_t index, size_t bytes) {
    const hone_problem *problem = self->settings->problem;
    release_buffer(self, index);
    TRY(hone_buffer_create(self->queue, bytes, &self->buffers[index]));
    self->capacity[index] = bytes;
    if (is_input(&problem->arguments[index]) || problem->batch->uploaded[index]) {
        self->inputs[index] = calloc(bytes, 1);
        return self->inputs[index] ? HONE_OK : FAIL_MEMORY();
    }
    /* Drivers allocate at the first use, which must not be a timed one. */
    return hone_buffer_fill(self->queue, self->buffers[index], 0, bytes, "", 1);
}

static hone_status provide_buffer(pipeline *self, size_t index) {
    const hone_problem *problem = self->settings->problem;
    const problem_argument *argument = &problem->arguments[index];
    const size_t bytes = self->spec.arguments[index].bytes;
    const bool grows = !self->buffers[index] || bytes > self->capacity[index];
    TRY(grows ? grow_buffer(self, index, bytes > 0 ? bytes : 1) : HONE_OK);
    if (is_input(argument) && bytes > 0 && (grows || fill_follows_size(problem, &argument->fill))) {
        TRY(fill_data(self->sized, index, &argument->fill, self->inputs[index], bytes));
        TRY(hone_buffer_write(self->queue, self->buffers[index], 0, self->inputs[index], bytes));
    }

    if (problem->batch->downloaded[index] && bytes > self->download_capacity) {
        free(self->downloads);
        self->downloads = malloc(bytes);
        self->download_capacity = self->downloads ? bytes : 0;
        REQUIRE_MEMORY(self->downloads);
        return hone_buffer_read(self->queue, self->buffers[index], 0, self->downloads, bytes);
    }
    return HONE_OK;
}

static hone_status specify_launch(pipeline *self, uint64_t items) {
    launch_spec_free(&self->spec);
    instance_release(self->sized);
    TRY(pipeline_instance(self->settings, items, &self->sized));
    TRY(instance_launch_spec(self->sized, self->config, hone_device_backend(self->settings->device),
                             &self->spec));
    value_index point[SPACE_MAX_PARAMETERS];
    bool valid = false;
    const char *broken = "";
    (void)space_point(instance_space(self->sized), self->config, point);
    TRY(space_check(instance_space(self->sized), point, &valid, &broken));
    return valid ? HONE_OK
                 : FAIL(HONE_ERROR_INPUT, "%s breaks the condition %s",
                        hone_config_text(self->config), broken);
}

/* Options differ between sizes only where the grid is a macro. */
static hone_status build(pipeline *self) {
    if (self->options && strcmp(self->options, self->spec.recipe.options) == 0) {
        return HONE_OK;
    }
    hone_program_release(self->program);
    free(self->options);
    self->program = NULL;
    self->options = NULL;
    self->warmed = false;
    pipeline_announce(self, ACTIVITY_BUILD);
    TRY(program_build(self->queue, &self->spec.recipe, NULL, &self->program));
    pipeline_announce(self, ACTIVITY_HOUSEKEEPING);
    self->options = strdup(self->spec.recipe.options);
    return self->options ? HONE_OK : FAIL_MEMORY();
}

static hone_status set_up(pipeline *self, uint64_t items) {
    TRY(specify_launch(self, items));
    TRY(check_memory(self));
    TRY(build(self));
    for (size_t i = 0; i < self->spec.argument_count; i++) {
        const problem_argument *argument = &self->settings->problem->arguments[i];
        TRY(is_buffer(argument) ? provide_buffer(self, i) : HONE_OK);
        self->bindings[i] =
            (argument_binding){argument->name,   argument->type,  argument->memory,
                               self->buffers[i], self->inputs[i], self->spec.arguments[i].bytes};
    }
    TRY(binder_write_symbols(self->queue, self->program, &self->spec, self->bindings));
    return hone_queue_finish(self->queue);
}

/* A size that the problem's own types or conditions cannot take is too large as well. */
static hone_status prepare(uint64_t items, double *milliseconds, void *context) {
    pipeline *self = context;
    const double start = clock_seconds();
    hone_status status = set_up(self, items);
    *milliseconds = (clock_seconds() - start) * 1e3;
    memset(self->launched, false, sizeof self->launched);
    status = status == HONE_OK ? pipeline_warm(self) : status;
    if (status != HONE_OK) {
        release_buffers(self);
    }
    return status == HONE_ERROR_INPUT && items > self->job.step ? HONE_ERROR_LAUNCH : status;
}

static hone_status run_stage(const hone_stage_call *call, double *milliseconds, void *context) {
    pipeline *self = context;
    if (self->settings->interrupt && *self->settings->interrupt) {
        return FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
    }
    const hone_status status = pipeline_launch(self, call, milliseconds);
    if (status != HONE_OK) {
        release_buffers(self);
    }
    return status;
}

static hone_status count_iterations(const pipeline *self, uint64_t *iterations) {
    const hone_problem *problem = self->settings->problem;
    const problem_batch *batch = problem->batch;
    scope names;
    size_t count = 0;
    scope_open(&names, self->sized, NULL);
    const hone_status status = scope_count(&names, &batch->iterations, 0, &count);
    scope_close(&names);
    TRY(status);
    const size_t counters[] = {batch->count_argument, batch->first_argument};
    for (size_t i = 0; i < 2 && counters[i] != SIZE_MAX; i++) {
        const problem_argument *argument = &problem->arguments[counters[i]];
        if ((double)count > fmin(element_largest(argument->type), 0x1p52)) {
            return FAIL(HONE_ERROR_INPUT, "%s: %zu do not fit the type of %s",
                        batch->iterations.where, count, argument->name);
        }
    }
    *iterations = count;
    return HONE_OK;
}

static void add_transfer(sweep_job *job, const char *name, const bool *transferred) {
    if (memchr(transferred, true, PROBLEM_MAX_ARGUMENTS)) {
        job->stages[job->stage_count++] = (sweep_stage){name, HONE_STAGE_TRANSFER, 0};
    }
}

static hone_status list_stages(pipeline *self) {
    const hone_problem *problem = self->settings->problem;
    sweep_job *job = &self->job;
    add_transfer(job, "upload", problem->batch->uploaded);
    self->first_kernel = job->stage_count;
    for (size_t i = 0; i < problem->stage_count; i++) {
        sweep_stage *stage = &job->stages[job->stage_count++];
        *stage = (sweep_stage){problem->stages[i].kernel_name, HONE_STAGE_KERNEL, 0};
        if (i == problem->batch->loop_stage) {
            stage->kind = HONE_STAGE_LOOP;
            TRY(count_iterations(self, &stage->iterations));
        }
    }
    add_transfer(job, "download", problem->batch->downloaded);
    return HONE_OK;
}

hone_status pipeline_open(pipeline *self, const batch_settings *settings,
                          const hone_config *config) {
    *self = (pipeline){.job = {.prepare = prepare, .run = run_stage, .context = self},
                       .settings = settings,
                       .config = config};
    TRY(pipeline_step(settings, config, &self->job.step));
    TRY(specify_launch(self, self->job.step));
    TRY(list_stages(self));
    if (settings->proxy) {
        return settings->proxy->open(self);
    }
    TRY(queue_create_timed(settings->device, &self->queue));
    return build(self);
}

void pipeline_close(pipeline *self) {
    if (self->settings->proxy) {
        self->settings->proxy->close(self);
    }
    release_buffers(self);
    free(self->options);
    launch_spec_free(&self->spec);
    instance_release(self->sized);
    hone_program_release(self->program);
    hone_queue_release(self->queue);
}

double pipeline_searched_iterations(const pipeline *self) {
    const hone_problem *problem = self->settings->problem;
    const size_t count = problem->batch->count_argument;
    return count == SIZE_MAX ? 0
                             : element_load(problem->arguments[count].type,
                                            self->spec.arguments[count].scalar, 0);
}
