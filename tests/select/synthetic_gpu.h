/* A made-up GPU that runs tiled kernels, and the tuning loop over it. Its times come from maxima,
 * occupancy curves and a cache, so that no time model fits them exactly. */
#ifndef SELECT_SYNTHETIC_GPU_H
#define SELECT_SYNTHETIC_GPU_H

#include "base/random.h"
#include "select/timing_table.h"

#include <math.h>
#include <stdio.h>

/* An m x n x k product. A size of rank 2 has k = 16, and one of rank 1 is cubic. */
typedef struct synthetic_kernel {
    int tile_m, tile_n;
    int variant; /* changes the speed a little; variant 1 needs m to be a multiple of 4 */
    int slice;   /* k is split into slices no thinner than this to fill the device, or 0 */
} synthetic_kernel;

typedef struct synthetic_gpu {
    size_t units, rank;
    double noise;
    random_state random;
    const synthetic_kernel *probed;
} synthetic_gpu;

static const double SYNTHETIC_OVERHEAD = 2e-4;

enum {
    SYNTHETIC_KERNELS = 4 * 4 * 2 * 3
};

static inline synthetic_kernel synthetic_kernel_at(size_t index) {
    static const int slices[] = {0, 64, 512};
    return (synthetic_kernel){16 << index % 4, 16 << index / 4 % 4, (int)(index / 16 % 2),
                              slices[index / 32]};
}

typedef struct synthetic_launch {
    double m, n, k, tiles, slices, resident;
} synthetic_launch;

static inline synthetic_launch synthetic_plan(const synthetic_gpu *gpu,
                                              const synthetic_kernel *kernel, const shape *size) {
    synthetic_launch launch = {.m = (double)size->extent[0],
                               .n = (double)size->extent[size->rank > 1],
                               .k = size->rank == 2 ? 16 : (double)size->extent[size->rank - 1],
                               .slices = 1};
    launch.tiles = ceil(launch.m / kernel->tile_m) * ceil(launch.n / kernel->tile_n);
    launch.resident = fmin(floor(32768.0 / (kernel->tile_m * kernel->tile_n + 2048)) + 1, 12);
    if (kernel->slice && size->rank == 3) {
        const double most = floor((double)gpu->units * launch.resident / launch.tiles);
        launch.slices = fmax(fmin(most, floor(launch.k / kernel->slice)), 1);
    }
    return launch;
}

static inline double synthetic_groups(void *context, size_t stage, const shape *size) {
    const synthetic_gpu *gpu = context;
    const synthetic_launch launch = synthetic_plan(gpu, gpu->probed, size);
    return stage == 0 ? launch.tiles * launch.slices : launch.slices > 1 ? launch.tiles : 0;
}

static inline double synthetic_seconds(const synthetic_gpu *gpu, size_t index, const shape *size) {
    const synthetic_kernel kernel = synthetic_kernel_at(index);
    if (kernel.variant == 1 && size->extent[0] % 4 != 0) {
        return INFINITY;
    }
    const synthetic_launch launch = synthetic_plan(gpu, &kernel, size);
    const double area = kernel.tile_m * kernel.tile_n;
    const double edge = kernel.tile_m + kernel.tile_n;
    const double quirk = 1 + 0.15 * (double)(random_mix(index % 32 + 1) % 100) / 100;
    const double step = fmax(area, 30 * edge) * 4.4e-12 * quirk * (kernel.variant ? 1 : 1.15);
    const double depth = 8 * ceil(launch.k / launch.slices / 8) + 24;
    const double each = ceil(launch.tiles * launch.slices / (double)gpu->units);
    const double last = fmod(each, launch.resident);
    const double compute =
        depth * (floor(each / launch.resident) * hypot(launch.resident * step, 4e-8) +
                 (last > 0) * hypot(last * step, 4e-8));
    const double stored = 4 * (launch.k * (launch.m + launch.n) + launch.m * launch.n);
    const double loaded = 4 * launch.tiles * edge * launch.k * (size->extent[0] % 8 ? 1.5 : 1);
    const double memory = fmax(stored / (stored < 4e7 ? 5e12 : 2.5e12), loaded / 8e12);
    const double finish =
        launch.slices > 1 ? 2.5e-6 + launch.tiles * launch.slices * area * 3e-12 : 0;
    return 3e-6 + cbrt(pow(compute, 3) + pow(memory, 3)) + finish;
}

/* Log-uniform extents, half of the sizes in multiples of 8. */
static inline shape synthetic_size(synthetic_gpu *gpu, double low, double high) {
    shape size = {.rank = gpu->rank};
    const int64_t multiple = random_below(&gpu->random, 2) ? 8 : 1;
    for (size_t e = 0; e < gpu->rank; e++) {
        size.extent[e] =
            (int64_t)(low * pow(high / low, random_unit(&gpu->random))) / multiple * multiple;
    }
    return size;
}

static inline hone_status synthetic_add_kernels(synthetic_gpu *gpu, timing_table *table) {
    for (size_t c = 0; c < SYNTHETIC_KERNELS; c++) {
        char spelling[32];
        snprintf(spelling, sizeof spelling, "KERNEL=%zu", c);
        hone_config *config = NULL;
        TRY(hone_config_parse(spelling, &config));
        const synthetic_kernel kernel = synthetic_kernel_at(c);
        gpu->probed = &kernel;
        const geometry_probe probe = {synthetic_groups, gpu, 2};
        const hone_status status = timing_table_add_candidate(table, config, c % 32, &probe);
        gpu->probed = NULL;
        hone_config_release(config);
        TRY(status);
    }
    return HONE_OK;
}

/* Returns the seconds that it takes. */
static inline double synthetic_measure(synthetic_gpu *gpu, timing_table *table, const shape *sizes,
                                       const timing_request *requests, size_t count) {
    double spent = 0;
    for (const timing_request *one = requests; one < requests + count; one++) {
        const double error = 1 + gpu->noise * (2 * random_unit(&gpu->random) - 1);
        const double seconds = error * synthetic_seconds(gpu, one->candidate, &sizes[one->size]);
        timing_table_set(table, one->candidate, one->size, seconds);
        spent += seconds + SYNTHETIC_OVERHEAD;
    }
    return spent;
}

/* Every fifth size is held out, and learning takes about `budget` seconds of the device. */
static inline hone_status synthetic_tune(synthetic_gpu *gpu, timing_table *table,
                                         const shape *sizes, size_t size_count, double budget) {
    for (size_t s = 0; s < size_count; s++) {
        TRY(timing_table_add_size(table, &sizes[s], 1, s % 5 == 4));
    }
    TRY(synthetic_add_kernels(gpu, table));
    for (size_t at = 0; at < SYNTHETIC_KERNELS * size_count; at++) {
        if (isinf(synthetic_seconds(gpu, at / size_count, &sizes[at % size_count]))) {
            timing_table_set(table, at / size_count, at % size_count, INFINITY);
        }
    }
    timing_request requests[200];
    size_t count = 1;
    for (double spent = 0; spent < budget && count > 0;) {
        TRY(timing_table_suggest(table, SYNTHETIC_OVERHEAD, requests, 200, &count));
        spent += synthetic_measure(gpu, table, sizes, requests, count);
    }
    do {
        TRY(timing_table_suggest_held_out(table, requests, 200, &count));
        synthetic_measure(gpu, table, sizes, requests, count);
    } while (count > 0);
    return HONE_OK;
}

/* The first ranked member that can run, against the best of all kernels. */
static inline double synthetic_loss(const synthetic_gpu *gpu, const portfolio *folio,
                                    const shape *size) {
    uint8_t order[PORTFOLIO_MAX_MEMBERS];
    portfolio_rank(folio, size, gpu->units, order);
    double chosen = INFINITY;
    for (size_t i = 0; i < folio->count && isinf(chosen); i++) {
        int64_t index = 0;
        (void)hone_config_integer(folio->members[order[i]].config, "KERNEL", &index);
        chosen = synthetic_seconds(gpu, (size_t)index, size);
    }
    double best = INFINITY;
    for (size_t c = 0; c < SYNTHETIC_KERNELS; c++) {
        best = fmin(best, synthetic_seconds(gpu, c, size));
    }
    return chosen / best - 1;
}

#endif
