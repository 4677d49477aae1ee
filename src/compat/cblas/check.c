/* Reference BLAS's argument checks, and its way of reporting them. */
#include "compat/cblas/extras.h"
#include "compat/cblas/host.h"

#include "blas/precision.h"
#include "compat/routines.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int RowMajorStrg;

static void default_xerbla(int position, const char *routine, const char *format, ...) {
    if (RowMajorStrg) { /* from Netlib's library, which has exchanged some positions */
        fprintf(stderr, "%s: argument %d of the column-major call is invalid\n", routine, position);
    } else if (position != 0) {
        fprintf(stderr, "%s: argument %d is invalid\n", routine, position);
    }
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    exit(255);
}

/* Weak, so that it is never inlined, and a program's own replaces it in a static link too. */
void cblas_xerbla(int position, const char *routine, const char *format, ...)
    __attribute__((weak, alias("default_xerbla")));

bool host_has_own_xerbla(void) {
    __typeof__(&cblas_xerbla) volatile bound = cblas_xerbla; /* known only once it is loaded */
    return bound != default_xerbla;
}

/* Positions are those of the caller's own arguments, so no handler may exchange them. */
#define REPORT(position, entry, ...)                                                               \
    ((entry) && (__atomic_store_n(&RowMajorStrg, 0, __ATOMIC_RELAXED),                             \
                 cblas_xerbla((position), (entry), __VA_ARGS__), false))

/* A complex rank-k update has only the kind of transpose that its name says. */
static bool is_wrong_transpose(const compat_call *call, int64_t op) {
    const compat_routine *routine = call->routine;
    if (routine == &compat_herk || routine == &compat_her2k) {
        return op == HONE_TRANSPOSE;
    }
    return (routine == &compat_syrk || routine == &compat_syr2k) &&
           precision_is_complex(call->precision) && op == HONE_CONJUGATE_TRANSPOSE;
}

static bool check_value(const char *entry, const compat_call *call, const compat_argument *argument,
                        int position) {
    const int64_t value = call->values[argument->slot];
    const bool is_valid = argument->role == COMPAT_SIZE
                              ? value >= 0
                              : compat_option_is_valid((compat_value)argument->slot, value) &&
                                    !is_wrong_transpose(call, value);
    return is_valid || REPORT(position, entry, "%s cannot be %d\n", argument->name, (int)value);
}

static bool check_step(const char *entry, const compat_call *call, const compat_argument *argument,
                       int position) {
    const compat_operand *operand = &call->operands[argument->slot];
    if (argument->form == COMPAT_FORM_VECTOR) {
        return operand->step != 0 ||
               REPORT(position, entry, "the increment of %s is 0\n", argument->name);
    }
    const long long least = operand->line > 1 ? operand->line : 1;
    return operand->step >= least ||
           REPORT(position, entry, "the leading dimension of %s is %d, and must be at least %lld\n",
                  argument->name, (int)operand->step, least);
}

bool host_check(const char *entry, bool is_fortran, compat_call *call) {
    int position = is_fortran ? -1 : 0; /* Fortran has no layout */
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        const compat_argument *argument = &call->routine->arguments[i];
        position++;
        if (argument->role == COMPAT_OPERAND) {
            if (argument->slot == 0) { /* all sizes come before it */
                call->routine->measure(call);
            }
            if (argument->form != COMPAT_FORM_PACKED &&
                !check_step(entry, call, argument, ++position)) {
                return false;
            }
        } else if (argument->role != COMPAT_SCALAR &&
                   !check_value(entry, call, argument, position)) {
            return false;
        }
    }
    return true;
}
