/* GEMM's inner loop by multiply-adds: each work-item adds outer products of lines in local memory
 * to its WORK_M by WORK_N sums. */
#ifndef HONE_BLAS_GEMM_OUTER_PRODUCT_H
#define HONE_BLAS_GEMM_OUTER_PRODUCT_H

#define LANES_N (32 / LANES_M)
#define WORK_M (TILE_M / (WARPS_M * LANES_M))
#define WORK_N (TILE_N / (WARPS_N * LANES_N))

/* A work-item's rows and columns come in 16-byte vectors, interleaved with those of the other
 * lanes, so that a warp reads adjacent vectors without bank conflicts. */
#define RUN_M VECTOR_NUMBERS
#define RUN_N VECTOR_NUMBERS
#define ROW_STEP (VECTOR_NUMBERS * LANES_M)
#define COLUMN_STEP (VECTOR_NUMBERS * LANES_N)

#include "gemm_epilogue.h"

/* In local memory a tile has one line for each p. A k-major tile is transposed as it is stored:
 * neighbouring work-items take eight elements of one i, and the padding spreads their stores over
 * the banks. */
#define PITCH(extent, along_k) ((extent) + ((along_k) ? VECTOR_NUMBERS : 0))
#define PITCH_A PITCH(TILE_M, A_ALONG_K)
#define PITCH_B PITCH(TILE_N, B_ALONG_K)

INLINE int first_row_of(unsigned item) {
    return item / 32 % WARPS_M * LANES_M * WORK_M + item % LANES_M * VECTOR_NUMBERS;
}

INLINE int first_column_of(unsigned item) {
    return item / 32 / WARPS_M * LANES_N * WORK_N + item % 32 / LANES_M * VECTOR_NUMBERS;
}

INLINE void read_line(const LOCAL number *from, int count, int lanes, number *to) {
    UNROLLED for (int i = 0; i < count; i += VECTOR_NUMBERS) {
        bundle loaded;
        loaded.bits16 = LOAD_VECTOR(LOCAL, uint4, from + i * lanes);
        UNROLLED for (int at = 0; at < VECTOR_NUMBERS; at++) {
            to[i + at] = loaded.numbers[at];
        }
    }
}

/* ORDER decides how registers are reused: by row or by column, and straight or snaking. */
INLINE void add_outer_product(const number *line_a, const number *line_b,
                              number sums[WORK_N][WORK_M]) {
    const bool by_row = ORDER % 2, snakes = ORDER / 2;
    const int count = by_row ? WORK_N : WORK_M;
    UNROLLED for (int at = 0; at < WORK_M * WORK_N; at++) {
        const int outer = at / count;
        const int inner = snakes && outer % 2 ? count - 1 - at % count : at % count;
        const int i = by_row ? outer : inner, j = by_row ? inner : outer;
        sums[j][i] = multiply_add(line_a[i], line_b[j], sums[j][i]);
    }
}

#endif
