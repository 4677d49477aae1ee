#include "db/fixtures.h"

#include <hone/records.h>
#include <math.h>

static hone_status describe(const hone_series *series, const hone_record *record, void *seen) {
    text_format(seen, "%s %d %s %s %g%s%s;", series->device, (int)series->size[0], record->config,
                outcome_name(record->outcome), record->time_ms, record->confirmed ? "!" : "",
                record->log);
    return HONE_OK;
}

static void assert_holds(hone_db *db, const char *expected) {
    text seen = {0};
    assert_ok(hone_db_visit(db, "k", describe, &seen));
    assert_string_equal(text_string(&seen), expected);
    text_free(&seen);
}

static const int64_t size[] = {64};
static const hone_series series = {.kernel = "k", .device = "abacus", .size = size, .rank = 1};

static void reads_back_what_a_caller_measured(void **state) {
    (void)state;
    hone_db *db = open_db("a.db");
    const hone_record first[] = {{"B=1,A=2", .time_ms = 3, .samples = 1},
                                 {"A=3,B=1", "bad", HONE_OUTCOME_WRONG, .samples = 0}};
    const hone_record later[] = {{"A=2,B=1", .confirmed = true, .time_ms = 2, .samples = 9},
                                 {"A=3,B=1", .time_ms = 1, .samples = 9}};
    assert_ok(hone_db_store(db, &series, first, 2));
    assert_ok(hone_db_store(db, &series, later, 2));
    assert_holds(db, "abacus 64 A=2,B=1 ok 2!;abacus 64 A=3,B=1 wrong 0bad;");
    hone_db_release(db);
}

static void stores_nothing_of_a_batch_with_a_bad_record(void **state) {
    (void)state;
    hone_db *db = open_db("b.db");
    const hone_record bad[] = {{"A=1", .time_ms = 0},
                               {"A=1", .time_ms = NAN},
                               {"A=1", .time_ms = INFINITY},
                               {"A", .time_ms = 1},
                               {NULL, .time_ms = 1},
                               {"A=1", .outcome = HONE_OUTCOME_CRASH, .time_ms = 1},
                               {"A=1", .outcome = (hone_outcome)99}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        const hone_record both[] = {{"A=2", .time_ms = 1}, bad[i]};
        assert_int_not_equal(hone_db_store(db, &series, both, 2), HONE_OK);
    }
    const hone_series nowhere = {.kernel = "k"};
    assert_int_equal(hone_db_store(db, &nowhere, NULL, 0), HONE_ERROR_ARGUMENT);
    assert_holds(db, "");
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_back_what_a_caller_measured),
        cmocka_unit_test(stores_nothing_of_a_batch_with_a_bad_record),
    };
    return RUN_TESTS(tests);
}
