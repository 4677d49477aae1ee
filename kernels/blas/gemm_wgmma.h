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

/* Shared memory holds the stages, each warp's staging for C, room to build two tensor maps, and the
 * barriers. */
#define C_STAGING (STAGES * STAGE_BYTES)
#define MAP_STAGING (C_STAGING + WARPS_N * STAGING_BYTES)
#define FULL_BARRIER(stage) (MAP_STAGING + 2 * MAP_BYTES + 8 * (stage))
#define EMPTY_BARRIER(stage) FULL_BARRIER(STAGES + (stage))
#if EMPTY_BARRIER(STAGES) > SHARED_BYTES
#error "SHARED_BYTES leaves no room for the barriers"
#endif

/* TMA is slow to fill in zeros, and rows or columns past the matrix's edge need none. So a box that
 * is wholly outside is not loaded, and one that is partly outside goes through a second map, for
 * the edge. Along k, its box has fewer lines. Otherwise its lines run on into the next ones. */
#define MAP_COUNT 4

/* The phase flips each time the stage wraps around. */
typedef struct {
    unsigned stage, phase;
} pipeline_state;

INLINE void advance(pipeline_state *state) {
    const bool wraps = state->stage == STAGES - 1;
    state->stage = wraps ? 0 : state->stage + 1;
    state->phase ^= wraps;
}

/* The whole warp must call it. */
INLINE void build_tensormap(LOCAL uint8_t *staging, unsigned lane, bool along_k,
                            const GLOBAL element *operand, gemm_place place, int64_t extent,
                            const gemm_grid *grid) {
    ((LOCAL uint32_t *)staging)[lane] = 0;
    warp_barrier();
    if (lane == 0) {
        const unsigned tiles = grid->whole_tiles + grid->split_tiles;
        const unsigned count = place.stride ? tiles / (tiles_down(grid) * tiles_across(grid)) : 1;
        tensormap_init(shared_address(staging), operand + place.offset, along_k ? grid->k : extent,
                       along_k ? extent : grid->k, count, place.leading * 2,
                       (place.stride ? place.stride : place.leading) * 2);
    }
}

/* The maps are A's, B's, and those for their edges. */
INLINE bool needs_map(const gemm_grid *grid, unsigned map) {
    return map < 2 || (map < MAP_COUNT && (map % 2 ? grid->n : grid->m) % BOX > 0);
}

INLINE void build_map(const gemm_call *call, LOCAL uint8_t *staging, unsigned map, unsigned lane) {
    const bool of_b = map % 2, along_k = of_b ? B_ALONG_K : A_ALONG_K;
    const uint32_t extent = of_b ? call->grid.n : call->grid.m;
    build_tensormap(staging, lane, along_k, of_b ? call->b : call->a,
                    of_b ? call->in_b : call->in_a, extent, &call->grid);
    if (map >= 2 && lane == 0 && along_k) {
        tensormap_set_box_lines(shared_address(staging), extent % BOX);
    } else if (map >= 2 && lane == 0) {
        tensormap_set_line(shared_address(staging), extent - extent % BOX + BOX);
    }
}

/* What the boxes deliver of which the first has `inside` rows or columns of the matrix left. */
INLINE int bytes_loaded(bool along_k, int boxes, int inside) {
    const int lines = min(max(inside, 0), boxes * BOX);
    return (along_k ? lines : (lines + BOX - 1) / BOX * BOX) * (BOX_BYTES / BOX);
}

/* A line may run on for less than a box, which is within the matrix if eight more lines follow. */
INLINE void load_box(bool of_a, uint32_t to, const GLOBAL uint8_t *map, int i, int inside, int p,
                     int k, int matrix, uint32_t barrier) {
    const bool along_k = of_a ? A_ALONG_K : B_ALONG_K;
    const bool is_edge = inside < BOX && (along_k || p + BOX + 8 <= k);
    if (inside > 0) {
        tma_load(of_a, to, map + is_edge * 2 * MAP_BYTES, along_k ? p : i, along_k ? i : p, matrix,
                 barrier);
    }
}

/* Tasks are dealt round-robin, but for the last slices: those go round the groups that have no
 * other slice. */
INLINE unsigned next_task(const gemm_call *call, unsigned index) {
    const unsigned groups = get_num_groups(0) / CLUSTER, whole = call->grid.whole_tiles;
    const unsigned full_slices = call->grid.split_tiles * (call->grid.slices - 1);
    return index < whole                 ? index + groups
           : index < whole + full_slices ? task_count(call)
                                         : index + groups - full_slices;
}

#define FOR_EACH_TASK(index)                                                                       \
    for (unsigned index = get_group_id(0) / CLUSTER; index < task_count(call);                     \
         index = next_task(call, index))

#ifdef MATMUL
INLINE const GLOBAL uint8_t *maps_of(const gemm_call *call, const gemm_task *task,
                                     const GLOBAL uint8_t *own);
INLINE void run_warp(const gemm_call *call, LOCAL uint8_t *tiles, const GLOBAL uint8_t *maps,
                     unsigned rank, unsigned warp, unsigned lane);
#endif

INLINE void producer(const gemm_call *call, uint32_t pipeline, unsigned rank,
                     const GLOBAL uint8_t *maps) {
    pipeline_state state = {0, 0};
    FOR_EACH_TASK(index) {
        const gemm_task task = find_task(call, index);
#ifdef MATMUL
        maps = maps_of(call, &task, maps);
        const int k = call->extras.form.count ? task.depth : call->grid.k;
#else
        const int k = call->grid.k;
#endif
        const int matrix_a = call->in_a.stride ? task.matrix : 0;
        const int matrix_b = call->in_b.stride ? task.matrix : 0;
        const int column = rank * BOXES_B * BOX, columns = task.columns - column;
        const int bytes =
            bytes_loaded(A_ALONG_K, BOXES_A, task.rows) + bytes_loaded(B_ALONG_K, BOXES_B, columns);
        for (int p = task.first_p; p < (int)(task.first_p + task.depth); p += BOX) {
            const uint32_t stage = pipeline + state.stage * STAGE_BYTES;
            const uint32_t full_barrier = pipeline + FULL_BARRIER(state.stage);
            mbarrier_wait(pipeline + EMPTY_BARRIER(state.stage), state.phase ^ 1);
            mbarrier_arrive_expect_tx(full_barrier, bytes);
            UNROLLED for (int first = 0; first < BOXES_A; first += CLUSTER) {
                const int box = first + rank;
                if (first + CLUSTER <= BOXES_A || rank == 0) {
                    load_box(true, stage + box * BOX_BYTES, maps, task.first_row + box * BOX,
                             task.rows - box * BOX, p, k, matrix_a, full_barrier);
                }
            }
            UNROLLED for (int box = 0; box < BOXES_B; box++) {
                load_box(false, stage + (BOXES_A + box) * BOX_BYTES, maps + MAP_BYTES,
                         task.first_column + column + box * BOX, columns - box * BOX, p, k,
                         matrix_b, full_barrier);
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

/* Where a 16-byte vector of a 128-byte line goes, so that eight lines cover all the banks. */
INLINE int swizzled(unsigned line, unsigned vector) {
    return line * 128 + (vector ^ line % 8) * 16;
}

#ifndef MATMUL
/* Writes a warp's columns through shared memory, 64 rows at a time, so that each store covers whole
 * cache lines. Requires a beta of 0, and columns of whole 16-byte vectors. */
INLINE void write_staged(const gemm_task *task, int column, unsigned lane, LOCAL uint8_t *staging,
                         float sums[TILE_M / 8][4]) {
    const int own_row = lane % 8 * 8, own_column = lane / 8;
    UNROLLED for (int first = 0; first < TILE_M; first += 64) {
        UNROLLED for (int row = 0; row < 64; row += 16) {
            const float *upper = sums[(first + row) / 8], *lower = sums[(first + row) / 8 + 1];
            store_matrices(shared_address(staging) + swizzled(lane % 16, row / 8 + lane / 16),
                           narrow_pair(task->alpha, upper), narrow_pair(task->alpha, upper + 2),
                           narrow_pair(task->alpha, lower), narrow_pair(task->alpha, lower + 2));
        }
        warp_barrier();
        GLOBAL element *to = advanced(task->c, (column + own_column) * task->ldc + first + own_row);
        const int columns = first + own_row < task->rows ? task->columns - column - own_column : 0;
        UNROLLED for (int j = 0; j < WARP_N; j += 4) {
            const uint4 halves =
                LOAD_VECTOR(LOCAL, uint4, staging + swizzled(own_column + j, lane % 8));
            if (j < columns) {
                STORE_VECTOR(GLOBAL, uint4, to, halves);
            }
            to = advanced(to, 4 * task->ldc);
        }
        warp_barrier();
    }
}

INLINE void consumer(const gemm_call *call, LOCAL uint8_t *tiles, unsigned rank, unsigned warp,
                     unsigned lane) {
    const uint32_t pipeline = shared_address(tiles);
    const int column = (rank * WARPS_N + warp) * WARP_N;
    pipeline_state state = {0, 0};
    FOR_EACH_TASK(index) {
        const bool is_whole = index < call->grid.whole_tiles && !is_zero(call->alpha);
        const int depth = is_whole ? call->grid.k : find_task(call, index).depth;
        float sums[1][TILE_M / 8][4] = {{{0}}};
        unsigned previous = 0;
        for (int p = 0; p < depth; p += BOX) {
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

        /* The empty statements keep the tile's divisions here, where the last products hide them.
         */
        unsigned placed = index;
        asm volatile("" : "+r"(placed));
        gemm_task task = find_task(call, placed);
        asm volatile("" : "+r"(task.rows), "+r"(task.columns));
        wgmma_wait_all(sums[0]);
        if (depth > 0) {
            consumer_release(pipeline, previous, lane);
        }
        if (next_task(call, index) >= task_count(call)) {
            admit_next_kernel();
        }
        if (!task.is_slice && is_zero(task.beta) && takes_runs(&task, 8)) {
            write_staged(&task, column, lane, tiles + C_STAGING + warp * STAGING_BYTES, sums[0]);
        } else {
            write_fragments(&task, 0, column, lane, tiles + C_STAGING, sums);
        }
    }
}
#endif

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    const uint32_t pipeline = shared_address(tiles);
    const unsigned item = get_local_id(0), lane = item % 32, rank = get_group_id(0) % CLUSTER;
    GLOBAL uint8_t *maps = call->maps + get_group_id(0) * MAP_COUNT * MAP_BYTES;

    /* This tells the compiler that all lanes agree, so descriptors stay in uniform registers. */
    unsigned warp = item / 32;
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));

    const bool builds = needs_map(&call->grid, warp);
    const int staging =
        warp < 2 ? MAP_STAGING + warp * MAP_BYTES : C_STAGING + warp * STAGING_BYTES;
    if (builds) {
        build_map(call, tiles + staging, warp, lane);
    } else if (warp == WARPS_N && lane == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(pipeline + FULL_BARRIER(stage), 1);
            mbarrier_init(pipeline + EMPTY_BARRIER(stage), WARPS_N * CLUSTER);
        }
        fence_mbarrier_init();
    }
    cluster_sync();
    AWAIT_TURN();
    if (builds) {
        tensormap_copy_and_fence(maps + warp * MAP_BYTES, pipeline + staging);
    }
    BARRIER();
#ifdef MATMUL
    run_warp(call, tiles, maps, rank, warp, lane);
#else
    if (warp < WARPS_N) {
        consumer(call, tiles, rank, warp, lane);
    } else if (lane == 0) {
        UNROLLED for (int map = 0; map < MAP_COUNT; map++) {
            if (needs_map(&call->grid, map)) {
                tensormap_acquire(maps + map * MAP_BYTES);
            }
        }
        producer(call, pipeline, rank, maps);
    }
#endif

    /* No group may exit while another can still arrive at the barriers in its shared memory. */
    cluster_sync();
}
