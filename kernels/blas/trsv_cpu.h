/* trsv.cl on a CPU. A group is one work-item, whose innermost loops are vectorised down A's
 * columns. */
#define SUMS (64 / NUMBER_BYTES)

typedef struct {
    number rest[BLOCK], negated[BLOCK];
} workspace;

INLINE number dot_of(const triangular_system *job, GLOBAL const element *line, int direction,
                     int begin, int end, LOCAL const number *x) {
    number sum = ZERO;
    if (begin + SUMS <= end) {
        number sums[SUMS];
        UNROLLED for (int lane = 0; lane < SUMS; lane++) {
            sums[lane] = ZERO;
        }
        for (; begin + SUMS <= end; begin += SUMS) {
            UNROLLED for (int lane = 0; lane < SUMS; lane++) {
                const int64_t at = (int64_t)begin + lane;
                sums[lane] = multiply_add(term_of(job, line[direction * at]), x[at], sums[lane]);
            }
        }
        UNROLLED for (int lane = 0; lane < SUMS; lane++) {
            sum = add(sum, sums[lane]);
        }
    }
    for (; begin < end; begin++) {
        sum = multiply_add(term_of(job, line[direction * begin]), x[begin], sum);
    }
    return sum;
}

INLINE void solve_unknown(const triangular_system *job, int64_t first, int k,
                          LOCAL workspace *scratch) {
    const number x = unknown_from(job, scratch->rest[k], pivot_of(job, first + k));
    store_unknown(job, first + k, x);
    scratch->negated[k] = negative(x);
}

/* The block of the rows from `first` on, and the columns from `from` on. */
INLINE void update_block(const triangular_system *job, int direction, int64_t first, int rows,
                         int64_t from, LOCAL workspace *scratch) {
    const bool solves = from == first;
    const int reach = (int)MIN_OF(job->reach - (first - from), BLOCK);
    const int64_t i = index_of(job, first), j = index_of(job, from);
    for (int k = 0; job->matrix.straight && k < (solves ? rows : BLOCK); k++) {
        GLOBAL const element *line = column_at(&job->matrix, j + direction * k) + i;
        if (solves) {
            solve_unknown(job, first, k, scratch);
        }
        const number x = scratch->negated[k];
        for (int64_t r = solves ? k + 1 : 0; r < MIN_OF(rows, k + reach + 1); r++) {
            scratch->rest[r] = multiply_add(term_of(job, line[direction * r]), x, scratch->rest[r]);
        }
    }
    for (int k = 0; job->matrix.mirrored && k < rows; k++) {
        GLOBAL const element *line = column_at(&job->matrix, i + direction * k) + j;
        scratch->rest[k] = add(scratch->rest[k], dot_of(job, line, direction, MAX_OF(k - reach, 0),
                                                        solves ? k : BLOCK, scratch->negated));
        if (solves) {
            solve_unknown(job, first, k, scratch);
        }
    }
}

INLINE void update_rows(const triangular_system *job, int64_t first, int64_t from, int64_t to,
                        LOCAL workspace *scratch) {
    const int rows = (int)MIN_OF(job->n - first, BLOCK);
    for (int k = 0; k < rows; k++) {
        scratch->rest[k] = residual_of(job, first + k);
    }
    for (; from < to || from == first; from += BLOCK) {
        for (int k = 0; from < to && k < BLOCK; k++) {
            scratch->negated[k] = negative(load_unknown(job, from + k));
        }
        /* Loops become vectors only if their direction is a constant. */
        if (job->direction > 0) {
            update_block(job, 1, first, rows, from, scratch);
        } else {
            update_block(job, -1, first, rows, from, scratch);
        }
    }
    for (int k = 0; to < first && k < rows; k++) {
        job->left[first + k] = scratch->rest[k];
    }
}
