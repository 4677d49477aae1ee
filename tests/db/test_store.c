#include "db/fixtures.h"

#include "base/file.h"
#include "db/handle.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static hone_status describe(const db_series *series, const db_record *record, void *context) {
    (void)series;
    text_format(context, "%s %s %g%s;", record->config, outcome_name(record->outcome),
                record->measured.time_ms.median, record->confirmed ? "!" : "");
    return HONE_OK;
}

static void assert_holds(hone_db *db, const db_series *series, const char *expected) {
    text seen = {0};
    assert_ok(db_visit_series(db, series, describe, &seen));
    assert_string_equal(text_string(&seen), expected);
    text_free(&seen);
}

static db_record dated(db_record record, int64_t measured_at, bool confirmed) {
    record.measured_at = measured_at;
    record.confirmed = confirmed;
    return record;
}

static void creates_the_file_at_the_first_write(void **state) {
    (void)state;
    hone_db *db = open_db("new/folder/a.db");
    hone_db *other = open_db("new/folder/a.db");
    const db_series series = series_at("64");
    assert_ok(db_check_writable(db));
    assert_ok(db_store(db, &series, NULL, 0));
    assert_holds(db, &series, "");
    assert_int_not_equal(access("new", F_OK), 0);
    STORE(db, &series, timed("A=1", 2));
    assert_holds(other, &series, "A=1 ok 2;");

    assert_int_equal(unlink("new/folder/a.db"), 0);
    assert_holds(other, &series, "");
    STORE(db, &series, timed("A=2", 2));
    assert_holds(other, &series, "A=2 ok 2;");
    hone_db_release(db);
    hone_db_release(other);
}

static void keeps_series_apart_and_tries_in_order(void **state) {
    (void)state;
    hone_db *db = open_db(":memory:");
    const db_series series = series_at("64");
    db_series cold = series;
    cold.cold_cache = true;
    STORE(db, &cold, timed("A=1", 7));
    STORE(db, &series, timed("A=3", 3), failed("A=1", HONE_OUTCOME_TIMEOUT));
    STORE(db, &series, timed("A=2", 2), timed("A=1", 1), timed("A=3", 4));
    assert_holds(db, &series, "A=3 ok 4;A=1 ok 1;A=2 ok 2;");
    assert_holds(db, &cold, "A=1 ok 7;");
    assert_int_equal(access(":memory:", F_OK), 0);
    hone_db_release(db);
}

static void replaces_only_with_better_evidence(void **state) {
    (void)state;
    hone_db *db = open_db("evidence.db");
    const db_series series = series_at("64");
    STORE(db, &series, dated(timed("A=1", 5), 100, true));
    STORE(db, &series, dated(timed("A=1", 4), 200, false));
    assert_holds(db, &series, "A=1 ok 5!;");
    STORE(db, &series, dated(timed("A=1", 5), 100, false));
    assert_holds(db, &series, "A=1 ok 5;");
    db_record lucky = timed("A=1", 1);
    lucky.measured.samples = 1;
    STORE(db, &series, lucky);
    assert_holds(db, &series, "A=1 ok 5;");
    STORE(db, &series, dated(timed("A=1", 6), 300, true), failed("A=1", HONE_OUTCOME_CRASH));
    assert_holds(db, &series, "A=1 crash 0;");
    STORE(db, &series, failed("A=1", HONE_OUTCOME_WRONG), failed("A=1", HONE_OUTCOME_TIMEOUT),
          dated(timed("A=1", 1), 400, true));
    assert_holds(db, &series, "A=1 wrong 0;");
    hone_db_release(db);
}

static void picks_the_winner(void **state) {
    (void)state;
    db_record records[] = {failed("A=0", HONE_OUTCOME_WRONG), timed("A=1", 0), timed("A=2", 10),
                           timed("A=3", 9.5)};
    assert_null(db_winner(records, 1));
    assert_ptr_equal(db_winner(records, 2), &records[1]);
    assert_ptr_equal(db_winner(records, 4), &records[3]);
    records[3].measured.samples = 1;
    assert_ptr_equal(db_winner(records, 4), &records[2]);

    records[2] = dated(records[2], 100, true);
    records[3] = dated(timed("A=3", 8.9), 200, false);
    assert_ptr_equal(db_winner(records, 4), &records[3]);
    records[3].measured.time_ms.spread = 0.2;
    assert_ptr_equal(db_winner(records, 4), &records[2]);
    records[3] = dated(timed("A=3", 1), 50, false);
    assert_ptr_equal(db_winner(records, 4), &records[2]);
    records[3].measured_at = 200;
    records[3].measured.samples = 4;
    assert_ptr_equal(db_winner(records, 4), &records[2]);
}

static void assert_refused(const char *path, const char *words) {
    text before = {0};
    text after = {0};
    assert_ok(file_read(path, SIZE_MAX, &before));
    hone_db *db = NULL;
    const hone_status status = hone_db_open(path, &db);
    assert_fails(status == HONE_OK ? db_check_writable(db) : status, HONE_ERROR_DATABASE, words);
    assert_contains(hone_error_message(), path);
    hone_db_release(db);
    assert_ok(file_read(path, SIZE_MAX, &after));
    assert_int_equal(before.length, after.length);
    assert_memory_equal(before.data, after.data, before.length);
    text_free(&before);
    text_free(&after);
}

static void make_db(const char *path) {
    hone_db *db = open_db(path);
    const db_series series = series_at("64");
    STORE(db, &series, timed("A=1", 1));
    hone_db_release(db);
}

static void leaves_bad_files_alone(void **state) {
    (void)state;
    write_file("byte.db", "x");
    assert_refused("byte.db", "not a Hone database");
    char prose[2000] = {0};
    write_file("prose.db", memset(prose, 'x', sizeof prose - 1));
    assert_refused("prose.db", "not a Hone database");
    run_sql("foreign.db", "CREATE TABLE photos(name)");
    assert_refused("foreign.db", "not a Hone database");
    make_db("newer.db");
    run_sql("newer.db", "PRAGMA user_version = 999");
    assert_refused("newer.db", "newer format");
    make_db("cut.db");
    assert_int_equal(truncate("cut.db", 10000), 0);
    assert_refused("cut.db", "damaged");
    make_db("scribbled.db");
    const int file = open("scribbled.db", O_WRONLY);
    assert_int_equal(pwrite(file, prose, 100, 4096), 100);
    close(file);
    assert_refused("scribbled.db", "damaged");
}

static void reports_a_lock(void **state) {
    (void)state;
    make_db("locked.db");
    hone_db *db = open_db("locked.db");
    db->patience_s = 0.02;
    sqlite3 *holder = hold_lock("locked.db");
    const db_series series = series_at("64");
    const db_record record = timed("A=2", 2);
    assert_fails(db_store(db, &series, &record, 1), HONE_ERROR_DATABASE, "is locked");
    assert_fails(db_visit_series(db, &series, describe, NULL), HONE_ERROR_DATABASE, "is locked");
    sqlite3_close(holder);
    STORE(db, &series, record);
    assert_holds(db, &series, "A=1 ok 1;A=2 ok 2;");
    hone_db_release(db);
}

static void survives_a_full_disk(void **state) {
    (void)state;
    make_db("full.db");
    hone_db *db = open_db("full.db");
    const db_series series = series_at("64");
    static char log[400000];
    db_record records[] = {timed("A=2", 2), failed("A=3", HONE_OUTCOME_COMPILE)};
    records[1].log = memset(log, 'x', sizeof log - 1);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, usual.rlim_max}), 0);
    const hone_status status = db_store(db, &series, records, 2);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, HONE_ERROR_DATABASE, "cannot write");
    assert_holds(db, &series, "A=1 ok 1;");
    hone_db_release(db);
}

static void reads_without_a_usable_home(void **state) {
    (void)state;
    write_file("plain", "a file where a folder should be");
    char *home = getcwd(NULL, 0);
    assert_non_null(home);
    const char *const homes[] = {"", "plain"};
    const char *const causes[] = {"HONE_DB", "Not a directory"};
    for (size_t i = 0; i < 2; i++) {
        setenv("HOME", homes[i], 1);
        hone_db *db = open_db(NULL);
        const db_series series = series_at("64");
        assert_holds(db, &series, "");
        assert_fails(db_check_writable(db), HONE_ERROR_DATABASE, causes[i]);
        hone_db_release(db);
    }
    setenv("HOME", home, 1);
    free(home);
}

static hone_status note_default(const db_series *series, const db_record *record, void *found) {
    (void)series;
    text_append(found, record->is_default ? record->config : "-");
    return HONE_OK;
}

static void keeps_the_mark_of_a_correct_default(void **state) {
    (void)state;
    db_record records[] = {timed("A=1", 2), timed("A=2", 1), failed("A=3", HONE_OUTCOME_WRONG)};
    records[2].sketch = "0:0 1.5";
    record_mark_default(&records[0], "A=1");
    record_mark_default(&records[1], "A=1");
    record_mark_default(&records[2], "A=3");
    assert_string_equal(records[2].sketch, "0:0 1.5");
    hone_db *db = open_db("marked.db");
    const db_series series = series_at("64");
    assert_ok(db_store(db, &series, records, 3));
    text found = {0};
    assert_ok(db_visit_series(db, &series, note_default, &found));
    assert_string_equal(text_string(&found), "A=1--");
    text_free(&found);
    hone_db_release(db);
}

static hone_status check_unpacked(const db_series *series, const db_record *record, void *count) {
    const bool is_sweep = strcmp(series->kernel, "k:batch") == 0;
    assert_string_equal(record->sweep ? record->sweep : "none", is_sweep ? "{}" : "none");
    assert_string_equal(record->log, record->outcome == HONE_OUTCOME_OK ? "" : "{}");
    assert_int_equal(record->is_default, strcmp(record->config, "A=1") == 0);
    assert_string_equal(record->sketch, record->outcome == HONE_OUTCOME_OK ? "" : "default");
    ++*(int *)count;
    return HONE_OK;
}

static void defaults_and_sweeps_have_fields_of_their_own(void **state) {
    (void)state;
    static const char lines[] =
        "#hone-tunings 1\n"
        "k\t\tD\t\t\t\t\t\t\t\t\twarm\tA=1\tok\ttime_ms=1.5\tposition=1\tsketch=default\n"
        "k\t\tD\t\t\t\t\t\t\t\t\twarm\tA=2\twrong\tposition=2\tlog={}\tsketch=default\n"
        "k:batch\t\tD\t\t\t\t\t\t\t\t\twarm\tbatch_peak=8\tok\tlog={}\n";
    int count = 0;
    assert_ok(tunings_read("lines", lines, strlen(lines), NULL, check_unpacked, &count));
    write_file("packed.txt", lines);
    assert_int_equal(run_hone("db import packed.txt --db packed.db").status, 0);
    hone_db *db = open_db("packed.db");
    assert_ok(db_visit_kernel(db, "k", check_unpacked, &count));
    assert_ok(db_visit_kernel(db, "k:batch", check_unpacked, &count));
    assert_int_equal(count, 6);
    assert_string_equal(run_hone("db export --db packed.db").out, lines);
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creates_the_file_at_the_first_write),
        cmocka_unit_test(keeps_series_apart_and_tries_in_order),
        cmocka_unit_test(replaces_only_with_better_evidence),
        cmocka_unit_test(picks_the_winner),
        cmocka_unit_test(keeps_the_mark_of_a_correct_default),
        cmocka_unit_test(defaults_and_sweeps_have_fields_of_their_own),
        cmocka_unit_test(leaves_bad_files_alone),
        cmocka_unit_test(reports_a_lock),
        cmocka_unit_test(survives_a_full_disk),
        cmocka_unit_test(reads_without_a_usable_home),
    };
    return RUN_TESTS(tests);
}
