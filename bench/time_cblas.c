/* time_cblas LIBHONE_CBLAS [LARGEST]: its time over OpenBLAS's, at sizes from 1 to 4096 or LARGEST.
 * Fails if a call is more than 10% plus 0.2 microseconds slower. */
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
    void (*fortran_gemm)(const char *, const char *, const int *m, const int *n, const int *k,
                         const double *alpha, const double *a, const int *lda, const double *b,
                         const int *ldb, const double *beta, double *c, const int *ldc);
} library;

typedef enum routine {
    AXPY,
    GEMV,
    GEMM,
    FORTRAN_GEMM
} routine;

static const char *const names[] = {"cblas_daxpy", "cblas_dgemv", "cblas_dgemm", "dgemm_"};

enum {
    LEAST_TURNS = 3
};

#define BATCH_SECONDS 1e-4
#define SIZE_SECONDS 0.2

static void call(const library *from, routine which, int n, const double *in, double *out) {
    if (which == AXPY) {
        from->axpy(n, 1, in, 1, out, 1);
    } else if (which == GEMV) {
        from->gemv(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, n, n, 1, in, n, in + (size_t)n * (size_t)n,
                   1, 0, out, 1);
    } else if (which == FORTRAN_GEMM) {
        from->fortran_gemm("N", "N", &n, &n, &n, &(double){1}, in, &n, in + (size_t)n * (size_t)n,
                           &n, &(double){0}, out, &n);
    } else {
        from->gemm(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, n, n, n, 1, in, n,
                   in + (size_t)n * (size_t)n, n, 0, out, n);
    }
}

static double seconds_of(const library *from, routine which, int n, const double *in, double *out,
                         int calls) {
    const double start = clock_seconds();
    for (int i = 0; i < calls; i++) {
        call(from, which, n, in, out);
    }
    return (clock_seconds() - start) / calls;
}

/* The two take turns at batches of calls on the same memory, and the quickest of each counts. */
static void time_both(const library libraries[2], routine which, int n, const double *in,
                      double *out, double least[2]) {
    const double start = clock_seconds();
    least[0] = least[1] = INFINITY;
    for (int turn = 0; turn < LEAST_TURNS || clock_seconds() < start + SIZE_SECONDS; turn++) {
        const int calls = 1 + (int)(BATCH_SECONDS / least[1]);
        for (int i = 0; i < 2; i++) {
            least[i] = fmin(least[i], seconds_of(&libraries[i], which, n, in, out, calls));
        }
    }
}

/* Prints a row, and gives whether the results agree and Hone is quick enough. */
static bool compare(const library libraries[2], routine which, int n) {
    const size_t square = (size_t)n * (size_t)n;
    const size_t inputs = which == AXPY ? (size_t)n : 2 * square;
    const size_t outputs = which >= GEMM ? square : (size_t)n;
    double *in = calloc(inputs + 2 * outputs, sizeof *in);
    if (!in) {
        fprintf(stderr, "out of memory\n");
        return false;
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
    double least[2];
    time_both(libraries, which, n, in, out[0], least);
    free(in);
    const bool is_quick = least[0] <= 1.1 * least[1] + 0.2e-6;
    printf("| `%s` | %d | %.4g | %.4g | %.3f%s |\n", names[which], n, least[0] * 1e6,
           least[1] * 1e6, least[0] / least[1],
           !agree     ? ", WRONG"
           : is_quick ? ""
                      : ", TOO SLOW");
    fflush(stdout);
    return agree && is_quick;
}

int main(int argc, char **argv) {
    static const driver_entry entries[] = {{"cblas_daxpy", offsetof(library, axpy), false},
                                           {"cblas_dgemv", offsetof(library, gemv), false},
                                           {"cblas_dgemm", offsetof(library, gemm), false},
                                           {"dgemm_", offsetof(library, fortran_gemm), false}};
    const long largest = argc == 3 ? strtol(argv[2], NULL, 10) : 4096;
    if (argc < 2 || argc > 3 || largest < 1 || largest > 1 << 15) {
        fprintf(stderr, "usage: time_cblas PATH/libhone-cblas.so [LARGEST]\n");
        return 2;
    }
    library libraries[2];
    setenv("HONE_CBLAS_VERBOSE", "1", 1);
    if (driver_load(argv[1], entries, COUNT_OF(entries), &libraries[0]) != HONE_OK ||
        driver_load("libopenblas.so.0", entries, COUNT_OF(entries), &libraries[1]) != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
        return 1;
    }
    printf("| Routine | n | Hone (µs) | OpenBLAS (µs) | Hone's time over OpenBLAS's |\n"
           "|---|---|---|---|---|\n");
    bool passes = true;
    for (routine which = AXPY; which <= FORTRAN_GEMM; which++) {
        for (int n = 1; n <= largest; n *= 2) {
            passes &= compare(libraries, which, n);
        }
    }
    return !passes;
}
