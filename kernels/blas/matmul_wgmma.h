/* The extended GEMM's consumers, for the pipeline of gemm_wgmma.h.
 *
 * With FP8, wgmma keeps only about 14 bits of a sum. So each stage's products start from zero, PART
 * rows at a time, and are then added to the sums in FP32 (promotion). While one warpgroup adds, the
 * other has the tensor cores. */
#include "gemm_wgmma.h"
#include "matmul_epilogue.h"

#define PROMOTES IS_FP8
#define PART (PROMOTES && TILE_M == 256 ? 128 : TILE_M)

#if TYPE_A == I8
#undef SUMS_4
#define SUMS_4(s, i) "+r"(s[i][0]), "+r"(s[i][1]), "+r"(s[i][2]), "+r"(s[i][3])
#define TYPES "k32.s32.s8.s8"
#define MODIFIERS ""
#elif PROMOTES
#define FP8_4 ".e4m3"
#define FP8_5 ".e5m2"
#define FP8_NAMED(type) FP8_##type
#define FP8(type) FP8_NAMED(type)
#define TYPES "k32.f32" FP8(TYPE_B) FP8(TYPE_A)
#define MODIFIERS ", 1, 1"
#else
#if TYPE_A == BF16
#define TYPES "k16.f32.bf16.bf16"
#else
#define TYPES "k16.f32.f16.f16"
#endif
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#define TRANSPOSED_IF(along_k) TRANSPOSED_##along_k
#define TRANSPOSED(along_k) TRANSPOSED_IF(along_k)
#define MODIFIERS ", 1, 1" TRANSPOSED(B_ALONG_K) TRANSPOSED(A_ALONG_K)
#endif

#if PART == 64
#define PART_OPERANDS "n64" TYPES " {" TEN() TEN(1) TEN(2) "%30, %31}, %32, %33"
#define PART_SUMS(s) SUMS_32(s, 0)
#elif PART == 128
#define PART_OPERANDS "n128" TYPES " {" SIXTY "%60, %61, %62, %63}, %64, %65"
#define PART_SUMS(s) SUMS_32(s, 0), SUMS_32(s, 8)
#elif PART == 192
#define PART_OPERANDS                                                                              \
    "n192" TYPES " {" SIXTY TEN(6) TEN(7) TEN(8) "%90, %91, %92, %93, %94, %95}, %96, %97"
#define PART_SUMS SUMS
#else
#define PART_OPERANDS                                                                              \
    "n256" TYPES " {" SIXTY TEN(6) TEN(7) TEN(8) TEN(9) TEN(10)                                    \
        TEN(11) "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129"
#define PART_SUMS SUMS
#endif

/* Starts one stage's products for PART rows. The whole warpgroup must call it. */
INLINE void issue_part(uint32_t box_b, uint32_t boxes_a, number sums[PART / 8][4]) {
#define WGMMA_STEP(adds)                                                                           \
    asm volatile(SM90A("wgmma.mma_async.sync.aligned.m64" PART_OPERANDS ", " adds MODIFIERS ";")   \
                 : PART_SUMS(sums)                                                                 \
                 : "l"(matrix_descriptor(box_b, B_ALONG_K, p)),                                    \
                   "l"(matrix_descriptor(boxes_a, A_ALONG_K, p))                                   \
                 : "memory")
    asm volatile(SM90A("wgmma.fence.sync.aligned;")::: "memory");
    UNROLLED for (int p = 0; p < BOX; p += 16) {
        if (PROMOTES && p == 0) {
            WGMMA_STEP("0");
        } else {
            WGMMA_STEP("1");
        }
    }
    asm volatile(SM90A("wgmma.commit_group.sync.aligned;")::: "memory");
}

INLINE void await_part(number sums[PART / 8][4]) {
    asm volatile(SM90A("wgmma.wait_group.sync.aligned 0;") : PART_SUMS(sums)::"memory");
}

#include "matmul_staged.h"

/* Without promotion it leaves the last products running, and gives their stage. */
INLINE unsigned multiply_stages(uint32_t pipeline, pipeline_state *state, int depth, unsigned warp,
                                unsigned lane, number sums[TILE_M / 8][4]) {
    unsigned previous = 0;
#if PROMOTES
    float part[PART / 8][4];
    UNROLLED for (int at = 0; at < PART / 2; at++) {
        asm volatile("" : "=f"(part[at / 4][at % 4]));
    }
#endif
    HONE_UNROLL(1)
    for (int p = 0; p < depth; p += BOX) {
        const uint32_t stage = pipeline + state->stage * STAGE_BYTES;
        const uint32_t box_b = stage + (BOXES_A + warp / 4) * BOX_BYTES;
        mbarrier_wait(pipeline + FULL_BARRIER(state->stage), state->phase);
#if PROMOTES
        UNROLLED for (int first = 0; first < TILE_M; first += PART) {
            issue_part(box_b, stage + first / BOX * BOX_BYTES, part);
            await_part(part);
            if (first + PART == TILE_M) {
                consumer_release(pipeline, state->stage, lane);
            }
            UNROLLED for (int at = 0; at < PART / 2; at++) {
                sums[first / 8 + at / 4][at % 4] += part[at / 4][at % 4];
            }
        }
#else
        issue_part(box_b, stage, sums);
        wgmma_wait_previous();
        if (p > 0) {
            consumer_release(pipeline, previous, lane);
        }
#endif
        previous = state->stage;
        advance(state);
    }
    return previous;
}

INLINE void consumer(const gemm_call *call, LOCAL uint8_t *tiles, unsigned rank, unsigned warp,
                     unsigned lane) {
    const uint32_t pipeline = shared_address(tiles);
    const int column = (rank * WARPS_N + warp) * WARP_N;
    LOCAL uint8_t *staging = tiles + C_STAGING + warp * STAGING_BYTES;
    pipeline_state state = {0, 0};
    FOR_EACH_TASK(index) {
        const bool is_whole =
            index < call->grid.whole_tiles && call->alpha && call->extras.form.count == 0;
        const int depth = is_whole ? call->grid.k : find_task(call, index).depth;
        number sums[1][TILE_M / 8][4] = {{{0}}};
        const unsigned last = multiply_stages(pipeline, &state, depth, warp, lane, sums[0]);

        /* These keep the epilogue's addresses from being worked out sooner, and spilled. Here the
         * last products hide them. */
        unsigned placed = index;
        asm volatile("" : "+r"(placed));
        asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
        const gemm_task task = find_task(call, placed);
        const bool is_staged = takes_staging(&task);
        if (is_staged) {
            stage_row_vectors(&task, lane, staging);
        }
#if !PROMOTES
        await_part(sums[0]);
        if (depth > 0) {
            consumer_release(pipeline, last, lane);
        }
#endif
        if (next_task(call, index) >= task_count(call)) {
            admit_next_kernel();
        }
        if (is_staged) {
            write_staged(&task, column, lane, staging, sums[0]);
        } else {
            write_fragments(&task, 0, column, lane, tiles + C_STAGING, sums);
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
