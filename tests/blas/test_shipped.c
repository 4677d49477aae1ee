/* That the shipped tunings are fresh, and what they answer for NVIDIA's GPUs. No GPU. */
#include "support/support.h"

#include "addon/addon.h"
#include "base/array.h"
#include "blas/handle.h"
#include "db/portfolios.h"
#include "db/shipped_results.h"
#include "plan/plan.h"
#include "problem/fingerprint.h"

#include <stdio.h>
#include <string.h>

static lookup_answer look_up(const char *name, const char *architecture, const char *variant,
                             int64_t m, int64_t k, int64_t regularity) {
    const device_identity chip = {name, "NVIDIA", "gpu", architecture, "cuda", ""};
    const shape size = {.rank = 7, .extent = {m, m, k, 1, 1, 1, regularity}};
    hone_db *db = NULL;
    hone_problem *problem = NULL;
    instance *sized = NULL;
    lookup_answer answer;
    assert_ok(blas_register());
    assert_ok(db_open_in_memory(&db));
    assert_ok(hone_problem_load("hone/blas/gemm.json", variant, &problem));
    assert_ok(instance_create_remote(problem, &size, &chip, &sized));
    assert_ok(lookup_problem(db, sized, NULL, &chip, NULL, NULL, &answer));
    assert_true(answer.match == HONE_MATCH_DEVICE || answer.from_portfolio);
    instance_release(sized);
    hone_problem_release(problem);
    hone_db_release(db);
    return answer;
}

static void assert_tensor_cores(const char *name, const char *architecture) {
    static const char *const variants[] = {"16", "64", "6464"};
    static const int64_t sizes[][3] = {
        {6500, 6500, 3}, {6550, 6550, 3}, {6550, 300, 3}, {6551, 6551, 1}, {1500, 1500, 2}};
    for (size_t i = 0; i < COUNT_OF(variants) * COUNT_OF(sizes); i++) {
        const int64_t *size = sizes[i % COUNT_OF(sizes)];
        const lookup_answer answer =
            look_up(name, architecture, variants[i / COUNT_OF(sizes)], size[0], size[1], size[2]);
        assert_contains(hone_config_value(answer.config, "METHOD"), "MMA");
        hone_config_release(answer.config);
    }
}

/* A single stored result without them would make a cliff for all the sizes near it. */
static void large_products_keep_to_the_tensor_cores(void **state) {
    (void)state;
    assert_tensor_cores("NVIDIA H100 80GB HBM3", "SM9.0");
    assert_tensor_cores("NVIDIA H200", "SM9.0");
    assert_tensor_cores("NVIDIA A100", "SM8.0");
}

/* Without a reference kernel, the hash covers the default configuration, which stands for one. */
static void hash_check(const hone_problem *problem, const db_series *series,
                       char check[HASH_TEXT_BYTES]) {
    instance *sized = NULL;
    hone_config *basis = NULL;
    if (strcmp(problem_reference_kind(problem), "default") == 0) {
        assert_ok(instance_create_remote(problem, &series->size, &series->device, &sized));
        assert_ok(instance_default(sized, NULL, NULL, &basis));
    }
    assert_ok(fingerprint_check(problem, basis ? hone_config_text(basis) : "", check));
    hone_config_release(basis);
    instance_release(sized);
}

typedef struct freshness {
    size_t blas, kdf, stale;
} freshness;

static hone_status check_hashes(const db_series *series, const db_record *record, void *context) {
    (void)record;
    freshness *counts = context;
    const bool is_blas = strncmp(series->kernel, "blas_", strlen("blas_")) == 0;
    const char *name = series->kernel + (is_blas ? strlen("blas_") : 0);
    char path[256];
    snprintf(path, sizeof path, "hone/%s/%.*s.json", is_blas ? "blas" : "kdf",
             (int)strcspn(name, ":"), name);
    hone_problem *problem = NULL;
    char check[HASH_TEXT_BYTES] = "";
    assert_ok(hone_problem_load(path, series->variant, &problem));
    if (series_is_portfolio(series)) { /* it has no one size at which to hash the check */
        snprintf(check, sizeof check, "%s", series->check);
    } else if (!strstr(name, DB_BATCH_SUFFIX)) {
        hash_check(problem, series, check);
    }
    ++*(is_blas ? &counts->blas : &counts->kdf);
    counts->stale += strcmp(series->fingerprint, problem_fingerprint(problem)) != 0 ||
                     strcmp(series->check, check) != 0;
    hone_problem_release(problem);
    return HONE_OK;
}

static void every_result_is_of_the_shipped_kernels(void **state) {
    (void)state;
    freshness counts = {0};
    assert_ok(blas_register());
    assert_ok(addon_register(kdf_files));
    assert_ok(shipped_visit(NULL, check_hashes, &counts));
    assert_true(counts.blas > 0 && counts.kdf > 0);
    if (counts.stale > 0) {
        fail_msg("%zu of %zu shipped results are stale; run scripts/restamp with a revision from "
                 "before the edit of kernels/",
                 counts.stale, counts.blas + counts.kdf);
    }
}

static hone_status count_without_step(const db_series *series, const db_record *record,
                                      void *count) {
    if (series_is_portfolio(series)) {
        stored_portfolio stored;
        assert_ok(portfolio_record_read(record, &stored));
        for (size_t i = 0; i < stored.folio->count; i++) {
            *(size_t *)count += stored.checks[i].step.rank == 0;
        }
        portfolio_free(stored.folio);
        return HONE_OK;
    }
    *(size_t *)count += *series->check && record->outcome == HONE_OUTCOME_OK && !record->size_step;
    return HONE_OK;
}

/* Else an application's first call would have to check it; bench/recheck does so beforehand. */
static void every_result_has_passed_at_awkward_sizes(void **state) {
    (void)state;
    size_t count = 0;
    assert_ok(blas_register());
    assert_ok(addon_register(kdf_files));
    assert_ok(shipped_visit(NULL, count_without_step, &count));
    assert_int_equal(count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_result_is_of_the_shipped_kernels),
                                       cmocka_unit_test(every_result_has_passed_at_awkward_sizes),
                                       cmocka_unit_test(large_products_keep_to_the_tensor_cores)};
    return RUN_TESTS(tests);
}
