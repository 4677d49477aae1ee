/* Makes a compat_routine of each row of routines.def. */
#include "compat/routines.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DESCRIBE_option(r, word, value) {.name = #word, .role = COMPAT_OPTION, .slot = value},
#define DESCRIBE_size(r, word, value, ...) {.name = #word, .role = COMPAT_SIZE, .slot = value},
#define DESCRIBE_shape(...) {.name = "shape", .role = COMPAT_SHAPE},
#define DESCRIBE_scalar(r, word, passed) {.name = #word, .role = COMPAT_SCALAR},
#define DESCRIBE_operand(r, word, access, form, ...) \
    {#word, COMPAT_OPERAND, compat_##r##_##word, form, access},

#define MEASURE_option(...)
#define MEASURE_size(...)
#define MEASURE_shape(...)
#define MEASURE_scalar(...)
#define MEASURE_operand(r, name, access, form, passed, ...) \
    compat_measure(call, compat_##r##_##name, form, (const int64_t[4]){__VA_ARGS__});

/* What extents may name. */
#define EXTENT_VARIABLES(v) \
    __attribute__((unused)) const int64_t m = v[COMPAT_M], n = v[COMPAT_N], k = v[COMPAT_K], \
        below = v[COMPAT_BELOW], above = v[COMPAT_ABOVE], count = v[COMPAT_COUNT], \
        filters = v[COMPAT_FILTERS], pixels = v[COMPAT_PIXELS], patch = v[COMPAT_PATCH], \
        positions = v[COMPAT_POSITIONS], left = v[COMPAT_SIDE] == HONE_LEFT, \
        a_t = v[COMPAT_OP_A] != HONE_NO_TRANSPOSE, b_t = v[COMPAT_OP_B] != HONE_NO_TRANSPOSE;

/* What the native function takes. */
#define NATIVE_option(r, name, value) (unsigned)call->values[value],
#define NATIVE_size(r, name, value, ...) __VA_ARGS__ call->values[value],
#define NATIVE_shape(...) call->shape,
#define NATIVE_scalar(r, name, passed) NATIVE_##passed(call->name)
#define NATIVE_element(s) s,
#define NATIVE_real(s) s.real,
#define NATIVE_widened NATIVE_element
#define NATIVE_array(s) /* it is in the items */
#define NATIVE_operand(r, name, access, form, passed, ...) \
    NATIVE_##passed(call->operands[compat_##r##_##name])
#define NATIVE_vector(o) (hone_vector){o.buffer, o.offset, o.step},
#define NATIVE_matrix(o) (hone_matrix){o.buffer, o.offset, o.step},
#define NATIVE_place(o) (hone_place){o.buffer, o.offset},
#define NATIVE_strided(o) NATIVE_matrix(o) o.stride,
#define NATIVE_result(o) o.buffer, o.offset,
#define NATIVE_reals NATIVE_place
#define NATIVE_by_value NATIVE_place
#define NATIVE_vectors NATIVE_vector
#define NATIVE_matrices NATIVE_matrix

#define ROUTINE(r, clblast, cblas, ...) \
    static void measure_##r(compat_call *call) { \
        EXTENT_VARIABLES(call->values) \
        COMPAT_EACH(MEASURE, (r), __VA_ARGS__) \
    } \
    static hone_status run_##r(hone_blas *blas, const compat_call *call) { \
        return hone_blas_##r(blas, call->precision, COMPAT_EACH(NATIVE, (r), __VA_ARGS__) NULL); \
    } \
    static const compat_argument arguments_##r[] = {COMPAT_EACH(DESCRIBE, (r), __VA_ARGS__)}; \
    const compat_routine compat_##r = { \
        #r, arguments_##r, sizeof arguments_##r / sizeof *arguments_##r, measure_##r, run_##r};
#define REDUCTION(r, clblast, cblas, form, ...) ROUTINE(r, , , __VA_ARGS__, result(form))
#include "compat/routines.def"
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
