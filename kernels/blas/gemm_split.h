/* Single-precision GEMM on Hopper's tensor cores, by splitting.
 *
 * A number is exactly the sum of three BF16 parts. Six of the nine products of parts are formed;
 * the others are below a quarter of a unit in the last place. Tensor cores truncate their sums, so
 * those cover one step of k, and ordinary additions join them. The product of the high parts has a
 * sum of its own: with its 16-bit terms that is mostly exact, and it cuts off no smaller product.
 *
 * A step's tiles arrive in FP32 by cp.async, and are split while the step before is multiplied: B's
 * into registers, and A's into shared memory. A complex number counts as two lines of reals.
 *
 * Parts and their products must neither underflow nor overflow. A task that meets a number outside
 * the safe range, Inf and NaN included, starts again in plain FP32. */
#define run_method run_plain
#include "gemm_tiled.h"
#undef run_method
#undef CHUNK

#include "hopper.h"

/* The padding makes read_fragment free of bank conflicts. */
#define LINE_PITCH(extent, along_k) ((along_k) ? TILE_K + 8 : (extent) + VECTOR_NUMBERS)
#define CHUNK(along_k) (IS_ALIGNED ? VECTOR_NUMBERS : 1)
#define PER_LINE(extent, along_k) (LINE(extent, along_k) / CHUNK(along_k))
#define SHARED_PLACE(extent, along_k, line, along) ((line)*LINE_PITCH(extent, along_k) + (along))

#include "gemm_async_copy.h"

#define REALS (IS_COMPLEX ? 2 : 1)
#define FRAGMENT_LINES (16 / REALS)
#define REAL_ROWS (TILE_M * REALS)
#define BYTES_OF(extent, along_k)                                                                  \
    (LINES(extent, along_k) * LINE_PITCH(extent, along_k) * ELEMENT_BYTES)
#define BYTES_A BYTES_OF(TILE_M, A_ALONG_K)
#define STAGE_BYTES (BYTES_A + BYTES_OF(TILE_N, B_ALONG_K))

/* Shared memory holds A's parts for two steps, and then the stages. A part is in wgmma's layout
 * without swizzle: 16 bytes of every row, and then the next 16. */
#define PART_BYTES (REAL_ROWS * TILE_K * 2)
#define FIRST_STAGE (2 * 3 * PART_BYTES)
#define LAST_STAGE (FIRST_STAGE + (STAGES - 1) * STAGE_BYTES)
#define HALVES (TILE_K / 16)

enum {
    HIGH,
    MIDDLE,
    LOW
};

/* The safe range is 0, and magnitudes from 2^-60 up to 2^60. These are its ends as magnitudes
 * holds them. */
#define LEAST_SAFE (((127U - 60) << 24) - 1)
#define FIRST_TOO_LARGE ((127U + 60) << 7)

typedef struct {
    uint32_t least;    /* twice a number's bits, less 1: without its sign, and with 0 last */
    uint32_t greatest; /* of high parts, in each half */
} magnitudes;

/* Rounds two numbers to BF16, and leaves what remains of them. */
INLINE uint32_t take_part(float pair[2]) {
    uint32_t bits;
    float first, second;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(pair[1]), "f"(pair[0]));
    asm("shl.b32 %0, %2, 16; and.b32 %1, %2, 0xffff0000;" : "=&f"(first), "=f"(second) : "r"(bits));
    pair[0] -= first;
    pair[1] -= second;
    return bits;
}

INLINE void note_magnitudes(const float pair[2], uint32_t high, magnitudes *seen) {
    UNROLLED for (int i = 0; i < 2; i++) {
        uint32_t bits;
        asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(pair[i]));
        seen->least = min(seen->least, 2 * bits - 1);
    }
    asm("max.NaN.xorsign.abs.bf16x2 %0, %0, %1;" : "+r"(seen->greatest) : "r"(high));
}

/* Lines past the matrix's edge hold what happened to be there, and do not count. */
INLINE bool is_unsafe(const magnitudes seen[2], int line, int count) {
    bool unsafe = false;
    UNROLLED for (int i = 0; i < 2; i++) {
        const uint32_t greatest = max(seen[i].greatest & 0x7fff, seen[i].greatest >> 16 & 0x7fff);
        unsafe |= (line + i * 8 * !IS_COMPLEX < count) &
                  ((seen[i].least < LEAST_SAFE) | (greatest >= FIRST_TOO_LARGE));
    }
    return unsafe;
}

/* Elements p and p + 1 of a line of a tile. */
INLINE void read_pair(const LOCAL element *tile, int extent, int op, bool along_k, int line, int p,
                      number pair[2]) {
    const LOCAL element *from = tile + position(along_k, LINE_PITCH(extent, along_k), line, p);
    bundle read;
    if (!along_k) {
        read.elements[0] = from[0];
        read.elements[1] = from[LINE_PITCH(extent, along_k)];
    } else if (IS_COMPLEX) {
        read.bits16 = LOAD_VECTOR(LOCAL, uint4, from);
    } else {
        read.bits8 = LOAD_VECTOR(LOCAL, uint2, from);
    }
    pair[0] = as_operand(read.elements[0], op);
    pair[1] = as_operand(read.elements[1], op);
}

/* Splits a work-item's share of 16 by 16 reals, in the layout of wgmma's register operand. Its two
 * lines are `line` and the eighth after it, or the real and imaginary parts of `line`. */
INLINE void read_fragment(const LOCAL element *tile, int extent, int op, bool along_k, int line,
                          int p, uint32_t parts[3][4], magnitudes seen[2]) {
    UNROLLED for (int at = 0; at < 4; at++) {
        const int second = at % 2;
        number read[2];
#if IS_COMPLEX
        read_pair(tile, extent, op, along_k, line, p + at / 2 * 8, read);
        const float pair[2] = {second ? read[0].y : read[0].x, second ? read[1].y : read[1].x};
#else
        read_pair(tile, extent, op, along_k, line + second * 8, p + at / 2 * 8, read);
        const float pair[2] = {read[0], read[1]};
#endif
        float rest[2] = {pair[0], pair[1]};
        UNROLLED for (int part = HIGH; part <= LOW; part++) {
            parts[part][at] = take_part(rest);
        }
        note_magnitudes(pair, parts[HIGH][at], &seen[second]);
    }
}

/* Splits a stage's A into the parts at `parts_a`. Tells whether this work-item met a number outside
 * the safe range. */
INLINE bool split_a(const gemm_task *task, const LOCAL uint8_t *stage, unsigned item,
                    uint32_t parts_a) {
    const unsigned warp = item / 32, lane = item % 32;
    const int share = REAL_ROWS / 16 * HALVES / WARPS_N, together = share < HALVES ? share : HALVES;
    bool unsafe = false;
    UNROLLED for (int turn = 0; turn < share; turn += together) {
        const unsigned first = warp * share + turn, block = first / HALVES;
        const int row = block * FRAGMENT_LINES + lane / 4;
        magnitudes seen[2] = {{~0U, 0}, {~0U, 0}};
        UNROLLED for (int at = 0; at < together; at++) {
            const unsigned p = (first % HALVES + at) * 16;
            uint32_t parts[3][4];
            read_fragment((const LOCAL element *)stage, TILE_M, OP_A, A_ALONG_K, row,
                          p + lane % 4 * 2, parts, seen);
            const uint32_t to =
                parts_a + ((p / 8 + lane / 16) * REAL_ROWS + block * 16 + lane % 16) * 16;
            UNROLLED for (int part = HIGH; part <= LOW; part++) {
                store_matrices(to + part * PART_BYTES, parts[part][0], parts[part][1],
                               parts[part][2], parts[part][3]);
            }
        }
        unsafe |= is_unsafe(seen, row, task->rows);
    }
    return unsafe;
}

/* The same for the warp's columns of B. */
INLINE bool split_b(const gemm_task *task, const LOCAL uint8_t *stage, unsigned item,
                    uint32_t parts_b[HALVES][3][4]) {
    const unsigned lane = item % 32;
    const int column = item / 32 * FRAGMENT_LINES + lane / 4;
    magnitudes seen[2] = {{~0U, 0}, {~0U, 0}};
    UNROLLED for (int at = 0; at < HALVES; at++) {
        read_fragment((const LOCAL element *)(stage + BYTES_A), TILE_N, OP_B, B_ALONG_K, column,
                      at * 16 + lane % 4 * 2, parts_b[at], seen);
    }
    return is_unsafe(seen, column, task->columns);
}

#if REAL_ROWS == 32
#define PRODUCT_OPERANDS                                                                           \
    "m64n32k16.f32.bf16.bf16 {" TEN() "%10, %11, %12, %13, %14, %15}, "                            \
                                      "{%16, %17, %18, %19}, %20, %21, 1, 1, 0;"
#define PRODUCTS(s) SUMS_16(s, 0)
#elif REAL_ROWS == 64
#define PRODUCT_OPERANDS                                                                           \
    "m64n64k16.f32.bf16.bf16 {" TEN() TEN(1)                                                       \
        TEN(2) "%30, %31}, {%32, %33, %34, %35}, %36, %37, 1, 1, 0;"
#define PRODUCTS(s) SUMS_32(s, 0)
#else
#define PRODUCT_OPERANDS                                                                           \
    "m64n128k16.f32.bf16.bf16 {" SIXTY                                                             \
    "%60, %61, %62, %63}, {%64, %65, %66, %67}, %68, %69, 1, 1, 0;"
#define PRODUCTS(s) SUMS_32(s, 0), SUMS_32(s, 8)
#endif

#define MULTIPLY_PARTS(of_a, of_b, at, adds)                                                       \
    asm volatile(SM90A("wgmma.mma_async.sync.aligned." PRODUCT_OPERANDS)                           \
                 : PRODUCTS(products)                                                              \
                 : "r"(parts_b[at][of_b][0]), "r"(parts_b[at][of_b][1]),                           \
                   "r"(parts_b[at][of_b][2]), "r"(parts_b[at][of_b][3]),                           \
                   "l"(part_descriptor(parts_a, of_a, at)), "n"(adds)                              \
                 : "memory")
#define MULTIPLY_HALVES(of_a, of_b, adds)                                                          \
    MULTIPLY_PARTS(of_a, of_b, 0, adds);                                                           \
    MULTIPLY_PARTS(of_a, of_b, 1, 1)

INLINE uint64_t part_descriptor(uint32_t parts_a, int part, int at) {
    const uint32_t first = (parts_a & 0x3ffff) / 16 | REAL_ROWS << 16;
    return (uint64_t)(128 / 16) << 32 | (first + part * (PART_BYTES / 16) + at * 2 * REAL_ROWS);
}

/* Starts a step's product of high parts, or its five others, the smallest first. The whole
 * warpgroup must call it. */
INLINE void start_products(bool of_high, uint32_t parts_a, uint32_t parts_b[HALVES][3][4],
                           float products[REAL_ROWS / 8][4]) {
    asm volatile(SM90A("wgmma.fence.sync.aligned;")::: "memory");
    if (of_high) {
        MULTIPLY_HALVES(HIGH, HIGH, 0);
    } else {
        MULTIPLY_HALVES(LOW, HIGH, 0);
        MULTIPLY_HALVES(HIGH, LOW, 1);
        MULTIPLY_HALVES(MIDDLE, MIDDLE, 1);
        MULTIPLY_HALVES(MIDDLE, HIGH, 1);
        MULTIPLY_HALVES(HIGH, MIDDLE, 1);
    }
    asm volatile(SM90A("wgmma.commit_group.sync.aligned;")::: "memory");
}

/* Lane 4g + t has rows 2t and 2t + 1 of every eight, in its one or two columns. */
typedef number fragment_sums[2 / REALS][TILE_M / 8][2];

INLINE void add_products(float products[REAL_ROWS / 8][4], fragment_sums sums) {
    asm volatile(SM90A("wgmma.wait_group.sync.aligned 0;") : PRODUCTS(products)::"memory");
    UNROLLED for (int i = 0; i < TILE_M / 8; i++) {
        UNROLLED for (int at = 0; at < 2; at++) {
#if IS_COMPLEX
            const float *of_real = products[2 * i], *of_imaginary = products[2 * i + 1];
            sums[0][i][at].x += of_real[at] - of_imaginary[2 + at];
            sums[0][i][at].y += of_real[2 + at] + of_imaginary[at];
#else
            sums[0][i][at] += products[i][at];
            sums[1][i][at] += products[i][2 + at];
#endif
        }
    }
}

/* Waits for the oldest stage in flight, lets wgmma see the parts, and tells whether any work-item
 * has `met` something. */
INLINE bool await_stage(bool met) {
    uint32_t any;
    asm volatile("{ .reg .pred p; fence.proxy.async.shared::cta; cp.async.wait_group %2;"
                 "setp.ne.u32 p, %1, 0; bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((uint32_t)met), "n"(STAGES - 2)
                 : "memory");
    return any;
}

INLINE void copy_stage(bool whole, bool wanted, const copier *a, const copier *b, int64_t ahead,
                       int depth, unsigned item, uint32_t stage) {
    copy_tile(whole, wanted, TILE_M, A_ALONG_K, a, ahead, depth, item, stage);
    copy_tile(whole, wanted, TILE_N, B_ALONG_K, b, ahead, depth, item, stage + BYTES_A);
    asm volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void copy_next_stage(bool wanted, copier *a, copier *b, unsigned item, uint32_t stage) {
    copy_stage(true, wanted, a, b, 0, TILE_K, item, stage);
    a->from += position(A_ALONG_K, a->leading, 0, TILE_K);
    b->from += position(B_ALONG_K, b->leading, 0, TILE_K);
}

typedef struct {
    copier a, b;
    int stage;   /* that held the step to be multiplied next */
    int later;   /* steps after that one */
    bool unsafe; /* whether it has a number outside the safe range */
} pipeline;

/* Multiplies the step whose parts are on `side`, and splits the next onto the other. After the last
 * step it splits an old stage, to no effect. */
INLINE void take_step(int side, const gemm_task *task, unsigned item, LOCAL uint8_t *tiles,
                      pipeline *steps, uint32_t parts_b[2][HALVES][3][4],
                      float products[REAL_ROWS / 8][4], fragment_sums sums) {
    const uint32_t shared = shared_address(tiles), parts_a = shared + side * 3 * PART_BYTES;
    start_products(false, parts_a, parts_b[side], products);
    copy_next_stage(steps->later >= STAGES, &steps->a, &steps->b, item, shared + steps->stage);
    steps->stage = steps->stage == LAST_STAGE ? FIRST_STAGE : steps->stage + STAGE_BYTES;
    steps->unsafe = split_a(task, tiles + steps->stage, item, shared + !side * 3 * PART_BYTES);
    add_products(products, sums);
    start_products(true, parts_a, parts_b[side], products);
    steps->unsafe |= split_b(task, tiles + steps->stage, item, parts_b[!side]);
    add_products(products, sums);
    steps->later--;
}

/* Returns false, in every work-item, if the task has a number outside the safe range. */
INLINE bool accumulate(const gemm_task *task, unsigned item, LOCAL uint8_t *tiles,
                       fragment_sums sums) {
    const uint32_t shared = shared_address(tiles);
    pipeline steps = {make_copier(TILE_M, A_ALONG_K, task->a, task->lda, task->rows, item),
                      make_copier(TILE_N, B_ALONG_K, task->b, task->ldb, task->columns, item),
                      FIRST_STAGE, later_steps(task), false};
    const int64_t last = (int64_t)steps.later * TILE_K;
    copy_stage(false, true, &steps.a, &steps.b, last, task->depth - last, item,
               shared + FIRST_STAGE);
    HONE_UNROLL(1)
    for (int stage = 1; stage < STAGES; stage++) {
        copy_next_stage(stage <= steps.later, &steps.a, &steps.b, item,
                        shared + FIRST_STAGE + stage * STAGE_BYTES);
    }
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 1) : "memory");
    BARRIER();

    uint32_t parts_b[2][HALVES][3][4];
    float products[REAL_ROWS / 8][4] = {{0}};
    steps.unsafe = split_a(task, tiles + FIRST_STAGE, item, shared);
    steps.unsafe |= split_b(task, tiles + FIRST_STAGE, item, parts_b[0]);
    HONE_UNROLL(1)
    while (steps.later >= 0 && !await_stage(steps.unsafe)) {
        take_step(0, task, item, tiles, &steps, parts_b, products, sums);
        if (steps.later < 0 || await_stage(steps.unsafe)) {
            break;
        }
        take_step(1, task, item, tiles, &steps, parts_b, products, sums);
    }
    return steps.later < 0;
}

/* The epilogue wants the sums as plain FP32 holds them, so they pass through shared memory. */
INLINE void write_split_sums(const gemm_task *task, unsigned item, LOCAL uint8_t *tiles,
                             fragment_sums fragments) {
    const int pitch = TILE_M + 8, row = first_row_of(item), column = first_column_of(item);
    LOCAL number *tile = (LOCAL number *)tiles;
    LOCAL number *own = tile + (item / 32 * FRAGMENT_LINES + item % 32 / 4) * pitch + item % 4 * 2;
    UNROLLED for (int at = 0; at < TILE_M / 2 / REALS; at += 2) {
        const int j = at / (TILE_M / 4), i = at / 2 % (TILE_M / 8);
        bundle stored;
        stored.numbers[0] = fragments[j][i][0];
        stored.numbers[1] = fragments[j][i][1];
        if (IS_COMPLEX) {
            STORE_VECTOR(LOCAL, uint4, own + (j * pitch + i) * 8, stored.bits16);
        } else {
            STORE_VECTOR(LOCAL, uint2, own + (j * pitch + i) * 8, stored.bits8);
        }
    }
    warp_barrier();
    number sums[WORK_N][WORK_M];
    UNROLLED for (int j = 0; j < WORK_N; j++) {
        read_line(tile + (column + COLUMN_OF(j)) * pitch + row, WORK_M, LANES_M, sums[j]);
    }
    write_sums(task, row, column, tiles, sums);
}

INLINE void run_method(const gemm_call *call, LOCAL uint8_t *tiles) {
    const unsigned item = (unsigned)get_local_id(0) % ITEMS;
    const gemm_task task = find_task(call, get_group_id(0));
    fragment_sums sums = {{{ZERO}}};
    const bool is_safe = accumulate(&task, item, tiles, sums);
    asm volatile("cp.async.wait_all;" ::: "memory");
    BARRIER();
    if (is_safe) {
        write_split_sums(&task, item, tiles, sums);
    } else {
        run_plain(call, tiles);
    }
}
