/* The few routines that run on the host, because a device would be no faster. */
#include "compat/cblas/extras.h"
#include "compat/cblas/host.h"

#include "blas/precision.h"
#include "compat/routines.h"

#include <math.h>
#include <string.h>

hone_scalar host_load(hone_precision precision, const void *address) {
    blas_number number = {0};
    memcpy(&number.parts, address, precision_bytes(precision));
    return precision_is_double(precision)
               ? (hone_scalar){number.parts.doubles[0], number.parts.doubles[1]}
               : (hone_scalar){number.parts.singles[0], number.parts.singles[1]};
}

static void store(hone_precision precision, void *address, hone_scalar value) {
    const blas_number number = blas_number_of(precision, value);
    memcpy(address, &number.parts, number.bytes);
}

/* Where element i of n is, in elements from the vector's address. */
static int64_t index_of(int64_t i, int64_t n, int64_t increment) {
    return (increment < 0 ? i + 1 - n : i) * increment;
}

/* The real matrix of rot or rotm, by columns. */
static void rotation_of(const compat_call *call, double h[4]) {
    if (call->routine == &compat_rot) {
        h[0] = h[3] = call->alpha.real;
        h[1] = -call->beta.real;
        h[2] = call->beta.real;
        return;
    }
    const char *parameters = call->operands[2].memory;
    const double flag = host_load(call->precision, parameters).real;
    const double implied[4] = {1, -1, 1, 1};
    for (size_t i = 0; i < 4; i++) {
        const bool is_given = flag < 0 || (flag == 0) == (i == 1 || i == 2);
        const char *given = parameters + (i + 1) * precision_bytes(call->precision);
        h[i] = is_given ? host_load(call->precision, given).real : implied[i];
    }
}

static hone_scalar mix(double a, hone_scalar x, double b, hone_scalar y) {
    return (hone_scalar){a * x.real + b * y.real, a * x.imaginary + b * y.imaginary};
}

static void step(const compat_call *call, char *x, char *y) {
    const hone_precision precision = call->precision;
    const size_t bytes = precision_bytes(precision);
    if (call->routine == &compat_copy) {
        memmove(y, x, bytes);
        return;
    }
    if (call->routine == &compat_swap) {
        char held[2 * sizeof(double)];
        memcpy(held, y, bytes);
        memmove(y, x, bytes);
        memcpy(x, held, bytes);
        return;
    }
    const hone_scalar old_x = host_load(precision, x);
    const hone_scalar old_y = host_load(precision, y);
    if (call->routine == &compat_axpy) {
        const hone_scalar x_times_i = {-old_x.imaginary, old_x.real};
        store(precision, y,
              mix(1, mix(call->alpha.real, old_x, call->alpha.imaginary, x_times_i), 1, old_y));
    } else {
        double h[4];
        rotation_of(call, h);
        store(precision, y, mix(h[1], old_x, h[3], old_y));
        store(precision, x, mix(h[0], old_x, h[2], old_y));
    }
}

void host_run_in_order(const compat_call *call) {
    const int64_t n = call->values[COMPAT_N];
    const int64_t bytes = (int64_t)precision_bytes(call->precision);
    const compat_operand *x = &call->operands[0];
    const compat_operand *y = &call->operands[1];
    for (int64_t i = 0; i < n; i++) {
        step(call, (char *)x->memory + index_of(i, n, x->step) * bytes,
             (char *)y->memory + index_of(i, n, y->step) * bytes);
    }
}

/* Widening the vectors for a device would take as long as this. */
double host_widened_dot(double sum, int n, const float *x, int x_increment, const float *y,
                        int y_increment) {
    for (int i = 0; i < n; i++) {
        sum += (double)x[index_of(i, n, x_increment)] * y[index_of(i, n, y_increment)];
    }
    return sum;
}

float cblas_scabs1(const void *z) {
    const float *parts = z;
    return fabsf(parts[0]) + fabsf(parts[1]);
}

double cblas_dcabs1(const void *z) {
    const double *parts = z;
    return fabs(parts[0]) + fabs(parts[1]);
}
