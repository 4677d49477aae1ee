/* The words for arguments in routines.def, and a loop over them for the preprocessor. */
#ifndef COMPAT_ARGUMENTS_H
#define COMPAT_ARGUMENTS_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* A word expands to a kind and that kind's fields:
 *
 *   option   name, compat_value
 *   size     name, compat_value, and anything that the native function takes before it
 *   shape    nothing; a convolution's shape gives the sizes pixels, patch and positions
 *   scalar   name, how it is passed
 *   operand  name, access, compat_form, how it is passed, extents */
#define COMPAT_WORD_layout     option, layout, COMPAT_LAYOUT
#define COMPAT_WORD_side       option, side, COMPAT_SIDE
#define COMPAT_WORD_triangle   option, triangle, COMPAT_TRIANGLE
#define COMPAT_WORD_op_a       option, op_a, COMPAT_OP_A
#define COMPAT_WORD_op_b       option, op_b, COMPAT_OP_B
#define COMPAT_WORD_diagonal   option, diagonal, COMPAT_DIAGONAL
#define COMPAT_WORD_m          size, m, COMPAT_M,
#define COMPAT_WORD_n          size, n, COMPAT_N,
#define COMPAT_WORD_k          size, k, COMPAT_K,
#define COMPAT_WORD_below      size, below, COMPAT_BELOW,
#define COMPAT_WORD_above      size, above, COMPAT_ABOVE,
#define COMPAT_WORD_filters    size, filters, COMPAT_FILTERS,
#define COMPAT_WORD_count      size, count, COMPAT_COUNT,
#define COMPAT_WORD_item_count size, count, COMPAT_COUNT, call->items,
#define COMPAT_WORD_shape      shape,

/* `real` has no imaginary part. Neither has `widened`, but the native function's has. `scalars` has
 * one for each member of a batch. */
#define COMPAT_WORD_alpha         scalar, alpha, element
#define COMPAT_WORD_beta          scalar, beta, element
#define COMPAT_WORD_real(name)    scalar, name, real
#define COMPAT_WORD_widened(name) scalar, name, widened
#define COMPAT_WORD_scalars(name) scalar, name, array

/* Each takes IN, OUT or INOUT, a name, and the extents that routine.h lists for its form. In a
 * batch, `vectors` and `matrices` have an offset for each member, and `strided` ones a stride. */
#define COMPAT_WORD_(form, passed, access, name, ...) \
    operand, name, COMPAT_##access, COMPAT_FORM_##form, passed, __VA_ARGS__
#define COMPAT_WORD_vector(...)     COMPAT_WORD_(VECTOR, vector, __VA_ARGS__)
#define COMPAT_WORD_matrix(...)     COMPAT_WORD_(MATRIX, matrix, __VA_ARGS__)
#define COMPAT_WORD_triangular(...) COMPAT_WORD_(TRIANGLE, matrix, __VA_ARGS__)
#define COMPAT_WORD_band(...)       COMPAT_WORD_(BAND, matrix, __VA_ARGS__)
#define COMPAT_WORD_packed(...)     COMPAT_WORD_(PACKED, place, __VA_ARGS__)
#define COMPAT_WORD_block(...)      COMPAT_WORD_(BLOCK, place, __VA_ARGS__)
#define COMPAT_WORD_place(...)      COMPAT_WORD_(PLACE, place, __VA_ARGS__)
#define COMPAT_WORD_reals(...)      COMPAT_WORD_(REALS, reals, __VA_ARGS__)
#define COMPAT_WORD_vectors(...)    COMPAT_WORD_(VECTOR, vectors, __VA_ARGS__)
#define COMPAT_WORD_matrices(...)   COMPAT_WORD_(MATRIX, matrices, __VA_ARGS__)
#define COMPAT_WORD_strided(...)    COMPAT_WORD_(MATRIX, strided, __VA_ARGS__)
#define COMPAT_WORD_result(form)    COMPAT_WORD_(form, result, OUT, result, 1)
#define COMPAT_WORD_by_value(name)  COMPAT_WORD_(PLACE, by_value, IN, name, 1) /* in CBLAS */

#define COMPAT_PRECISION_h HONE_HALF
#define COMPAT_PRECISION_s HONE_SINGLE
#define COMPAT_PRECISION_d HONE_DOUBLE
#define COMPAT_PRECISION_c HONE_COMPLEX_SINGLE
#define COMPAT_PRECISION_z HONE_COMPLEX_DOUBLE

/* COMPAT_EACH(F, (context...), words...) gives F_KIND(context..., fields...) for each word. */
#define COMPAT_EACH(F, c, ...) \
    COMPAT_EACH_N(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )(F, c, __VA_ARGS__)
#define COMPAT_EACH_N(a, b, c, d, e, f, g, h, i, j, k, l, n, ...) COMPAT_EACH_##n
#define COMPAT_EACH_1(F, c, a) COMPAT_VISIT(F, c, COMPAT_WORD_##a)
#define COMPAT_EACH_2(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_1(F, c, __VA_ARGS__)
#define COMPAT_EACH_3(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_2(F, c, __VA_ARGS__)
#define COMPAT_EACH_4(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_3(F, c, __VA_ARGS__)
#define COMPAT_EACH_5(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_4(F, c, __VA_ARGS__)
#define COMPAT_EACH_6(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_5(F, c, __VA_ARGS__)
#define COMPAT_EACH_7(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_6(F, c, __VA_ARGS__)
#define COMPAT_EACH_8(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_7(F, c, __VA_ARGS__)
#define COMPAT_EACH_9(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_8(F, c, __VA_ARGS__)
#define COMPAT_EACH_10(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_9(F, c, __VA_ARGS__)
#define COMPAT_EACH_11(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_10(F, c, __VA_ARGS__)
#define COMPAT_EACH_12(F, c, a, ...) COMPAT_EACH_1(F, c, a) COMPAT_EACH_11(F, c, __VA_ARGS__)
#define COMPAT_VISIT(...) COMPAT_VISIT_KIND(__VA_ARGS__)
#define COMPAT_VISIT_KIND(F, c, kind, ...) COMPAT_CALL(F##_##kind, COMPAT_LIST c, __VA_ARGS__)
#define COMPAT_CALL(F, ...) F(__VA_ARGS__)
#define COMPAT_LIST(...) __VA_ARGS__

/* A list of items that each start with a comma, without the first comma. */
#define COMPAT_JOIN(...) COMPAT_REST(__VA_ARGS__)
#define COMPAT_REST(first, ...) __VA_ARGS__

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
