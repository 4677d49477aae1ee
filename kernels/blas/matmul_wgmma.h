/* The extended GEMM's consumers, for the pipeline of gemm_wgmma.h. */
#include "gemm_wgmma.h"
#include "matmul_epilogue.h"
#include "matmul_main_loop.h"
#include "matmul_staged.h"

/* What is worked out from it is not hoisted, and so takes no registers in the main loop. */
INLINE unsigned fresh_lane(void) {
    unsigned lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

/* Takes one step after each stage. A step must be shorter than a stage's products: else the stage
 * is released late, and the loads fall behind. */
#define STEP_ROWS 16
#define DEFERRED_STEPS (DEFERRED_ROWS / STEP_ROWS + DEFERRED_ROWS / 64 + 1)

INLINE void finish_deferred(main_loop *loop, deferred_rows *deferred, int column,
                            LOCAL uint8_t *staging, number sums[TILE_M / 8][4]) {
#if DEFERRED_ROWS > 0
    const gemm_task *task = &deferred->task;
    HONE_UNROLL(1)
    for (int staged = TILE_M - DEFERRED_ROWS - 64;; staged += 64) {
        const unsigned lane = fresh_lane();
        multiply_stage(loop, lane, sums);
        store_lines(false, task, staged, column, lane, staging);
        if (staged == TILE_M - 64) {
            return;
        }
        UNROLLED for (int row = 0; row < 64; row += STEP_ROWS) {
            float *own = deferred->values + row / 2;
            multiply_stage(loop, lane, sums);
            activate(choice(&task->output, ACTIVATION), STEP_ROWS / 2, own);
            stage_rows(task, row, STEP_ROWS, staging, lane, own);
        }
        UNROLLED for (int at = 32; at < DEFERRED_ROWS / 2; at++) {
            deferred->values[at - 32] = deferred->values[at];
        }
    }
#endif
}

INLINE bool is_whole(const gemm_call *call, unsigned index) {
    return index < call->grid.whole_tiles && call->alpha && call->extras.form.count == 0;
}

INLINE void consumer(const gemm_call *call, LOCAL uint8_t *tiles, unsigned rank, unsigned warp,
                     unsigned lane) {
    const int column = (rank * WARPS_N + warp) * WARP_N;
    LOCAL uint8_t *staging = tiles + C_STAGING + warp * STAGING_BYTES;
    main_loop loop = {shared_address(tiles), {0, 0}, warp, 0, 0};
    deferred_rows deferred;
    hold_nothing(&deferred);
    FOR_EACH_TASK(index) {
        const int depth = is_whole(call, index) ? call->grid.k : find_task(call, index).depth;
        number sums[1][TILE_M / 8][4] = {{{0}}};
        loop.p = 0;
        if (DEFERRED_ROWS > 0 && deferred.is_held) {
            finish_deferred(&loop, &deferred, column, staging, sums[0]);
        }

        /* The epilogue's addresses are worked out while products run: after the last stage, or with
         * spare registers sooner, and then at another stage in each warpgroup. */
        const int early = (DEFERRED_STEPS + 3 + warp / 4 * 4) * BOX;
        multiply_up_to(&loop, DEFERRED_ROWS > 0 ? min(depth, early) : depth, lane, sums[0]);
        unsigned placed = index;
        asm volatile("" : "+r"(placed)); /* else they are hoisted, and spilled */
        lane = fresh_lane();
        const gemm_task task = find_task(call, placed);
        const bool is_staged = takes_staging(&task);
        if (DEFERRED_ROWS > 0) {
            multiply_up_to(&loop, depth, lane, sums[0]);
        }
        if (is_staged) {
            stage_row_vectors(&task, lane, (LOCAL float *)staging);
        }
#if !PROMOTES
        await_part(sums[0]);
        if (depth > 0) {
            consumer_release(loop.pipeline, loop.previous, lane);
        }
#endif
        const unsigned next = next_task(call, index);
        if (next >= task_count(call)) {
            admit_next_kernel();
        }
        if (is_staged) {
            const bool may_defer = is_whole(call, next) && call->grid.k >= DEFERRED_STEPS * BOX;
            write_staged(&task, column, lane, staging, sums[0], may_defer, &deferred);
        } else {
            write_fragments(&task, 0, column, lane, tiles + C_STAGING, sums);
            hold_nothing(&deferred);
        }
    }
}

INLINE const GLOBAL uint8_t *maps_of(const gemm_call *call, const gemm_task *task,
                                     const GLOBAL uint8_t *own) {
    const int64_t count = call->extras.form.count;
    if (count == 0) {
        return own;
    }
    const GLOBAL uint8_t *listed = call->maps - (count - task->matrix) * PRODUCT_MAP_BYTES;
    UNROLLED for (int map = 0; map < MAP_COUNT; map++) {
        if (map < 2 || (map % 2 ? task->columns : task->rows) % BOX > 0) {
            tensormap_acquire(listed + map * MAP_BYTES);
        }
    }
    return listed;
}

/* For large tiles, two consumer warpgroups take the registers of a whole producer warpgroup.
 * Each has 168 at first. */
INLINE void run_warp(const gemm_call *call, LOCAL uint8_t *tiles, const GLOBAL uint8_t *maps,
                     unsigned rank, unsigned warp, unsigned lane) {
    if (warp < WARPS_N) {
#if MOVES_REGISTERS
        asm volatile(SM90A("setmaxnreg.inc.sync.aligned.u32 232;"));
#endif
        consumer(call, tiles, rank, warp, lane);
    } else {
#if MOVES_REGISTERS
        asm volatile(SM90A("setmaxnreg.dec.sync.aligned.u32 40;"));
#endif
        if (warp == WARPS_N && lane == 0) {
            UNROLLED for (int map = 0; map < MAP_COUNT; map++) {
                if (needs_map(&call->grid, map)) {
                    tensormap_acquire(maps + map * MAP_BYTES);
                }
            }
            producer(call, shared_address(tiles), rank, maps);
        }
    }
}

/* Before a group's launch, a warp builds each tensor map of each product. */
OVERLAPPING(matmul_map)
KERNEL FOR_GROUP(128, 1, 1)
void matmul_map(MATMUL_PARAMETERS) {
    LOCAL_ARRAY uint8_t staged[MAP_COUNT][MAP_BYTES] ALIGNED(128);
    const unsigned map = get_local_id(0) / 32, product = get_group_id(0);
    gemm_call call = GEMM_CALL;
    AWAIT_TURN();
    take_item(&call, items + product);
    call.grid.k += call.grid.k == 0; /* such a map is never used, but must be valid */
    const bool builds = needs_map(&call.grid, map);
    if (builds) {
        build_map(&call, staged[map], map, get_local_id(0) % 32);
    }
    BARRIER();
    if (builds) {
        tensormap_copy_and_fence(maps + product * PRODUCT_MAP_BYTES + map * MAP_BYTES,
                                 shared_address(staged[map]));
    }
}
