/* Each cblas_* function passes its arguments on, or fills a compat_call from them. */

/* An int travels in a 64-bit register or stack slot. Passing all of that on keeps a program right
 * whose BLAS has 64-bit integers under the same names. Hone itself reads the low half. */
#define HOST_INTEGER int64_t

#include "compat/cblas/entries.h"

#include "compat/cblas/dispatch.h"
#include "compat/cblas/host.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOST_SCALAR_s(value) {value, 0}
#define HOST_SCALAR_d(value) {value, 0}
#define HOST_SCALAR_c(address) host_load(HONE_COMPLEX_SINGLE, address)
#define HOST_SCALAR_z(address) host_load(HONE_COMPLEX_DOUBLE, address)

#define INITIALIZER(type, name, ...) __VA_ARGS__,
#define FIELDS(r, t, ...) .routine = &compat_##r, .precision = COMPAT_PRECISION_##t, \
    COMPAT_EACH(HOST, (INITIALIZER, r, t), __VA_ARGS__)

#define SIZE_option(...)
#define SIZE_size(r, name, ...) | (uint32_t)name
#define SIZE_scalar(...)
#define SIZE_operand(...)
#define SIZES(r, t, ...) 0U COMPAT_EACH(SIZE, (r), __VA_ARGS__)

#define ARGUMENT(type, name, ...) , name
#define SYSTEM(symbol, r, t, ...) ((__typeof__(&symbol))entry.system)( \
    COMPAT_JOIN(COMPAT_EACH(HOST, (ARGUMENT, r, t), __VA_ARGS__)))

#define HOST_PROCEDURE(symbol, ...) \
    void cblas_##symbol(HOST_PARAMETERS(__VA_ARGS__)) { \
        static dispatch_entry entry = {.name = "cblas_" #symbol}; \
        dispatch_timing timing; \
        if (dispatch_passes(&entry, SIZES(__VA_ARGS__))) { \
            SYSTEM(cblas_##symbol, __VA_ARGS__); \
        } else if (!dispatch_begin(&entry, &(compat_call){FIELDS(__VA_ARGS__)}, &timing)) { \
            SYSTEM(cblas_##symbol, __VA_ARGS__); \
            dispatch_end(&timing); \
        } \
    }
#define HOST_FUNCTION(type, symbol, r, ...) \
    type cblas_##symbol(HOST_PARAMETERS(r, __VA_ARGS__)) { \
        static dispatch_entry entry = {.name = "cblas_" #symbol}; \
        if (dispatch_passes(&entry, 0)) { \
            return SYSTEM(cblas_##symbol, r, __VA_ARGS__); \
        } \
        type result = 0; \
        dispatch_timing timing; \
        if (!dispatch_begin(&entry, &(compat_call){ \
                FIELDS(r, __VA_ARGS__) .operands[compat_##r##_result].memory = &result}, &timing)) { \
            result = SYSTEM(cblas_##symbol, r, __VA_ARGS__); \
            dispatch_end(&timing); \
        } \
        return result; \
    }
#include "compat/routines.def"
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* For the routines that never run on the device. */
static system_function system_of(dispatch_entry *entry) {
    if (!entry->is_resolved) {
        entry->system = system_blas_find(entry->name).function;
        entry->is_resolved = true;
    }
    return entry->system;
}

float cblas_sdsdot(HOST_INTEGER n, float alpha, const float *x, HOST_INTEGER x_step, const float *y,
                   HOST_INTEGER y_step) {
    static dispatch_entry entry = {.name = "cblas_sdsdot"};
    __typeof__(&cblas_sdsdot) system = (__typeof__(system))system_of(&entry);
    return system ? system(n, alpha, x, x_step, y, y_step)
                  : (float)host_widened_dot(alpha, (int)n, x, (int)x_step, y, (int)y_step);
}

double cblas_dsdot(HOST_INTEGER n, const float *x, HOST_INTEGER x_step, const float *y,
                   HOST_INTEGER y_step) {
    static dispatch_entry entry = {.name = "cblas_dsdot"};
    __typeof__(&cblas_dsdot) system = (__typeof__(system))system_of(&entry);
    return system ? system(n, x, x_step, y, y_step)
                  : host_widened_dot(0, (int)n, x, (int)x_step, y, (int)y_step);
}
