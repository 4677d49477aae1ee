/* Declares CLBlast's functions for routines.def. entries.c defines them with the same macros.
 *
 * A function that is exported under a C++ name is cxx_NAME in C. In these macros r is a routine, l
 * is a precision's letter, and t names a group of CLBLAST_TYPES. */
#ifndef COMPAT_CLBLAST_ENTRIES_H
#define COMPAT_CLBLAST_ENTRIES_H

#include "compat/clblast/cache.h"
#include "compat/clblast/call.h"
#include "compat/clblast/symbols.h"
#include "compat/routines.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLBLAST_TYPES(t, element, real) \
    typedef element clblast_##t##_element; \
    typedef real clblast_##t##_real; \
    typedef const element *clblast_##t##_array;
#define CLBLAST_REAL_TYPES(l, real) CLBLAST_TYPES(l, real, real) CLBLAST_TYPES(cxx_##l, real, real)
CLBLAST_REAL_TYPES(h, cl_half)
CLBLAST_REAL_TYPES(s, float)
CLBLAST_REAL_TYPES(d, double)
CLBLAST_TYPES(c, cl_float2, float)
CLBLAST_TYPES(z, cl_double2, double)
CLBLAST_TYPES(cxx_c, clblast_complex_single, float)
CLBLAST_TYPES(cxx_z, clblast_complex_double, double)

/* Each argument gives, for each of its parameters, P(type, name, how it is forwarded, statement).
 * The statement stores it in `call`, `shape` or `arrays`, in entries.c. */
#define CLBLAST_SIZE(P, name, field) P(size_t, name, name, field = clblast_size(name))
#define CLBLAST_PAIR(P, name) \
    CLBLAST_SIZE(P, name##_h, shape.name[0]) CLBLAST_SIZE(P, name##_w, shape.name[1])
#define CLBLAST_option(P, r, t, name, value) P(unsigned, name, name, call.values[value] = name)
#define CLBLAST_size(P, r, t, name, value, ...) CLBLAST_SIZE(P, name, call.values[value])
#define CLBLAST_shape(P, ...) \
    P(unsigned, mode, mode, call.shape = &shape; shape.flipped = mode == CLBLAST_FLIPPED_WINDOW) \
    CLBLAST_SIZE(P, channels, shape.channels) CLBLAST_PAIR(P, size) CLBLAST_PAIR(P, window) \
    CLBLAST_PAIR(P, padding) CLBLAST_PAIR(P, stride) CLBLAST_PAIR(P, dilation)
#define CLBLAST_scalar(P, r, t, name, passed) CLBLAST_##passed(P, t, name)
#define CLBLAST_element(P, t, name) \
    P(clblast_##t##_element, name, &name, call.name = clblast_scalar(precision, name, 0))
#define CLBLAST_real(P, t, name) \
    P(clblast_##t##_real, name, &name, call.name = clblast_scalar(clblast_real(precision), name, 0))
#define CLBLAST_widened CLBLAST_real
#define CLBLAST_array(P, t, name) \
    P(clblast_##t##_array, name, name, batch = &arrays; arrays.name = name)
#define CLBLAST_operand(P, r, t, name, access, form, passed, ...) \
    P(cl_mem, name, name, call.operands[compat_##r##_##name].memory = name) \
    CLBLAST_##passed(P, name, compat_##r##_##name)
#define CLBLAST_FIELD(P, name, slot, field) \
    CLBLAST_SIZE(P, name##_##field, call.operands[slot].field)
#define CLBLAST_place(...) CLBLAST_FIELD(__VA_ARGS__, offset)
#define CLBLAST_vector(...) CLBLAST_place(__VA_ARGS__) CLBLAST_FIELD(__VA_ARGS__, step)
#define CLBLAST_strided(...) CLBLAST_vector(__VA_ARGS__) CLBLAST_FIELD(__VA_ARGS__, stride)
#define CLBLAST_vectors(P, name, slot) \
    P(const size_t *, name##_offsets, name##_offsets, arrays.offsets[slot] = name##_offsets) \
    CLBLAST_FIELD(P, name, slot, step)
#define CLBLAST_matrix CLBLAST_vector
#define CLBLAST_matrices CLBLAST_vectors
#define CLBLAST_reals CLBLAST_place
#define CLBLAST_result CLBLAST_place
#define CLBLAST_by_value CLBLAST_place

#define CLBLAST_PARAMETER(type, name, ...) type name,
#define CLBLAST_FORWARD(type, name, forwarded, ...) forwarded,
#define CLBLAST_PARAMETERS(r, t, ...) \
    COMPAT_EACH(CLBLAST, (CLBLAST_PARAMETER, r, t), __VA_ARGS__) \
    cl_command_queue *queue, cl_event *event

/* One function. `more` holds any parameters after the event. */
#define CLBLAST_ENTRY(name, label, more, r, l, t, ...) \
    CLBLAST_FUNCTION(name, label, (CLBLAST_PARAMETERS(r, t, __VA_ARGS__) COMPAT_LIST more), \
        call_##r(COMPAT_PRECISION_##l, \
                 COMPAT_EACH(CLBLAST, (CLBLAST_FORWARD, r, t), __VA_ARGS__) queue, event))

#define CXX_TEMPLATE_element(element, real) element
#define CXX_TEMPLATE_real(element, real) real
#define CXX_TEMPLATE_both(element, real) element real
#define CXX_LABEL(name, arguments, parameters) \
    __asm__("_ZN7clblast" name "I" arguments "EENS_10StatusCodeE" parameters)

/* A routine's functions in one precision: F gets its CXX_TYPES, and then its CLBLAST_NAMES. */
#define CLBLAST_IN(F, prefix, l, r, ...) \
    CLBLAST_IN_TYPES(F, CXX_TYPES_##l, prefix, r, l, __VA_ARGS__)
#define CLBLAST_IN_TYPES(...) CLBLAST_IN_NAMES(__VA_ARGS__)
#define CLBLAST_IN_NAMES(F, S, element, real, prefix, r, ...) \
    CLBLAST_IN_CALL(F, S, element, real, CLBLAST_NAMES_##r(S), prefix, r, __VA_ARGS__)
#define CLBLAST_IN_CALL(F, ...) F(__VA_ARGS__)

#define CLBLAST_C_AND_CXX(S, element, real, name, cxx, template, mangled, prefix, r, l, ...) \
    CLBLAST_ENTRY(CLBlast##prefix##name, , (), r, l, l, __VA_ARGS__) \
    CLBLAST_ENTRY(cxx_CLBlast##prefix##name, \
        CXX_LABEL(cxx, CXX_TEMPLATE_##template(element, real), mangled CXX_QUEUE CXX_EVENT), \
        (), r, l, cxx_##l, __VA_ARGS__)

/* GEMM may be given a temporary buffer: always in C++, and under another name in C. */
#define CLBLAST_GEMM(S, element, real, name, cxx, template, mangled, prefix, r, l, ...) \
    CLBLAST_ENTRY(CLBlast##prefix##gemm, , (), r, l, l, __VA_ARGS__) \
    CLBLAST_ENTRY(CLBlast##prefix##gemmWithTempBuffer, , \
        (, cl_mem temporary), r, l, l, __VA_ARGS__) \
    CLBLAST_ENTRY(cxx_CLBlast##prefix##gemm, \
        CXX_LABEL(cxx, element, mangled CXX_QUEUE CXX_EVENT S(6)), \
        (, cl_mem temporary), r, l, cxx_##l, __VA_ARGS__) \
    CLBLAST_TEMPORARY_SIZE(CLBlast##prefix##GemmTempBufferSize, , l) \
    CLBLAST_TEMPORARY_SIZE(cxx_CLBlast##prefix##GemmTempBufferSize, CXX_LABEL( \
        "18GemmTempBufferSize", element, CXX_LAYOUT CXX_OP S(3) "mmmmmmmmm" CXX_QUEUE "Rm"), l)
#define CLBLAST_TEMPORARY_SIZE(name, label, l) \
    CLBLAST_FUNCTION(name, label, \
        (unsigned layout, unsigned op_a, unsigned op_b, size_t m, size_t n, size_t k, \
         size_t a_offset, size_t a_step, size_t b_offset, size_t b_step, size_t c_offset, \
         size_t c_step, cl_command_queue *queue, size_t *bytes), \
        clblast_temporary_bytes(COMPAT_PRECISION_##l, queue, bytes))

/* The lists of routines.def: X(F, the letters that start a C name, l, ...) for each precision. */
#define CLBLAST_ONE(X, prefix, l, ...) X(CLBLAST_C_AND_CXX, prefix, l, __VA_ARGS__)
#define CLBLAST_TWO(X, p, l, q, k, ...) \
    CLBLAST_ONE(X, p, l, __VA_ARGS__) CLBLAST_ONE(X, q, k, __VA_ARGS__)
#define CLBLAST_LIST_none(...)
#define CLBLAST_LIST_sd(X, ...) CLBLAST_TWO(X, S, s, D, d, __VA_ARGS__)
#define CLBLAST_LIST_cz(X, ...) CLBLAST_TWO(X, C, c, Z, z, __VA_ARGS__)
#define CLBLAST_LIST_sdh(X, ...) CLBLAST_LIST_sd(X, __VA_ARGS__) CLBLAST_ONE(X, H, h, __VA_ARGS__)
#define CLBLAST_LIST_sdcz(...) CLBLAST_LIST_sd(__VA_ARGS__) CLBLAST_LIST_cz(__VA_ARGS__)
#define CLBLAST_LIST_sdczh(...) CLBLAST_LIST_sdh(__VA_ARGS__) CLBLAST_LIST_cz(__VA_ARGS__)
#define CLBLAST_LIST_norms(X, ...) \
    CLBLAST_LIST_sdh(X, __VA_ARGS__) CLBLAST_TWO(X, Sc, c, Dz, z, __VA_ARGS__)
#define CLBLAST_LIST_indices(X, ...) CLBLAST_TWO(X, iS, s, iD, d, __VA_ARGS__) \
    CLBLAST_TWO(X, iC, c, iZ, z, __VA_ARGS__) CLBLAST_ONE(X, iH, h, __VA_ARGS__)
#define CLBLAST_LIST_gemm(X, ...) X(CLBLAST_GEMM, S, s, __VA_ARGS__) \
    X(CLBLAST_GEMM, D, d, __VA_ARGS__) X(CLBLAST_GEMM, C, c, __VA_ARGS__) \
    X(CLBLAST_GEMM, Z, z, __VA_ARGS__) X(CLBLAST_GEMM, H, h, __VA_ARGS__)

/* CLBlast takes a reduction's result second. */
#define REDUCTION(r, clblast, cblas, form, n, ...) \
    ROUTINE(r, clblast, cblas, n, result(form), __VA_ARGS__)
#define ROUTINE(r, clblast, cblas, ...) CLBLAST_LIST_##clblast(CLBLAST_IN, r, __VA_ARGS__)
#define CLBLAST_FUNCTION(name, label, parameters, call) HONE_API int name parameters label;
#include "compat/routines.def"
#undef CLBLAST_FUNCTION
#undef ROUTINE
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
