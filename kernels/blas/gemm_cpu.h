/* GEMM for CPUs: a group is one work-item. It packs blocks of A and B so that they stay in cache,
 * and keeps BLOCK_M vectors by BLOCK_N columns of sums in registers. Complex numbers are packed as
 * two planes, one of real parts and one of imaginary parts. */
#define JOIN(type, width) type##width
#define VECTOR_OF(type, width) JOIN(type, width)
typedef VECTOR_OF(REAL, VECTOR) vector;

#define PLANES (IS_COMPLEX ? 2 : 1)
#define PANEL (BLOCK_M * VECTOR)

/* Padded, so that a column does not fall into one set of the cache. */
#define PITCH_B ((B_ALONG_K ? TILE_K : TILE_N) + 16)

typedef struct {
    vector a[TILE_M / PANEL][TILE_K][PLANES][BLOCK_M];
    vector sums[TILE_N][PLANES][TILE_M / VECTOR];
    number b[B_ALONG_K ? TILE_N : TILE_K][PITCH_B];
} workspace;

INLINE void put_parts(LOCAL real *to, int plane_step, number value) {
#if IS_COMPLEX
    to[0] = value.x;
    to[plane_step] = value.y;
#else
    to[0] = value;
#endif
}

INLINE number get_parts(const LOCAL real *from, int plane_step) {
    return make_number(from[0], from[(PLANES - 1) * plane_step]);
}

/* `count` is the constant PANEL for all but the last panel, whose other rows are zeroed. */
INLINE void pack_panel(const GLOBAL element *restrict from, int64_t leading, int count, int depth,
                       LOCAL real *restrict to) {
    for (int p = 0; p < depth; p++) {
        for (int i = 0; i < PANEL; i++) {
            put_parts(to + p * PLANES * PANEL + i, PANEL,
                      i < count ? as_operand(from[position(A_ALONG_K, leading, i, p)], OP_A)
                                : ZERO);
        }
    }
}

INLINE void pack_a(const gemm_task *task, int depth, LOCAL workspace *packed) {
    for (int i = 0; i < task->rows; i += PANEL) {
        const GLOBAL element *from = task->a + position(A_ALONG_K, task->lda, i, 0);
        LOCAL real *to = (LOCAL real *)packed->a[i / PANEL];
        if (task->rows - i >= PANEL) {
            pack_panel(from, task->lda, PANEL, depth, to);
        } else {
            pack_panel(from, task->lda, task->rows - i, depth, to);
        }
    }
}

INLINE void pack_line(const GLOBAL element *restrict from, int count, LOCAL number *restrict to) {
    for (int at = 0; at < count; at++) {
        to[at] = as_operand(from[at], OP_B);
    }
}

#define PACKED_B(packed, j, p) (packed)->b[B_ALONG_K ? (j) : (p)][B_ALONG_K ? (p) : (j)]

/* B keeps its orientation, since each of its numbers is broadcast anyway. */
INLINE void pack_b(const gemm_task *task, int depth, LOCAL workspace *packed) {
    for (int line = 0; line < (B_ALONG_K ? task->columns : depth); line++) {
        pack_line(task->b + line * task->ldb, B_ALONG_K ? depth : task->columns, packed->b[line]);
    }
    for (int j = task->columns; j % BLOCK_N != 0; j++) {
        for (int p = 0; p < depth; p++) {
            PACKED_B(packed, j, p) = ZERO;
        }
    }
}

#define FOR_EACH_SUM                                                                               \
    UNROLLED for (int j = 0; j < BLOCK_N; j++) UNROLLED for (int i = 0; i < BLOCK_M; i++)

INLINE void multiply_block(LOCAL workspace *packed, int panel, int column, int depth, bool first) {
    vector sums[PLANES][BLOCK_N][BLOCK_M];
    UNROLLED for (int plane = 0; plane < PLANES; plane++) {
        FOR_EACH_SUM {
            sums[plane][j][i] = first ? 0 : packed->sums[column + j][plane][panel * BLOCK_M + i];
        }
    }
    HONE_UNROLL(2)
    for (int p = 0; p < depth; p++) {
        FOR_EACH_SUM {
            const number b = PACKED_B(packed, column + j, p);
            const vector a = packed->a[panel][p][0][i];
#if IS_COMPLEX
            const vector imaginary = packed->a[panel][p][1][i];
            sums[0][j][i] = sums[0][j][i] + a * b.x - imaginary * b.y;
            sums[1][j][i] = sums[1][j][i] + a * b.y + imaginary * b.x;
#else
            sums[0][j][i] += a * b;
#endif
        }
    }
    UNROLLED for (int plane = 0; plane < PLANES; plane++) {
        FOR_EACH_SUM {
            packed->sums[column + j][plane][panel * BLOCK_M + i] = sums[plane][j][i];
        }
    }
}

INLINE void write_column(const gemm_task *task, int j, const LOCAL real *sums) {
    if (task->is_slice) {
        for (int i = 0; i < task->rows; i++) {
            task->partial[j * TILE_M + i] = get_parts(sums + i, TILE_M);
        }
    } else {
        for (int i = 0; i < task->rows; i++) {
            write_element(task, i, j, get_parts(sums + i, TILE_M));
        }
    }
}

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    LOCAL workspace *packed = (LOCAL workspace *)(tiles + -(size_t)tiles % sizeof(vector));
    gemm_task task = find_task(call, get_group_id(0));
    for (int64_t done = 0; done == 0 || done < task.depth; done += TILE_K) {
        const int depth = lesser(task.depth - done, TILE_K);
        pack_a(&task, depth, packed);
        pack_b(&task, depth, packed);
        for (int panel = 0; panel * PANEL < task.rows; panel++) {
            for (int column = 0; column < task.columns; column += BLOCK_N) {
                multiply_block(packed, panel, column, depth, done == 0);
            }
        }
        task.a += position(A_ALONG_K, task.lda, 0, TILE_K);
        task.b += position(B_ALONG_K, task.ldb, 0, TILE_K);
    }
    for (int j = 0; j < task.columns; j++) {
        write_column(&task, j, (const LOCAL real *)packed->sums[j]);
    }
}
