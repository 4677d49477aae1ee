/* Solves L X = alpha B in place by substitution, for a lower triangle of at most ORDER rows. Other
 * triangles and sides are this one under other steps. A group takes LANES columns of B. */
#include "divisor.h"
#include "strides.h"

#define TRSM_OPERANDS                                                                              \
    int order, int columns, bool conjugated, number alpha, GLOBAL const element *a, steps in_a,    \
        GLOBAL element *b, steps in_b

#if CPU
#include "trsm_cpu.h"
#else
#include "trsm_gpu.h"
#endif

KERNEL FOR_GROUP(ITEMS, 1, 1)
void trsm(int order, int64_t n, int unit, int conjugated, number alpha,
          GLOBAL const element *RESTRICT a, steps in_a, GLOBAL element *RESTRICT b, steps in_b) {
    LOCAL_ARRAY workspace scratch ALIGNED(64);
    LOCAL_ARRAY divisor pivots[ORDER];
    const int64_t first = (int64_t)get_group_id(0) * LANES;
    const int columns = n < first ? 0 : n - first < LANES ? (int)(n - first) : LANES;
    a += in_a.offset;
    for (int i = (int)get_local_id(0); i < ORDER; i += ITEMS) {
        pivots[i] = divisor_of(unit || i >= order ? make_number(1, 0)
                                                  : operand(a[AT(in_a, i, i)], conjugated));
    }
    substitute(order, columns, conjugated, alpha, a, in_a, b + in_b.offset + AT(in_b, 0, first),
               in_b, pivots, &scratch);
}
