/* GEMM for small matrices and small devices: operands come straight from global memory. */
#define LANES_N (32 / LANES_M)
#define RUN_M 1
#define RUN_N 1
#define ROW_STEP (WARPS_M * LANES_M)
#define COLUMN_STEP (WARPS_N * LANES_N)
#define WORK_M (TILE_M / ROW_STEP)
#define WORK_N (TILE_N / COLUMN_STEP)

#include "gemm_epilogue.h"

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    const gemm_task task = find_task(call, get_group_id(0));
    const int row = get_local_id(0) % ROW_STEP, column = get_local_id(0) / ROW_STEP;
    number sums[WORK_N][WORK_M] = {{ZERO}};

    /* Past an edge it reads the last row or column again, for sums that are never written. */
#if CAPABILITY > 0
    HONE_UNROLL(8)
#endif
    for (int64_t p = 0; p < task.depth; p++) {
        UNROLLED for (int j = 0; j < WORK_N; j++) {
            const int from_column = min(column + COLUMN_OF(j), task.columns - 1);
            const element b = task.b[position(B_ALONG_K, task.ldb, from_column, p)];
            UNROLLED for (int i = 0; i < WORK_M; i++) {
                const int from_row = min(row + ROW_OF(i), task.rows - 1);
                const element a = task.a[position(A_ALONG_K, task.lda, from_row, p)];
                sums[j][i] = multiply_add(as_operand(a, OP_A), as_operand(b, OP_B), sums[j][i]);
            }
        }
    }
    write_sums(&task, row, column, tiles, sums);
}
