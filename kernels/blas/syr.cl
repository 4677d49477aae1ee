/* M += alpha x y^T, and if `twice` also alpha y x^T, in the stored triangle of a stored matrix. If
 * that is Hermitian, the second factors and the second alpha are conjugated. A work-item takes
 * UNROLL elements of one row. */
#include "scalar_product.h"
#include "stored_matrix.h"

KERNEL FOR_GROUP(GROUP, 1, 1)
void syr(int64_t n, int twice, number alpha, GLOBAL const element *RESTRICT x, int64_t x_offset,
         int64_t x_step, GLOBAL const element *RESTRICT y, int64_t y_offset, int64_t y_step,
         MATRIX_PARAMETERS) {
    const stored_matrix matrix = MATRIX_FROM_PARAMETERS;
    const int64_t i = get_global_id(0);
    const int64_t first = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * UNROLL;
    const int64_t begin = MAX_OF(first, i - below), end = MIN_OF(n, i + above + 1);
    if (i >= n || begin >= MIN_OF(end, first + UNROLL)) {
        return;
    }
    x += x_offset;
    y += y_offset;
    element olds[UNROLL], xs[UNROLL], ys[UNROLL];
    UNROLLED
    for (int u = 0; u < UNROLL; u++) {
        const int64_t j = MIN_OF(MAX_OF(first + u, begin), end - 1);
        olds[u] = column_at(&matrix, j)[i];
        xs[u] = x[j * x_step];
        ys[u] = y[j * y_step];
    }
    const number x_i = widen(x[i * x_step]), y_i = widen(y[i * y_step]);
    const int second = diagonal == REAL_PART ? CONJUGATED : AS_STORED;
    UNROLLED
    for (int u = 0; u < UNROLL; u++) {
        const int64_t j = first + u;
        const number x_j = widen(xs[u]), y_j = widen(ys[u]);
        number change = multiply(x_i, weighted(alpha, used_as(second, y_j)));
        if (twice) {
            change = multiply_add(y_i, used_as(second, weighted(alpha, x_j)), change);
        }

        /* Reference BLAS too leaves a column alone if its factors are 0, whatever the rest hold. */
        number sum = widen(olds[u]);
        sum = is_zero(x_j) && is_zero(y_j) ? sum : add(sum, used_as(straight, change));
        if (j >= begin && j < end) {
            column_at(&matrix, j)[i] =
                narrow(j == i && diagonal == REAL_PART ? real_part_of(sum) : sum);
        }
    }
}
