/* Copies rows of trmm's product back into B, and computes each NaN among them again. GEMM has
 * multiplied B by the zeros beyond A's diagonal too, which makes a NaN of an infinity or NaN that
 * the element does not depend on.
 *
 * A group owns whole columns, and gives each a team of work-items. They go from the triangle's long
 * rows to its short ones, so a NaN is computed from elements of B that are not yet overwritten. */
#include "scalar_product.h"
#include "strides.h"

/* The operand whose zeros reference BLAS skips, as src/blas/symm_trmm.c numbers them. */
#define ZEROS_OF_A 1
#define ZEROS_OF_B 2

#if IS_COMPLEX
#define HAS_NAN(value) (isnan((value).x) || isnan((value).y))
#define IS_ALL_NAN(value) (isnan((value).x) && isnan((value).y))
#else
#define HAS_NAN(value) isnan(value)
#define IS_ALL_NAN(value) isnan(value)
#endif

/* Row i of A times a column of B, from the triangle alone. */
INLINE number triangle_sum(int64_t order, int64_t i, bool lower, bool unit, bool conjugated,
                           int skipped, GLOBAL const element *row, int64_t a_step,
                           GLOBAL const element *column, int64_t b_step) {
    number sum = widen(column[i * b_step]);
    if (!unit && !(skipped == ZEROS_OF_B && is_zero(sum))) {
        sum = multiply(operand(row[i * a_step], conjugated), sum);
    }
    const int64_t end = lower ? i : order;
    HONE_UNROLL(1)
    for (int64_t p = lower ? 0 : i + 1; p < end && !IS_ALL_NAN(sum); p++) {
        const number x = operand(row[p * a_step], conjugated), y = widen(column[p * b_step]);
        const bool skips = skipped == ZEROS_OF_A ? is_zero(x) : skipped == ZEROS_OF_B && is_zero(y);
        sum = skips ? sum : multiply_add(x, y, sum);
    }
    return sum;
}

/* `product` has `rows` rows of alpha A B, from `first_row` on, and lies the way that B does. */
KERNEL FOR_GROUP(GROUP, 1, 1)
void write_back(int64_t order, int64_t first_row, int rows, int64_t columns, int lanes, int lower,
                int unit, int conjugated, int skipped, number alpha, GLOBAL const element *a,
                steps in_a, GLOBAL element *b, steps in_b, GLOBAL const element *product,
                steps in_product) {
    /* Neighbouring work-items take neighbours in memory. */
    const bool downwards = in_product.row_step == 1;
    const int item = (int)get_local_id(0), team = min(lanes, GROUP), teams = GROUP / team;
    const int member = downwards ? item % team : item / teams;
    const int64_t j = (int64_t)get_group_id(0) * teams + (downwards ? item / team : item % teams);
    const int end = item < team * teams && j < columns ? rows : 0;
    GLOBAL const element *from = product + in_product.offset + AT(in_product, 0, j);
    GLOBAL element *column = b + in_b.offset + AT(in_b, 0, j);

    const int turns = (rows - 1) / (team * ROWS) + 1;
    int turn = 0;
    HONE_UNROLL(1)
    do {
        const int first = (lower ? turns - 1 - turn : turn) * team * ROWS + member;
        element values[ROWS];
        unsigned nans = 0;
        UNROLLED for (int at = 0; at < ROWS; at++) {
            const int row = first + at * team;
            values[at] = row < end ? from[AT(in_product, row, 0)] : narrow(ZERO);
        }
        UNROLLED for (int at = 0; at < ROWS; at++) {
            nans |= HAS_NAN(widen(values[at])) ? 1U << at : 0;
        }
        HONE_UNROLL(1)
        for (int at = 0; nans >> at != 0; at++) {
            if (nans >> at & 1) {
                const int64_t i = first_row + first + at * team;
                const number sum = triangle_sum(order, i, lower, unit, conjugated, skipped,
                                                a + in_a.offset + AT(in_a, i, 0), in_a.column_step,
                                                column, in_b.row_step);
                /* A select for each, since registers cannot be indexed. */
                UNROLLED for (int each = 0; each < ROWS; each++) {
                    values[each] = each == at ? narrow(weighted(alpha, sum)) : values[each];
                }
            }
        }
        BARRIER();
        UNROLLED for (int at = 0; at < ROWS; at++) {
            const int row = first + at * team;
            if (row < end) {
                column[AT(in_b, first_row + row, 0)] = values[at];
            }
        }
    } while (++turn < turns);
}
