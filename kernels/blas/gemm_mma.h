/* GEMM for NVIDIA's tensor cores from Ampere on, in half and double: mma.sync, in a multistage
 * pipeline whose cp.async copies run STAGES - 1 steps ahead. */
#define WARP_M (TILE_M / WARPS_M)
#define WARP_N (TILE_N / WARPS_N)

#include "gemm_fragments.h"

/* A `piece` is one lane's register of an operand fragment, which covers 8 values of i by FRAGMENT_K
 * of p. One instruction takes MMA_K values of p. */
#if PRECISION == 16
typedef uint32_t piece;
#define FRAGMENT_K 8
#else
typedef number piece;
#define FRAGMENT_K 4
#endif
#define FRAGMENTS (MMA_K / FRAGMENT_K)

/* In shared memory a tile keeps its orientation. The padding keeps reads of pieces free of bank
 * conflicts. */
#define LINE(extent, along_k) ((along_k) ? TILE_K : (extent))
#define PADDING(along_k) (PRECISION == 16 ? 8 : IS_COMPLEX && !(along_k) ? 2 : 4)
#define PITCH(extent, along_k) (LINE(extent, along_k) + PADDING(along_k))
#define TILE_SIZE(extent, along_k) (PITCH(extent, along_k) * ((along_k) ? (extent) : TILE_K))
#define SIZE_A TILE_SIZE(TILE_M, A_ALONG_K)
#define STAGE_SIZE (SIZE_A + TILE_SIZE(TILE_N, B_ALONG_K))

#define CHUNK (IS_ALIGNED ? 16 / ELEMENT_BYTES : 1)

#if CHUNK * ELEMENT_BYTES == 16
#define CP_ASYNC(more) "cp.async.cg.shared.global [%0], [%1], 16" more ";"
#else
#define CP_ASYNC(more) "cp.async.ca.shared.global [%0], [%1], 8" more ";"
#endif

/* If the chunk is `wanted`, copies its first `count` elements and zeroes the others. `whole` is a
 * compile-time constant that says to copy all of them. */
INLINE void copy_chunk(bool whole, bool wanted, LOCAL element *to, const GLOBAL element *from,
                       int count) {
#if CHUNK * ELEMENT_BYTES == 2
    *to = wanted && (whole || count > 0) ? *from : 0;
#else
    if (whole) {
        asm volatile(
            "{ .reg .pred p; setp.ne.b32 p, %2, 0; @p " CP_ASYNC("") " }" ::"r"(shared_address(to)),
            "l"(from), "r"((int)wanted)
            : "memory");
    } else {
        asm volatile(CP_ASYNC(", %2")::"r"(shared_address(to)), "l"(from),
                     "r"(wanted ? count * ELEMENT_BYTES : 0)
                     : "memory");
    }
#endif
}

/* A work-item's iterator over one operand's tiles. It points at the work-item's first chunk. */
typedef struct {
    const GLOBAL element *from;
    int64_t leading;
    int to, count, p; /* `count` values of i from there on are inside the matrix */
} copier;

#define PER_LINE(extent, along_k) (LINE(extent, along_k) / CHUNK)

INLINE copier make_copier(int extent, bool along_k, const GLOBAL element *tile, int64_t leading,
                          int count, unsigned item) {
    const int line = item / PER_LINE(extent, along_k),
              along = item % PER_LINE(extent, along_k) * CHUNK;
    copier made;
    made.from = tile + line * leading + along;
    made.leading = leading;
    made.to = line * PITCH(extent, along_k) + along;
    made.count = count - (along_k ? line : along);
    made.p = along_k ? along : line;
    return made;
}

/* Starts copying the tile that is `ahead` steps of p further on, if it is `wanted`. Rows or columns
 * past the matrix's edge are not copied: they only reach sums that are never written. */
INLINE void copy_tile(bool whole, bool wanted, int extent, bool along_k, const copier *part,
                      int64_t ahead, int depth, unsigned item, LOCAL element *tile) {
    const int chunks = extent * TILE_K / CHUNK, count = wanted ? part->count : 0;
    const GLOBAL element *from = part->from + position(along_k, part->leading, 0, ahead);
    if (chunks < ITEMS && item >= chunks) {
        return;
    }
#if CHUNK * ELEMENT_BYTES == 2
    HONE_UNROLL(8)
#else
    UNROLLED
#endif
    for (int chunk = 0; chunk < chunks; chunk += ITEMS) {
        const int line = chunk / PER_LINE(extent, along_k),
                  along = chunk % PER_LINE(extent, along_k) * CHUNK;
        const int left = depth - part->p - (along_k ? along : line);
        copy_chunk(whole, (along_k ? line : along) < count,
                   tile + part->to + line * PITCH(extent, along_k) + along,
                   from + line * part->leading + along,
                   left <= 0 ? 0
                   : along_k ? min(left, CHUNK)
                             : CHUNK);
    }
}

INLINE void commit_step(void) {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Starts the copies of the next full step, if it is `wanted`, and moves on. */
INLINE void copy_step(bool wanted, copier *a, copier *b, unsigned item, LOCAL element *stage) {
    copy_tile(true, wanted, TILE_M, A_ALONG_K, a, 0, TILE_K, item, stage);
    copy_tile(true, wanted, TILE_N, B_ALONG_K, b, 0, TILE_K, item, stage + SIZE_A);
    commit_step();
    a->from += position(A_ALONG_K, a->leading, 0, TILE_K);
    b->from += position(B_ALONG_K, b->leading, 0, TILE_K);
}

INLINE void await_oldest_step(void) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    BARRIER();
}

/* Loads the fragments of 16 values of i by MMA_K of p, in the order that the instruction wants: i
 * changes first for its left operand, and p for its right one. */
INLINE void read_pieces(bool is_left, int extent, bool along_k, int op, const LOCAL element *tile,
                        int i, int p, unsigned lane, piece *to) {
    const int pitch = PITCH(extent, along_k);
    tile += along_k ? i * pitch + p : p * pitch + i;
#if PRECISION == 16
    const int which = lane / 8;
    const int far_i = 8 * (is_left ? which % 2 : which / 2);
    const int far_p = 8 * (is_left ? which / 2 : which % 2);
    const uint32_t from = shared_address(tile + lane % 8 * pitch +
                                         (along_k ? far_i * pitch + far_p : far_p * pitch + far_i));
#define LDMATRIX(how)                                                                              \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"         \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                              \
                 : "r"(from)                                                                       \
                 : "memory")
    if (along_k) {
        LDMATRIX("");
    } else {
        LDMATRIX(".trans");
    }
#else
    UNROLLED for (int which = 0; which < 2 * FRAGMENTS; which++) {
        const int far_i = lane / 4 + 8 * (is_left ? which % 2 : which / FRAGMENTS);
        const int far_p = lane % 4 + 4 * (is_left ? which / 2 : which % FRAGMENTS);
        to[which] = as_operand(tile[along_k ? far_i * pitch + far_p : far_p * pitch + far_i], op);
    }
#endif
}

#if PRECISION == 16
INLINE void multiply_pieces(int pass, const piece *left, const piece *right, float *sums) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}
#else
/* sums.TO += SIGN left.LEFT * right.RIGHT, where the three are members such as .x, or nothing. */
#if MMA_K == 8
#define MMA_F64(TO, SIGN, LEFT, RIGHT)                                                             \
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "                                        \
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                          \
        : "+d"(sums[0] TO), "+d"(sums[1] TO), "+d"(sums[2] TO), "+d"(sums[3] TO)                   \
        : "d"(left[0] LEFT), "d"(left[1] LEFT), "d"(left[2] LEFT), "d"(left[3] LEFT),              \
          "d"(SIGN right[0] RIGHT), "d"(SIGN right[1] RIGHT))
#elif CAPABILITY >= 90
#define MMA_F64(TO, SIGN, LEFT, RIGHT)                                                             \
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "                                        \
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                                      \
        : "+d"(sums[0] TO), "+d"(sums[1] TO), "+d"(sums[2] TO), "+d"(sums[3] TO)                   \
        : "d"(left[0] LEFT), "d"(left[1] LEFT), "d"(SIGN right[0] RIGHT))
#else
#define MMA_F64(TO, SIGN, LEFT, RIGHT)                                                             \
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"          \
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"          \
        : "+d"(sums[0] TO), "+d"(sums[1] TO), "+d"(sums[2] TO), "+d"(sums[3] TO)                   \
        : "d"(left[0] LEFT), "d"(left[1] LEFT), "d"(SIGN right[0] RIGHT))
#endif

INLINE void multiply_pieces(int pass, const piece *left, const piece *right, number *sums) {
#if IS_COMPLEX
    if (pass == 0) {
        MMA_F64(.x, +, .x, .x);
        MMA_F64(.y, +, .x, .y);
    } else {
        MMA_F64(.x, -, .y, .y);
        MMA_F64(.y, +, .y, .x);
    }
#else
    MMA_F64(, +, , );
#endif
}
#endif

typedef struct {
    piece a[WARP_M / 16][2 * FRAGMENTS], b[WARP_N / 16][2 * FRAGMENTS];
} operands;

INLINE void read_operands(const LOCAL element *stage, int row, int column, int p, unsigned lane,
                          operands *to) {
    UNROLLED for (int i = 0; i < WARP_M / 16; i++) {
        read_pieces(false, TILE_M, A_ALONG_K, OP_A, stage, row + 16 * i, p, lane, to->a[i]);
    }
    UNROLLED for (int j = 0; j < WARP_N / 16; j++) {
        read_pieces(true, TILE_N, B_ALONG_K, OP_B, stage + SIZE_A, column + 16 * j, p, lane,
                    to->b[j]);
    }
}

/* A complex product takes two passes over the sums, so that no instruction depends on the one just
 * before it. */
INLINE void multiply_operands(const operands *from, number sums[WARP_N / 16][WARP_M / 8][4]) {
    UNROLLED for (int j = 0; j < WARP_N / 16; j++) {
        UNROLLED for (int pass = 0; pass < (IS_COMPLEX ? 2 : 1); pass++) {
            UNROLLED for (int at = 0; at < WARP_M / 8; at++) {
                const int i = j % 2 ? WARP_M / 8 - 1 - at : at;
                multiply_pieces(pass, from->b[j], from->a[i / 2] + i % 2 * FRAGMENTS, sums[j][i]);
            }
        }
    }
}

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    LOCAL element *stages = (LOCAL element *)tiles;
    const unsigned item = (unsigned)get_local_id(0) % ITEMS, warp = item / 32, lane = item % 32;
    const int row = warp % WARPS_M * WARP_M, column = warp / WARPS_M * WARP_N;
    const gemm_task task = find_task(call, get_group_id(0));
    copier a = make_copier(TILE_M, A_ALONG_K, task.a, task.lda, task.rows, item);
    copier b = make_copier(TILE_N, B_ALONG_K, task.b, task.ldb, task.columns, item);
    number sums[WARP_N / 16][WARP_M / 8][4] = {{{ZERO}}};
    operands held[2];

    int later = later_steps(&task);
    const int64_t last = (int64_t)later * TILE_K;
    copy_tile(false, true, TILE_M, A_ALONG_K, &a, last, task.depth - last, item, stages);
    copy_tile(false, true, TILE_N, B_ALONG_K, &b, last, task.depth - last, item, stages + SIZE_A);
    commit_step();
    HONE_UNROLL(1)
    for (int stage = 1; stage < STAGES - 1; stage++) {
        copy_step(stage <= later, &a, &b, item, stages + stage * STAGE_SIZE);
    }
    int reading = 0, filling = (STAGES - 1) * STAGE_SIZE;
    await_oldest_step();
    read_operands(stages, row, column, 0, lane, &held[0]);
    HONE_UNROLL(1)
    for (; later >= 0; later--) {
        UNROLLED for (int part = 0; part < TILE_K / MMA_K; part++) {
            /* The step's last products hide the wait for the next step's first operands. */
            if (part == TILE_K / MMA_K - 1) {
                await_oldest_step();
                filling = reading;
                reading = reading == (STAGES - 1) * STAGE_SIZE ? 0 : reading + STAGE_SIZE;
            }
            read_operands(stages + reading, row, column, (part + 1) * MMA_K % TILE_K, lane,
                          &held[(part + 1) % 2]);
            multiply_operands(&held[part % 2], sums);
            if (part == 0) {
                copy_step(later >= STAGES - 1, &a, &b, item, stages + filling);
            }
        }
    }
    write_fragments(&task, row, column, lane, sums);
}
