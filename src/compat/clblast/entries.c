/* Each routine has one function that fills a compat_call, and its entry points forward to that. */
#include "compat/clblast/entries.h"

/* Hone needs no temporary buffer, and one routine is not in CLBlast. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"

/* call_ROUTINE serves every precision, so it takes scalars by their addresses. */
typedef const void *clblast_any_element, *clblast_any_real, *clblast_any_array;

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-parameters) */
#define STATEMENT(type, name, forwarded, ...) __VA_ARGS__;
#define CLBLAST_FUNCTION(name, label, parameters, call) int name parameters { return call; }
#define ROUTINE(r, clblast, cblas, ...) \
    __attribute__((noinline)) \
    static int call_##r(hone_precision precision, CLBLAST_PARAMETERS(r, any, __VA_ARGS__)) { \
        compat_call call = {.routine = &compat_##r, .precision = precision}; \
        __attribute__((unused)) hone_convolution shape = {0}; \
        __attribute__((unused)) clblast_batch arrays = {0}; \
        const clblast_batch *batch = NULL; \
        COMPAT_EACH(CLBLAST, (STATEMENT, r, any), __VA_ARGS__) \
        return clblast_run(&call, batch, queue, event); \
    } \
    CLBLAST_LIST_##clblast(CLBLAST_IN, r, __VA_ARGS__)
#include "compat/routines.def"
#undef ROUTINE

#define VARIANT(F, prefix, l, r) {&compat_##r, COMPAT_PRECISION_##l},
#define ROUTINE(r, clblast, ...) CLBLAST_LIST_##clblast(VARIANT, r)
const clblast_variant clblast_variants[] = {
#include "compat/routines.def"
    {0}};
/* NOLINTEND(bugprone-macro-parentheses,misc-unused-parameters) */
/* clang-format on */
