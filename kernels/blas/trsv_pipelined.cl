/* Solves M x = b in place, in one launch. Each group has BLOCK rows. It subtracts the terms of the
 * earlier blocks as their groups post the unknowns, solves its own, and posts them.
 *
 * Blocks are taken by ticket, so a group waits only for groups that have started. The device must
 * keep those running. A sum's order does not depend on the timing, so results repeat. */
#include <hone/overlap.h>

#include "triangular_system.h"

#define BLOCK 32
#define WARPS (GROUP / BLOCK)
#define SHARE (BLOCK / WARPS) /* of a tile's lines, for each warp */

/* A posted real is one word, and 0 until it is there. So it needs neither a flag nor a fence. */
#if PRECISION == 64 || PRECISION == 6464
typedef uint64_t word;
#else
typedef uint32_t word;
#endif
#define WORDS (1 + IS_COMPLEX)

typedef union {
    number value;
    word words[WORDS];
    uint32_t registers[NUMBER_BYTES / 4];
} number_bits;

typedef struct {
    number negated[BLOCK][BLOCK + 1]; /* a tile, by column and row */
    number unknowns[BLOCK];
    number sums[GROUP];
    divisor pivots[BLOCK];
    uint32_t ticket;
} workspace;

/* The complement of the bits. That of one NaN is 0, and it becomes its neighbour. */
INLINE void post(volatile GLOBAL word *posted, number value) {
    number_bits bits;
    bits.value = value;
    UNROLLED for (int i = 0; i < WORDS; i++) {
        posted[i] = MAX_OF(~bits.words[i], 1);
    }
}

/* Groups that are not about to solve ask less often, to keep out of the way of those that are. */
INLINE number await(volatile GLOBAL word *posted, bool urgent) {
    for (;;) {
        const word first = posted[0], last = WORDS > 1 ? posted[1] : first;
        if (first != 0 && last != 0) {
            number_bits bits;
            bits.words[0] = ~first;
            bits.words[WORDS - 1] = ~last;
            return bits.value;
        }
#if PAUSE
        if (!urgent) {
            asm volatile("nanosleep.u32 %0;" : : "n"(PAUSE));
        }
#endif
    }
}

/* The value of one lane of the first warp. */
INLINE number broadcast(number value, int from, LOCAL workspace *scratch) {
#if HAS_PTX
    number_bits bits;
    bits.value = value;
    UNROLLED for (int i = 0; i < NUMBER_BYTES / 4; i++) {
        asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(bits.registers[i]) : "r"(from));
    }
    return bits.value;
#else
    if ((int)get_local_id(0) == from) {
        scratch->unknowns[from] = value;
    }
    BARRIER();
    return scratch->unknowns[from];
#endif
}

/* Loads a warp's share of the tile of the rows from `first` and the columns from `from` on. Its
 * lanes run down A's columns, which are the tile's rows if A is transposed. */
INLINE void load_share(const triangular_system *job, int64_t first, int64_t from, int lane,
                       int line, element *held) {
    const stored_matrix *matrix = &job->matrix;
    const bool straight = matrix->straight;
    const int rows = (int)MIN_OF(job->n - first, BLOCK);

    /* Element (row, column) is stored if row - column is from `least` to `most`. */
    const int least = from == first ? 1 : -BLOCK;
    const int most = (int)MIN_OF(job->reach - (first - from), BLOCK);
    const int begin = (straight ? lane - most : lane + least) - line;
    const int end = straight ? (lane < rows ? lane - least + 1 - line : 0)
                             : MIN_OF(lane + most + 1, rows) - line;

    const int64_t j = index_of(job, (straight ? from : first) + line);
    GLOBAL const element *at =
        column_at(matrix, j) + index_of(job, (straight ? first : from) + lane);
    int64_t step = column_at(matrix, j + job->direction) - column_at(matrix, j);
    UNROLLED for (int u = 0; u < SHARE; u++) {
        held[u] = u >= begin && u < end ? *at : narrow(ZERO);
        at += step;
        step += matrix->curve;
    }
}

INLINE void store_share(const triangular_system *job, const element *held, int lane, int line,
                        LOCAL workspace *scratch) {
    const bool straight = job->matrix.straight;
    UNROLLED for (int u = 0; u < SHARE; u++) {
        scratch->negated[straight ? line + u : lane][straight ? lane : line + u] =
            negative(term_of(job, held[u]));
    }
}

/* A lane's unknown, by substitution in the diagonal tile. */
INLINE number substitute(const triangular_system *job, int lane, LOCAL workspace *scratch) {
    const int oldest = lane - (int)MIN_OF(job->reach, BLOCK);
    const divisor pivot = scratch->pivots[lane];
    number rest = scratch->sums[lane];
    UNROLLED for (int warp = 1; warp < WARPS; warp++) {
        rest = add(rest, scratch->sums[warp * BLOCK + lane]);
    }
#if HAS_PTX
    HONE_UNROLL(UNROLL)
#endif
    for (int k = 0; k < BLOCK; k++) {
        const number factor = scratch->negated[k][lane];
        const number x = broadcast(quotient(rest, pivot), k, scratch);
        const number updated = multiply_add(factor, x, rest);
        rest = k >= oldest && k < lane ? updated : rest;
    }
    return quotient(rest, pivot);
}

OVERLAPPING(trsv_clear)
KERNEL FOR_GROUP(GROUP, 1, 1)
void trsv_clear(int64_t n, GLOBAL word *posted, GLOBAL uint32_t *tickets) {
    AWAIT_TURN();
    for (int64_t i = get_global_id(0); i < n * WORDS; i += get_global_size(0)) {
        posted[i] = 0;
    }
    if (get_global_id(0) == 0) {
        *tickets = 0;
    }
}

OVERLAPPING(trsv_pipelined)
KERNEL FOR_GROUP(GROUP, 1, 1)
void trsv_pipelined(int64_t n, MATRIX_PARAMETERS, GLOBAL element *x, int64_t x_offset,
                    int64_t x_step, volatile GLOBAL word *posted, GLOBAL uint32_t *tickets) {
    LOCAL_ARRAY workspace scratch ALIGNED(16);
    AWAIT_TURN();
    const int64_t reach = below + above;
    const int direction = (straight ? above : below) == 0 ? 1 : -1;
    const triangular_system job = {MATRIX_FROM_PARAMETERS, n,      reach, 0, direction,
                                   x + x_offset,           x_step, 0};
    const int id = (int)get_local_id(0), lane = id % BLOCK, line = id / BLOCK * SHARE;
    if (id == 0) {
#if HONE_CUDA
        scratch.ticket = atomicAdd(tickets, 1);
#else
        scratch.ticket = atomic_inc(tickets);
#endif
    }
    BARRIER();
    const int64_t first = (int64_t)scratch.ticket * BLOCK, row = first + lane;
    if (first >= n) {
        return;
    }

    /* Each tile is loaded while the group waits for the unknowns of the one before it. */
    int64_t from = MAX_OF(first - reach, 0) / BLOCK * BLOCK;
    element held[SHARE];
    load_share(&job, first, from, lane, line, held);
    number sum = id < BLOCK && row < n ? widen(*x_at(&job, row)) : ZERO;
    if (id < BLOCK) {
        scratch.pivots[lane] = pivot_of(&job, row);
    }
    HONE_UNROLL(1)
    for (; from < first; from += BLOCK) {
        store_share(&job, held, lane, line, &scratch);
        load_share(&job, first, from + BLOCK, lane, line, held);
        const int oldest = (int)MAX_OF(row - reach - from - line, 0);
        if (id < BLOCK) {
            scratch.unknowns[lane] =
                await(posted + (from + lane) * WORDS, first - from <= 2 * BLOCK);
        }
        BARRIER();
        UNROLLED for (int u = 0; u < SHARE; u++) {
            const number updated =
                multiply_add(scratch.negated[line + u][lane], scratch.unknowns[line + u], sum);
            sum = u >= oldest ? updated : sum;
        }
        BARRIER();
    }
    store_share(&job, held, lane, line, &scratch);
    scratch.sums[id] = sum;
    BARRIER();
    if (HAS_PTX && id >= BLOCK) {
        return;
    }
    const number unknown = substitute(&job, lane, &scratch);
    if (id < BLOCK && row < n) {
        post(posted + row * WORDS, unknown);
        *x_at(&job, row) = narrow(unknown);
    }
}
