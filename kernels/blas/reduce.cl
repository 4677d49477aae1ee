/* nrm2, asum, sum, and the searches amax, amin, max and min. Each group reduces one part of the
 * vector. If there are several groups, a second kernel merges their results. */
#include "group_sum.h"
#include "reduce_state.h"

INLINE tally scan(bool wide, int operation, int64_t begin, int64_t end, GLOBAL const element *x,
                  int64_t x_step, tally known) {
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
            known = add_squares(wide, known, values);
        } else if (IS_SEARCH(operation)) {
            known = search(wide, operation, known, values, first);
        } else {
            known = add_parts(wide, operation == ASUM, known, values);
        }
    }
    return known;
}

/* Work-item 0 receives the group's tally, merged always in the same order. */
INLINE tally merge_group(int operation, tally mine, LOCAL tally *room) {
#if GROUP > 1
    const int id = (int)get_local_id(0);
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        if (id >= reach && id < 2 * reach) {
            room[id] = mine;
        }
        BARRIER();
        if (id < reach) {
            mine = merge(operation, mine, room[id + reach]);
        }
    }
#endif
    return mine;
}

INLINE void answer(int operation, tally all, GLOBAL void *result, int64_t offset) {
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
                  int64_t x_step, GLOBAL tally *RESTRICT partial, GLOBAL void *RESTRICT result,
                  int64_t result_offset) {
    LOCAL_ARRAY tally room[GROUP];
    AWAIT_TURN();
    x += x_offset;
    const size_t part = get_group_id(0), parts = get_num_groups(0);
    const int64_t begin = cut(n, UNROLL * RUN, part, parts);
    const int64_t end = cut(n, UNROLL * RUN, part + 1, parts);
    const int64_t wide_end = is_packed(x, x_step) ? end - (end - begin) % PACK : begin;

    tally known = scan(true, operation, begin, wide_end, x, 1, empty_tally(operation));
    known = scan(false, operation, wide_end, end, x, x_step, known);
    known = merge_group(operation, known, room);
    if (get_local_id(0) == 0) {
        if (parts == 1) {
            answer(operation, known, result, result_offset);
        } else {
            partial[part] = known;
        }
    }
}

OVERLAPPING(reduce_total)
KERNEL FOR_GROUP(GROUP, 1, 1)
void reduce_total(int operation, int parts, GLOBAL const tally *RESTRICT partial,
                  GLOBAL void *RESTRICT result, int64_t result_offset) {
    LOCAL_ARRAY tally room[GROUP];
    AWAIT_TURN();
    tally known = empty_tally(operation);
    for (int start = (int)get_local_id(0); start < parts; start += 4 * GROUP) {
        tally some[4]; /* in flight together */
        UNROLLED
        for (int i = 0; i < 4; i++) {
            some[i] = partial[min(start + i * GROUP, parts - 1)];
        }
        UNROLLED
        for (int i = 0; i < 4; i++) {
            known = start + i * GROUP < parts ? merge(operation, known, some[i]) : known;
        }
    }
    known = merge_group(operation, known, room);
    if (get_local_id(0) == 0) {
        answer(operation, known, result, result_offset);
    }
}
