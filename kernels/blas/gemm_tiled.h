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

/* Finds this work-item's chunks in a tile of which `count` i are inside the matrix. Past that edge
 * it takes the first i again, for sums that are never written. */
INLINE void locate(int extent, bool along_k, const GLOBAL element *tile, int64_t leading, int count,
                   unsigned item, const GLOBAL element **from) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        const unsigned chunk = (item + turn * ITEMS) % CHUNKS(extent);
        const int i = i_of(chunk, extent, along_k), p = p_of(chunk, extent, along_k);
        from[turn] = tile + position(along_k, leading, i < count ? i : 0, p);
    }
}

/* Loads the chunks of a full step, and moves on to the next. */
INLINE void fetch(int extent, const GLOBAL element **from, int64_t advance, element next[][CHUNK]) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        load_elements(from[turn], CHUNK, next[turn]);
        from[turn] += advance;
    }
}

/* Loads those of a step of any depth that lies `ahead`, with zeros past its end. */
INLINE void fetch_last(int extent, bool along_k, const GLOBAL element **from, int64_t ahead,
                       int depth, unsigned item, element next[][CHUNK]) {
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        const int p = p_of((item + turn * ITEMS) % CHUNKS(extent), extent, along_k);
        if (p + (along_k ? CHUNK : 1) <= depth) {
            load_elements(from[turn] + ahead, CHUNK, next[turn]);
        } else {
            UNROLLED for (int at = 0; at < CHUNK; at++) {
                next[turn][at] =
                    p + (along_k ? at : 0) < depth ? from[turn][ahead + at] : narrow(ZERO);
            }
        }
    }
}

/* All extents are powers of two, so the place of a sum of chunks is the sum of their places. */
INLINE int place_of(unsigned chunk, int extent, bool along_k) {
    return p_of(chunk, extent, along_k) * PITCH(extent, along_k) + i_of(chunk, extent, along_k);
}

/* Puts the fetched chunks into local memory, the first at `first`. */
INLINE void stash(int extent, bool along_k, int op, element next[][CHUNK], unsigned item,
                  LOCAL number *first) {
    const bool at_once = along_k ? false : CHUNK == BUNCH;
    if (CHUNKS(extent) < ITEMS && item >= CHUNKS(extent)) {
        return;
    }
    UNROLLED for (int turn = 0; turn < TURNS(extent); turn++) {
        LOCAL number *to = first + place_of(turn * ITEMS, extent, along_k);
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

/* Local memory has two sides: one is read while the other is written, so one barrier a step is
 * enough. Places in it are in bytes. */
#define START_B (TILE_K * PITCH_A * NUMBER_BYTES)
#define SIDE_BYTES (START_B + TILE_K * PITCH_B * NUMBER_BYTES)
#define ON_SIDE(bytes) ((LOCAL number *)(tiles + side + (bytes)))
#define FETCH() (fetch(TILE_M, from_a, advance_a, next_a), fetch(TILE_N, from_b, advance_b, next_b))
#define STASH()                                                                                    \
    (stash(TILE_M, A_ALONG_K, OP_A, next_a, item, ON_SIDE(stash_a)),                               \
     stash(TILE_N, B_ALONG_K, OP_B, next_b, item, ON_SIDE(stash_b)))
#define READ_LINES(p)                                                                              \
    (read_line(ON_SIDE(read_a) + PITCH_A * (p), WORK_M, LANES_M, line_a[(p) % 2]),                 \
     read_line(ON_SIDE(read_b) + PITCH_B * (p), WORK_N, LANES_N, line_b[(p) % 2]))

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    const unsigned item = (unsigned)get_local_id(0) % ITEMS, warp = item / 32, lane = item % 32;
    const int row = warp % WARPS_M * LANES_M * WORK_M + lane % LANES_M * BUNCH;
    const int column = warp / WARPS_M * LANES_N * WORK_N + lane / LANES_M * BUNCH;
    const int stash_a = place_of(item, TILE_M, A_ALONG_K) * NUMBER_BYTES;
    const int stash_b = place_of(item, TILE_N, B_ALONG_K) * NUMBER_BYTES + START_B;
    const int read_a = row * NUMBER_BYTES, read_b = column * NUMBER_BYTES + START_B;
    const gemm_task task = find_task(call, get_group_id(0));
    const int64_t advance_a = position(A_ALONG_K, task.lda, 0, TILE_K);
    const int64_t advance_b = position(B_ALONG_K, task.ldb, 0, TILE_K);

    number sums[WORK_N][WORK_M] = {{ZERO}};
    number line_a[2][WORK_M], line_b[2][WORK_N];
    element next_a[TURNS(TILE_M)][CHUNK], next_b[TURNS(TILE_N)][CHUNK];
    const GLOBAL element *from_a[TURNS(TILE_M)], *from_b[TURNS(TILE_N)];
    int side = 0, later = later_steps(&task);
    const int last_depth = task.depth - (int64_t)later * TILE_K;

    locate(TILE_M, A_ALONG_K, task.a, task.lda, task.rows, item, from_a);
    locate(TILE_N, B_ALONG_K, task.b, task.ldb, task.columns, item, from_b);
    fetch_last(TILE_M, A_ALONG_K, from_a, later * advance_a, last_depth, item, next_a);
    fetch_last(TILE_N, B_ALONG_K, from_b, later * advance_b, last_depth, item, next_b);
    STASH();
    if (later > 0) {
        FETCH();
    }
    BARRIER();
    READ_LINES(0);
    HONE_UNROLL(1)
    for (; later >= 0; later--) {
        UNROLLED for (int p = 1; p < TILE_K; p++) {
            READ_LINES(p);
            add_outer_product(line_a[(p - 1) % 2], line_b[(p - 1) % 2], sums);
        }
        side = SIDE_BYTES - side;
        STASH();
        BARRIER();

        /* Loads that were used within one turn of the loop, compilers would move down to their use.
         */
        if (later > 1) {
            FETCH();
        }

        /* The step's last product hides the wait for the next step's first lines. */
        READ_LINES(0);
        add_outer_product(line_a[1], line_b[1], sums);
    }
    write_sums(&task, row, column, sums);
}
