#include "batch/pipeline.h"

#include "base/clock.h"
#include "problem/fill.h"
#include "problem/scope.h"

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

/* An operating system grants more than it has, and then kills; so the sweep does not find out. */
static hone_status check_room(const pipeline *line) {
    const hone_problem *problem = line->settings->problem;
    const hone_device *device = line->settings->device;
    double on_device = 0;
    double on_host = 0;
    for (size_t i = 0; i < problem->argument_count; i++) {
        const double bytes = (double)line->spec.arguments[i].bytes;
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

static void release_buffer(pipeline *line, size_t index) {
    hone_buffer_release(line->buffers[index]);
    free(line->inputs[index]);
    line->bindings[index].buffer = line->buffers[index] = NULL;
    line->bindings[index].input = line->inputs[index] = NULL;
    line->room[index] = 0;
}

/* After a failure too, or the size before it might no longer fit. */
static void release_buffers(pipeline *line) {
    for (size_t i = 0; i < PROBLEM_MAX_ARGUMENTS; i++) {
        release_buffer(line, i);
    }
    free(line->downloads);
    line->downloads = NULL;
    line->download_room = 0;
}

static hone_status grow_buffer(pipeline *line, size_t index, size_t bytes) {
    const hone_problem *problem = line->settings->problem;
    release_buffer(line, index);
    TRY(hone_buffer_create(line->queue, bytes, &line->buffers[index]));
    line->room[index] = bytes;
    if (is_input(&problem->arguments[index]) || problem->batch->uploaded[index]) {
        line->inputs[index] = calloc(bytes, 1);
        return line->inputs[index] ? HONE_OK : FAIL_MEMORY();
    }
    /* Drivers allocate at the first use, which must not be a timed one. */
    return hone_buffer_fill(line->queue, line->buffers[index], 0, bytes, "", 1);
}

static hone_status provide_buffer(pipeline *line, size_t index) {
    const hone_problem *problem = line->settings->problem;
    const problem_argument *argument = &problem->arguments[index];
    const size_t bytes = line->spec.arguments[index].bytes;
    const bool grows = !line->buffers[index] || bytes > line->room[index];
    TRY(grows ? grow_buffer(line, index, bytes > 0 ? bytes : 1) : HONE_OK);
    if (is_input(argument) && bytes > 0 && (grows || fill_follows_size(problem, &argument->fill))) {
        TRY(fill_data(line->sized, index, &argument->fill, line->inputs[index], bytes));
        TRY(hone_buffer_write(line->queue, line->buffers[index], 0, line->inputs[index], bytes));
    }

    if (problem->batch->downloaded[index] && bytes > line->download_room) {
        free(line->downloads);
        line->downloads = malloc(bytes);
        line->download_room = line->downloads ? bytes : 0;
        if (!line->downloads) {
            return FAIL_MEMORY();
        }
        return hone_buffer_read(line->queue, line->buffers[index], 0, line->downloads, bytes);
    }
    return HONE_OK;
}

static hone_status lay_out(pipeline *line, uint64_t items) {
    launch_spec_free(&line->spec);
    instance_release(line->sized);
    TRY(pipeline_instance(line->settings, items, &line->sized));
    TRY(instance_launch_spec(line->sized, line->config, hone_device_backend(line->settings->device),
                             &line->spec));
    value_index point[SPACE_MAX_PARAMETERS];
    bool valid = false;
    const char *broken = "";
    (void)space_point(instance_space(line->sized), line->config, point);
    TRY(space_check(instance_space(line->sized), point, &valid, &broken));
    return valid ? HONE_OK
                 : FAIL(HONE_ERROR_INPUT, "%s breaks the condition %s",
                        hone_config_text(line->config), broken);
}

/* Options differ between sizes only where the grid is a macro. */
static hone_status build(pipeline *line) {
    if (line->options && strcmp(line->options, line->spec.recipe.options) == 0) {
        return HONE_OK;
    }
    hone_program_release(line->program);
    free(line->options);
    line->program = NULL;
    line->options = NULL;
    line->warmed = false;
    pipeline_announce(line, ACTIVITY_BUILD);
    TRY(program_build(line->queue, &line->spec.recipe, NULL, &line->program));
    pipeline_announce(line, ACTIVITY_HOUSEKEEPING);
    line->options = strdup(line->spec.recipe.options);
    return line->options ? HONE_OK : FAIL_MEMORY();
}

static hone_status set_up(pipeline *line, uint64_t items) {
    TRY(lay_out(line, items));
    TRY(check_room(line));
    TRY(build(line));
    for (size_t i = 0; i < line->spec.argument_count; i++) {
        const problem_argument *argument = &line->settings->problem->arguments[i];
        TRY(is_buffer(argument) ? provide_buffer(line, i) : HONE_OK);
        line->bindings[i] =
            (argument_binding){argument->name,   argument->type,  argument->memory,
                               line->buffers[i], line->inputs[i], line->spec.arguments[i].bytes};
    }
    TRY(binder_write_symbols(line->queue, line->program, &line->spec, line->bindings));
    return hone_queue_finish(line->queue);
}

/* A size that the problem's own types or conditions cannot take is too large as well. */
static hone_status prepare(uint64_t items, double *milliseconds, void *context) {
    pipeline *line = context;
    const double start = clock_seconds();
    hone_status status = set_up(line, items);
    *milliseconds = (clock_seconds() - start) * 1e3;
    memset(line->launched, false, sizeof line->launched);
    status = status == HONE_OK ? pipeline_warm(line) : status;
    if (status != HONE_OK) {
        release_buffers(line);
    }
    return status == HONE_ERROR_INPUT && items > line->job.step ? HONE_ERROR_LAUNCH : status;
}

static hone_status run_stage(const hone_stage_call *call, double *milliseconds, void *context) {
    pipeline *line = context;
    if (line->settings->interrupt && *line->settings->interrupt) {
        return FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
    }
    const hone_status status = pipeline_launch(line, call, milliseconds);
    if (status != HONE_OK) {
        release_buffers(line);
    }
    return status;
}

static hone_status count_iterations(const pipeline *line, uint64_t *iterations) {
    const hone_problem *problem = line->settings->problem;
    const problem_batch *batch = problem->batch;
    scope names;
    size_t count = 0;
    scope_open(&names, line->sized, NULL);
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

static hone_status list_stages(pipeline *line) {
    const hone_problem *problem = line->settings->problem;
    sweep_job *job = &line->job;
    add_transfer(job, "upload", problem->batch->uploaded);
    line->first_kernel = job->stage_count;
    for (size_t i = 0; i < problem->stage_count; i++) {
        sweep_stage *stage = &job->stages[job->stage_count++];
        *stage = (sweep_stage){problem->stages[i].kernel_name, HONE_STAGE_KERNEL, 0};
        if (i == problem->batch->loop_stage) {
            stage->kind = HONE_STAGE_LOOP;
            TRY(count_iterations(line, &stage->iterations));
        }
    }
    add_transfer(job, "download", problem->batch->downloaded);
    return HONE_OK;
}

hone_status pipeline_open(pipeline *line, const batch_settings *settings,
                          const hone_config *config) {
    *line = (pipeline){.job = {.prepare = prepare, .run = run_stage, .context = line},
                       .settings = settings,
                       .config = config};
    TRY(pipeline_step(settings, config, &line->job.step));
    TRY(lay_out(line, line->job.step));
    TRY(list_stages(line));
    if (settings->proxy) {
        return settings->proxy->open(line);
    }
    TRY(queue_create_timed(settings->device, &line->queue));
    return build(line);
}

void pipeline_close(pipeline *line) {
    if (line->settings->proxy) {
        line->settings->proxy->close(line);
    }
    release_buffers(line);
    free(line->options);
    launch_spec_free(&line->spec);
    instance_release(line->sized);
    hone_program_release(line->program);
    hone_queue_release(line->queue);
}

double pipeline_searched_iterations(const pipeline *line) {
    const hone_problem *problem = line->settings->problem;
    const size_t count = problem->batch->count_argument;
    return count == SIZE_MAX ? 0
                             : element_load(problem->arguments[count].type,
                                            line->spec.arguments[count].scalar, 0);
}
