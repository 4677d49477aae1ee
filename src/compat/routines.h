/* For each routine, compat_ROUTINE, and compat_ROUTINE_OPERAND: an operand's index in a call. */
#ifndef COMPAT_ROUTINES_H
#define COMPAT_ROUTINES_H

#include "compat/arguments.h"
#include "compat/routine.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COMPAT_SLOT_option(...)
#define COMPAT_SLOT_size(...)
#define COMPAT_SLOT_shape(...)
#define COMPAT_SLOT_scalar(...)
#define COMPAT_SLOT_operand(r, name, ...) compat_##r##_##name,

#define ROUTINE(r, clblast, cblas, ...) \
    extern const compat_routine compat_##r; \
    enum { COMPAT_EACH(COMPAT_SLOT, (r), __VA_ARGS__) };
#define REDUCTION(r, clblast, cblas, form, ...) ROUTINE(r, , , __VA_ARGS__, result(form))
#include "compat/routines.def"
#undef ROUTINE
#undef REDUCTION
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
