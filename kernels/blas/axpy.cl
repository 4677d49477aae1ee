/* axpy, scal, copy and swap. A group takes one tile: UNROLL runs of GROUP packs. */
#include "pack.h"

/* As src/blas/level1.c numbers them. */
#define AXPY 0
#define SCAL 1
#define COPY 2
#define SWAP 3

#define RUN (GROUP * PACK)
#define NARROW_RUNS 1

INLINE void update(bool wide, int operation, int64_t start, int64_t n, number alpha,
                   GLOBAL element *x, int64_t x_step, GLOBAL element *y, int64_t y_step) {
    share mine[UNROLL];
    pack xs[UNROLL], ys[UNROLL];
    EACH_RUN(u, wide) {
        mine[u] = further(share_of(wide, start, (int)get_local_id(0), GROUP, n), u * RUN);
        xs[u] = load_once(wide, x, x_step, only_if(operation != SCAL, mine[u]));
        ys[u] = load_once(wide, y, y_step, only_if(operation != COPY, mine[u]));
    }
    EACH_RUN(u, wide) {
        pack result = xs[u];
        if (operation == AXPY) {
            result =
                narrow_pack(multiply_add_all(all_of(alpha), widen_pack(xs[u]), widen_pack(ys[u])));
        } else if (operation == SCAL) {
            result = narrow_pack(multiply_all(alpha, widen_pack(ys[u])));
        }
        store(wide, x, x_step, only_if(operation == SWAP, mine[u]), ys[u]);
        store(wide, y, y_step, mine[u], result);
    }
}

OVERLAPPING(axpy)
KERNEL FOR_GROUP(GROUP, 1, 1)
void axpy(int operation, int64_t n, number alpha, GLOBAL element *x, int64_t x_offset,
          int64_t x_step, GLOBAL element *y, int64_t y_offset, int64_t y_step) {
    AWAIT_TURN();
    x += x_offset;
    y += y_offset;
    const int64_t start = (int64_t)get_group_id(0) * (UNROLL * RUN);
    if (is_packed(x, x_step) && is_packed(y, y_step) && has_whole_packs(start, UNROLL * RUN, n)) {
        update(true, operation, start, n, alpha, x, 1, y, 1);
    } else {
        HONE_UNROLL(1)
        for (int u = 0; u < UNROLL; u++) {
            update(false, operation, start + u * RUN, n, alpha, x, x_step, y, y_step);
        }
    }
}
