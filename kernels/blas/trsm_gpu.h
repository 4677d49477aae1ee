/* trsm.cl on a GPU. Each layer of LANES work-items takes ROWS rows. One layer after another solves
 * its rows, and the later layers subtract the solution from theirs. */
#define LAYERS (ORDER / ROWS)
#define PANEL_LOADS (ORDER * ROWS / ITEMS)
#define BLOCK_LOADS ((ROWS + LAYERS - 1) / LAYERS)

typedef struct {
    int row, column;
} spot;

/* The row and column of a block's n-th element, counted in the order of memory. */
INLINE spot spot_of(unsigned number_in_block, unsigned rows, unsigned columns, steps in) {
    const bool downwards = in.row_step == 1 || in.row_step == -1;
    spot found;
    found.row = downwards ? number_in_block % rows : number_in_block / columns;
    found.column = downwards ? number_in_block / rows : number_in_block % columns;
    return found;
}

/* A work-item's prefetched part of the next ROWS columns of L and ROWS rows of B. */
typedef struct {
    element panel[PANEL_LOADS], block[BLOCK_LOADS];
} cargo;

#define IS_IN_B(turn, at, first)                                                                   \
    (item + (turn)*ITEMS < ROWS * LANES && (first) + (at).row < order && (at).column < columns)

INLINE void fetch(int first, int order, int columns, GLOBAL const element *a, steps in_a,
                  GLOBAL const element *b, steps in_b, unsigned item, cargo *next) {
    UNROLLED for (int turn = 0; turn < PANEL_LOADS; turn++) {
        const spot at = spot_of(item + turn * ITEMS, ORDER, ROWS, in_a);
        const bool inside = at.row < order && at.row > first + at.column;
        next->panel[turn] = inside ? a[AT(in_a, at.row, first + at.column)] : narrow(ZERO);
    }
    UNROLLED for (int turn = 0; turn < BLOCK_LOADS; turn++) {
        const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
        next->block[turn] =
            IS_IN_B(turn, at, first) ? b[AT(in_b, first + at.row, at.column)] : narrow(ZERO);
    }
}

typedef struct {
    number panel[ROWS][ORDER + 4];
    number block[ROWS][LANES + 1];
} workspace;

INLINE void substitute(TRSM_OPERANDS, LOCAL const divisor *pivots, LOCAL workspace *room) {
    const unsigned item = (unsigned)get_local_id(0) % ITEMS;
    const int lane = item % LANES, mine = item / LANES * ROWS;
    cargo next;
    fetch(0, order, columns, a, in_a, b, in_b, item, &next);
    number x[ROWS];
    UNROLLED for (int i = 0; i < ROWS; i++) {
        x[i] = ZERO;
    }
    int first = 0;
    HONE_UNROLL(1)
    do {
        UNROLLED for (int turn = 0; turn < PANEL_LOADS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ORDER, ROWS, in_a);
            room->panel[at.column][at.row] = negative(operand(next.panel[turn], conjugated));
        }
        UNROLLED for (int turn = 0; turn < BLOCK_LOADS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
            if (item + turn * ITEMS < ROWS * LANES) {
                room->block[at.row][at.column] = weighted(alpha, widen(next.block[turn]));
            }
        }
        BARRIER();
        fetch(first + ROWS, order, columns, a, in_a, b, in_b, item, &next);
        if (mine == first) {
            UNROLLED for (int i = 0; i < ROWS; i++) {
                x[i] = add(x[i], room->block[i][lane]);
            }
            UNROLLED for (int p = 0; p < ROWS; p++) {
                x[p] = quotient(x[p], pivots[mine + p]);
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = i > p ? multiply_add(room->panel[p][mine + i], x[p], x[i]) : x[i];
                }
            }
            UNROLLED for (int i = 0; i < ROWS; i++) {
                room->block[i][lane] = x[i];
            }
        }
        BARRIER();
        UNROLLED for (int turn = 0; turn < BLOCK_LOADS; turn++) {
            const spot at = spot_of(item + turn * ITEMS, ROWS, LANES, in_b);
            if (IS_IN_B(turn, at, first)) {
                b[AT(in_b, first + at.row, at.column)] = narrow(room->block[at.row][at.column]);
            }
        }
        if (mine > first) {
            HONE_UNROLL(4)
            for (int p = 0; p < ROWS; p++) {
                const number solved = room->block[p][lane];
                UNROLLED for (int i = 0; i < ROWS; i++) {
                    x[i] = multiply_add(room->panel[p][mine + i], solved, x[i]);
                }
            }
        }
        BARRIER();
        first += ROWS;
    } while (first < order);
}
