/* Copies blocks of triangular, symmetric or Hermitian matrices, so that GEMM can work on them. A
 * work-item takes COLUMNS neighbours of one row, which uses whole cache lines where it transposes.
 */
#include "number.h"

/* As src/blas/view.h numbers them. */
#define OUTSIDE_SKIPPED 0
#define OUTSIDE_ZERO 1
#define DIAGONAL_REAL 1
#define DIAGONAL_ONE 2

typedef struct {
    int64_t offset, row_step, column_step, stride;
} steps;

INLINE number real_part(number x) {
#if IS_COMPLEX
    x.y = 0;
#endif
    return x;
}

/* `shift` is how far the block's first element lies below the diagonal. */
KERNEL FOR_GROUP(GROUP, 1, 1)
void triangle(int64_t rows, int64_t columns, int64_t count, int64_t shift, int lower, int outside,
              int diagonal, int conjugated, GLOBAL const element *RESTRICT from, steps in_from,
              GLOBAL element *RESTRICT to, steps in_to) {
    const int64_t runs = (columns - 1) / COLUMNS + 1;
    const int64_t row = (int64_t)get_global_id(0) % rows, run = (int64_t)get_global_id(0) / rows;
    const int64_t block = count == 1 && run < runs ? 0 : run / runs;
    const int64_t first = (run - block * runs) * COLUMNS;
    from += in_from.offset + block * in_from.stride;
    to += in_to.offset + block * in_to.stride + row * in_to.row_step;

    element values[COLUMNS];
    bool wanted[COLUMNS];
    UNROLLED for (int at = 0; at < COLUMNS; at++) {
        const int64_t column = first + at, below = row + shift - column;
        const bool inside = lower ? below >= 0 : below <= 0;
        const int64_t i = inside ? row : column - shift, j = inside ? column : row + shift;
        const bool is_one = below == 0 && diagonal == DIAGONAL_ONE;
        wanted[at] = block < count && column < columns && (inside || outside != OUTSIDE_SKIPPED);
        number value = make_number(is_one ? 1 : 0, 0);
        if (wanted[at] && !is_one && (inside || outside != OUTSIDE_ZERO)) {
            value = widen(from[i * in_from.row_step + j * in_from.column_step]);
        }
        value = below == 0 && diagonal == DIAGONAL_REAL ? real_part(value) : value;
        const bool mirror_conjugates = !inside && diagonal == DIAGONAL_REAL;
        values[at] = narrow((conjugated != 0) != mirror_conjugates ? conjugate(value) : value);
    }
    UNROLLED for (int at = 0; at < COLUMNS; at++) {
        if (wanted[at]) {
            to[(first + at) * in_to.column_step] = values[at];
        }
    }
}
