/* hone_plan_launch: all of a plan's stages, with what the caller leaves out filled in. */
#include "plan/plan.h"

#include "device/queue_scratch.h"
#include "problem/problem.h"

typedef struct plan_launch {
    const hone_plan *plan;
    hone_queue *queue;
    const hone_argument *given;
    hone_argument bound[PROBLEM_MAX_ARGUMENTS];
    size_t scratch_bytes[PROBLEM_MAX_ARGUMENTS], scratch_count;
    size_t scratch_arguments[PROBLEM_MAX_ARGUMENTS];
} plan_launch;

static hone_status blame(const hone_plan *plan, size_t index) {
    const char *name = plan->spec.arguments[index].name;
    return FAIL_WITHIN(HONE_ERROR_ARGUMENT, "%s: argument %zu (%s)",
                       hone_problem_name(plan->problem), index, name ? name : "unnamed");
}

static bool is_passed(const launch_spec *spec, size_t index) {
    for (size_t stage = 0; stage < spec->stage_count; stage++) {
        for (size_t i = 0; i < spec->stages[stage].argument_count; i++) {
            if (spec->stages[stage].arguments[i] == index) {
                return true;
            }
        }
    }
    return false;
}

static hone_status fill_in(plan_launch *run, size_t index) {
    const problem_argument *argument = &run->plan->problem->arguments[index];
    const launch_spec_argument *own = &run->plan->spec.arguments[index];
    const size_t bytes = own->bytes > 0 ? own->bytes : 1; /* OpenCL refuses none */
    if (own->scalar) {
        run->bound[index] = (hone_argument){NULL, own->scalar, own->bytes};
    } else if (argument->memory == MEMORY_LOCAL) {
        run->bound[index] = (hone_argument){.bytes = bytes};
    } else if (argument->scratch && argument->image.kind == IMAGE_NONE) {
        run->scratch_arguments[run->scratch_count] = index;
        run->scratch_bytes[run->scratch_count++] = bytes;
    } else if (argument->copied_to_symbol || is_passed(&run->plan->spec, index)) {
        hone_set_error_message("it must be given");
        return blame(run->plan, index);
    }
    return HONE_OK;
}

/* After an even number of launches a result lies in the other buffer of its pair. */
static bool is_misplaced(const hone_plan *plan, size_t index) {
    return plan->problem->arguments[index].output &&
           launch_spec_holder(&plan->spec, index) != index;
}

static hone_status bind_all(plan_launch *run, const hone_argument *arguments, size_t count) {
    const launch_spec *spec = &run->plan->spec;
    for (size_t i = 0; i < spec->argument_count; i++) {
        const hone_argument given = run->bound[i] = i < count ? arguments[i] : (hone_argument){0};
        if (!given.buffer && !given.value && !given.bytes) {
            TRY(fill_in(run, i));
        } else if (given.buffer && !run->plan->problem->arguments[i].image.kind &&
                   hone_buffer_bytes(given.buffer) < spec->arguments[i].bytes) {
            hone_set_error_message("it has %zu bytes, and needs %zu",
                                   hone_buffer_bytes(given.buffer), spec->arguments[i].bytes);
            return blame(run->plan, i);
        } else if (given.value && spec->arguments[i].scalar &&
                   given.bytes != spec->arguments[i].bytes) {
            /* Not every driver checks this, and the kernel would read past the value. */
            hone_set_error_message("its value has %zu bytes, and needs %zu", given.bytes,
                                   spec->arguments[i].bytes);
            return blame(run->plan, i);
        }
        if (!given.buffer && is_misplaced(run->plan, i)) {
            hone_set_error_message("it is swapped, so it must be a hone_buffer");
            return blame(run->plan, i);
        }
    }
    return HONE_OK;
}

static hone_status fill_symbols(const plan_launch *run) {
    const launch_spec *spec = &run->plan->spec;
    for (size_t symbol = 0; symbol < spec->recipe.symbol_count; symbol++) {
        size_t index = 0;
        TRY(problem_argument_index(run->plan->problem, spec->recipe.symbol_names[symbol], &index));
        hone_argument given = run->bound[index];
        given.bytes = given.buffer ? spec->arguments[index].bytes : given.bytes;
        TRY(program_send_symbol(run->queue, shared_program_built(run->plan->program), symbol,
                                &given));
    }
    return HONE_OK;
}

/* By now `bound` has the buffer that each name means, and `given` the one that the caller reads. */
static hone_status copy_results_back(const plan_launch *run) {
    for (size_t i = 0; i < run->plan->spec.argument_count; i++) {
        const launch_spec_argument *own = &run->plan->spec.arguments[i];
        if (is_misplaced(run->plan, i)) {
            const hone_buffer *result = run->bound[i].buffer;
            hone_buffer *to = (hone_buffer *)run->given[i].buffer;
            REQUIRE(result != NULL);
            TRY(own->image.kind != IMAGE_NONE
                    ? image_duplicate(run->queue, to, result, own->image.size)
                    : hone_buffer_copy(run->queue, to, 0, result, 0,
                                       own->bytes > 0 ? own->bytes : hone_buffer_bytes(to)));
        }
    }
    return HONE_OK;
}

static hone_status launch_stages(hone_buffer *const *scratch, void *context) {
    plan_launch *run = context;
    for (size_t i = 0; i < run->scratch_count; i++) {
        run->bound[run->scratch_arguments[i]].buffer = scratch[i];
    }
    TRY(fill_symbols(run));
    const launch_spec *spec = &run->plan->spec;
    for (size_t stage = 0; stage < spec->stage_count; stage++) {
        TRY(stage_launch(run->queue, hone_plan_kernel(run->plan, stage), &spec->stages[stage],
                         run->bound));
    }
    return copy_results_back(run);
}

hone_status hone_plan_launch(const hone_plan *plan, hone_queue *queue,
                             const hone_argument *arguments, size_t count) {
    REQUIRE(plan && queue && (arguments || count == 0));
    if (!plan->program) {
        return FAIL(HONE_ERROR_ARGUMENT, "the plan is not built; get it from hone_prepare");
    }
    if (count > plan->spec.argument_count) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s has %zu arguments, not %zu",
                    hone_problem_name(plan->problem), plan->spec.argument_count, count);
    }
    plan_launch run = {.plan = plan, .queue = queue, .given = arguments};
    TRY(bind_all(&run, arguments, count));
    return queue_with_scratch(queue, run.scratch_bytes, run.scratch_count, launch_stages, &run);
}
