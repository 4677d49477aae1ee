#include "space/backtrack.h"

enum {
    STEPS_BEFORE_REVIEW = 10000000,
    STEPS_OF_REVIEW = 1000000,
    STEPS_IF_PROMISING = 80000000,
    STEPS_PER_VISIT = 2,
    MOST_MEMO_PARAMETERS = 14,
    MEMO_BYTES = 1 << 24, /* for all clauses together */
};

typedef enum visit_result {
    UNTESTED,
    FAILS,
    PASSES
} visit_result;

/* A clause's verdict for each choice of the parameters that it reads, filled in as they come up. */
typedef struct memo {
    uint8_t *measurements; /* NULL where a table would not pay */
    size_t count;
    uint8_t parameters[MOST_MEMO_PARAMETERS];
    size_t strides[MOST_MEMO_PARAMETERS];
} memo;

typedef struct walk {
    const variable_order *path;
    const backtrack_request *request;
    backtrack_result *result;
    point_test attempt;
    uint32_t digits[SPACE_MAX_PARAMETERS]; /* a value's index plus one, or 0 until it is chosen */
    memo *memos;                           /* one for each clause */
    size_t memo_room;
    uint64_t visits, limit;
    bool reviewed;
    hone_status status;
} walk;

/* A clause that reads everything chosen before it never sees the same values twice. */
static hone_status prepare_memo(walk *state, size_t position, size_t depth, arena *pool) {
    const variable_order *path = state->path;
    const parameter_list *reads = &path->clauses[position].reads;
    if (reads->count >= depth || reads->count > MOST_MEMO_PARAMETERS) {
        return HONE_OK;
    }
    memo *table = &state->memos[position];
    size_t bytes = 1;
    for (size_t turn = depth; turn-- > 0;) {
        const uint8_t parameter = path->order.at[turn];
        if (memchr(reads->at, parameter, reads->count)) {
            table->parameters[table->count] = parameter;
            table->strides[table->count++] = bytes;
            bytes *= state->attempt.space->parameters[parameter].count + 1;
            if (bytes > state->memo_room / 2) {
                return HONE_OK;
            }
        }
    }
    state->memo_room -= bytes;
    table->measurements = arena_allocate(pool, bytes, 1);
    return table->measurements ? HONE_OK : FAIL_MEMORY();
}

/* The deepest clauses are tested most often, so they get the room first. */
static hone_status prepare_memos(walk *state, arena *pool) {
    const variable_order *path = state->path;
    state->memos = arena_allocate(pool, path->clause_count, sizeof *state->memos);
    if (!state->memos) {
        return FAIL_MEMORY();
    }
    for (size_t depth = path->order.count; depth > 0; depth--) {
        for (size_t i = path->due[depth]; i < path->due[depth + 1]; i++) {
            TRY(prepare_memo(state, i, depth, pool));
        }
    }
    return HONE_OK;
}

static inline bool passes(walk *state, size_t depth) {
    const variable_order *path = state->path;
    for (size_t i = path->due[depth]; i < path->horizon[depth]; i++) {
        state->attempt.work++;
        if (!variable_order_tests(path, depth, i)) {
            continue;
        }
        const memo *table = &state->memos[i];
        uint8_t unkept = UNTESTED;
        uint8_t *known = &unkept;
        if (table->measurements) {
            known = table->measurements;
            for (size_t j = 0; j < table->count; j++) {
                known += table->strides[j] * state->digits[table->parameters[j]];
            }
            state->attempt.work += table->count;
        }
        if (*known == UNTESTED) {
            *known = variable_order_test(path, depth, i, &state->attempt) ? PASSES : FAILS;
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
    const variable_order_size size =
        variable_order_estimate(state->path, state->attempt.space, STEPS_OF_REVIEW);
    const double needed = (double)state->attempt.work * size.visits / (double)state->visits;
    if (needed > (double)state->request->work) {
        return false;
    }
    const uint64_t generous = (uint64_t)(needed * 2) + STEPS_IF_PROMISING;
    state->limit = generous < state->request->work ? generous : state->request->work;
    return true;
}

static hone_status record(walk *state) {
    const variable_order *path = state->path;
    backtrack_result *result = state->result;
    if (state->attempt.faulted && !state->request->first_only) {
        TRY(point_test_confirm(&state->attempt, path->clauses, path->clause_count));
    }
    if (state->request->first_only) {
        memcpy(result->first, state->attempt.point, sizeof result->first);
    }
    return ++result->count <= (double)state->request->most_rows
               ? variable_order_record(path, &state->attempt, &result->points)
               : HONE_OK;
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
        point_test_set(&state->attempt, parameter, index);
        state->digits[parameter] = (uint32_t)index + 1;
        if (passes(state, depth + 1) && !visit(state, depth + 1)) {
            return false;
        }
    }
    state->digits[parameter] = 0;
    return true;
}

hone_status backtrack(const hone_space *space, const variable_order *path,
                      const backtrack_request *request, backtrack_result *result) {
    *result = (backtrack_result){.points.width = path->parameters.count};
    walk state = {.path = path, .request = request, .result = result, .memo_room = MEMO_BYTES};
    state.reviewed = request->work <= STEPS_BEFORE_REVIEW;
    state.limit = state.reviewed ? request->work : STEPS_BEFORE_REVIEW;
    point_test_start(&state.attempt, space, NULL);
    arena pool = {0};
    state.status = prepare_memos(&state, &pool);
    if (state.status == HONE_OK) {
        result->complete = !passes(&state, 0) || visit(&state, 0);
    }
    arena_free(&pool);
    result->work = state.attempt.work;
    result->listed = result->complete && result->count <= (double)request->most_rows;
    if (result->listed) {
        state.status = rows_sort(&result->points);
    }
    if (!result->listed || state.status != HONE_OK) {
        rows_free(&result->points);
    }
    return state.status;
}
