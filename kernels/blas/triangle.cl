/* Copies blocks of triangular, symmetric or Hermitian matrices, so that GEMM can work on them. A
 * work-item takes COLUMNS neighbours of one row, which uses whole cache lines where it transposes.
 */
#include "strides.h"

/* As src/blas/matrix_view.h numbers them. */
#define OUTSIDE_SKIPPED 0
#define OUTSIDE_ZERO 1
#define DIAGONAL_REAL 1
#define DIAGONAL_ONE 2

/* In half precision, one side may be `widened`: it holds numbers, not elements. */
INLINE element load(GLOBAL const element *from, int64_t index, bool widened) {
    return PRECISION == 16 && widened ? narrow(((GLOBAL const number *)from)[index]) : from[index];
}

INLINE void store(GLOBAL element *to, int64_t index, bool widened, element value) {
    if (PRECISION == 16 && widened) {
        ((GLOBAL number *)to)[index] = widen(value);
    } else {
        to[index] = value;
    }
}

KERNEL FOR_GROUP(GROUP, 1, 1)
void triangle(int64_t rows, int64_t columns, int64_t count, int64_t shift, int lower, int outside,
              int diagonal, int conjugated, GLOBAL const element *RESTRICT from, steps in_from,
              int from_widened, GLOBAL element *RESTRICT to, steps in_to, int to_widened) {
    const int64_t runs = (columns - 1) / COLUMNS + 1;
    const int64_t row = (int64_t)get_global_id(0) % rows, run = (int64_t)get_global_id(0) / rows;
    const int64_t block = count == 1 && run < runs ? 0 : run / runs;
    const int64_t first = (run - block * runs) * COLUMNS;
    const int64_t source = in_from.offset + block * in_from.stride;
    const int64_t target = in_to.offset + block * in_to.stride + row * in_to.row_step;

    element values[COLUMNS];
    bool wanted[COLUMNS];
    UNROLLED for (int at = 0; at < COLUMNS; at++) {
        const int64_t column = first + at, below = row + shift - column;
        const bool inside = lower ? below >= 0 : below <= 0;
        const int64_t i = inside ? row : column - shift, j = inside ? column : row + shift;
        const bool is_one = below == 0 && diagonal == DIAGONAL_ONE;
        wanted[at] = block < count && column < columns && (inside || outside != OUTSIDE_SKIPPED);
        element value = is_one ? narrow(make_number(1, 0)) : narrow(ZERO);
        if (wanted[at] && !is_one && (inside || outside != OUTSIDE_ZERO)) {
            value = load(from, source + AT(in_from, i, j), from_widened);
        }
#if IS_COMPLEX
        value = below == 0 && diagonal == DIAGONAL_REAL ? make_number(value.x, 0) : value;
        const bool mirror_conjugates = !inside && diagonal == DIAGONAL_REAL;
        value = (conjugated != 0) != mirror_conjugates ? conjugate(value) : value;
#endif
        values[at] = value;
    }
    UNROLLED for (int at = 0; at < COLUMNS; at++) {
        if (wanted[at]) {
            store(to, target + (first + at) * in_to.column_step, to_widened, values[at]);
        }
    }
}
