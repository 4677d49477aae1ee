/* y = alpha M x + beta y, for a band. `team` work-items share an element of y. */
#include "row_sum.h"
#include "update_y.h"

KERNEL FOR_GROUP(GROUP, 1, 1)
void gbmv(int64_t outputs, int64_t terms, int team, number alpha, MATRIX_PARAMETERS,
          GLOBAL const element *RESTRICT x, int64_t x_offset, int64_t x_step, number beta,
          GLOBAL element *RESTRICT y, int64_t y_offset, int64_t y_step) {
    LOCAL_ARRAY number room[GROUP];
    const stored_matrix matrix = MATRIX_FROM_PARAMETERS;
    const team_position mine = team_position_in(&matrix, team);
    const int64_t i = (int64_t)get_group_id(0) * (GROUP / team) + mine.row;
    x += x_offset;
    number sum = row_sum(i < outputs, &matrix, mine, i, 0, terms, x, x_step, room);
    if (mine.member == 0 && i < outputs) {
        if (diagonal && i < terms) {
            const number x_i = widen(x[i * x_step]);
            sum =
                diagonal == ONES ? add(sum, x_i) : multiply_add(diagonal_at(&matrix, i), x_i, sum);
        }
        blend(alpha, sum, beta, y + y_offset + i * y_step);
    }
}
