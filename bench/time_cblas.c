/* time_cblas LIBHONE_CBLAS: its speed beside OpenBLAS's in double precision, transfers included. */
#include "base/array.h"
#include "base/clock.h"
#include "base/random.h"
#include "device/load_library.h"

#include <hone/blas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct library {
    void (*axpy)(int n, double alpha, const double *x, int x_step, double *y, int y_step);
    void (*gemv)(hone_layout, hone_transpose, int m, int n, double alpha, const double *a, int lda,
                 const double *x, int x_step, double beta, double *y, int y_step);
    void (*gemm)(hone_layout, hone_transpose, hone_transpose, int m, int n, int k, double alpha,
                 const double *a, int lda, const double *b, int ldb, double beta, double *c,
                 int ldc);
} library;

typedef enum routine {
    AXPY,
    GEMV,
    GEMM
} routine;

static const struct {
    const char *name;
    int first, factor, last;
} sweeps[] = {[AXPY] = {"daxpy", 1 << 8, 16, 1 << 24},
              [GEMV] = {"dgemv", 64, 4, 4096},
              [GEMM] = {"dgemm", 64, 2, 8192}};

/* A sweep ends after a call that took longer. */
#define LONG_SECONDS 0.4

static void call(const library *from, routine which, int n, const double *in, double *out) {
    if (which == AXPY) {
        from->axpy(n, 1, in, 1, out, 1);
    } else if (which == GEMV) {
        from->gemv(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, n, n, 1, in, n, in + (size_t)n * (size_t)n,
                   1, 0, out, 1);
    } else {
        from->gemm(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, n, n, n, 1, in, n,
                   in + (size_t)n * (size_t)n, n, 0, out, n);
    }
}

/* The quickest of the calls in a tenth of a second. */
static double seconds_of(const library *from, routine which, int n, const double *in, double *out) {
    double least = INFINITY;
    for (const double first = clock_seconds(); clock_seconds() < first + 0.1;) {
        const double start = clock_seconds();
        call(from, which, n, in, out);
        least = fmin(least, clock_seconds() - start);
    }
    return least;
}

/* Prints a row, and gives the longer time; or NaN if the results differ or memory runs out. */
static double compare(const library libraries[2], routine which, int n) {
    const size_t square = (size_t)n * (size_t)n;
    const size_t inputs = which == AXPY ? (size_t)n : 2 * square;
    const size_t outputs = which == GEMM ? square : (size_t)n;
    double *in = calloc(inputs + 2 * outputs, sizeof *in);
    if (!in) {
        return NAN;
    }
    double *const out[] = {in + inputs, in + inputs + outputs};
    random_state random = {1};
    for (size_t i = 0; i < inputs; i++) {
        in[i] = random_unit(&random);
    }
    call(&libraries[0], which, n, in, out[0]);
    call(&libraries[1], which, n, in, out[1]);
    bool agree = true;
    for (size_t i = 0; i < outputs; i++) {
        agree &= fabs(out[0][i] - out[1][i]) <= 1e-10 * out[1][i];
    }
    const double hone = seconds_of(&libraries[0], which, n, in, out[0]);
    const double peer = seconds_of(&libraries[1], which, n, in, out[1]);
    free(in);
    printf("| %s | %d | %.4g | %.4g | %.3g |\n", sweeps[which].name, n, hone * 1e3, peer * 1e3,
           peer / hone);
    return agree ? fmax(hone, peer) : NAN;
}

int main(int argc, char **argv) {
    static const driver_entry entries[] = {{"cblas_daxpy", offsetof(library, axpy), false},
                                           {"cblas_dgemv", offsetof(library, gemv), false},
                                           {"cblas_dgemm", offsetof(library, gemm), false}};
    if (argc != 2) {
        fprintf(stderr, "usage: time_cblas PATH/libhone-cblas.so\n");
        return 2;
    }
    library libraries[2];
    setenv("HONE_CBLAS_VERBOSE", "1", 1);
    if (driver_load(argv[1], entries, COUNT_OF(entries), &libraries[0]) != HONE_OK ||
        driver_load("libopenblas.so.0", entries, COUNT_OF(entries), &libraries[1]) != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
        return 1;
    }
    printf("| Routine | n | Hone (ms) | OpenBLAS (ms) | Hone's speed over OpenBLAS's |\n"
           "|---|---|---|---|---|\n");
    for (routine which = AXPY; which <= GEMM; which++) {
        double longer = 0;
        for (int n = sweeps[which].first; n <= sweeps[which].last && longer < LONG_SECONDS;
             n *= sweeps[which].factor) {
            longer = compare(libraries, which, n);
            if (isnan(longer)) {
                fprintf(stderr, "the results differ, or memory ran out\n");
                return 1;
            }
        }
    }
    return 0;
}
