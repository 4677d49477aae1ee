/* The dot product of a stored matrix's row and a vector, by a team of work-items. It reads only
 * stored elements, so a band matrix costs only its bandwidth. */
#ifndef HONE_BLAS_ROW_SUM_H
#define HONE_BLAS_ROW_SUM_H

#include "group_sum.h"
#include "stored_matrix.h"

#define IN_FLIGHT (CPU ? 1 : 4)

/* A work-item's row and its position in that row's team. A group has GROUP / team teams. For
 * coalescing, adjacent work-items read adjacent elements of A: they are in one team if the row is a
 * column of A, and otherwise in adjacent teams. */
typedef struct team_position {
    int row, member, team, gap;
} team_position;

INLINE team_position team_position_in(const stored_matrix *matrix, int team) {
    const int id = (int)get_local_id(0), teams = GROUP / team;
    team_position mine;
    mine.row = matrix->straight ? id % teams : id / team;
    mine.member = matrix->straight ? id / teams : id % team;
    mine.team = team;
    mine.gap = matrix->straight ? teams : 1;
    return mine;
}

INLINE number row_part(bool mirrored, const stored_matrix *matrix, team_position mine, int64_t i,
                       int64_t begin, int64_t end, GLOBAL const element *x, int64_t x_step) {
    begin = MAX_OF(begin, i - (mirrored ? matrix->above : matrix->below));
    end = MIN_OF(end, i + (mirrored ? matrix->below : matrix->above) + 1);
    const int use = mirrored ? matrix->mirrored : matrix->straight;
    number sum = ZERO;

    /* A member takes the same terms in every row, wherever the row's band begins. */
    HONE_UNROLL(1)
    for (int64_t first = begin + ((mine.member - begin) & (mine.team - 1)); first < end;
         first += IN_FLIGHT * mine.team) {
        element as[IN_FLIGHT], xs[IN_FLIGHT];
        UNROLLED
        for (int u = 0; u < IN_FLIGHT; u++) {
            const int64_t j = first + u * mine.team;
            GLOBAL const element *stored =
                mirrored ? column_at(matrix, i) + j : column_at(matrix, j) + i;
            as[u] = j < end && j != i ? *stored : narrow(ZERO);
            xs[u] = j < end && j != i ? x[j * x_step] : narrow(ZERO);
        }
        UNROLLED
        for (int u = 0; u < IN_FLIGHT; u++) {
            sum = multiply_add(used_as(use, widen(as[u])), widen(xs[u]), sum);
        }
    }
    return sum;
}

/* Member 0 receives the sum of row i's terms from `begin` to `end`, without the diagonal's. All of
 * the group must call it, with GROUP numbers of room; a team without a row is not `wanted`. */
INLINE number row_sum(bool wanted, const stored_matrix *matrix, team_position mine, int64_t i,
                      int64_t begin, int64_t end, GLOBAL const element *x, int64_t x_step,
                      LOCAL number *room) {
    number sum = ZERO;
    if (wanted && matrix->straight) {
        sum = row_part(false, matrix, mine, i, begin, end, x, x_step);
    }
    if (wanted && matrix->mirrored) {
        sum = add(sum, row_part(true, matrix, mine, i, begin, end, x, x_step));
    }
    fold(&sum, 1, mine.member, mine.team, mine.gap, room);
    return sum;
}

#endif
