/* For Hopper, in half: one warp feeds a ring of STAGES with tensor copies, and warpgroups multiply
 * from it. Groups stay resident and take task after task, so the next task's copies overlap the
 * writing of this one. The groups of a cluster split a tile's columns, and share the loads of A. */
#define WARP_M TILE_M
#define WARP_N 16

#include "gemm_fragments.h"
#include "hopper.h"

#define BOXES_A (TILE_M / BOX)
#define BOXES_B (WARPS_N / 4)
#define STAGE_BYTES ((BOXES_A + BOXES_B) * BOX_BYTES)

/* After the stages come two drafts of maps, and each stage's barriers. */
#define DRAFTS (STAGES * STAGE_BYTES)
#define FILLED(stage) (DRAFTS + 2 * MAP_BYTES + 8 * (stage))
#define EMPTIED(stage) FILLED(STAGES + (stage))

typedef struct {
    unsigned stage, lap;
} ring_place;

INLINE void move_on(ring_place *place) {
    const bool wraps = place->stage == STAGES - 1;
    place->stage = wraps ? 0 : place->stage + 1;
    place->lap ^= wraps;
}

INLINE void draft_operand(uint32_t at, bool along_k, const GLOBAL element *operand,
                          gemm_place place, int64_t extent, const gemm_grid *grid) {
    const unsigned tiles = grid->whole_tiles + grid->split_tiles;
    const unsigned count = place.stride ? tiles / (tiles_down(grid) * tiles_across(grid)) : 1;
    map_draft(at, operand + place.offset, along_k ? grid->k : extent, along_k ? extent : grid->k,
              count, place.leading * 2, (place.stride ? place.stride : place.leading) * 2);
}

INLINE void make_maps(const gemm_call *call, LOCAL uint8_t *drafts, unsigned lane,
                      GLOBAL uint8_t *maps) {
    const uint32_t at = shared_address(drafts);
    ((LOCAL uint64_t *)drafts)[lane] = 0;
    asm volatile("bar.warp.sync -1;" ::: "memory");
    if (lane == 0) {
        draft_operand(at, A_ALONG_K, call->a, call->in_a, call->grid.m, &call->grid);
        draft_operand(at + MAP_BYTES, B_ALONG_K, call->b, call->in_b, call->grid.n, &call->grid);
    }
    map_publish(maps, at);
    map_publish(maps + MAP_BYTES, at + MAP_BYTES);
}

#define FOR_EACH_TASK(index)                                                                       \
    for (unsigned index = get_group_id(0) / CLUSTER; index < task_count(call);                     \
         index += get_num_groups(0) / CLUSTER)

INLINE void feed(const gemm_call *call, uint32_t ring, unsigned rank, const GLOBAL uint8_t *maps) {
    ring_place place = {0, 0};
    FOR_EACH_TASK(index) {
        const gemm_task task = find_task(call, index);
        const int matrix_a = call->in_a.stride ? task.matrix : 0;
        const int matrix_b = call->in_b.stride ? task.matrix : 0;
        for (int p = task.first_p; p < (int)(task.first_p + task.depth); p += BOX) {
            const uint32_t stage = ring + place.stage * STAGE_BYTES;
            const uint32_t filled = ring + FILLED(place.stage);
            barrier_await(ring + EMPTIED(place.stage), place.lap ^ 1);
            barrier_expect(filled, STAGE_BYTES);
            UNROLLED for (int turn = 0; turn < BOXES_A / CLUSTER; turn++) {
                const int box = turn * CLUSTER + rank, i = task.first_row + box * BOX;
                copy_box(true, stage + box * BOX_BYTES, maps, A_ALONG_K ? p : i, A_ALONG_K ? i : p,
                         matrix_a, filled);
            }
            UNROLLED for (int box = 0; box < BOXES_B; box++) {
                const int i = task.first_column + (rank * BOXES_B + box) * BOX;
                copy_box(false, stage + (BOXES_A + box) * BOX_BYTES, maps + MAP_BYTES,
                         B_ALONG_K ? p : i, B_ALONG_K ? i : p, matrix_b, filled);
            }
            move_on(&place);
        }
    }
}

/* Every group of the cluster writes to the stage, so each is told. */
INLINE void release_stage(uint32_t ring, unsigned stage, unsigned lane) {
    if (lane < CLUSTER) {
        barrier_arrive(ring + EMPTIED(stage), lane);
    }
}

INLINE void consume(const gemm_call *call, uint32_t ring, unsigned rank, unsigned warp,
                    unsigned lane) {
    ring_place place = {0, 0};
    FOR_EACH_TASK(index) {
        const gemm_task task = find_task(call, index);
        float sums[1][TILE_M / 8][4] = {{{0}}};
        unsigned previous = 0;
        for (int p = 0; p < (int)task.depth; p += BOX) {
            const uint32_t stage = ring + place.stage * STAGE_BYTES;
            barrier_await(ring + FILLED(place.stage), place.lap);
            start_products(stage + (BOXES_A + warp / 4) * BOX_BYTES, stage, sums[0]);
            await_all_but_latest_products();
            if (p > 0) {
                release_stage(ring, previous, lane);
            }
            previous = place.stage;
            move_on(&place);
        }
        await_products(sums[0]);
        if (task.depth > 0) {
            release_stage(ring, previous, lane);
        }
        write_fragments(&task, 0, (rank * WARPS_N + warp) * WARP_N, lane, sums);
    }
}

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    tiles += -shared_address(tiles) % 1024;
    const uint32_t ring = shared_address(tiles);
    const unsigned item = get_local_id(0), lane = item % 32, rank = get_group_id(0) % CLUSTER;
    GLOBAL uint8_t *maps = call->maps + get_group_id(0) * 2 * MAP_BYTES;

    /* This tells the compiler that all lanes agree, so descriptors stay in uniform registers. */
    unsigned warp = item / 32;
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));

    if (warp == WARPS_N) {
        make_maps(call, tiles + DRAFTS, lane, maps);
    } else if (item == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            barrier_create(ring + FILLED(stage), 1);
            barrier_create(ring + EMPTIED(stage), WARPS_N * CLUSTER);
        }
        publish_barriers();
    }
    cluster_meet();
    if (warp < WARPS_N) {
        consume(call, ring, rank, warp, lane);
    } else if (lane == 0) {
        feed(call, ring, rank, maps);
    }

    /* A group's shared memory must outlive the other's arrivals at it. */
    cluster_meet();
}
