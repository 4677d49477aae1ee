/* Solves L X = alpha B in place by substitution, for a lower triangle of at most ORDER rows. Other
 * triangles and sides are this one under other steps.
 *
 * A group takes LANES columns of B, and each of its layers of that many work-items takes ROWS rows.
 * In turn, a layer solves its rows, and the later layers subtract them from theirs. */
#include "number.h"

#define LAYERS (ORDER / ROWS)
#define ITEMS (LAYERS * LANES)
#define PANEL_TURNS (ORDER * ROWS / ITEMS)
#define BLOCK_TURNS ((ROWS + LAYERS - 1) / LAYERS)

typedef struct {
    int64_t offset, row_step, column_step, stride;
} steps;

typedef struct {
    int row, column;
} spot;

/* The element of that number in a block, counted along whichever way memory runs. */
INLINE spot spot_of(unsigned number_in_block, unsigned rows, unsigned columns, steps in) {
    const bool downwards = in.row_step == 1 || in.row_step == -1;
    spot found;
    found.row = downwards ? number_in_block % rows : number_in_block / columns;
    found.column = downwards ? number_in_block / rows : number_in_block % columns;
    return found;
}

#define AT(in, row, column) ((row) * (in).row_step + (column) * (in).column_step)

/* Smith's method, whose squares cannot overflow. */
INLINE number reciprocal(number x) {
#if IS_COMPLEX
    const bool wide = fabs(x.x) >= fabs(x.y);
    const real ratio = wide ? x.y / x.x : x.x / x.y;
    const real scale = 1 / (wide ? x.x + x.y * ratio : x.y + x.x * ratio);
    return wide ? make_number(scale, -ratio * scale) : make_number(ratio * scale, -scale);
#else
    return 1 / x;
#endif
}

/* What a work-item carries from global to local memory: ROWS columns of L and ROWS rows of B. */
typedef struct {
    element panel[PANEL_TURNS], block[BLOCK_TURNS];
} cargo;

#define IS_IN_B(turn, at, first)                                                                   \
    (item + (turn)*ITEMS < ROWS * LANES && (first) + (at).row < order && (at).column < columns)

INLINE void fetch(int first, int order, int columns, GLOBAL const element *a, steps in_a,
                  GLOBAL const element *b, steps in_b, unsigned item, cargo *next) {
    UNROLLED for (int turn = 0; turn < PANEL_TURNS; turn++) {
        const spot at = spot_of(item + turn * ITEMS, ORDER, ROWS, in_a);
        const bool inside = at.row < order && at.row > first + at.column;
        next->panel[turn] = inside ? a[AT(in_a, at.row, first + at.column)] : narrow(ZERO);
    }
    UNROLLED for (int turn = 0; turn < BLOCK_TURNS; turn++) {
        const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
        next->block[turn] =
            IS_IN_B(turn, at, first) ? b[AT(in_b, first + at.row, at.column)] : narrow(ZERO);
    }
}

INLINE number operand(element stored, bool conjugated) {
    return conjugated ? conjugate(widen(stored)) : widen(stored);
}

INLINE number negate(number x) {
#if IS_COMPLEX
    return make_number(-x.x, -x.y);
#else
    return -x;
#endif
}

KERNEL FOR_GROUP(ITEMS, 1, 1)
void trsm(int order, int64_t n, int unit, int conjugated, number alpha,
          GLOBAL const element *RESTRICT a, steps in_a, GLOBAL element *RESTRICT b, steps in_b) {
    LOCAL_ARRAY number panel[ROWS][ORDER + 4] ALIGNED(16);
    LOCAL_ARRAY number block[ROWS][LANES + 1];
    LOCAL_ARRAY number inverse[ORDER];
    const unsigned item = (unsigned)get_local_id(0) % ITEMS;
    const int lane = item % LANES, mine = item / LANES * ROWS;
    const int64_t left = n - (int64_t)get_group_id(0) * LANES;
    const int columns = left < 0 ? 0 : left < LANES ? (int)left : LANES;
    a += in_a.offset;
    b += in_b.offset + AT(in_b, 0, n - left);

    cargo next;
    fetch(0, order, columns, a, in_a, b, in_b, item, &next);
    for (int i = item; i < ORDER; i += ITEMS) {
        inverse[i] = unit || i >= order ? make_number(1, 0)
                                        : reciprocal(operand(a[AT(in_a, i, i)], conjugated));
    }
    number x[ROWS];
    UNROLLED for (int i = 0; i < ROWS; i++) {
        x[i] = ZERO;
    }
    int first = 0;
#pragma unroll 1
    do {
        UNROLLED for (int turn = 0; turn < PANEL_TURNS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ORDER, ROWS, in_a);
            panel[at.column][at.row] = negate(operand(next.panel[turn], conjugated));
        }
        UNROLLED for (int turn = 0; turn < BLOCK_TURNS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
            if (item + turn * ITEMS < ROWS * LANES) {
                block[at.row][at.column] = multiply(alpha, widen(next.block[turn]));
            }
        }
        BARRIER();
        fetch(first + ROWS, order, columns, a, in_a, b, in_b, item, &next);
        if (mine == first) {
            UNROLLED for (int i = 0; i < ROWS; i++) {
                x[i] = add(x[i], block[i][lane]);
            }
            UNROLLED for (int p = 0; p < ROWS; p++) {
                x[p] = multiply(x[p], inverse[mine + p]);
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = i > p ? multiply_add(panel[p][mine + i], x[p], x[i]) : x[i];
                }
            }
            UNROLLED for (int i = 0; i < ROWS; i++) {
                block[i][lane] = x[i];
            }
        }
        BARRIER();
        UNROLLED for (int turn = 0; turn < BLOCK_TURNS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
            if (IS_IN_B(turn, at, first)) {
                b[AT(in_b, first + at.row, at.column)] = narrow(block[at.row][at.column]);
            }
        }
        if (mine > first) {
#pragma unroll 4
            for (int p = 0; p < ROWS; p++) {
                const number solved = block[p][lane];
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = multiply_add(panel[p][mine + i], solved, x[i]);
                }
            }
        }
        BARRIER();
        first += ROWS;
    } while (first < order);
}
