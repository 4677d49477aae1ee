#include "space/backtrack.h"

enum {
    STEPS_BEFORE_ESTIMATE = 10000000,
    STEPS_OF_ESTIMATE = 1000000,
    STEPS_IF_PROMISING = 80000000,
    STEPS_PER_VISIT = 2,
    MOST_MEMO_PARAMETERS = 14,
    MEMO_BYTES = 1 << 24, /* for all clauses together */
};

typedef enum memo_result {
    UNTESTED,
    FAILS,
    PASSES
} memo_result;

/* A clause's result for each choice of the parameters that it reads, filled in as they come up. */
typedef struct clause_memo {
    uint8_t *results; /* NULL where a table would not pay */
    size_t count;
    uint8_t parameters[MOST_MEMO_PARAMETERS];
    size_t strides[MOST_MEMO_PARAMETERS];
} clause_memo;

typedef struct backtracker {
    const variable_order *order;
    const backtrack_request *request;
    backtrack_result *result;
    assignment current;
    uint32_t digits[SPACE_MAX_PARAMETERS]; /* a value's index plus one, or 0 until it is chosen */
    clause_memo *memos;                    /* one for each clause */
    size_t memo_room;
    uint64_t visits, limit;
    bool limit_is_final;
    hone_status status;
} backtracker;

/* A clause that reads everything chosen before it never sees the same values twice. */
static hone_status prepare_memo(backtracker *state, size_t position, size_t depth, arena *pool) {
    const variable_order *order = state->order;
    const parameter_list *reads = &order->clauses[position].reads;
    if (reads->count >= depth || reads->count > MOST_MEMO_PARAMETERS) {
        return HONE_OK;
    }
    clause_memo *table = &state->memos[position];
    size_t bytes = 1;
    for (size_t earlier = depth; earlier-- > 0;) {
        const uint8_t parameter = order->sequence.at[earlier];
        if (memchr(reads->at, parameter, reads->count)) {
            table->parameters[table->count] = parameter;
            table->strides[table->count++] = bytes;
            bytes *= state->current.space->parameters[parameter].count + 1;
            if (bytes > state->memo_room / 2) {
                return HONE_OK;
            }
        }
    }
    state->memo_room -= bytes;
    table->results = arena_allocate(pool, bytes, 1);
    return table->results ? HONE_OK : FAIL_MEMORY();
}

/* The deepest clauses are tested most often, so they get the room first. */
static hone_status prepare_memos(backtracker *state, arena *pool) {
    const variable_order *order = state->order;
    state->memos = arena_allocate(pool, order->clause_count, sizeof *state->memos);
    REQUIRE_MEMORY(state->memos);
    for (size_t depth = order->sequence.count; depth > 0; depth--) {
        for (size_t i = order->due[depth]; i < order->due[depth + 1]; i++) {
            TRY(prepare_memo(state, i, depth, pool));
        }
    }
    return HONE_OK;
}

static inline bool passes(backtracker *state, size_t depth) {
    const variable_order *order = state->order;
    for (size_t i = order->due[depth]; i < order->horizon[depth]; i++) {
        state->current.work++;
        if (!variable_order_is_tested(order, depth, i)) {
            continue;
        }
        const clause_memo *table = &state->memos[i];
        uint8_t uncached = UNTESTED;
        uint8_t *known = &uncached;
        if (table->results) {
            known = table->results;
            for (size_t j = 0; j < table->count; j++) {
                known += table->strides[j] * state->digits[table->parameters[j]];
            }
            state->current.work += table->count;
        }
        if (*known == UNTESTED) {
            *known = variable_order_test(order, depth, i, &state->current) ? PASSES : FAILS;
        }
        if (*known == FAILS) {
            return false;
        }
    }
    return true;
}

/* Raises the limit on steps once, if an estimate says that the search can end in time. */
static bool raise_limit(backtracker *state) {
    if (state->limit_is_final) {
        return false;
    }
    state->limit_is_final = true;
    const search_tree_size size =
        variable_order_estimate(state->order, state->current.space, STEPS_OF_ESTIMATE);
    const double needed = (double)state->current.work * size.visits / (double)state->visits;
    if (needed > (double)state->request->work) {
        return false;
    }
    const uint64_t generous = (uint64_t)(needed * 2) + STEPS_IF_PROMISING;
    state->limit = generous < state->request->work ? generous : state->request->work;
    return true;
}

static hone_status record(backtracker *state) {
    const variable_order *order = state->order;
    backtrack_result *result = state->result;
    if (state->current.faulted && !state->request->first_only) {
        TRY(assignment_confirm(&state->current, order->clauses, order->clause_count));
    }
    if (state->request->first_only) {
        memcpy(result->first, state->current.point, sizeof result->first);
    }
    return ++result->count <= (double)state->request->most_rows
               ? variable_order_record(order, &state->current, &result->points)
               : HONE_OK;
}

/* False ends the search early. */
static bool visit(backtracker *state, size_t depth) {
    if (depth == state->order->sequence.count) {
        state->status = record(state);
        return state->status == HONE_OK && !state->request->first_only;
    }
    const size_t parameter = state->order->sequence.at[depth];
    const size_t count = state->current.space->parameters[parameter].count;
    for (size_t index = 0; index < count; index++) {
        state->visits++;
        state->current.work += STEPS_PER_VISIT;
        if (state->current.work > state->limit && !raise_limit(state)) {
            return false;
        }
        assignment_set(&state->current, parameter, index);
        state->digits[parameter] = (uint32_t)index + 1;
        if (passes(state, depth + 1) && !visit(state, depth + 1)) {
            return false;
        }
    }
    state->digits[parameter] = 0;
    return true;
}

hone_status backtrack(const hone_space *space, const variable_order *order,
                      const backtrack_request *request, backtrack_result *result) {
    *result = (backtrack_result){.points.width = order->parameters.count};
    backtracker state = {
        .order = order, .request = request, .result = result, .memo_room = MEMO_BYTES};
    state.limit_is_final = request->work <= STEPS_BEFORE_ESTIMATE;
    state.limit = state.limit_is_final ? request->work : STEPS_BEFORE_ESTIMATE;
    assignment_start(&state.current, space, NULL);
    arena pool = {0};
    state.status = prepare_memos(&state, &pool);
    if (state.status == HONE_OK) {
        result->complete = !passes(&state, 0) || visit(&state, 0);
    }
    arena_free(&pool);
    result->work = state.current.work;
    result->listed = result->complete && result->count <= (double)request->most_rows;
    if (result->listed) {
        state.status = point_table_sort(&result->points);
    }
    if (!result->listed || state.status != HONE_OK) {
        point_table_free(&result->points);
    }
    return state.status;
}
