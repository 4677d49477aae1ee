#include "space/walk.h"

enum {
    STEPS_BEFORE_REVIEW = 10000000,
    STEPS_OF_REVIEW = 1000000,
    STEPS_IF_PROMISING = 80000000,
    STEPS_PER_VISIT = 2,
    MEMO_BYTES = 1 << 24, /* for all clauses together */
};

typedef enum verdict {
    UNTESTED,
    FAILS,
    PASSES
} verdict;

typedef struct walk {
    const route *path;
    const walk_request *request;
    walk_result *result;
    trial attempt;
    uint8_t **memos; /* for each clause NULL, or a verdict for each choice of what it reads */
    uint64_t visits, limit;
    bool reviewed;
    hone_status status;
} walk;

/* A clause that reads everything chosen before it never sees the same values twice. */
static hone_status allocate_memos(walk *state, arena *pool) {
    const route *path = state->path;
    state->memos = arena_allocate(pool, path->clause_count, sizeof *state->memos);
    if (!state->memos) {
        return FAIL_MEMORY();
    }
    double room = MEMO_BYTES;
    for (size_t depth = path->order.count; depth > 0; depth--) {
        for (size_t i = path->due[depth]; i < path->due[depth + 1]; i++) {
            const parameter_list *reads = &path->clauses[i].reads;
            double bytes = 1;
            for (size_t j = 0; j < reads->count; j++) {
                bytes *= (double)state->attempt.space->parameters[reads->at[j]].count;
            }
            if (reads->count < depth && bytes <= room / 2) {
                room -= bytes;
                state->memos[i] = arena_allocate(pool, (size_t)bytes, 1);
                if (!state->memos[i]) {
                    return FAIL_MEMORY();
                }
            }
        }
    }
    return HONE_OK;
}

static bool passes(walk *state, size_t depth) {
    trial *attempt = &state->attempt;
    for (size_t i = state->path->due[depth]; i < state->path->due[depth + 1]; i++) {
        const clause *part = &state->path->clauses[i];
        uint8_t unkept = UNTESTED;
        uint8_t *known = &unkept;
        if (state->memos[i]) {
            size_t cell = 0;
            for (size_t j = 0; j < part->reads.count; j++) {
                const size_t parameter = part->reads.at[j];
                cell = cell * attempt->space->parameters[parameter].count + attempt->point[parameter];
            }
            known = &state->memos[i][cell];
            attempt->work += part->reads.count;
        }
        if (*known == UNTESTED) {
            *known = trial_passes(attempt, part) ? PASSES : FAILS;
        }
        if (*known == FAILS) {
            return false;
        }
    }
    return true;
}

/* Called at the limit: raises it once, if an estimate says that the walk can end in time. */
static bool review(walk *state) {
    if (state->reviewed) {
        return false;
    }
    state->reviewed = true;
    const route_size size = route_estimate(state->path, state->attempt.space, STEPS_OF_REVIEW);
    const double needed = (double)state->attempt.work * size.visits / (double)state->visits;
    if (needed > (double)state->request->work) {
        return false;
    }
    const uint64_t generous = (uint64_t)(needed * 2) + STEPS_IF_PROMISING;
    state->limit = generous < state->request->work ? generous : state->request->work;
    return true;
}

static hone_status record(walk *state) {
    const route *path = state->path;
    walk_result *result = state->result;
    if (state->attempt.faulted && !state->request->first_only) {
        TRY(trial_confirm(&state->attempt, path->clauses, path->clause_count));
    }
    if (++result->count <= state->request->most_rows) {
        value_index *row = NULL;
        TRY(rows_add(&result->points, &row));
        for (size_t i = 0; i < path->parameters.count; i++) {
            row[i] = state->attempt.point[path->parameters.at[i]];
        }
    }
    return HONE_OK;
}

/* False ends the walk early. */
static bool visit(walk *state, size_t depth) {
    if (depth == state->path->order.count) {
        state->status = record(state);
        return state->status == HONE_OK && !state->request->first_only;
    }
    const size_t parameter = state->path->order.at[depth];
    const size_t count = state->attempt.space->parameters[parameter].count;
    for (size_t index = 0; index < count; index++) {
        state->visits++;
        state->attempt.work += STEPS_PER_VISIT;
        if (state->attempt.work > state->limit && !review(state)) {
            return false;
        }
        trial_set(&state->attempt, parameter, index);
        if (passes(state, depth + 1) && !visit(state, depth + 1)) {
            return false;
        }
    }
    return true;
}

hone_status walk_route(const hone_space *space, const route *path, const walk_request *request,
                       walk_result *result) {
    *result = (walk_result){.points.width = path->parameters.count};
    walk state = {.path = path, .request = request, .result = result};
    state.reviewed = request->work <= STEPS_BEFORE_REVIEW;
    state.limit = state.reviewed ? request->work : STEPS_BEFORE_REVIEW;
    trial_start(&state.attempt, space, NULL);
    arena pool = {0};
    state.status = allocate_memos(&state, &pool);
    if (state.status == HONE_OK) {
        result->complete = !passes(&state, 0) || visit(&state, 0);
    }
    arena_free(&pool);
    result->work = state.attempt.work;
    result->listed = result->complete && result->count <= request->most_rows;
    if (result->listed) {
        state.status = rows_sort(&result->points);
    }
    if (!result->listed || state.status != HONE_OK) {
        rows_free(&result->points);
    }
    return state.status;
}
