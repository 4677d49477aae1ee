/* Half precision rounds once: a value on the way may be far beyond its range. */
#include "cases.h"

#include "blas/handle.h"

static random_state draws = {1};

static operand zeros(hone_queue *queue, int rows, int columns) {
    operand made =
        random_matrices(queue, HONE_HALF, HONE_COLUMN_MAJOR, rows, columns, 1, true, &draws);
    fill_operand(&made, 0);
    return made;
}

static forced_blas open_blas(hone_queue *queue) {
    return force_config(queue, "hone/blas/gemm.json", HONE_HALF, (shape){0},
                        device_is_cpu(tested_device)
                            ? "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=0"
                            : "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=16",
                        &draws);
}

/* Between an even and an odd row, the two products are 90,000 and -89,700. */
static void syr2k_adds_both_products_before_it_rounds(void **state) {
    enum {
        N = 40
    };
    forced_blas forced = open_blas(*state);
    forced.blas->block = 8;
    for (int turn = 0; turn < 4; turn++) {
        const bool lower = turn % 2;
        forced.blas->panel_bytes = turn < 2 ? 1 << 20 : 100;
        operand a = zeros(*state, N, 1), b = zeros(*state, N, 1), c = zeros(*state, N, N);
        for (int i = 0; i < N; i++) {
            a.values[i] = i % 2 ? 299 : 300;
            b.values[i] = i % 2 ? 300 : -300;
        }
        upload_operand(&a);
        upload_operand(&b);
        for (int j = 0; j < N; j++) {
            for (int i = lower ? j : 0; i < (lower ? N : j + 1); i++) {
                c.values[i + j * c.step] = (i + j) % 2 ? 300 : i % 2 ? INFINITY : -INFINITY;
            }
        }
        assert_ok(hone_blas_syr2k(forced.blas, HONE_HALF, HONE_COLUMN_MAJOR,
                                  lower ? HONE_LOWER : HONE_UPPER, HONE_NO_TRANSPOSE, N, 1,
                                  (hone_scalar){1, 0}, a.matrix, b.matrix, (hone_scalar){0, 0},
                                  c.matrix, NULL));
        assert_operand(&c, 0);
        release_operand(&a);
        release_operand(&b);
    }
    release_forced(&forced);
}

/* The last unknown is 300 both through a sum of 76,800, and through an unknown of 76,800. */
static void solvers_keep_sums_and_unknowns_in_single(void **state) {
    forced_blas forced = open_blas(*state);
    for (int turn = 0; turn < 16; turn++) {
        const int n = turn & 1 ? 300 : 5;
        const bool large_unknown = turn & 2, as_vector = turn & 4;
        forced.blas->block = 64;
        forced.blas->panel_bytes = turn & 8 ? 1 << 20 : 100;
        operand a = zeros(*state, n, n), b = zeros(*state, n, 1);
        for (int i = 0; i < n; i++) {
            a.values[i + i * a.step] = 1;
        }
        a.values[0] = large_unknown ? 0x1p-8 : 1;
        a.values[n - 1] = large_unknown ? -1 : -256;
        a.values[n - 1 + (n - 1) * a.step] = 256;
        b.values[0] = 300;
        upload_operand(&a);
        upload_operand(&b);
        b.values[0] = large_unknown ? INFINITY : 300;
        b.values[n - 1] = 300;
        describe_case("turn %d", turn);
        assert_ok(as_vector
                      ? hone_blas_trsv(forced.blas, HONE_HALF, HONE_COLUMN_MAJOR, HONE_LOWER,
                                       HONE_NO_TRANSPOSE, HONE_NON_UNIT, n, a.matrix,
                                       (hone_vector){b.matrix.buffer, b.matrix.offset, 1}, NULL)
                      : hone_blas_trsm(forced.blas, HONE_HALF, HONE_COLUMN_MAJOR, HONE_LEFT,
                                       HONE_LOWER, HONE_NO_TRANSPOSE, HONE_NON_UNIT, n, 1,
                                       (hone_scalar){1, 0}, a.matrix, b.matrix, NULL));
        assert_operand(&b, 0);
        release_operand(&a);
    }
    release_forced(&forced);
}

/* The sum climbs to 2^23 and comes back, across the parts of a split sum. */
static void split_sums_are_kept_in_single(void **state) {
    enum {
        K = 1 << 16
    };
    const hone_scalar one = {1, 0}, zero = {0, 0};
    forced_blas forced = open_blas(*state);
    operand x = zeros(*state, K, 1), y = zeros(*state, K, 1), sums = zeros(*state, 3, 1);
    for (int i = 0; i < K; i++) {
        x.values[i] = i < K / 2 ? 64 : -64;
        y.values[i] = i == K / 2 ? 0 : 4;
    }
    upload_operand(&x);
    upload_operand(&y);
    sums.values[0] = sums.values[1] = sums.values[2] = 256;
    hone_buffer *out = sums.matrix.buffer;
    const int64_t first = sums.matrix.offset;
    const hone_vector xs = {x.matrix.buffer, x.matrix.offset, 1},
                      ys = {y.matrix.buffer, y.matrix.offset, 1};
    assert_ok(hone_blas_dot(forced.blas, HONE_HALF, K, xs, ys, out, first, NULL));
    assert_ok(hone_blas_gemv(forced.blas, HONE_HALF, HONE_COLUMN_MAJOR, HONE_TRANSPOSE, K, 1, one,
                             x.matrix, ys, zero, (hone_vector){out, first + 1, 1}, NULL));
    assert_ok(hone_blas_gemm(forced.blas, HONE_HALF, HONE_COLUMN_MAJOR, HONE_TRANSPOSE,
                             HONE_NO_TRANSPOSE, 1, 1, K, one, x.matrix, y.matrix, zero,
                             (hone_matrix){out, first + 2, 1}, NULL));
    assert_operand(&sums, 0);
    release_operand(&x);
    release_operand(&y);
    release_forced(&forced);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {DEVICE_TEST(syr2k_adds_both_products_before_it_rounds),
                                       DEVICE_TEST(solvers_keep_sums_and_unknowns_in_single),
                                       DEVICE_TEST(split_sums_are_kept_in_single)};
    return RUN_ON_EACH_DEVICE(tests);
}
