/* Each cblas_* function fills a compat_call from its parameters. */
#include "compat/cblas/entries.h"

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

#define HOST_PROCEDURE(name, ...) \
    void cblas_##name(HOST_PARAMETERS(__VA_ARGS__)) { \
        host_call(__func__, &(compat_call){FIELDS(__VA_ARGS__)}); \
    }
#define HOST_FUNCTION(type, name, r, ...) \
    type cblas_##name(HOST_PARAMETERS(r, __VA_ARGS__)) { \
        type result = 0; \
        host_call(__func__, &(compat_call){ \
            FIELDS(r, __VA_ARGS__) .operands[compat_##r##_result].memory = &result}); \
        return result; \
    }
#include "compat/routines.def"
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
