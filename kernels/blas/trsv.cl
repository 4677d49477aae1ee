/* Solves M x = b in place, for a triangle, one panel of unknowns after another.
 * trsv_panel finds those from `begin` to `end`, and trsv_update adds their terms to the `known`
 * sums of the later rows. Unknowns are counted in the order that they are found in. */
#include "line.h"

#define TEAM (GROUP / BLOCK)

#define TRSV_PARAMETERS                                                                            \
    int64_t n, int64_t begin, int64_t end, MATRIX_PARAMETERS, GLOBAL element *x, int64_t x_offset, \
        int64_t x_step, GLOBAL number *RESTRICT known

INLINE int64_t index_of(const stored_matrix *matrix, int64_t n, int64_t unknown) {
    return (matrix->straight ? matrix->above : matrix->below) == 0 ? unknown : n - 1 - unknown;
}

/* Member 0 receives the sum of a row's terms in the unknowns before `end`, of which `known` has
 * those before `begin`. */
INLINE number sum_so_far(bool wanted, const stored_matrix *matrix, seat mine, int64_t n,
                         int64_t unknown, int64_t begin, int64_t end, GLOBAL const element *x,
                         int64_t x_step, GLOBAL const number *known, LOCAL number *room) {
    const bool has_earlier = begin > 0 && unknown - matrix->below - matrix->above < begin;
    const number earlier = wanted && has_earlier && mine.member == 0 ? known[unknown] : ZERO;
    const int64_t first = index_of(matrix, n, begin), last = index_of(matrix, n, end - 1);
    return add(earlier, line_sum(wanted && begin < end, matrix, mine, index_of(matrix, n, unknown),
                                 LESSER(first, last), GREATER(first, last) + 1, x, x_step, room));
}

INLINE number negative(number x) {
#if IS_COMPLEX
    return make_number(-x.x, -x.y);
#else
    return -x;
#endif
}

/* Smith's method, which squares nothing, so that huge and tiny divisors work. */
INLINE number quotient(number x, number y) {
#if IS_COMPLEX
    if (fabs(y.x) < fabs(y.y)) {
        x = make_number(x.y, -x.x);
        y = make_number(y.y, -y.x);
    }
    const real ratio = y.y / y.x, size = y.x + y.y * ratio;
    return make_number((x.x + x.y * ratio) / size, (x.y - x.x * ratio) / size);
#else
    return x / y;
#endif
}

/* One group, which substitutes within BLOCK unknowns at a time. Each has a team. */
KERNEL FOR_GROUP(GROUP, 1, 1)
void trsv_panel(TRSV_PARAMETERS) {
    LOCAL_ARRAY number room[GROUP], block[BLOCK][BLOCK + 1], found[BLOCK];
    const stored_matrix matrix = GIVEN_MATRIX;
    const seat mine = seat_in(&matrix, TEAM);
    const int nearest = (int)GREATER(mine.row - below - above, 0); /* its first term in a block */
    x += x_offset;
    int64_t start = begin;
#pragma unroll 1
    do {
        const bool wanted = start + mine.row < end, leads = wanted && mine.member == 0;
        const int64_t i = index_of(&matrix, n, start + mine.row);
        for (int term = nearest + mine.member; wanted && term < mine.row; term += TEAM) {
            const int64_t j = index_of(&matrix, n, start + term);
            const element stored = straight ? column_at(&matrix, j)[i] : column_at(&matrix, i)[j];
            block[term][mine.row] = negative(used_as(straight | mirrored, widen(stored)));
        }
        const number pivot = leads && diagonal != ONES ? diagonal_at(&matrix, i) : ZERO;
        number rest = leads ? widen(x[i * x_step]) : ZERO;
        rest = add(rest, negative(sum_so_far(wanted, &matrix, mine, n, start + mine.row, begin,
                                             start, x, x_step, known, room)));
#pragma unroll 1
        for (int term = 0; term < BLOCK; term++) {
            if (leads && term == mine.row) {
                const element solved = narrow(diagonal == ONES ? rest : quotient(rest, pivot));
                x[i * x_step] = solved;
                found[term] = widen(solved);
            }
            BARRIER();
            if (leads && term >= nearest && term < mine.row) {
                rest = multiply_add(block[term][mine.row], found[term], rest);
            }
        }
        start += BLOCK;
    } while (start < end);
}

KERNEL FOR_GROUP(GROUP, 1, 1)
void trsv_update(TRSV_PARAMETERS) {
    LOCAL_ARRAY number room[GROUP];
    const stored_matrix matrix = GIVEN_MATRIX;
    const seat mine = seat_in(&matrix, UPDATE_TEAM);
    const int64_t unknown = end + (int64_t)get_group_id(0) * (GROUP / UPDATE_TEAM) + mine.row;
    const bool wanted = unknown < LESSER(n, end + below + above);
    const number sum = sum_so_far(wanted, &matrix, mine, n, unknown, begin, end, x + x_offset,
                                  x_step, known, room);
    if (wanted && mine.member == 0) {
        known[unknown] = sum;
    }
}
