#include "blas/stored_matrix.h"

#include "blas/check_arguments.h"
#include "blas/operands.h"

/* start + steps * step, or INT64_MAX if that is more, which no buffer holds. */
static int64_t advance(int64_t start, int64_t steps, int64_t step) {
    int64_t end = 0;
    return __builtin_mul_overflow(steps, step, &end) || __builtin_add_overflow(start, end, &end)
               ? INT64_MAX
               : end;
}

/* The elements from the matrix's offset up to the last one that is used. */
static int64_t extent_of(const stored_matrix *matrix, int64_t rows, int64_t columns) {
    const bool unit = matrix->diagonal == USE_ONES;
    if (rows == 0 || columns == 0 || stored_is_identity(matrix)) {
        return 0;
    }
    const int64_t j =
        lesser(columns - 1, advance(rows - 1, 1, matrix->above)) - (unit && matrix->below);
    const int64_t i = lesser(rows - 1, advance(j, 1, matrix->below)) - (unit && matrix->above);
    const int64_t end = advance(i + 1, j, matrix->a.leading);
    const int64_t bend = matrix->curve ? advance(0, j, j + 1) : 0;
    return end == INT64_MAX || bend == INT64_MAX ? INT64_MAX
                                                 : advance(end, bend / 2, matrix->curve);
}

/* Cuts the diagonals to those that exist, and checks the buffer. Element (0, 0) lies `corner`
 * elements after the caller's offset. */
static hone_status fit(const blas_call *call, int64_t rows, int64_t columns, int64_t corner,
                       stored_matrix *matrix) {
    matrix->below = lesser(matrix->below, rows ? rows - 1 : 0);
    matrix->above = lesser(matrix->above, columns ? columns - 1 : 0);
    const int64_t extent = extent_of(matrix, rows, columns);
    TRY(check_place(call, "a", (hone_place){matrix->a.buffer, matrix->a.offset},
                    extent ? advance(corner, 1, extent) : 0));
    matrix->a.offset += extent ? corner : 0;
    return HONE_OK;
}

static hone_status check_leading(const blas_call *call, hone_matrix a, int64_t least) {
    return check_matrix(call, "a", a, HONE_COLUMN_MAJOR, least, 0);
}

/* A band is a matrix whose columns each start one row further down. */
static hone_status fit_band(const blas_call *call, int64_t rows, int64_t columns,
                            stored_matrix *matrix) {
    int64_t height = 0;
    if (__builtin_add_overflow(matrix->below, matrix->above, &height) || height == INT64_MAX) {
        return REFUSE(call, "the band of %s has 2^63 diagonals or more", "a");
    }
    TRY(check_leading(call, matrix->a, height + 1));
    matrix->a.leading--;
    return fit(call, rows, columns, matrix->above, matrix);
}

static hone_status fit_triangle(const blas_call *call, triangle_argument given,
                                stored_matrix *matrix) {
    TRY(check_triangle(call, given.triangle));
    TRY(check_size(call, "n", given.n));
    TRY(check_size(call, "k", given.k));
    const bool lower = (given.triangle == HONE_LOWER) == (given.layout == HONE_COLUMN_MAJOR);
    matrix->a = given.a;
    matrix->below = lower ? given.k : 0;
    matrix->above = lower ? 0 : given.k;
    if (given.storage == STORAGE_BAND) {
        return fit_band(call, given.n, given.n, matrix);
    }
    if (given.storage == STORAGE_PACKED) {
        matrix->a.leading = lower ? given.n : 0;
        matrix->curve = lower ? -1 : 1;
    } else {
        TRY(check_leading(call, given.a, given.n));
    }
    return fit(call, given.n, given.n, 0, matrix);
}

/* Read as column-major, a row-major matrix is its own transpose. */
static hone_status orient(const blas_call *call, hone_layout layout, hone_transpose op,
                          stored_matrix *matrix) {
    TRY(check_call(call));
    TRY(check_layout(call, layout));
    TRY(check_transpose(call, "op_a", op));
    const int32_t use = op == HONE_CONJUGATE_TRANSPOSE ? USE_CONJUGATED : USE_AS_STORED;
    const bool turned = (op != HONE_NO_TRANSPOSE) != (layout == HONE_ROW_MAJOR);
    *matrix = (stored_matrix){
        .straight = turned ? USE_NONE : use, .mirrored = turned ? use : USE_NONE, .diagonal = use};
    return HONE_OK;
}

hone_status stored_symmetric(const blas_call *call, triangle_argument given, bool hermitian,
                             stored_matrix *matrix) {
    TRY(orient(call, given.layout, HONE_NO_TRANSPOSE, matrix));
    *(matrix->straight ? &matrix->mirrored : &matrix->straight) =
        hermitian ? USE_CONJUGATED : USE_AS_STORED;
    matrix->diagonal = hermitian ? USE_REAL_PART : USE_AS_STORED;
    return fit_triangle(call, given, matrix);
}

hone_status stored_triangular(const blas_call *call, triangle_argument given, hone_transpose op,
                              hone_diagonal diagonal, stored_matrix *matrix) {
    TRY(orient(call, given.layout, op, matrix));
    TRY(check_diagonal(call, diagonal));
    matrix->diagonal = diagonal == HONE_UNIT ? USE_ONES : matrix->diagonal;
    return fit_triangle(call, given, matrix);
}

hone_status stored_band(const blas_call *call, hone_layout layout, hone_transpose op, int64_t m,
                        int64_t n, int64_t below, int64_t above, hone_matrix a,
                        stored_matrix *matrix) {
    TRY(orient(call, layout, op, matrix));
    TRY(check_size(call, "m", m));
    TRY(check_size(call, "n", n));
    TRY(check_size(call, "below", below));
    TRY(check_size(call, "above", above));
    const bool by_column = layout == HONE_COLUMN_MAJOR;
    matrix->a = a;
    matrix->below = by_column ? below : above;
    matrix->above = by_column ? above : below;
    return fit_band(call, by_column ? m : n, by_column ? n : m, matrix);
}

hone_status stored_vector(const blas_call *call, const char *name, int64_t length,
                          hone_vector *vector) {
    TRY(check_increment(call, name, *vector));
    TRY(check_vector(call, name, *vector, length));
    *vector = from_first(*vector, length);
    return HONE_OK;
}
