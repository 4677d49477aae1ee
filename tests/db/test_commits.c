/* Queued records: every commit is synced, and whoever stores does not wait for it. */
#include "db/fixtures.h"

#include "base/clock.h"
#include "db/handle.h"

#include <unistd.h>

enum {
    RECORDS = 200
};

/* A disk that counts its syncs, and holds them for as long as it is told to. */
static atomic_int syncs;
static atomic_bool disk_stalls;

static int sync_slowly(void) {
    syncs++;
    for (const double deadline = clock_seconds() + 60; disk_stalls && clock_seconds() < deadline;) {
        usleep(1000);
    }
    usleep(5000);
    return 0;
}

HONE_API int fsync(int fd) {
    (void)fd;
    return sync_slowly();
}

HONE_API int fdatasync(int fildes) {
    (void)fildes;
    return sync_slowly();
}

static hone_status queue(hone_db *db, int serial) {
    char config[32];
    snprintf(config, sizeof config, "A=%d", serial);
    const db_series series = series_at("64");
    const db_record record = timed(config, 1 + serial);
    return db_store_queued(db, &series, &record);
}

static hone_status count_in_order(const db_series *series, const db_record *record, void *count) {
    (void)series;
    assert_true(record->measured.time_ms.median == ++*(int *)count);
    return HONE_OK;
}

static int stored(hone_db *db) {
    const db_series series = series_at("64");
    int count = 0;
    assert_ok(db_visit_series(db, &series, count_in_order, &count));
    return count;
}

static int stored_in(const char *path) {
    hone_db *db = open_db(path);
    const int count = stored(db);
    hone_db_release(db);
    return count;
}

static void a_slow_disk_is_synced_at_every_commit(void **state) {
    (void)state;
    hone_db *db = open_db("slow.db");
    const db_series series = series_at("64");
    for (int i = 0; i < 12; i++) {
        syncs = 0;
        STORE(db, &series, timed("A=1", 1 + i));
        assert_true(syncs >= 2); /* the journal and the file */
    }
    hone_db_release(db);
}

static void records_gather_while_the_disk_stalls(void **state) {
    (void)state;
    hone_db *db = open_db("grouped.db");
    syncs = 0;
    disk_stalls = true;
    for (int i = 0; i < RECORDS; i++) {
        assert_ok(queue(db, i));
    }
    assert_true(syncs <= 1);
    disk_stalls = false;
    assert_ok(db_flush(db));
    assert_in_range(syncs, 2, 10); /* two commits */
    assert_int_equal(stored_in("grouped.db"), RECORDS);
    hone_db_release(db);
}

static void the_last_record_needs_no_later_call(void **state) {
    (void)state;
    hone_db *db = open_db("idle.db");
    for (int i = 0; i < 3; i++) {
        assert_ok(queue(db, i));
        for (const double deadline = clock_seconds() + 60; stored_in("idle.db") <= i;) {
            assert_true(clock_seconds() < deadline);
            usleep(1000);
        }
    }
    hone_db_release(db);
}

static void the_handle_sees_what_it_queued(void **state) {
    (void)state;
    hone_db *db = open_db("own.db");
    for (int i = 0; i < 6; i++) {
        assert_ok(queue(db, i));
        assert_true(i % 3 != 1 || stored(db) == i + 1);
    }
    hone_db_release(db);
    assert_int_equal(stored_in("own.db"), 6);
}

static void a_failed_commit_is_reported_and_kept(void **state) {
    (void)state;
    hone_db *db = open_db("locked.db");
    assert_ok(queue(db, 0));
    assert_ok(db_flush(db));
    commit_queue_join(&db->queue);
    db->patience_s = 0.02;
    sqlite3 *holder = hold_lock("locked.db");
    assert_ok(queue(db, 1));
    assert_fails(db_flush(db), HONE_ERROR_DATABASE, "is locked");
    assert_fails(queue(db, 2), HONE_ERROR_DATABASE, "is locked");
    sqlite3_close(holder);
    assert_ok(queue(db, 3));
    assert_ok(db_flush(db));
    assert_int_equal(stored_in("locked.db"), 4);
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_disk_is_synced_at_every_commit),
        cmocka_unit_test(records_gather_while_the_disk_stalls),
        cmocka_unit_test(the_last_record_needs_no_later_call),
        cmocka_unit_test(the_handle_sees_what_it_queued),
        cmocka_unit_test(a_failed_commit_is_reported_and_kept),
    };
    return RUN_TESTS(tests);
}
