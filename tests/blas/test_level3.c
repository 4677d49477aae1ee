/* The routines that are built on GEMM, against OpenBLAS. What they must not use is NaN. */
#include "cases.h"

#include "blas/handle.h"
#include "device/load_library.h"

#define MATRIX const exact *, int
static struct level3_reference {
    void (*symm[2])(hone_layout, hone_side, hone_triangle, int, int, const exact *, MATRIX, MATRIX,
                    const exact *, MATRIX);
    void (*trmm)(hone_layout, hone_side, hone_triangle, hone_transpose, hone_diagonal, int, int,
                 const exact *, MATRIX, MATRIX);
    void (*trsm)(hone_layout, hone_side, hone_triangle, hone_transpose, hone_diagonal, int, int,
                 const exact *, MATRIX, MATRIX);
    void (*syrk)(hone_layout, hone_triangle, hone_transpose, int, int, const exact *, MATRIX,
                 const exact *, MATRIX);
    void (*herk)(hone_layout, hone_triangle, hone_transpose, int, int, double, MATRIX, double,
                 MATRIX);
    void (*syr2k)(hone_layout, hone_triangle, hone_transpose, int, int, const exact *, MATRIX,
                  MATRIX, const exact *, MATRIX);
    void (*her2k)(hone_layout, hone_triangle, hone_transpose, int, int, const exact *, MATRIX,
                  MATRIX, double, MATRIX);
} right;

static void load_reference(void) {
#define ENTRY(name, member)                                                                        \
    { "cblas_z" name, offsetof(struct level3_reference, member), false }
    static const driver_entry entries[] = {ENTRY("symm", symm[0]), ENTRY("hemm", symm[1]),
                                           ENTRY("trmm", trmm),    ENTRY("trsm", trsm),
                                           ENTRY("syrk", syrk),    ENTRY("herk", herk),
                                           ENTRY("syr2k", syr2k),  ENTRY("her2k", her2k)};
    need_reference();
    assert_ok(driver_load("libopenblas.so.0", entries, COUNT_OF(entries), &right));
}

/* What all of these routines take. */
typedef struct draw {
    hone_layout layout;
    hone_side side;
    hone_triangle triangle;
    int order, other, m, n; /* m and n are those two, as the side has them */
    exact alpha, beta;
    bool hermitian;
} draw;

/* Small blocks and panels give small matrices many of both. */
static draw any_draw(const trial *run, const char *routine, int most_order) {
    const int most = (int)sqrt(run->most_elements);
    draw made = {.layout = any_layout(run),
                 .side = below(run, 2) ? HONE_LEFT : HONE_RIGHT,
                 .triangle = below(run, 2) ? HONE_UPPER : HONE_LOWER,
                 .order = awkward(run, most < most_order ? most : most_order),
                 .other = awkward(run, most / 4),
                 .alpha = below(run, 8) ? random_scalar(run->precision, run->random) : 0,
                 .beta = below(run, 4) ? random_scalar(run->precision, run->random) : 0,
                 .hermitian = below(run, 2)};
    made.m = made.side == HONE_LEFT ? made.order : made.other;
    made.n = made.side == HONE_LEFT ? made.other : made.order;
    run->blas->block = 8 << below(run, 4);
    run->blas->panel_bytes = 1 << (10 + below(run, 10));
    describe_case("%s %dx%d, layout %d, side %d, triangle %d, Hermitian %d, block %d with %s",
                  routine, made.m, made.n, made.layout, made.side, made.triangle, made.hermitian,
                  (int)run->blas->block, run->params);
    return made;
}

static operand any_triangle(const trial *run, const draw *made, hone_diagonal diagonal) {
    operand square = any_matrix(run, made->layout, made->order, made->order);
    const bool lines_end_at_diagonal =
        (made->triangle == HONE_UPPER) == (made->layout == HONE_COLUMN_MAJOR);
    for (int line = 0; line < made->order; line++) {
        for (int i = 0; i < made->order; i++) {
            if (i == line ? diagonal == HONE_UNIT : (i > line) == lines_end_at_diagonal) {
                disown_element(&square, i + line * square.step);
            }
        }
    }
    upload_operand(&square);
    return square;
}

/* The reference gets zeros instead, since not all of OpenBLAS's kernels keep to the rule. */
static void spoil_if(bool unused, operand *spoilt) {
    if (unused) {
        fill_operand(spoilt, NAN);
        memset(spoilt->whole, 0, spoilt->count * sizeof(exact));
    }
}

static void try_symm(const trial *run) {
    const draw d = any_draw(run, "symm", 150);
    operand a = any_triangle(run, &d, HONE_NON_UNIT);
    operand b = any_matrix(run, d.layout, d.m, d.n), c = any_matrix(run, d.layout, d.m, d.n);
    spoil_if(d.alpha == 0, &a);
    spoil_if(d.beta == 0, &c);
    right.symm[d.hermitian](d.layout, d.side, d.triangle, d.m, d.n, &d.alpha, a.values, a.step,
                            b.values, b.step, &d.beta, c.values, c.step);
    assert_ok((d.hermitian ? hone_blas_hemm : hone_blas_symm)(
        run->blas, run->precision, d.layout, d.side, d.triangle, d.m, d.n, scalar_of(d.alpha),
        a.matrix, b.matrix, scalar_of(d.beta), c.matrix, NULL));
    assert_operand(&c, d.order);
    assert_operand(&b, 0);
    release_operand(&a);
}

/* A heavy diagonal keeps rounding errors from growing. */
static void condition(operand *triangle, int order) {
    for (int line = 0; line < order; line++) {
        for (int i = 0; i < order; i++) {
            exact *value = &triangle->values[i + line * triangle->step];
            *value = i == line ? *value / cabs(*value) + *value / 2 : *value * 2 / order;
        }
    }
    upload_operand(triangle);
}

static void try_triangular(const trial *run, bool solves) {
    const draw d = any_draw(run, solves ? "trsm" : "trmm", solves ? 700 : 150);
    const hone_transpose op = (hone_transpose)(HONE_NO_TRANSPOSE + below(run, 3));
    const hone_diagonal diagonal = below(run, 3) ? HONE_NON_UNIT : HONE_UNIT;
    operand a = any_triangle(run, &d, diagonal), b = any_matrix(run, d.layout, d.m, d.n);
    if (solves) {
        condition(&a, d.order);
    }
    spoil_if(d.alpha == 0, &a);
    spoil_if(d.alpha == 0, &b);
    if (d.alpha != 0) {
        (solves ? right.trsm : right.trmm)(d.layout, d.side, d.triangle, op, diagonal, d.m, d.n,
                                           &d.alpha, a.values, a.step, b.values, b.step);
    }
    assert_ok((solves ? hone_blas_trsm : hone_blas_trmm)(
        run->blas, run->precision, d.layout, d.side, d.triangle, op, diagonal, d.m, d.n,
        scalar_of(d.alpha), a.matrix, b.matrix, NULL));
    assert_operand(&b, solves ? 24 : d.order);
    release_operand(&a);
}

static void try_trmm(const trial *run) {
    try_triangular(run, false);
}

static void try_trsm(const trial *run) {
    try_triangular(run, true);
}

static hone_status update_both(const trial *run, const draw *d, hone_transpose op, operand *a,
                               operand *b, operand *c) {
    const int n = d->order, k = d->other;
    const hone_scalar alpha = scalar_of(d->alpha), beta = scalar_of(d->beta);
#define SHAPE d->layout, d->triangle, op, n, k
#define HOST(operand) (operand)->values, (operand)->step
    if (b && d->hermitian) {
        right.her2k(SHAPE, &d->alpha, HOST(a), HOST(b), beta.real, HOST(c));
        return hone_blas_her2k(run->blas, run->precision, SHAPE, alpha, a->matrix, b->matrix,
                               beta.real, c->matrix, NULL);
    }
    if (b) {
        right.syr2k(SHAPE, &d->alpha, HOST(a), HOST(b), &d->beta, HOST(c));
        return hone_blas_syr2k(run->blas, run->precision, SHAPE, alpha, a->matrix, b->matrix, beta,
                               c->matrix, NULL);
    }
    if (d->hermitian) {
        right.herk(SHAPE, alpha.real, HOST(a), beta.real, HOST(c));
        return hone_blas_herk(run->blas, run->precision, SHAPE, alpha.real, a->matrix, beta.real,
                              c->matrix, NULL);
    }
    right.syrk(SHAPE, &d->alpha, HOST(a), &d->beta, HOST(c));
    return hone_blas_syrk(run->blas, run->precision, SHAPE, alpha, a->matrix, beta, c->matrix,
                          NULL);
}

static void try_update(const trial *run) {
    const bool twice = below(run, 2), plain = below(run, 2);
    const draw d = any_draw(run, twice ? "syr2k" : "syrk", 150);
    const hone_transpose turned = d.hermitian ? HONE_CONJUGATE_TRANSPOSE : HONE_TRANSPOSE;
    const int rows = plain ? d.order : d.other, columns = plain ? d.other : d.order;
    operand a = any_matrix(run, d.layout, rows, columns);
    operand b = any_matrix(run, d.layout, rows, columns);
    operand c = any_triangle(run, &d, HONE_NON_UNIT);
    spoil_if(d.alpha == 0, &a);
    spoil_if(d.beta == 0, &c);
    assert_ok(update_both(run, &d, plain ? HONE_NO_TRANSPOSE : turned, &a, twice ? &b : NULL, &c));
    assert_operand(&c, 2 * d.other);
    release_operand(&a);
    release_operand(&b);
}

/* Each precision, transposition and alignment is a build of GEMM. A CPU compiles slowly and a
 * simulator runs slowly, so by default they take the cheapest method in one complex precision. */
static void try_routine(hone_queue *queue, void (*try_case)(const trial *run)) {
    const bool slow = device_is_cpu(tested_device) || getenv("TEST_TINY");
    const bool sparing = !getenv("TEST_ROUNDS") && slow;
    const char *cheapest = device_is_cpu(tested_device)
                               ? "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=0"
                               : "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=16";
    const char *tiled = hone_device_limit(tested_device, HONE_LIMIT_LOCAL_BYTES) > 32768
                            ? "METHOD=TILED"
                            : "METHOD=TILED,TILE_M=32,WARPS_M=1";
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1))};
    for (int round = 0; round < setting("TEST_ROUNDS", 1) * PRECISION_COUNT; round++) {
        const hone_precision precision = all_precisions[round % PRECISION_COUNT];
        if (sparing && precision != HONE_COMPLEX_SINGLE) {
            continue;
        }
        forced_blas forced =
            try_case == try_trsm && !sparing
                ? force_config(queue, "hone/blas/trsm.json", precision, (shape){0}, NULL, &random)
                : force_config(queue, "hone/blas/gemm.json", precision, (shape){0},
                               slow ? cheapest : tiled, &random);
        trial run = {queue,     forced.blas,
                     precision, hone_config_text(forced.config),
                     &random,   .most_elements = setting("TEST_ELEMENTS", 400000)};
        for (int i = 0; i < setting("TEST_CASES", 60); i++) {
            run.tidy = i % 2 == 0;
            try_case(&run);
        }
        release_forced(&forced);
    }
}

static void symm_and_hemm_match_the_reference(void **state) {
    try_routine(*state, try_symm);
}

static void rank_k_updates_match_the_reference(void **state) {
    try_routine(*state, try_update);
}

static void trmm_matches_the_reference(void **state) {
    try_routine(*state, try_trmm);
}

static void trsm_matches_the_reference(void **state) {
    try_routine(*state, try_trsm);
}

int main(void) {
    load_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(symm_and_hemm_match_the_reference),
        DEVICE_TEST(rank_k_updates_match_the_reference),
        DEVICE_TEST(trmm_matches_the_reference),
        DEVICE_TEST(trsm_matches_the_reference),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
