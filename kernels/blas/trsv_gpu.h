/* trsv.cl on a GPU. Each row has TEAM work-items, which hold its terms for one block of columns in
 * registers. */
#include "row_sum.h"

#define MEMBER_TERMS (BLOCK / TEAM)

typedef struct {
    number parts[GROUP];
    number square[TEAM][TEAM];
    number negated[BLOCK]; /* a block's unknowns */
    divisor pivots[BLOCK];
} workspace;

/* A member's terms: every TEAM-th of a block, of which those from `first` to `end` are stored. */
typedef struct {
    element stored[MEMBER_TERMS];
    int first, end;
} terms;

INLINE int share_before(int64_t column, team_position mine) {
    return ((int)MIN_OF(MAX_OF(column, 0), BLOCK) + TEAM - 1 - mine.member) / TEAM;
}

INLINE void load_terms(const triangular_system *job, team_position mine, int64_t row, int64_t from,
                       terms *held) {
    const stored_matrix *matrix = &job->matrix;
    held->first = share_before(row - job->reach - from, mine);
    held->end = row < job->n ? share_before(row - from, mine) : 0;
    const int64_t i = index_of(job, row), j = index_of(job, from + mine.member);
    const int hop = job->direction * TEAM;
    GLOBAL const element *at =
        matrix->straight ? column_at(matrix, j) + i : column_at(matrix, i) + j;
    int64_t step = matrix->straight ? column_at(matrix, j + hop) - column_at(matrix, j) : hop;
    const int growth = matrix->straight ? matrix->curve * TEAM * TEAM : 0;
    UNROLLED for (int u = 0; u < MEMBER_TERMS; u++) {
        held->stored[u] = u >= held->first && u < held->end ? *at : narrow(ZERO);
        at += step;
        step += growth;
    }
}

/* One work-item finds the TEAM unknowns from `first` on, from their rows' parts. */
INLINE void solve_square(const triangular_system *job, int first, LOCAL workspace *scratch) {
    const int reach = (int)MIN_OF(job->reach, TEAM);
    number negated[TEAM];
    UNROLLED for (int i = 0; i < TEAM; i++) {
        number rest = scratch->parts[i * TEAM];
        UNROLLED for (int p = 1; p < TEAM; p++) {
            rest = add(rest, scratch->parts[i * TEAM + p]);
        }
        UNROLLED for (int p = 0; p < TEAM; p++) {
            const number factor = scratch->square[i][p];
            rest = p < i && i - p <= reach ? multiply_add(factor, negated[p], rest) : rest;
        }
        negated[i] = negative(unknown_from(job, rest, scratch->pivots[first + i]));
    }
    UNROLLED for (int i = 0; i < TEAM; i++) {
        scratch->negated[first + i] = negated[i];
    }
}

INLINE void substitute(const triangular_system *job, team_position mine, int64_t first, number rest,
                       LOCAL workspace *scratch) {
    const int rows = (int)MIN_OF(job->n - first, BLOCK);
    terms held;
    load_terms(job, mine, first + mine.row, first, &held);
    HONE_UNROLL(1)
    for (int u = 0; u * TEAM < rows; u++) {
        const number factor = term_of(job, held.stored[0]);
        if (mine.row / TEAM == u) {
            scratch->parts[mine.row % TEAM * TEAM + mine.member] = rest;
            scratch->square[mine.row % TEAM][mine.member] = factor;
        }
        BARRIER();
        if (get_local_id(0) == 0) {
            solve_square(job, u * TEAM, scratch);
        }
        /* Shift, since registers cannot be indexed and an unrolled loop would miss the instruction
         * cache. */
        UNROLLED for (int later = 1; later < MEMBER_TERMS; later++) {
            held.stored[later - 1] = held.stored[later];
        }
        BARRIER();
        if (u >= held.first && u < held.end) {
            rest = multiply_add(factor, scratch->negated[u * TEAM + mine.member], rest);
        }
    }
    const int id = (int)get_local_id(0);
    if (id < rows) {
        store_unknown(job, first + id, negative(scratch->negated[id]));
    }
    BARRIER();
}

INLINE void update_rows(const triangular_system *job, int64_t first, int64_t from, int64_t to,
                        LOCAL workspace *scratch) {
    const team_position mine = team_position_in(&job->matrix, TEAM);
    const int id = (int)get_local_id(0);
    const int64_t row = first + mine.row;
    number rest = mine.member == 0 ? residual_of(job, row) : ZERO;
    if (to == first && id >= GROUP - BLOCK) {
        scratch->pivots[id % BLOCK] = pivot_of(job, first + id % BLOCK);
    }
    HONE_UNROLL(1)
    for (; from < to; from += BLOCK) {
        terms held;
        load_terms(job, mine, row, from, &held);
        if (id < BLOCK) {
            scratch->negated[id] = negative(load_unknown(job, from + id));
        }
        BARRIER();
        UNROLLED for (int u = 0; u < MEMBER_TERMS; u++) {
            const number x = scratch->negated[u * TEAM + mine.member];
            rest = u >= held.first && u < held.end
                       ? multiply_add(term_of(job, held.stored[u]), x, rest)
                       : rest;
        }
        BARRIER();
    }
    if (to == first) {
        substitute(job, mine, first, rest, scratch);
        return;
    }
    fold(&rest, 1, mine.member, TEAM, mine.gap, scratch->parts);
    if (mine.member == 0 && row < job->n) {
        job->left[row] = rest;
    }
}
