/* The host time of looking up a GEMM whose shape the process has not seen, on each device. */
#include "addon/addon.h"
#include "base/array.h"
#include "base/clock.h"

#include <hone/lookup.h>
#include <math.h>
#include <stdio.h>

enum {
    ROUNDS = 10,
    SHAPES = 200
};

static hone_status measure(const hone_problem *gemm, const hone_device *device) {
    int64_t size[] = {64, 3000, 1024, 1, 1, 1, 3};
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = clock_seconds();
        for (int i = 0; i < SHAPES; i++, size[0] += 4) {
            hone_plan *plan = NULL;
            TRY(hone_lookup(NULL, gemm, device, size, COUNT_OF(size), &plan));
            hone_plan_release(plan);
        }
        least = fmin(least, (clock_seconds() - start) / SHAPES);
    }
    printf("%s (%s): %.0f us a new shape\n", hone_device_name(device), hone_device_id(device),
           least * 1e6);
    return HONE_OK;
}

static hone_status measure_all(hone_problem **gemm) {
    TRY(addon_register(blas_files));
    TRY(hone_problem_load("hone/blas/gemm.json", "32", gemm));
    for (size_t i = 0; i < hone_device_count(); i++) {
        TRY(measure(*gemm, hone_device_at(i)));
    }
    return HONE_OK;
}

int main(void) {
    hone_problem *gemm = NULL;
    const hone_status status = measure_all(&gemm);
    if (status != HONE_OK) {
        fprintf(stderr, "lookup_cost: %s\n", hone_error_message());
    }
    hone_problem_release(gemm);
    return status != HONE_OK;
}
