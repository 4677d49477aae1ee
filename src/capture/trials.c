#include "capture/trials.h"

#include "capture/problem_file.h"
#include "capture/run_problem.h"
#include "capture/run_program.h"

#include <inttypes.h>

enum {
    LEAST_TRIALS = 8,   /* each is a compilation */
    SHARED_TRIALS = 40, /* more, shared out by the kernels' device time */
    MOST_WORK_PER_ITEM = 128
};

static hone_status run_at(const problem_draft *draft, size_t index, const char *params,
                          const char *timeout) {
    TRY(draft_write_problem(draft));
    char size[SHAPE_TEXT_BYTES];
    shape_format(&draft->kernel->sizes[index].size, size);
    const hone_status status =
        program_run_is_interrupted()
            ? HONE_OK
            : run_problem(draft_problem_path(draft), draft->device, size, params, timeout);
    return program_run_is_interrupted() ? FAIL(HONE_ERROR_INTERRUPTED, "interrupted") : status;
}

hone_status draft_replay(const problem_draft *draft) {
    return run_at(draft, 0, "", NULL);
}

static bool replays_at_all_sizes(const problem_draft *draft) {
    bool replays = true;
    for (size_t i = 0; replays && i < draft->kernel->size_count; i++) {
        /* A kernel that follows poisoned indices may never end. */
        const captured_size *each = &draft->kernel->sizes[i];
        const double seconds = 2 + 10 * each->ms / 1000 / (double)each->launches;
        replays = run_at(draft, i, "", draft_format(draft, "%.0f", seconds)) == HONE_OK;
    }
    return replays;
}

/* For a buffer that the launch left as it was, and that is no pure output: a part of it may have
 * been written with what it held. If no output depends on it, it starts as random numbers, and is
 * compared with the default configuration's. */
static void try_as_partial_output(problem_draft *draft, json_t *argument) {
    json_t *captured = json_copy(argument);
    json_object_set_new(argument, "AccessType", json_string("ReadWrite"));
    json_object_set_new(argument, "FillType", json_string("Random"));
    json_object_set_new(argument, "FillValue", json_integer(100));
    json_object_del(argument, "DataSource");
    if (!replays_at_all_sizes(draft)) {
        json_object_clear(argument);
        json_object_update(argument, captured);
    }
    json_decref(captured);
}

static void try_as_pure_output(problem_draft *draft, json_t *argument) {
    json_t *access = json_incref(json_object_get(argument, "AccessType"));
    const bool unchanged = strcmp(json_string_value(access), "ReadOnly") == 0;
    json_object_set_new(argument, "AccessType", json_string("WriteOnly"));
    if (unchanged) {
        json_t *name = json_object_get(argument, "Name");
        json_array_append_new(draft->expected,
                              json_pack("{ss sO ss sO}", "Name",
                                        draft_format(draft, "%s.out", json_string_value(name)),
                                        "TargetName", name, "FillType", "BinaryRaw", "DataSource",
                                        json_object_get(argument, "DataSource")));
    }
    if (!replays_at_all_sizes(draft)) {
        json_object_set(argument, "AccessType", access);
        if (unchanged) {
            json_array_remove(draft->expected, json_array_size(draft->expected) - 1);
        }
        if (unchanged && json_array_size(draft->expected) > 0) {
            try_as_partial_output(draft, argument);
        }
    }
    json_decref(access);
}

void draft_find_pure_outputs(problem_draft *draft) {
    const kernel_facts *facts = &draft->facts;
    for (size_t i = 0, passed = 0; i < json_array_size(draft->arguments); i++) {
        json_t *argument = json_array_get(draft->arguments, i);
        if (json_is_false(json_object_get(argument, "Passed"))) {
            continue;
        }
        const size_t index = passed++;
        const recorded_kind kind = draft_launch(draft, 0)->arguments[index].kind;
        if ((kind == RECORDED_BUFFER || kind == RECORDED_IMAGE) &&
            !json_object_get(argument, "Alias") &&
            !(index < facts->argument_count && facts->arguments[index].read_only)) {
            try_as_pure_output(draft, argument);
        }
    }
}

typedef struct trial_state {
    problem_draft *draft;
    int left;
    bool asked[3], needs_all[3];
} trial_state;

static bool is_right_with(trial_state *state, const proposal *each, int64_t other) {
    problem_draft *draft = state->draft;
    /* A coefficient may have little effect on these data, and much on others. */
    draft->exact = !each->sounds_tunable;
    const bool right =
        other >= 1 && state->left-- > 0 &&
        run_at(draft, 0, draft_format(draft, "%s=%" PRId64, each->name, other), NULL) == HONE_OK;
    draft->exact = false;
    return right;
}

/* With sparse data half of the work-items may be idle, and then fewer would prove nothing. */
static bool needs_all_items(trial_state *state, size_t axis) {
    if (!state->asked[axis] && draft_launch(state->draft, 0)->global[axis] > 1) {
        state->asked[axis] = true;
        state->draft->halved_axis = (int)axis + 1;
        state->needs_all[axis] = draft_replay(state->draft) == HONE_ERROR_NO_RESULT;
        state->draft->halved_axis = 0;
    }
    return state->needs_all[axis];
}

/* Either the groups stay as many, as with one for each row, or the work-items do. */
static bool try_group(trial_state *state, proposal *each) {
    const int64_t other = each->captured % 2 == 0 ? each->captured / 2 : each->captured * 2;
    bool may_scale = other < each->captured;
    for (size_t axis = 0; axis < 3; axis++) {
        /* A value of 0, for a group that differs between sizes, can scale nothing. */
        may_scale = may_scale &&
                    (!each->sets_group[axis] ||
                     (!strstr(state->draft->group[axis], " or ") && needs_all_items(state, axis)));
    }
    for (size_t axis = 0; axis < 3; axis++) {
        each->scales_global[axis] = may_scale && each->sets_group[axis];
    }
    if (may_scale && is_right_with(state, each, other)) {
        return true;
    }
    memset(each->scales_global, 0, sizeof each->scales_global);
    return is_right_with(state, each, other);
}

/* Whether twice the value does the work with half of the work-items along an axis. */
static bool try_work_per_item(trial_state *state, proposal *each) {
    for (size_t axis = 0; axis < state->draft->kernel->dimensions; axis++) {
        if (state->left <= 0 || !needs_all_items(state, axis)) {
            continue;
        }
        each->scales_global[axis] = -1;
        if (is_right_with(state, each, each->captured * 2)) {
            each->least = (each->captured + 3) / 4;
            return true;
        }
        each->scales_global[axis] = 0;
    }
    return false;
}

static bool try_proposal(trial_state *state, proposal *each) {
    if (!each->is_macro && state->draft->driver_chose_group) {
        return true;
    }
    if (each->captured <= MOST_WORK_PER_ITEM && each->is_macro && each->most > each->captured &&
        (!proposal_sets_group(each) || state->draft->facts.required_group[0]) &&
        try_work_per_item(state, each)) {
        return true;
    }
    if (proposal_sets_group(each)) {
        return try_group(state, each);
    }
    return (each->most > each->captured && is_right_with(state, each, each->captured * 2)) ||
           (each->least < each->captured && is_right_with(state, each, each->captured / 2));
}

void draft_try_proposals(problem_draft *draft) {
    const double share = draft->program_ms > 0 ? draft->kernel->ms / draft->program_ms : 0;
    trial_state state = {.draft = draft, .left = LEAST_TRIALS + (int)(SHARED_TRIALS * share)};
    /* The likeliest first, in case the trials run out. */
    for (int rank = 2; rank >= 0; rank--) {
        for (proposal *each = draft->proposals; each < draft->proposals + draft->proposal_count;
             each++) {
            if ((proposal_sets_group(each) ? 2 : each->sounds_tunable) == rank &&
                each->least < each->most && !try_proposal(&state, each)) {
                each->least = each->most = each->captured;
                memset(each->scales_global, 0, sizeof each->scales_global);
            }
        }
    }
}
