/* C = A * B in single precision, column-major: A is m by k, B is k by n. Any size works. The
 * buffers start on 16 bytes, as every allocation does.
 *
 * A group computes a TILE_M by TILE_N block of C, and walks along k in steps of TILE_K. While it
 * multiplies one step's tiles from local memory, the next step's are on their way into registers.
 *
 *   WARPS_M, WARPS_N  the group, in warps of 32 work-items
 *   LANES_M           a warp is LANES_M by LANES_N work-items
 *   WORK_M, WORK_N    the elements of C that one work-item keeps in registers
 *   TILE_K            the step along k
 *   PREFETCH          whether local memory, too, is read one product ahead
 *   BY_ROW, SNAKE     the order of the multiply-adds, which decides how registers are reused
 *   RESIDENT          CUDA: the groups that must fit a compute unit, which caps their registers */
#include <hone/kernel.h>

#define ITEMS (32 * WARPS_M * WARPS_N)
#define LANES_N (32 / LANES_M)
#define TILE_M (WARPS_M * LANES_M * WORK_M)
#define TILE_N (WARPS_N * LANES_N * WORK_N)

/* Tiles travel as quads: four floats in one 128-bit access. Work-items take turns at them. */
#define QUADS_A (TILE_M * TILE_K / 4)
#define QUADS_B (TILE_N * TILE_K / 4)
#define TURNS(quads) (((quads) + ITEMS - 1) / ITEMS)
#define IS_QUAD(quad, quads) ((quads) % ITEMS == 0 || (quad) < (quads))

/* B is transposed on its way in. Two neighbours take eight floats of one column, and the padding
 * puts their stores 16 banks apart. */
#define PITCH_B (TILE_N + 4)
#define COLUMN_OF(quad) ((quad) / 2 % TILE_N)
#define DEPTH_OF(quad) ((quad) % 2 * 4 + (quad) / (2 * TILE_N) * 8)

/* The first `count` floats of a quad, and zeros for the rest. */
INLINE float4 load_part(const GLOBAL float *from, int count) {
    return MAKE_VECTOR(float4, count > 0 ? from[0] : 0.0f, count > 1 ? from[1] : 0.0f,
                       count > 2 ? from[2] : 0.0f, count > 3 ? from[3] : 0.0f);
}

/* Loads this work-item's quads of the tiles at `a` and `b`, from where `rows`, `columns` and
 * `depth` of the matrices are left. `whole` is a constant: the tiles are inside and aligned. */
INLINE void fetch(bool whole, const GLOBAL float *a, const GLOBAL float *b, int m, int k, int rows,
                  int columns, int depth, unsigned item, float4 *next_a, float4 *next_b) {
    UNROLLED for (int i = 0; i < TURNS(QUADS_A); i++) {
        const unsigned quad = item + i * ITEMS;
        const int row = quad % (TILE_M / 4) * 4, p = quad / (TILE_M / 4);
        const GLOBAL float *from = a + row + (size_t)p * m;
        if (IS_QUAD(quad, QUADS_A)) {
            next_a[i] = whole ? LOAD_VECTOR(GLOBAL, float4, from)
                              : load_part(from, p < depth ? rows - row : 0);
        }
    }
    UNROLLED for (int i = 0; i < TURNS(QUADS_B); i++) {
        const unsigned quad = item + i * ITEMS;
        const int column = COLUMN_OF(quad), p = DEPTH_OF(quad);
        const GLOBAL float *from = b + p + (size_t)column * k;
        if (IS_QUAD(quad, QUADS_B)) {
            next_b[i] = whole ? LOAD_VECTOR(GLOBAL, float4, from)
                              : load_part(from, column < columns ? depth - p : 0);
        }
    }
}

/* Puts the fetched quads into local memory. */
INLINE void stash(const float4 *next_a, const float4 *next_b, unsigned item, LOCAL float *tile_a,
                  LOCAL float *tile_b) {
    UNROLLED for (int i = 0; i < TURNS(QUADS_A); i++) {
        const unsigned quad = item + i * ITEMS;
        if (IS_QUAD(quad, QUADS_A)) {
            STORE_VECTOR(LOCAL, float4, tile_a + 4 * quad, next_a[i]);
        }
    }
    UNROLLED for (int i = 0; i < TURNS(QUADS_B); i++) {
        const unsigned quad = item + i * ITEMS;
        LOCAL float *to = tile_b + DEPTH_OF(quad) * PITCH_B + COLUMN_OF(quad);
        if (IS_QUAD(quad, QUADS_B)) {
            to[0] = next_b[i].x;
            to[PITCH_B] = next_b[i].y;
            to[2 * PITCH_B] = next_b[i].z;
            to[3 * PITCH_B] = next_b[i].w;
        }
    }
}

/* A work-item's rows (or columns) come in fours, interleaved with those of the other lanes, so
 * that a warp reads adjacent quads and meets no bank conflict. */
INLINE void read_line(const LOCAL float *from, int count, int lanes, float *to) {
    UNROLLED for (int i = 0; i < count; i += 4) {
        const float4 quad = LOAD_VECTOR(LOCAL, float4, from + i * lanes);
        to[i] = quad.x;
        to[i + 1] = quad.y;
        to[i + 2] = quad.z;
        to[i + 3] = quad.w;
    }
}

/* Column `p` of A's tile and row `p` of B's, into slot `slot`. */
#define READ_LINES(p, slot)                                                                        \
    (read_line(tile_a + (p)*TILE_M + row, WORK_M, LANES_M, line_a[slot]),                          \
     read_line(tile_b + (p)*PITCH_B + column, WORK_N, LANES_N, line_b[slot]))

INLINE void add_outer_product(const float *line_a, const float *line_b,
                              float sums[WORK_N][WORK_M]) {
    const int length = BY_ROW ? WORK_N : WORK_M;
    UNROLLED for (int step = 0; step < WORK_M * WORK_N; step++) {
        const int outer = step / length;
        const int inner = SNAKE && outer % 2 ? length - 1 - step % length : step % length;
        const int i = BY_ROW ? outer : inner, j = BY_ROW ? inner : outer;
        sums[j][i] += line_a[i] * line_b[j];
    }
}

/* `c` is the work-item's first element, from where `rows` and `columns` of C are left. */
INLINE void write_sums(float sums[WORK_N][WORK_M], GLOBAL float *c, int m, int rows, int columns) {
    UNROLLED for (int j = 0; j < WORK_N; j++) {
        const int column = j / 4 * 4 * LANES_N + j % 4;
        GLOBAL float *to = c + (size_t)column * m;
        const int count = column < columns ? rows : 0;
        UNROLLED for (int i = 0; i < WORK_M; i++) {
            const int row = i / 4 * 4 * LANES_M + i % 4;
            if (row < count) {
                to[row] = sums[j][i];
            }
        }
    }
}

KERNEL FOR_RESIDENT_GROUPS(ITEMS, 1, 1, RESIDENT)
void sgemm(int m, int n, int k, const GLOBAL float *RESTRICT a, const GLOBAL float *RESTRICT b,
           GLOBAL float *RESTRICT c) {
    /* Two steps' tiles: one is read while the other is written, so one barrier a step is enough. */
    LOCAL_ARRAY float tile_a[2 * TILE_K * TILE_M] ALIGNED(16);
    LOCAL_ARRAY float tile_b[2 * TILE_K * PITCH_B] ALIGNED(16);

    const unsigned item = get_local_id(0), warp = item / 32, lane = item % 32;
    const int row = warp % WARPS_M * LANES_M * WORK_M + lane % LANES_M * 4;
    const int column = warp / WARPS_M * LANES_N * WORK_N + lane / LANES_M * 4;
    const int first_row = get_group_id(0) * TILE_M, first_column = get_group_id(1) * TILE_N;
    const int rows = m - first_row, columns = n - first_column;
    const bool inside = rows >= TILE_M && columns >= TILE_N && (m | k) % 4 == 0;
    a += first_row;
    b += (size_t)first_column * k;
    c += first_row + (size_t)first_column * m;

    float sums[WORK_N][WORK_M] = {{0}};
    float line_a[2][WORK_M], line_b[2][WORK_N];
    float4 next_a[TURNS(QUADS_A)], next_b[TURNS(QUADS_B)];
    int side = 0; /* where the current tiles start: 0 or TILE_K */

    fetch(false, a, b, m, k, rows, columns, k, item, next_a, next_b);
    stash(next_a, next_b, item, tile_a, tile_b);
    BARRIER();
    if (PREFETCH) {
        READ_LINES(0, 0);
    }
    for (int depth = k - TILE_K; depth > -TILE_K; depth -= TILE_K) {
        a += (size_t)TILE_K * m;
        b += TILE_K;
        if (inside && depth >= TILE_K) {
            fetch(true, a, b, m, k, rows, columns, depth, item, next_a, next_b);
        } else {
            fetch(false, a, b, m, k, rows, columns, depth, item, next_a, next_b);
        }
        UNROLLED for (int p = PREFETCH; p < TILE_K; p++) {
            READ_LINES(side + p, p % 2);
            add_outer_product(line_a[(p - PREFETCH) % 2], line_b[(p - PREFETCH) % 2], sums);
        }
        side ^= TILE_K;
        stash(next_a, next_b, item, tile_a + side * TILE_M, tile_b + side * PITCH_B);
        BARRIER();
        if (PREFETCH) {
            /* The step's last product hides the wait for the next step's first lines. */
            READ_LINES(side, 0);
            add_outer_product(line_a[1], line_b[1], sums);
        }
    }
    write_sums(sums, c + row + (size_t)column * m, m, rows - row, columns - column);
}

/* The reference: one work-item for each element of C. */
KERNEL void sgemm_plain(int m, int n, int k, const GLOBAL float *a, const GLOBAL float *b,
                        GLOBAL float *c) {
    const size_t row = get_global_id(0), column = get_global_id(1);
    if (row < m && column < n) {
        float sum = 0;
        for (size_t p = 0; p < k; p++) {
            sum += a[row + p * m] * b[p + column * k];
        }
        c[row + column * m] = sum;
    }
}
