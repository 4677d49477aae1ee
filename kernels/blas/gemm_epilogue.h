/* GEMM's epilogue: writes the WORK_N by WORK_M sums that a work-item holds in registers.
 *
 * Its rows come in runs of RUN_M, ROW_STEP apart, and its columns in runs of RUN_N, COLUMN_STEP
 * apart. The method that includes this file defines all six. */
#ifndef HONE_BLAS_GEMM_EPILOGUE_H
#define HONE_BLAS_GEMM_EPILOGUE_H

#define ROW_OF(i) ((i) / RUN_M * ROW_STEP + (i) % RUN_M)
#define COLUMN_OF(j) ((j) / RUN_N * COLUMN_STEP + (j) % RUN_N)

/* The rows that one access moves. */
#define STORE_WIDTH (RUN_M < VECTOR_NUMBERS ? RUN_M : VECTOR_NUMBERS)

INLINE void store_bundle(GLOBAL void *to, int bytes, bundle stored) {
    if (bytes == 16) {
        STORE_VECTOR(GLOBAL, uint4, to, stored.bits16);
    } else if (bytes == 8) {
        STORE_VECTOR(GLOBAL, uint2, to, stored.bits8);
    } else if (bytes == 4) {
        STORE_VECTOR(GLOBAL, uint32_t, to, stored.words[0]);
    } else {
        STORE_VECTOR(GLOBAL, element, to, stored.elements[0]);
    }
}

/* From here on, `rows` and `columns` are what is left of the tile from the work-item's first. */
INLINE void write_partial(GLOBAL number *to, int rows, int columns, number sums[WORK_N][WORK_M]) {
    UNROLLED for (int j = 0; j < WORK_N; j++) {
        const int count = COLUMN_OF(j) < columns ? rows : 0;
        UNROLLED for (int i = 0; i < WORK_M; i += STORE_WIDTH) {
            bundle stored;
            UNROLLED for (int at = 0; at < STORE_WIDTH; at++) {
                stored.numbers[at] = sums[j][i + at];
            }
            if (ROW_OF(i) < count) {
                store_bundle(to + COLUMN_OF(j) * TILE_M + ROW_OF(i), STORE_WIDTH * NUMBER_BYTES,
                             stored);
            }
        }
    }
}

/* This many old values of C are loaded together, so that their latencies overlap. */
#define LOAD_BATCH (WORK_M * WORK_N < 16 ? WORK_M * WORK_N : 16)

/* `pack` is the number of rows in one access, and a compile-time constant. */
INLINE void write_result(int pack, const gemm_task *task, GLOBAL element *to, int rows, int columns,
                         number sums[WORK_N][WORK_M]) {
    int old_rows = is_zero(task->beta) ? 0 : rows;
    KEEP_IN_REGISTER(old_rows); /* else all below is compiled twice */
    UNROLLED for (int first = 0; first < WORK_M * WORK_N; first += LOAD_BATCH) {
        element old[LOAD_BATCH];
        UNROLLED for (int at = 0; at < LOAD_BATCH; at++) {
            old[at] = narrow(ZERO);
        }
        UNROLLED for (int at = 0; at < LOAD_BATCH; at += pack) {
            const int i = (first + at) % WORK_M, j = (first + at) / WORK_M;
            if (ROW_OF(i) < (COLUMN_OF(j) < columns ? old_rows : 0)) {
                load_elements(to + COLUMN_OF(j) * task->ldc + ROW_OF(i), pack, old + at);
            }
        }
        UNROLLED for (int at = 0; at < LOAD_BATCH; at += pack) {
            const int i = (first + at) % WORK_M, j = (first + at) / WORK_M;
            bundle stored;
            UNROLLED for (int part = 0; part < pack; part++) {
                stored.elements[part] = narrow(add_weighted(
                    task->beta, widen(old[at + part]), weighted(task->alpha, sums[j][i + part])));
            }
            if (ROW_OF(i) < (COLUMN_OF(j) < columns ? rows : 0)) {
                store_bundle(to + COLUMN_OF(j) * task->ldc + ROW_OF(i), pack * ELEMENT_BYTES,
                             stored);
            }
        }
    }
}

/* Whether runs of `count` rows are aligned, and wholly inside C or outside it. */
INLINE bool takes_runs(const gemm_task *task, int count) {
    return (((unsigned)(size_t)task->c / ELEMENT_BYTES | (unsigned)task->ldc | task->rows) %
            count) == 0;
}

/* `row` and `column` are the work-item's first within the tile. */
INLINE void write_sums(const gemm_task *task, int row, int column, number sums[WORK_N][WORK_M]) {
    const int rows = task->rows - row, columns = task->columns - column;
    if (task->is_slice) {
        write_partial(task->partial + column * TILE_M + row, rows, columns, sums);
        return;
    }
    GLOBAL element *to = task->c + column * task->ldc + row;
    if (STORE_WIDTH > 1 && takes_runs(task, STORE_WIDTH)) {
        write_result(STORE_WIDTH, task, to, rows, columns, sums);
    } else {
        write_result(1, task, to, rows, columns, sums);
    }
}

#endif
