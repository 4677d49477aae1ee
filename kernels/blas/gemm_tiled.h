/* For any GPU: multiply-adds on tiles in local memory and in registers.
 *
 * A group walks along k in steps of TILE_K. While it multiplies one step's tiles from local memory,
 * the next step's are on their way into registers. */
#define LANES_N (32 / LANES_M)
#define WORK_M (TILE_M / (WARPS_M * LANES_M))
#define WORK_N (TILE_N / (WARPS_N * LANES_N))

/* A work-item's rows and columns come in bunches, interleaved with those of the other lanes, so
 * that a warp reads adjacent bunches and meets no bank conflict. */
#define RUN_M BUNCH
#define RUN_N BUNCH
#define ROW_STEP (BUNCH * LANES_M)
#define COLUMN_STEP (BUNCH * LANES_N)

#include "gemm_write.h"

/* Tiles travel in chunks, at which work-items take turns. */
#define CHUNK (IS_ALIGNED ? BUNCH : 1)
#define CHUNKS(extent) (TILE_K * (extent) / CHUNK)
#define TURNS(extent) ((CHUNKS(extent) + ITEMS - 1) / ITEMS)
#define IS_CHUNK(chunk, extent) (CHUNKS(extent) % ITEMS == 0 || (chunk) < CHUNKS(extent))

/* In local memory a tile is a line for each p. One that lies along k is transposed on its way in:
 * neighbours take eight elements of one i, and the padding spreads their stores over the banks. */
#define PITCH(extent, along_k) ((extent) + ((along_k) ? BUNCH : 0))
#define PITCH_A PITCH(TILE_M, A_ALONG_K)
#define PITCH_B PITCH(TILE_N, B_ALONG_K)

INLINE int i_of(unsigned chunk, int extent, bool along_k) {
    return along_k ? chunk / (8 / CHUNK) % extent : chunk % (extent / CHUNK) * CHUNK;
}

INLINE int p_of(unsigned chunk, int extent, bool along_k) {
    return along_k ? chunk % (8 / CHUNK) * CHUNK + chunk / (8 / CHUNK * extent) * 8
                   : chunk / (extent / CHUNK);
}

/* Where this work-item's chunks are within any step's tile, of which `count` i are inside the
 * matrix. Past that edge it reads the first i again, for sums that are never written. */
INLINE void locate(int extent, bool along_k, int64_t leading, int count, unsigned item,
                   int64_t *bytes) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        const unsigned chunk = item + turn * ITEMS;
        const int i = i_of(chunk, extent, along_k), p = p_of(chunk, extent, along_k);
        bytes[turn] = settled_bytes(position(along_k, leading, i < count ? i : 0, p));
    }
}

/* Loads them, with zeros from `depth` on. `whole` is a constant: the depth is full. */
INLINE void fetch(bool whole, int extent, bool along_k, const GLOBAL element *tile,
                  const int64_t *bytes, int depth, unsigned item, element next[][CHUNK]) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        const unsigned chunk = item + turn * ITEMS;
        const int p = p_of(chunk, extent, along_k);
        const GLOBAL element *from = AT_BYTE(tile, bytes[turn]);
        if (!IS_CHUNK(chunk, extent)) {
            continue;
        }
        if (whole) {
            load_elements(from, CHUNK, next[turn]);
        } else {
            UNROLLED for (int at = 0; at < CHUNK; at++) {
                next[turn][at] = p + (along_k ? at : 0) < depth ? from[at] : narrow(ZERO);
            }
        }
    }
}

/* Puts the fetched chunks into local memory. */
INLINE void stash(int extent, bool along_k, int op, element next[][CHUNK], unsigned item,
                  LOCAL number *tile) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        const unsigned chunk = item + turn * ITEMS;
        LOCAL number *to = tile + p_of(chunk, extent, along_k) * PITCH(extent, along_k) +
                           i_of(chunk, extent, along_k);
        if (!IS_CHUNK(chunk, extent)) {
            continue;
        }
        const bool at_once = along_k ? false : CHUNK == BUNCH;
        bundle stored;
        UNROLLED for (int at = 0; at < CHUNK; at++) {
            stored.numbers[at] = as_operand(next[turn][at], op);
            if (!at_once) {
                to[at * PITCH(extent, along_k)] = stored.numbers[at];
            }
        }
        if (at_once) {
            STORE_VECTOR(LOCAL, uint4, to, stored.bits16);
        }
    }
}

INLINE void read_line(const LOCAL number *from, int count, int lanes, number *to) {
    UNROLLED for (int i = 0; i < count; i += BUNCH) {
        bundle loaded;
        loaded.bits16 = LOAD_VECTOR(LOCAL, uint4, from + i * lanes);
        UNROLLED for (int at = 0; at < BUNCH; at++) {
            to[i + at] = loaded.numbers[at];
        }
    }
}

/* ORDER decides how registers are reused: by row or by column, and straight or snaking. */
INLINE void add_outer_product(const number *line_a, const number *line_b,
                              number sums[WORK_N][WORK_M]) {
    const bool by_row = ORDER % 2, snakes = ORDER / 2;
    const int count = by_row ? WORK_N : WORK_M;
    UNROLLED for (int at = 0; at < WORK_M * WORK_N; at++) {
        const int outer = at / count;
        const int inner = snakes && outer % 2 ? count - 1 - at % count : at % count;
        const int i = by_row ? outer : inner, j = by_row ? inner : outer;
        sums[j][i] = multiply_add(line_a[i], line_b[j], sums[j][i]);
    }
}

#define FETCH(whole, depth)                                                                        \
    (fetch(whole, TILE_M, A_ALONG_K, task.a, bytes_a, depth, item, next_a),                        \
     fetch(whole, TILE_N, B_ALONG_K, task.b, bytes_b, depth, item, next_b))
#define STASH(side)                                                                                \
    (stash(TILE_M, A_ALONG_K, OP_A, next_a, item, tile_a + PITCH_A * (side)),                      \
     stash(TILE_N, B_ALONG_K, OP_B, next_b, item, tile_b + PITCH_B * (side)))
#define READ_LINES(p, slot)                                                                        \
    (read_line(tile_a + PITCH_A * (p) + row, WORK_M, LANES_M, line_a[slot]),                       \
     read_line(tile_b + PITCH_B * (p) + column, WORK_N, LANES_N, line_b[slot]))

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    /* Two steps' tiles: one is read while the other is written, so one barrier a step is enough. */
    LOCAL number *tile_a = (LOCAL number *)tiles, *tile_b = tile_a + 2 * TILE_K * PITCH_A;
    const unsigned item = (unsigned)get_local_id(0) % ITEMS, warp = item / 32, lane = item % 32;
    const int row = warp % WARPS_M * LANES_M * WORK_M + lane % LANES_M * BUNCH;
    const int column = warp / WARPS_M * LANES_N * WORK_N + lane / LANES_M * BUNCH;
    gemm_task task = find_task(call, get_group_id(0));

    number sums[WORK_N][WORK_M] = {{ZERO}};
    number line_a[2][WORK_M], line_b[2][WORK_N];
    element next_a[TURNS(TILE_M)][CHUNK], next_b[TURNS(TILE_N)][CHUNK];
    int64_t bytes_a[TURNS(TILE_M)], bytes_b[TURNS(TILE_N)];
    int side = 0; /* where the current tiles start: 0 or TILE_K */

    locate(TILE_M, A_ALONG_K, task.lda, task.rows, item, bytes_a);
    locate(TILE_N, B_ALONG_K, task.ldb, task.columns, item, bytes_b);
    FETCH(false, lesser(task.depth, TILE_K));
    STASH(0);
    BARRIER();
    READ_LINES(0, 0);
    for (int64_t depth = task.depth - TILE_K; depth > -TILE_K; depth -= TILE_K) {
        task.a += position(A_ALONG_K, task.lda, 0, TILE_K);
        task.b += position(B_ALONG_K, task.ldb, 0, TILE_K);
        if (depth >= TILE_K) {
            FETCH(true, TILE_K);
        } else {
            FETCH(false, (int)depth);
        }
        UNROLLED for (int p = 1; p < TILE_K; p++) {
            READ_LINES(side + p, p % 2);
            add_outer_product(line_a[(p - 1) % 2], line_b[(p - 1) % 2], sums);
        }
        side ^= TILE_K;
        STASH(side);
        BARRIER();

        /* The step's last product hides the wait for the next step's first lines. */
        READ_LINES(side, 0);
        add_outer_product(line_a[1], line_b[1], sums);
    }
    write_sums(&task, row, column, sums);
}
