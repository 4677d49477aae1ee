/* dot, dotu and dotc. Each group sums one stretch of the vectors, and a second kernel sums the
 * groups' totals, unless there is only one. */
#include "group_sum.h"
#include "pack.h"

#define RUN (GROUP * PACK)
#define NARROW_RUNS 1

INLINE numbers accumulate(bool wide, int64_t begin, int64_t end, bool conjugate_x,
                          GLOBAL const element *x, int64_t x_step, GLOBAL const element *y,
                          int64_t y_step, numbers sums) {
    HONE_UNROLL(1)
    for (int64_t start = begin; start < end; start += RUNS(wide) * RUN) {
        pack xs[UNROLL], ys[UNROLL];
        EACH_RUN(u, wide) {
            const share mine =
                further(share_of(wide, start, (int)get_local_id(0), GROUP, end), u * RUN);
            xs[u] = load_once(wide, x, x_step, mine);
            ys[u] = load_once(wide, y, y_step, mine);
        }
        EACH_RUN(u, wide) {
            sums = multiply_add_all(conjugate_all_if(conjugate_x, widen_pack(xs[u])),
                                    widen_pack(ys[u]), sums);
        }
    }
    return sums;
}

OVERLAPPING(dot_parts)
KERNEL FOR_GROUP(GROUP, 1, 1)
void dot_parts(int64_t n, int conjugate_x, GLOBAL const element *RESTRICT x, int64_t x_offset,
               int64_t x_step, GLOBAL const element *RESTRICT y, int64_t y_offset, int64_t y_step,
               GLOBAL number *RESTRICT partial, GLOBAL element *RESTRICT result,
               int64_t result_offset) {
    LOCAL_ARRAY number room[GROUP];
    AWAIT_TURN();
    x += x_offset;
    y += y_offset;
    const size_t part = get_group_id(0), parts = get_num_groups(0);
    const int64_t begin = cut(n, UNROLL * RUN, part, parts);
    const int64_t end = cut(n, UNROLL * RUN, part + 1, parts);
    const int64_t wide_end =
        is_packed(x, x_step) && is_packed(y, y_step) ? end - (end - begin) % PACK : begin;

    numbers sums = accumulate(true, begin, wide_end, conjugate_x, x, 1, y, 1, all_of(ZERO));
    sums = accumulate(false, wide_end, end, conjugate_x, x, x_step, y, y_step, sums);
    number sum = sum_of(sums);
    fold_neighbours(&sum, 1, GROUP, room);
    if (get_local_id(0) == 0) {
        if (parts == 1) {
            result[result_offset] = narrow(sum);
        } else {
            partial[part] = sum;
        }
    }
}

OVERLAPPING(dot_total)
KERNEL FOR_GROUP(GROUP, 1, 1)
void dot_total(int parts, GLOBAL const number *RESTRICT partial, GLOBAL element *RESTRICT result,
               int64_t result_offset) {
    LOCAL_ARRAY number room[GROUP];
    AWAIT_TURN();
    number sum = ZERO;
    HONE_UNROLL(16)
    for (int part = (int)get_local_id(0); part < parts; part += GROUP) {
        sum = add(sum, partial[part]);
    }
    fold_neighbours(&sum, 1, GROUP, room);
    if (get_local_id(0) == 0) {
        result[result_offset] = narrow(sum);
    }
}
