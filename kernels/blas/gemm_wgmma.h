/* GEMM for Hopper in half precision, with warp specialisation. One producer warp fills a pipeline
 * of STAGES buffers by TMA loads, and consumer warpgroups multiply from them with wgmma.
 *
 * Each stage has a full barrier, which consumers wait for, and an empty barrier, which the producer
 * waits for. The kernel is persistent: a group takes one task after another, so the next task's
 * loads overlap this one's epilogue. The groups of a cluster split a tile's columns, and multicast
 * the loads of A. */
#define WARP_M TILE_M
#define WARP_N 16

#include "gemm_fragments.h"
#include "hopper.h"

#define BOXES_A (TILE_M / BOX)
#define BOXES_B (WARPS_N / 4)
#define STAGE_BYTES ((BOXES_A + BOXES_B) * BOX_BYTES)

/* Shared memory holds the stages, then room to build two tensor maps, then the barriers. */
#define MAP_STAGING (STAGES * STAGE_BYTES)
#define FULL_BARRIER(stage) (MAP_STAGING + 2 * MAP_BYTES + 8 * (stage))
#define EMPTY_BARRIER(stage) FULL_BARRIER(STAGES + (stage))

/* The phase flips each time the stage wraps around. */
typedef struct {
    unsigned stage, phase;
} pipeline_state;

INLINE void advance(pipeline_state *state) {
    const bool wraps = state->stage == STAGES - 1;
    state->stage = wraps ? 0 : state->stage + 1;
    state->phase ^= wraps;
}

INLINE void init_operand_tensormap(uint32_t at, bool along_k, const GLOBAL element *operand,
                                   gemm_place place, int64_t extent, const gemm_grid *grid) {
    const unsigned tiles = grid->whole_tiles + grid->split_tiles;
    const unsigned count = place.stride ? tiles / (tiles_down(grid) * tiles_across(grid)) : 1;
    tensormap_init(at, operand + place.offset, along_k ? grid->k : extent,
                   along_k ? extent : grid->k, count, place.leading * 2,
                   (place.stride ? place.stride : place.leading) * 2);
}

INLINE void make_tensormaps(const gemm_call *call, LOCAL uint8_t *staging, unsigned lane,
                            GLOBAL uint8_t *maps) {
    const uint32_t at = shared_address(staging);
    ((LOCAL uint64_t *)staging)[lane] = 0;
    asm volatile("bar.warp.sync -1;" ::: "memory");
    if (lane == 0) {
        init_operand_tensormap(at, A_ALONG_K, call->a, call->in_a, call->grid.m, &call->grid);
        init_operand_tensormap(at + MAP_BYTES, B_ALONG_K, call->b, call->in_b, call->grid.n,
                               &call->grid);
    }
    tensormap_copy_and_fence(maps, at);
    tensormap_copy_and_fence(maps + MAP_BYTES, at + MAP_BYTES);
}

#define FOR_EACH_TASK(index)                                                                       \
    for (unsigned index = get_group_id(0) / CLUSTER; index < task_count(call);                     \
         index += get_num_groups(0) / CLUSTER)

INLINE void producer(const gemm_call *call, uint32_t pipeline, unsigned rank,
                     const GLOBAL uint8_t *maps) {
    pipeline_state state = {0, 0};
    FOR_EACH_TASK(index) {
        const gemm_task task = find_task(call, index);
        const int matrix_a = call->in_a.stride ? task.matrix : 0;
        const int matrix_b = call->in_b.stride ? task.matrix : 0;
        for (int p = task.first_p; p < (int)(task.first_p + task.depth); p += BOX) {
            const uint32_t stage = pipeline + state.stage * STAGE_BYTES;
            const uint32_t full_barrier = pipeline + FULL_BARRIER(state.stage);
            mbarrier_wait(pipeline + EMPTY_BARRIER(state.stage), state.phase ^ 1);
            mbarrier_arrive_expect_tx(full_barrier, STAGE_BYTES);
            UNROLLED for (int load = 0; load < BOXES_A / CLUSTER; load++) {
                const int box = load * CLUSTER + rank, i = task.first_row + box * BOX;
                tma_load(true, stage + box * BOX_BYTES, maps, A_ALONG_K ? p : i, A_ALONG_K ? i : p,
                         matrix_a, full_barrier);
            }
            UNROLLED for (int box = 0; box < BOXES_B; box++) {
                const int i = task.first_column + (rank * BOXES_B + box) * BOX;
                tma_load(false, stage + (BOXES_A + box) * BOX_BYTES, maps + MAP_BYTES,
                         B_ALONG_K ? p : i, B_ALONG_K ? i : p, matrix_b, full_barrier);
            }
            advance(&state);
        }
    }
}

/* Every group of the cluster multicasts into this stage, so arrive at each one's empty barrier. */
INLINE void consumer_release(uint32_t pipeline, unsigned stage, unsigned lane) {
    if (lane < CLUSTER) {
        mbarrier_arrive(pipeline + EMPTY_BARRIER(stage), lane);
    }
}

INLINE void consumer(const gemm_call *call, uint32_t pipeline, unsigned rank, unsigned warp,
                     unsigned lane) {
    pipeline_state state = {0, 0};
    FOR_EACH_TASK(index) {
        const gemm_task task = find_task(call, index);
        float sums[1][TILE_M / 8][4] = {{{0}}};
        unsigned previous = 0;
        for (int p = 0; p < (int)task.depth; p += BOX) {
            const uint32_t stage = pipeline + state.stage * STAGE_BYTES;
            mbarrier_wait(pipeline + FULL_BARRIER(state.stage), state.phase);
            wgmma_issue(stage + (BOXES_A + warp / 4) * BOX_BYTES, stage, sums[0]);
            wgmma_wait_previous();
            if (p > 0) {
                consumer_release(pipeline, previous, lane);
            }
            previous = state.stage;
            advance(&state);
        }
        wgmma_wait_all(sums[0]);
        if (task.depth > 0) {
            consumer_release(pipeline, previous, lane);
        }
        write_fragments(&task, 0, (rank * WARPS_N + warp) * WARP_N, lane, sums);
    }
}

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    tiles += -shared_address(tiles) % 1024;
    const uint32_t pipeline = shared_address(tiles);
    const unsigned item = get_local_id(0), lane = item % 32, rank = get_group_id(0) % CLUSTER;
    GLOBAL uint8_t *maps = call->maps + get_group_id(0) * 2 * MAP_BYTES;

    /* This tells the compiler that all lanes agree, so descriptors stay in uniform registers. */
    unsigned warp = item / 32;
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));

    if (warp == WARPS_N) {
        make_tensormaps(call, tiles + MAP_STAGING, lane, maps);
    } else if (item == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(pipeline + FULL_BARRIER(stage), 1);
            mbarrier_init(pipeline + EMPTY_BARRIER(stage), WARPS_N * CLUSTER);
        }
        fence_mbarrier_init();
    }
    cluster_sync();
    if (warp < WARPS_N) {
        consumer(call, pipeline, rank, warp, lane);
    } else if (lane == 0) {
        producer(call, pipeline, rank, maps);
    }

    /* No group may exit while another can still arrive at the barriers in its shared memory. */
    cluster_sync();
}
