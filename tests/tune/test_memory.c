/* Fails each allocation in turn, from loading a problem to looking it up. The sanitizers catch what
 * leaks on the way out. */
#include "support/fixture.h"

#include "db/store.h"
#include "problem/instance.h"

#include <hone/hone.h>
#include <unistd.h>

static _Thread_local long allocations_left = -1;

#define WRAP(type, function, parameters, arguments)                                                \
    type __real_##function parameters;                                                             \
    type __wrap_##function parameters {                                                            \
        return allocations_left >= 0 && allocations_left-- == 0 ? NULL                             \
                                                                : __real_##function arguments;     \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP(void *, malloc, (size_t bytes), (bytes))
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, (void *old, size_t bytes), (old, bytes))
WRAP(void *, reallocarray, (void *old, size_t count, size_t bytes), (old, count, bytes))
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(char *, strdup, (const char *string), (string))
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct handles {
    hone_problem *problem;
    instance *sized;
    hone_search *search;
    hone_config *config;
    hone_db *db;
    hone_plan *plan;
} handles;

static hone_status search_and_look_up(const hone_device *device, handles *held) {
    TRY(hone_problem_load("p.json", NULL, &held->problem));
    TRY(instance_create(held->problem, NULL, NULL, NULL, 0, &held->sized));
    TRY(hone_search_create(instance_space(held->sized), &held->search));
    for (int i = 0; i < 12; i++) {
        hone_config_release(held->config);
        TRY(hone_search_ask(held->search, &held->config));
        TRY(hone_search_tell(held->search, held->config, 20 - i));
    }
    const db_series series = {.kernel = "scale",
                              .variant = "",
                              .fingerprint = problem_fingerprint(held->problem),
                              .size = *instance_size(held->sized),
                              .device = device_identify(device),
                              .check = "c"};
    const db_record record = {.config = hone_config_text(held->config),
                              .measured.time_ms.median = 1,
                              .measured.samples = 9,
                              .log = "",
                              .sketch = ""};
    TRY(hone_db_open("fixture.db", &held->db));
    TRY(db_store(held->db, &series, &record, 1));
    TRY(hone_lookup(held->db, held->problem, device, NULL, 0, &held->plan));
    assert_string_equal(hone_config_text(hone_plan_config(held->plan)), record.config);
    return HONE_OK;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    write_fixture(MODES("range(40)") ", 'ConfigurationSpace.Conditions': ['MODE % 3 != 1']");
    long refusals = 0;
    for (long allowed = 0; allocations_left < 0; allowed++) {
        handles held = {0};
        unlink("fixture.db");
        allocations_left = allowed;
        const hone_status status = search_and_look_up(device, &held);
        assert_true(status == HONE_OK || check_status(status, HONE_ERROR_MEMORY, "memory"));
        refusals += status != HONE_OK;
        hone_plan_release(held.plan);
        hone_db_release(held.db);
        hone_config_release(held.config);
        hone_search_release(held.search);
        instance_release(held.sized);
        hone_problem_release(held.problem);
    }
    allocations_left = -1;
    assert_true(refusals > 50);
}

static hone_status take_time(const hone_stage_call *call, double *milliseconds, void *context) {
    (void)context;
    *milliseconds = call->items > 2 ? 5 * (double)call->items : 10;
    return HONE_OK;
}

static hone_status sweep_and_look_up(const hone_device *device, hone_db **db, hone_sweep **sweep,
                                     hone_batch **batch) {
    TRY(hone_db_open("fixture.db", db));
    TRY(hone_sweep_create_custom("job", NULL, NULL, take_time, NULL, sweep));
    TRY(hone_sweep_add_stage(*sweep, "kernel", HONE_STAGE_KERNEL, 0));
    TRY(hone_sweep_set_device(*sweep, device));
    TRY(hone_sweep_run(*sweep, *db, NULL));
    return hone_batch_lookup_custom(*db, "job", NULL, device, batch);
}

static void any_allocation_of_a_sweep_may_fail(void **state) {
    (void)state;
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    long refusals = 0;
    for (long allowed = 0; allocations_left < 0; allowed++) {
        hone_db *db = NULL;
        hone_sweep *sweep = NULL;
        hone_batch *batch = NULL;
        unlink("fixture.db");
        allocations_left = allowed;
        const hone_status status = sweep_and_look_up(device, &db, &sweep, &batch);
        assert_true(status == HONE_OK || check_status(status, HONE_ERROR_MEMORY, "memory"));
        assert_true(allocations_left < 0 || hone_batch_peak(batch) == 2);
        refusals += status != HONE_OK;
        hone_batch_release(batch);
        hone_sweep_release(sweep);
        hone_db_release(db);
    }
    allocations_left = -1;
    assert_true(refusals > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail),
                                       cmocka_unit_test(any_allocation_of_a_sweep_may_fail)};
    return RUN_TESTS(tests);
}
