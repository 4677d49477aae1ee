/* Slips that must not cost a user any results. */
#include "db/fixtures.h"
#include "support/fixture.h"

#include "db/prune.h"
#include "db/wanted_sizes.h"

#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *words) {
    char *content = read_file(path);
    assert_contains(content, words);
    free(content);
}

static void make_db(const char *path) {
    hone_db *db = open_db(path);
    import_winner(db, imported("D", "", ""), "A=1");
    hone_db_release(db);
}

static void an_export_of_nothing_replaces_no_file(void **state) {
    (void)state;
    make_db("some.db");
    write_file("kept.txt", "precious");
    assert_contains(run_hone("db export -o kept.txt --db mistyped.db").err, "left as it is");
    assert_int_not_equal(run_hone("db export -o kept.txt --db some.db --kernel x").status, 0);
    assert_holds("kept.txt", "precious");
    assert_int_equal(run_hone("db export -o fresh.txt --db mistyped.db").status, 0);
    assert_int_equal(run_hone("db export -o kept.txt --db some.db").status, 0);
    assert_holds("kept.txt", "A=1");
}

static void an_export_truncates_nothing(void **state) {
    (void)state;
    make_db("some.db");
    write_file("log.txt", "precious\n");
    run_shell("sh -c '" BUILD_DIR "/hone db export --db some.db -o /dev/stdout >>log.txt'");
    assert_holds("log.txt", "precious\n#hone-tunings");

    char shared[] = "/dev/shm/hone-test-XXXXXX";
    const int file = mkstemp(shared);
    if (file < 0) {
        skip();
    }
    close(file);
    write_file(shared, "precious");
    const int status =
        run_hone("db export --db some.db --format c-header --prefix 'a b' -o %s", shared).status;
    char *content = read_file(shared);
    unlink(shared);
    assert_int_equal(status, 2);
    assert_string_equal(content, "precious");
    free(content);
}

static void a_blank_name_prunes_nothing(void **state) {
    (void)state;
    make_db("some.db");
    assert_int_equal(run_hone("db prune --db some.db --architecture ''").status, 2);
    assert_int_equal(run_hone("db prune --db some.db --device ' '").status, 2);
    assert_contains(run_hone("db export --db some.db").out, "A=1");
}

static void what_was_wrong_under_an_old_driver_stays_excluded(void **state) {
    (void)state;
    hone_db *db = open_db("stale.db");
    const db_series old = series_at("1003");
    db_series fresh = series_at("1024");
    fresh.device.driver = "2.0";
    STORE(db, &old, failed("A=1", HONE_OUTCOME_WRONG), timed("A=2", 2));
    STORE(db, &fresh, timed("A=1", 1), timed("A=2", 2));
    assert_answer(db, fresh, "A=1 device");
    for (size_t removed = 2; removed-- > 0;) {
        db_prune_counts counts;
        assert_ok(db_prune(db, &(db_filter){0}, true, false, &counts));
        assert_int_equal(counts.records, removed);
        assert_int_equal(counts.series, removed);
    }
    char *left = exported_text(db, false);
    assert_contains(left, "A=1\twrong");
    free(left);
    hone_db_release(db);
}

static void want(const char *kernel, const char *size) {
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    char *problem = realpath("p.json", NULL);
    hone_db *db = open_db("fixture.db");
    assert_ok(db_record_wanted(
        db, &(db_wanted){kernel, "", size_of(size), device_identify(device), problem}));
    hone_db_release(db);
    free(problem);
}

static size_t wanted_count(void) {
    return json_array_size(run_hone("db list --wanted --json --db fixture.db").json);
}

static void no_size_stays_wanted_for_ever(void **state) {
    (void)state;
    write_fixture("");
    want("scale", "0");
    assert_int_equal(wanted_count(), 1);
    assert_int_equal(run_hone("tune --wanted --db fixture.db").status, 0);
    assert_int_equal(wanted_count(), 0);

    want("scale", "1099511627776");
    assert_contains(run_hone("tune --wanted --db fixture.db").err, "db prune --wanted");
    want("other", "64");
    make_db("fixture.db");
    assert_contains(run_hone("db prune --wanted --dry-run --db fixture.db").out, "remove 2 wanted");
    assert_int_equal(run_hone("db prune --wanted --kernel scale --db fixture.db").status, 0);
    assert_int_equal(wanted_count(), 1);
    assert_contains(run_hone("db export --db fixture.db").out, "A=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_of_nothing_replaces_no_file),
        cmocka_unit_test(an_export_truncates_nothing),
        cmocka_unit_test(a_blank_name_prunes_nothing),
        cmocka_unit_test(what_was_wrong_under_an_old_driver_stays_excluded),
        cmocka_unit_test(no_size_stays_wanted_for_ever),
    };
    return RUN_TESTS(tests);
}
