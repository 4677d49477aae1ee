/* rot, rotm, had, scal_real and axpy_batched. A group takes one tile: UNROLL runs of GROUP packs.
 * The second axis of the grid counts the items of a batch. */
#include "complex_parts.h"
#include "pack.h"

/* As src/blas/elementwise.c numbers them. */
#define HAD 0       /* z = alpha x y + beta z */
#define ROT 1       /* alpha is c, and beta is s */
#define ROTM 2      /* z holds the parameters */
#define SCAL_REAL 3 /* of y */
#define AXPY 4      /* z holds the items */

#define RUN (GROUP * PACK)
#define NARROW_RUNS 1

typedef struct item {
    int64_t offset_x, offset_y;
    number alpha ALIGNED(16);
} item;

/* (x, y) = (h11 x + h12 y + twist i y, h21 x + h22 y + twist i x) */
typedef struct rotation {
    real h11, h21, h12, h22, twist;
} rotation;

INLINE numbers scale_all(real factor, numbers values) {
#if CPU
    values.parts *= factor;
#else
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = scale(factor, values.at[i]);
    }
#endif
    return values;
}

/* Real factors keep an infinite part from spoiling the other part. */
INLINE pack rotated(real own_factor, pack own, real other_factor, real twist, pack other) {
    numbers sums = scale_all(own_factor, widen_pack(own));
    const numbers others = widen_pack(other);
#if CPU
    sums.parts += other_factor * others.parts;
#else
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        sums.at[i] = add(sums.at[i], scale(other_factor, others.at[i]));
    }
#endif
    if (IS_COMPLEX && twist != 0) {
        sums = multiply_add_all(all_of(make_number(0, twist)), others, sums);
    }
    return narrow_pack(sums);
}

INLINE pack product(number alpha, pack x, pack y, number beta, pack z) {
    const numbers kept = is_one(beta) ? widen_pack(z) : multiply_all(beta, widen_pack(z));
    return narrow_pack(multiply_add_all(multiply_all(alpha, widen_pack(x)), widen_pack(y), kept));
}

INLINE void update(bool wide, int operation, int64_t start, int64_t n, number alpha, number beta,
                   rotation h, GLOBAL element *x, int64_t x_step, GLOBAL element *y, int64_t y_step,
                   GLOBAL element *z, int64_t z_step) {
    const bool rotates = operation == ROT || operation == ROTM;
    const bool reads = operation != HAD || !is_zero(alpha);
    const share first = share_of(wide, start, (int)get_local_id(0), GROUP, n);
    pack xs[UNROLL], ys[UNROLL], zs[UNROLL];
    EACH_RUN(u, wide) {
        const share mine = further(first, u * RUN);
        xs[u] = load_once(wide, x, x_step, only_if(reads && operation != SCAL_REAL, mine));
        ys[u] = load_once(wide, y, y_step, only_if(reads, mine));
        zs[u] = load_once(wide, z, z_step, only_if(operation == HAD && !is_zero(beta), mine));
    }
    EACH_RUN(u, wide) {
        const share mine = further(first, u * RUN);
        pack result;
        if (rotates) {
            store(wide, x, x_step, mine, rotated(h.h11, xs[u], h.h12, h.twist, ys[u]));
            result = rotated(h.h22, ys[u], h.h21, h.twist, xs[u]);
        } else if (operation == HAD) {
            result = product(alpha, xs[u], ys[u], beta, zs[u]);
        } else if (operation == SCAL_REAL) {
            result = narrow_pack(scale_all(REAL_PART(alpha), widen_pack(ys[u])));
        } else {
            result =
                narrow_pack(multiply_add_all(all_of(alpha), widen_pack(xs[u]), widen_pack(ys[u])));
        }
        store(wide, operation == HAD ? z : y, operation == HAD ? z_step : y_step, mine, result);
    }
}

/* False for the flag -2, which stands for the identity. */
INLINE bool read_rotation(GLOBAL const element *parameters, rotation *h) {
    const real flag = REAL_PART(widen(parameters[0]));
    h->h11 = flag == 0 ? 1 : REAL_PART(widen(parameters[1]));
    h->h21 = flag <= 0 ? REAL_PART(widen(parameters[2])) : -1;
    h->h12 = flag <= 0 ? REAL_PART(widen(parameters[3])) : 1;
    h->h22 = flag == 0 ? 1 : REAL_PART(widen(parameters[4]));
    return flag != -2;
}

OVERLAPPING(elementwise)
KERNEL FOR_GROUP(GROUP, 1, 1)
void elementwise(int operation, int64_t n, number alpha, number beta, GLOBAL element *x,
                 int64_t x_offset, int64_t x_step, GLOBAL element *y, int64_t y_offset,
                 int64_t y_step, GLOBAL element *z, int64_t z_offset, int64_t z_step) {
    AWAIT_TURN();
    rotation h = {REAL_PART(alpha), -REAL_PART(beta), REAL_PART(beta), REAL_PART(alpha),
                  IMAGINARY_PART(beta)};
    x += x_offset;
    y += y_offset;
    z += z_offset;
    if (operation == ROTM && !read_rotation(z, &h)) {
        return;
    }
    if (operation == AXPY) {
        GLOBAL const item *mine = (GLOBAL const item *)z + get_group_id(1);
        x += mine->offset_x;
        y += mine->offset_y;
        alpha = mine->alpha;
    }
    const int64_t start = (int64_t)get_group_id(0) * (UNROLL * RUN);
    if (is_packed(x, x_step) && is_packed(y, y_step) &&
        (operation != HAD || is_packed(z, z_step)) && has_whole_packs(start, UNROLL * RUN, n)) {
        update(true, operation, start, n, alpha, beta, h, x, 1, y, 1, z, 1);
    } else {
        HONE_UNROLL(1)
        for (int u = 0; u < UNROLL; u++) {
            update(false, operation, start + u * RUN, n, alpha, beta, h, x, x_step, y, y_step, z,
                   z_step);
        }
    }
}
