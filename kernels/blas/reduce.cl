/* nrm2, asum, sum, and the searches amax, amin, max and min. Each group reduces one part of the
 * vector. If there are several groups, a second kernel merges their results. */
#include "group_sum.h"
#include "reduce_state.h"

INLINE reduce_state reduce_range(bool wide, int operation, int64_t begin, int64_t end,
                                 GLOBAL const element *x, int64_t x_step, reduce_state state) {
    HONE_UNROLL(1)
    for (int64_t start = begin; start < end; start += RUNS(wide) * RUN) {
        const share first = share_of(wide, start, (int)get_local_id(0), GROUP, end);
        pack xs[UNROLL];
        EACH_RUN(u, wide) {
            xs[u] = load_once(wide, x, x_step, further(first, u * RUN));
        }
        numbers values[UNROLL];
        EACH_RUN(u, wide) {
            values[u] = widen_pack(xs[u]);
        }
        if (operation == NRM2) {
            state = add_squares(wide, state, values);
        } else if (IS_SEARCH(operation)) {
            state = search(wide, operation, state, values, first);
        } else {
            state = add_parts(wide, operation == ASUM, state, values);
        }
    }
    return state;
}

/* Work-item 0 receives the group's result, merged in a fixed order. */
INLINE reduce_state merge_group(int operation, reduce_state mine, LOCAL reduce_state *scratch) {
#if GROUP > 1
    const int id = (int)get_local_id(0);
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        if (id >= reach && id < 2 * reach) {
            scratch[id] = mine;
        }
        BARRIER();
        if (id < reach) {
            mine = merge(operation, mine, scratch[id + reach]);
        }
    }
#endif
    return mine;
}

INLINE void write_result(int operation, reduce_state all, GLOBAL void *result, int64_t offset) {
    if (IS_SEARCH(operation)) {
        ((GLOBAL int64_t *)result)[offset] = all.tag;
    } else {
        ((GLOBAL real_element *)result)[offset] = NARROW_REAL(
            operation == NRM2 ? sqrt(all.value) * power_of_two((int)all.tag) : all.value);
    }
}

OVERLAPPING(reduce_parts)
KERNEL FOR_GROUP(GROUP, 1, 1)
void reduce_parts(int operation, int64_t n, GLOBAL const element *RESTRICT x, int64_t x_offset,
                  int64_t x_step, GLOBAL reduce_state *RESTRICT partial,
                  GLOBAL void *RESTRICT result, int64_t result_offset) {
    LOCAL_ARRAY reduce_state scratch[GROUP];
    AWAIT_TURN();
    x += x_offset;
    const size_t part = get_group_id(0), parts = get_num_groups(0);
    const int64_t begin = cut(n, UNROLL * RUN, part, parts);
    const int64_t end = cut(n, UNROLL * RUN, part + 1, parts);
    const int64_t wide_end = is_packed(x, x_step) ? end - (end - begin) % PACK : begin;

    reduce_state state =
        reduce_range(true, operation, begin, wide_end, x, 1, initial_state(operation));
    state = reduce_range(false, operation, wide_end, end, x, x_step, state);
    state = merge_group(operation, state, scratch);
    if (get_local_id(0) == 0) {
        if (parts == 1) {
            write_result(operation, state, result, result_offset);
        } else {
            partial[part] = state;
        }
    }
}

OVERLAPPING(reduce_total)
KERNEL FOR_GROUP(GROUP, 1, 1)
void reduce_total(int operation, int parts, GLOBAL const reduce_state *RESTRICT partial,
                  GLOBAL void *RESTRICT result, int64_t result_offset) {
    LOCAL_ARRAY reduce_state scratch[GROUP];
    AWAIT_TURN();
    reduce_state state = initial_state(operation);
    for (int start = (int)get_local_id(0); start < parts; start += 4 * GROUP) {
        reduce_state some[4]; /* in flight together */
        UNROLLED
        for (int i = 0; i < 4; i++) {
            some[i] = partial[min(start + i * GROUP, parts - 1)];
        }
        UNROLLED
        for (int i = 0; i < 4; i++) {
            state = start + i * GROUP < parts ? merge(operation, state, some[i]) : state;
        }
    }
    state = merge_group(operation, state, scratch);
    if (get_local_id(0) == 0) {
        write_result(operation, state, result, result_offset);
    }
}
