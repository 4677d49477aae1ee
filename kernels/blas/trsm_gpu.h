/* trsm.cl on a GPU. Each layer of LANES work-items takes ROWS rows. One layer after another solves
 * its rows, and the later layers subtract the solution from theirs. */
#define LAYERS (ORDER / ROWS)
#define PANEL_LOADS (ORDER * ROWS / ITEMS)
#define BLOCK_LOADS ((ROWS + LAYERS - 1) / LAYERS)

typedef struct {
    int row, column;
} block_position;

/* The row and column of a block's n-th element, counted in the order of memory. */
INLINE block_position position_of(unsigned number_in_block, unsigned rows, unsigned columns,
                                  steps in) {
    const bool downwards = in.row_step == 1 || in.row_step == -1;
    block_position found;
    found.row = downwards ? number_in_block % rows : number_in_block / columns;
    found.column = downwards ? number_in_block / rows : number_in_block % columns;
    return found;
}

/* A work-item's prefetched part of the next ROWS columns of L and ROWS rows of B. */
typedef struct {
    element panel[PANEL_LOADS], block[BLOCK_LOADS];
} prefetched;

#define IS_IN_B(load, at, first)                                                                   \
    (item + (load)*ITEMS < ROWS * LANES && (first) + (at).row < order && (at).column < columns)

INLINE void prefetch(int first, int order, int columns, GLOBAL const element *a, steps in_a,
                     GLOBAL const element *b, steps in_b, unsigned item, prefetched *next) {
    UNROLLED for (int load = 0; load < PANEL_LOADS; load++) {
        const block_position at = position_of(item + load * ITEMS, ORDER, ROWS, in_a);
        const bool inside = at.row < order && at.row > first + at.column;
        next->panel[load] = inside ? a[AT(in_a, at.row, first + at.column)] : narrow(ZERO);
    }
    UNROLLED for (int load = 0; load < BLOCK_LOADS; load++) {
        const block_position at = position_of(item + load * ITEMS, ROWS, LANES, in_b);
        next->block[load] =
            IS_IN_B(load, at, first) ? b[AT(in_b, first + at.row, at.column)] : narrow(ZERO);
    }
}

typedef struct {
    number panel[ROWS][ORDER + 4];
    number block[ROWS][LANES + 1];
} workspace;

INLINE void substitute(TRSM_OPERANDS, LOCAL const divisor *pivots, LOCAL workspace *scratch) {
    const unsigned item = (unsigned)get_local_id(0) % ITEMS;
    const int lane = item % LANES, mine = item / LANES * ROWS;
    prefetched next;
    prefetch(0, order, columns, a, in_a, b, in_b, item, &next);
    number x[ROWS];
    UNROLLED for (int i = 0; i < ROWS; i++) {
        x[i] = ZERO;
    }
    int first = 0;
    HONE_UNROLL(1)
    do {
        UNROLLED for (int load = 0; load < PANEL_LOADS; load++) {
            const block_position at = position_of(item + load * ITEMS, ORDER, ROWS, in_a);
            scratch->panel[at.column][at.row] = negative(operand(next.panel[load], conjugated));
        }
        UNROLLED for (int load = 0; load < BLOCK_LOADS; load++) {
            const block_position at = position_of(item + load * ITEMS, ROWS, LANES, in_b);
            if (item + load * ITEMS < ROWS * LANES) {
                scratch->block[at.row][at.column] = weighted(alpha, widen(next.block[load]));
            }
        }
        BARRIER();
        prefetch(first + ROWS, order, columns, a, in_a, b, in_b, item, &next);
        if (mine == first) {
            UNROLLED for (int i = 0; i < ROWS; i++) {
                x[i] = add(x[i], scratch->block[i][lane]);
            }
            UNROLLED for (int p = 0; p < ROWS; p++) {
                x[p] = quotient(x[p], pivots[mine + p]);
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = i > p ? multiply_add(scratch->panel[p][mine + i], x[p], x[i]) : x[i];
                }
            }
            UNROLLED for (int i = 0; i < ROWS; i++) {
                scratch->block[i][lane] = x[i];
            }
        }
        BARRIER();
        UNROLLED for (int load = 0; load < BLOCK_LOADS; load++) {
            const block_position at = position_of(item + load * ITEMS, ROWS, LANES, in_b);
            if (IS_IN_B(load, at, first)) {
                b[AT(in_b, first + at.row, at.column)] = narrow(scratch->block[at.row][at.column]);
            }
        }
        if (mine > first) {
            HONE_UNROLL(4)
            for (int p = 0; p < ROWS; p++) {
                const number solved = scratch->block[p][lane];
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = multiply_add(scratch->panel[p][mine + i], solved, x[i]);
                }
            }
        }
        BARRIER();
        first += ROWS;
    } while (first < order);
}
