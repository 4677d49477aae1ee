/* The usual epilogue after wgmma, for an aligned C and a beta of 0. A warp finishes its
 * 16 columns in registers, and passes them through shared memory so that each store covers whole
 * cache lines. Lane 4g + t holds rows 8i + 2t and the next, of columns g and g + 8. */
INLINE bool takes_staging(const gemm_task *task) {
    const matmul_output *to = &task->output;
    return !task->is_slice && to->beta == 0 && choice(to, ACTIVATION) != GELU &&
           ((unsigned)(size_t)to->c / 2 | (unsigned)task->ldc | task->rows) % 8 == 0;
}

/* The staging first holds each row's scale, with alpha, and its bias. */
#define STAGED_SCALES 0
#define STAGED_BIASES TILE_M

INLINE void stage_row_vector(const gemm_task *task, const GLOBAL void *from, int type, float factor,
                             unsigned lane, LOCAL float *to) {
    const int count = TILE_M / 32;
    float loaded[TILE_M / 32];
    load_values(from, type, lane, 32, (task->rows + 31 - lane) / 32, count, loaded);
    FOR_EACH_VALUE(i) {
        to[32 * i + lane] = factor * loaded[i];
    }
    warp_barrier();
}

INLINE void stage_row_vectors(const gemm_task *task, unsigned lane, LOCAL float *staging) {
    const matmul_output *to = &task->output;
    if (choice(to, HAS_ROW_SCALES)) {
        stage_row_vector(task, to->row_scales, F32, to->alpha, lane, staging + STAGED_SCALES);
    }
    if (choice(to, HAS_ROW_BIAS)) {
        stage_row_vector(task, to->bias, choice(to, TYPE_BIAS), 1, lane, staging + STAGED_BIASES);
    }
}

/* The entry of a staged vector for the lane's sum number `at`. */
INLINE float of_row(const LOCAL float *staged, int at, unsigned lane) {
    const float2 pair = LOAD_VECTOR(LOCAL, float2, staged + at / 4 * 8 + lane % 4 * 2);
    return at % 2 ? pair.y : pair.x;
}

#define FOR_EACH_SUM(at) UNROLLED for (int at = 0; at < TILE_M / 2; at++)

INLINE void scale_and_bias(const gemm_task *task, int column, unsigned lane,
                           const LOCAL float *staging, float *values) {
    const matmul_output *to = &task->output;
    const int inside = (task->columns - column - (int)lane / 4 + 7) / 8;
    float loaded[2];
    if (choice(to, HAS_COLUMN_SCALES)) {
        load_values(to->column_scales, F32, column + lane / 4, 8, inside, 2, loaded);
        FOR_EACH_SUM(at) {
            values[at] *= loaded[at / 2 % 2];
        }
    }
    if (choice(to, HAS_ROW_SCALES)) {
        FOR_EACH_SUM(at) {
            values[at] *= of_row(staging + STAGED_SCALES, at, lane);
        }
    }
    const float alpha = choice(to, HAS_ROW_SCALES) ? 1 : to->alpha;
    if (choice(to, HAS_ROW_BIAS)) {
        FOR_EACH_SUM(at) {
            values[at] = values[at] * alpha + of_row(staging + STAGED_BIASES, at, lane);
        }
    } else if (alpha != 1) {
        FOR_EACH_SUM(at) {
            values[at] *= alpha;
        }
    }
    warp_barrier();
    if (choice(to, HAS_COLUMN_BIAS)) {
        load_values(to->bias, choice(to, TYPE_BIAS), column + lane / 4, 8, inside, 2, loaded);
        FOR_EACH_SUM(at) {
            values[at] += loaded[at / 2 % 2];
        }
    }
}

/* A branch would keep the compiler from interleaving it with what comes before. */
INLINE uint32_t pack_pair(int type, const float *pair) {
    uint32_t bits;
    asm("{ .reg .pred p; setp.eq.s32 p, %3, %4; cvt.rn.bf16x2.f32 %0, %1, %2;"
        "@p cvt.rn.f16x2.f32 %0, %1, %2; }"
        : "=r"(bits)
        : "f"(pair[1]), "f"(pair[0]), "r"(type), "n"(F16));
    return bits;
}

/* For a C of 16 bits, of which the staging holds 64 rows. `rows` is a compile-time constant. */
INLINE void stage_rows(const gemm_task *task, int first, int rows, LOCAL uint8_t *staging,
                       unsigned lane, const float *values) {
    const int type = choice(&task->output, TYPE_C);
    UNROLLED for (int row = 0; row < rows; row += 16) {
        const float *own = values + row / 2;
        store_matrices(shared_address(staging) + swizzled(lane % 16, (first + row) / 8 + lane / 16),
                       pack_pair(type, own), pack_pair(type, own + 2), pack_pair(type, own + 4),
                       pack_pair(type, own + 6));
    }
}

/* Stores the 128 bytes that are staged for each column, from row `first` on. The flag is a
 * compile-time constant. */
INLINE void store_lines(bool is_wide, const gemm_task *task, int first, int column, unsigned lane,
                        const LOCAL uint8_t *staging) {
    const int halves = is_wide ? 2 : 1, own_column = lane / 8;
    const int row = first + lane % 8 * (8 / halves);
    const int columns = row < task->rows ? task->columns - column - own_column : 0;
    GLOBAL element *to = advanced((GLOBAL element *)task->output.c,
                                  ((column + own_column) * task->ldc + row) * halves);
    warp_barrier();
    UNROLLED for (int j = 0; j < WARP_N; j += 4) {
        const int place = is_wide ? 4 * staged_place(lane % 8 * 4, own_column) + j * 128
                                  : swizzled(own_column + j, lane % 8);
        const uint4 run = LOAD_VECTOR(LOCAL, uint4, staging + place);
        if (j < columns) {
            STORE_VECTOR(GLOBAL, uint4, to, run);
        }
        to = advanced(to, 4 * halves * task->ldc);
    }
    warp_barrier();
}

/* `values` are of 32 rows, and have C's bits. */
INLINE void write_wide(const gemm_task *task, int first, int column, unsigned lane,
                       LOCAL uint8_t *staging, const float *values) {
    UNROLLED for (int at = 0; at < 8; at++) {
        bundle pair;
        pair.words[0] = as_uint(values[2 * at]);
        pair.words[1] = as_uint(values[2 * at + 1]);
        stage_pair((LOCAL number *)staging, at, lane, pair);
    }
    store_lines(true, task, first, column, lane, staging);
}

/* The tensor cores wait during an epilogue. So where registers are spare, a tile's last rows are
 * finished in the next tile's main loop. */
#define DEFERRED_ROWS (MOVES_REGISTERS && !PROMOTES ? 128 : 0)

/* The 64 rows before these are in the staging, and yet to be stored. */
typedef struct {
    bool is_held;
    gemm_task task;
    float values[DEFERRED_ROWS / 2 + 1]; /* scaled, and with their bias */
} deferred_rows;

/* The zeros free the old values' registers for the epilogue. */
INLINE void hold_nothing(deferred_rows *deferred) {
    const deferred_rows none = {0};
    *deferred = none;
}

/* The rows that are activated at a time. */
#define RUN_ROWS (DEFERRED_ROWS > 0 ? 128 : 64)

/* Leaves the last 64 rows in the staging. */
INLINE void stage_run(int activation, const gemm_task *task, int first, int column, unsigned lane,
                      LOCAL uint8_t *staging, float *values) {
    activate(activation, RUN_ROWS / 2, values);
    if (RUN_ROWS > 64) {
        stage_rows(task, 0, 64, staging, lane, values);
        store_lines(false, task, first, column, lane, staging);
    }
    stage_rows(task, 0, 64, staging, lane, values + RUN_ROWS / 2 - 32);
}

/* `may_defer` promises a call of finish_deferred. */
INLINE void write_staged(const gemm_task *task, int column, unsigned lane, LOCAL uint8_t *staging,
                         number sums[TILE_M / 8][4], bool may_defer, deferred_rows *deferred) {
    const matmul_output *output = &task->output;
    float values[TILE_M / 2];
#if TYPE_A == I8
    if (choice(output, TYPE_C) == I32) {
        FOR_EACH_SUM(at) {
            values[at] = as_float((uint32_t)sums[at / 4][at % 4]);
        }
        UNROLLED for (int first = 0; first < TILE_M; first += 32) {
            write_wide(task, first, column, lane, staging, values + first / 2);
        }
        hold_nothing(deferred);
        return;
    }
#endif
    FOR_EACH_SUM(at) {
        values[at] = sums[at / 4][at % 4];
#if TYPE_A == I8
        asm volatile("" : "+f"(values[at])); /* converts it now, in place */
#endif
    }
    scale_and_bias(task, column, lane, (LOCAL float *)staging, values);
    UNROLLED for (int first = 0; first < TILE_M; first += RUN_ROWS) {
        float *own = values + first / 2;
        const int activation = choice(output, ACTIVATION);
        if (DEFERRED_ROWS > 0 && activation == GELU_TANH && choice(output, TYPE_C) != F32) {
            /* The longest activation has a copy without branches, so it overlaps the stores. */
            stage_run(GELU_TANH, task, first, column, lane, staging, own);
        } else {
            activate(activation, RUN_ROWS / 2, own);
            if (choice(output, TYPE_C) == F32) {
                UNROLLED for (int row = 0; row < RUN_ROWS; row += 32) {
                    write_wide(task, first + row, column, lane, staging, own + row / 2);
                }
                continue;
            }
            stage_run(0, task, first, column, lane, staging, own);
        }
        if (DEFERRED_ROWS > 0 && first + RUN_ROWS + DEFERRED_ROWS == TILE_M && may_defer) {
            deferred->is_held = true;
            deferred->task = *task;
            UNROLLED for (int at = 0; at < DEFERRED_ROWS / 2; at++) {
                deferred->values[at] = own[RUN_ROWS / 2 + at];
            }
            return;
        }
        store_lines(false, task, first + RUN_ROWS - 64, column, lane, staging);
    }
    hold_nothing(deferred);
}
