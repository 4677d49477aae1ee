/* trsm.cl on a CPU. A group is one work-item, whose innermost loops are vectorised over the LANES
 * columns. */
typedef struct {
    number solved[ORDER][LANES];
} workspace;

INLINE void substitute(TRSM_OPERANDS, LOCAL const divisor *pivots, LOCAL workspace *scratch) {
    for (int i = 0; i < order; i++) {
        for (int lane = 0; lane < LANES; lane++) {
            scratch->solved[i][lane] =
                lane < columns ? weighted(alpha, widen(b[AT(in_b, i, lane)])) : ZERO;
        }
    }
    for (int i = 0; i < order; i++) {
        number x[LANES];
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            x[lane] = scratch->solved[i][lane];
        }
        for (int p = 0; p < i; p++) {
            const number factor = negative(operand(a[AT(in_a, i, p)], conjugated));
            UNROLLED for (int lane = 0; lane < LANES; lane++) {
                x[lane] = multiply_add(factor, scratch->solved[p][lane], x[lane]);
            }
        }
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            scratch->solved[i][lane] = quotient(x[lane], pivots[i]);
        }
    }
    for (int i = 0; i < order; i++) {
        for (int lane = 0; lane < columns; lane++) {
            b[AT(in_b, i, lane)] = narrow(scratch->solved[i][lane]);
        }
    }
}
