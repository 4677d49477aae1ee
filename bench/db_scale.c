/* Import, lookup and store with very many records, all of one kernel. Needs an OpenCL device.
 *
 * Usage: db_scale [DEVICES SIZES CONFIGURATIONS], whose product is the number of records. */
#include "base/clock.h"
#include "base/random.h"
#include "db/bulk.h"
#include "db/device_key.h"
#include "plan/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_LOOKUPS = 9,
    REPEATS = 2000000,
    STORES = 200
};

static volatile size_t allocations;

/* Sanitizers bring their own allocator. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#define COUNTS_ALLOCATIONS true
extern void *__libc_malloc(size_t bytes);
extern void *__libc_calloc(size_t count, size_t bytes);
extern void *__libc_realloc(void *memory, size_t bytes);

HONE_API void *malloc(size_t bytes) {
    allocations++;
    return __libc_malloc(bytes);
}

HONE_API void *calloc(size_t count, size_t bytes) {
    allocations++;
    return __libc_calloc(count, bytes);
}

HONE_API void *realloc(void *memory, size_t bytes) {
    allocations++;
    return __libc_realloc(memory, bytes);
}
#else
#define COUNTS_ALLOCATIONS false
#endif

static const char kernel[] = "__kernel void scale(__global int *y) { y[0] = A + B + C; }\n";
static const char problem_json[] =
    "{\"ConfigurationSpace\": {\"TuningParameters\": ["
    "{\"Name\": \"A\", \"Type\": \"int\", \"Values\": \"list(range(100))\", \"Default\": 0},"
    "{\"Name\": \"B\", \"Type\": \"int\", \"Values\": \"list(range(100))\", \"Default\": 0},"
    "{\"Name\": \"C\", \"Type\": \"int\", \"Values\": \"list(range(101))\", \"Default\": 0}]},"
    "\"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"bench/scale.cl\","
    "\"KernelName\": \"scale\", \"ProblemSize\": [64, 64], \"LocalSize\": {\"X\": \"1\"},"
    "\"Arguments\": [{\"Type\": \"int\", \"MemoryType\": \"Vector\", \"Size\": 1}]}}";

typedef struct bench {
    long devices, sizes, configs;
    const char *path;
    hone_problem *problem;
    const hone_device *device;
} bench;

static db_record record_at(long index, random_state *random, char config[64]) {
    snprintf(config, 64, "A=%ld,B=%ld,C=%ld", index % 100, index / 100 % 100, index / 10000);
    const bool fails = index > 0 && random_below(random, 50) == 0;
    return (db_record){config,
                       fails ? HONE_OUTCOME_LAUNCH : HONE_OUTCOME_OK,
                       .measured.time_ms.median = fails ? 0 : 1 + 9 * random_unit(random),
                       .measured.samples = 7,
                       .log = "",
                       .sketch = "",
                       .size_step = fails ? NULL : "1"};
}

static db_series series_at(const bench *run, long size) {
    return (db_series){"scale",
                       "",
                       problem_fingerprint(run->problem),
                       {2, {16 + 16 * (size % 100), 16 + 16 * (size / 100)}},
                       device_identify(run->device),
                       .check = "check"};
}

/* The first device is the real one. */
static hone_status generate(const bench *run, db_import *import) {
    random_state random = {1};
    for (long device = 0; device < run->devices; device++) {
        char name[32];
        char architecture[32];
        snprintf(name, sizeof name, "Device %ld", device);
        snprintf(architecture, sizeof architecture, "arch%ld", device % 8);
        for (long size = 0; size < run->sizes; size++) {
            db_series series = series_at(run, size);
            if (device > 0) {
                series.device = (device_identity){
                    name, device % 2 ? "NVIDIA" : "AMD", "gpu", architecture, "opencl", "1"};
            }
            for (long i = 0; i < run->configs; i++) {
                char config[64];
                const db_record record = record_at(i, &random, config);
                TRY(db_import_add(&series, &record, import));
            }
        }
    }
    return HONE_OK;
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static hone_status time_import(const bench *run) {
    const double before = peak_megabytes();
    const double start = clock_seconds();
    hone_db *db = NULL;
    db_import *import = NULL;
    db_import_counts counts = {0};
    TRY(hone_db_open(run->path, &db));
    hone_status status = db_import_create(&import);
    status = status == HONE_OK ? generate(run, import) : status;
    status = status == HONE_OK ? db_import_commit(import, db, false, &counts) : status;
    db_import_release(import);
    hone_db_release(db);
    struct stat facts = {0};
    stat(run->path, &facts);
    printf("import: %zu records, %.2f s, %.0f MB of memory, %.0f MB on disk\n", counts.added,
           clock_seconds() - start, peak_megabytes() - before, (double)facts.st_size / 1048576);
    return status;
}

static int compare_seconds(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* NULL is the real device, through the public call. */
static hone_status open_and_ask(const bench *run, const device_identity *described,
                                hone_match *match) {
    const shape size = {2, {1000, 20}};
    hone_db *db = NULL;
    TRY(hone_db_open(run->path, &db));
    hone_plan *plan = NULL;
    instance *sized = NULL;
    lookup_answer answer = {0};
    hone_status status = described
                             ? instance_create(run->problem, &size, NULL, NULL, 0, &sized)
                             : hone_lookup(db, run->problem, run->device, size.extent, 2, &plan);
    if (status == HONE_OK && described) {
        status = lookup_problem(db, sized, NULL, described, NULL, NULL, &answer);
    }
    *match = described ? answer.match : hone_plan_match(plan);
    hone_config_release(answer.config);
    instance_release(sized);
    hone_plan_release(plan);
    hone_db_release(db);
    return status;
}

static hone_status time_first_lookup(const bench *run, const device_identity *described) {
    double seconds[FIRST_LOOKUPS];
    hone_match match = HONE_MATCH_DECLARED;
    for (size_t i = 0; i < FIRST_LOOKUPS; i++) {
        const double start = clock_seconds();
        TRY(open_and_ask(run, described, &match));
        seconds[i] = clock_seconds() - start;
    }
    qsort(seconds, FIRST_LOOKUPS, sizeof *seconds, compare_seconds);
    printf("open and look up, %s: median %.2f ms, worst %.2f ms\n", match_name(match),
           seconds[FIRST_LOOKUPS / 2] * 1e3, seconds[FIRST_LOOKUPS - 1] * 1e3);
    return HONE_OK;
}

static hone_status time_repeats(const bench *run, hone_db *db) {
    for (int round = 0; round < 2; round++) {
        allocations = 0;
        const double start = clock_seconds();
        for (int64_t i = 0; i < REPEATS; i++) {
            hone_plan *plan = NULL;
            TRY(hone_lookup(db, run->problem, run->device, (int64_t[]){100 + i % 64, 20}, 2,
                            &plan));
            hone_plan_release(plan);
        }
        if (round > 0) {
            printf("repeated lookup and release, over 64 sizes: %.0f ns\n",
                   (clock_seconds() - start) / REPEATS * 1e9);
        }
        if (COUNTS_ALLOCATIONS) {
            printf("allocations in %s: %zu\n", round ? "those" : "64 first lookups", allocations);
        }
    }
    return HONE_OK;
}

static hone_status time_stores(const bench *run, hone_db *db) {
    const db_series series = series_at(run, 0);
    random_state random = {2};
    double start = clock_seconds();
    for (long i = 0; i < STORES; i++) {
        char config[64];
        const db_record record = record_at(run->configs + i, &random, config);
        TRY(db_store(db, &series, &record, 1));
    }
    printf("store: %.2f ms\n", (clock_seconds() - start) / STORES * 1e3);
    TRY(time_first_lookup(run, &(device_identity){"New", "New", "gpu", "", "opencl", "1"}));
    start = clock_seconds();
    TRY(db_settle(db));
    printf("defaults after tuning: %.0f ms\n", (clock_seconds() - start) * 1e3);
    return HONE_OK;
}

static hone_status measure(bench *run) {
    TRY(hone_register_file("bench/scale.cl", kernel, sizeof kernel - 1));
    TRY(hone_problem_parse(problem_json, sizeof problem_json - 1, NULL, NULL, &run->problem));
    TRY(hone_device_find("opencl", &run->device));
    TRY(time_import(run));
    TRY(time_first_lookup(run, NULL));
    TRY(time_first_lookup(run, &(device_identity){"New", "NVIDIA", "gpu", "arch1", "opencl", "1"}));
    TRY(time_first_lookup(run, &(device_identity){"New", "NVIDIA", "gpu", "new", "opencl", "1"}));
    TRY(time_first_lookup(run, &(device_identity){"New", "New", "gpu", "", "opencl", "1"}));
    hone_db *db = NULL;
    TRY(hone_db_open(run->path, &db));
    hone_status status = time_repeats(run, db);
    status = status == HONE_OK ? time_stores(run, db) : status;
    hone_db_release(db);
    return status;
}

int main(int count, char **words) {
    bench run = {.devices = 100, .sizes = 10, .configs = 1000};
    if (count == 4) {
        run = (bench){atol(words[1]), atol(words[2]), atol(words[3]), .path = NULL};
    }
    char folder[] = "/tmp/hone-bench-XXXXXX";
    if ((count != 1 && count != 4) || !mkdtemp(folder)) {
        fputs("usage: db_scale [DEVICES SIZES CONFIGURATIONS]\n", stderr);
        return 2;
    }
    char path[64];
    snprintf(path, sizeof path, "%s/bench.db", folder);
    run.path = path;
    const hone_status status = measure(&run);
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
    }
    hone_problem_release(run.problem);
    unlink(path);
    rmdir(folder);
    return status != HONE_OK;
}
