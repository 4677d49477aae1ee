/* Slow readers and long imports leave room for other writers. */
#include "db/fixtures.h"

#include "db/handle.h"
#include "db/prune.h"

#include <string.h>

enum {
    LONG_SERIES = IMPORT_STEP_RECORDS + 1000
};

static hone_status count_records(const db_series *series, const db_record *records, size_t count,
                                 void *total) {
    (void)series;
    (void)records;
    *(size_t *)total += count;
    return HONE_OK;
}

static size_t records_of(hone_db *db, const char *kernel) {
    size_t total = 0;
    assert_ok(db_visit_all(db, kernel, count_records, &total));
    return total;
}

/* It fails rather than waits. */
static hone_db *open_impatient(const char *path) {
    hone_db *db = open_db(path);
    db->patience_s = 0.001;
    return db;
}

typedef struct reading {
    hone_db *writer;
    size_t seen;
} reading;

static hone_status prune_meanwhile(const db_series *series, const db_record *records, size_t count,
                                   void *context) {
    reading *job = context;
    assert_ok(db_prune(job->writer, &(db_filter){0}, false, false, &(db_prune_counts){0}));
    return count_records(series, records, count, &job->seen);
}

static void a_reader_sees_one_moment_and_holds_no_lock(void **state) {
    (void)state;
    hone_db *reader = open_db("read.db");
    reading job = {open_impatient("read.db"), 0};
    const char *const sizes[] = {"1", "2", "3"};
    for (size_t i = 0; i < 3; i++) {
        const db_series series = series_at(sizes[i]);
        STORE(job.writer, &series, timed("A=1", 1), timed("A=2", 2));
    }
    assert_ok(db_visit_all(reader, NULL, prune_meanwhile, &job));
    assert_int_equal(job.seen, 6);
    assert_int_equal(records_of(reader, NULL), 0);
    hone_db_release(reader);
    hone_db_release(job.writer);
}

/* A series with no size, which the long one supersedes, comes before it, and one with the long
 * one's first configuration after. */
static db_import *long_import(void) {
    db_import *import = NULL;
    assert_ok(db_import_create(&import));
    db_series series = imported("D", "", "");
    assert_ok(db_import_add(&series, (db_record[]){timed("A=0", 1)}, import));
    series.size = size_of("64");
    for (int i = 1; i <= LONG_SERIES; i++) {
        char config[32];
        snprintf(config, sizeof config, "A=%d", i);
        assert_ok(db_import_add(&series, (db_record[]){timed(config, i)}, import));
    }
    series.kernel = "last";
    assert_ok(db_import_add(&series, (db_record[]){timed("A=1", 1)}, import));
    return import;
}

typedef struct rival {
    hone_db *db;
    int turns;
    void (*act)(struct rival *self);
    sqlite3 *holder;
} rival;

static int before_statement(unsigned event, void *context, void *statement, void *sql) {
    (void)event;
    (void)statement;
    rival *other = context;
    if (strcmp(sql, "BEGIN IMMEDIATE") == 0) {
        other->turns++;
        other->act(other);
    }
    return 0;
}

/* The rival acts before each of the import's transactions. */
static hone_db *open_with_rival(const char *path, rival *other) {
    other->db = open_impatient(path);
    hone_db *db = open_impatient(path);
    db_series older = imported("D", "", "");
    older.size = size_of("64");
    import_winner(db, older, "OLD=1");
    sqlite3_trace_v2(db->user.sqlite, SQLITE_TRACE_STMT, before_statement, other);
    return db;
}

static void store_one(rival *self) {
    db_series series = series_at("");
    series.kernel = "rival";
    series.size = (shape){1, {self->turns}};
    STORE(self->db, &series, timed("B=1", 1));
}

static void others_write_during_a_long_import(void **state) {
    (void)state;
    rival other = {.act = store_one};
    hone_db *db = open_with_rival("long.db", &other);
    db_import *import = long_import();
    db_import_counts counts;
    assert_ok(db_import_commit(import, db, true, &counts));
    assert_true(other.turns >= 3);
    assert_int_equal(records_of(db, "rival"), other.turns);
    assert_int_equal(records_of(db, "scale"), LONG_SERIES + 1);
    assert_int_equal(counts.added, LONG_SERIES + 2);
    assert_int_equal(counts.removed, 1);
    db_import_release(import);
    hone_db_release(db);
    hone_db_release(other.db);
}

static void prune_late(rival *self) {
    if (self->turns == 3) {
        assert_ok(db_prune(self->db, &(db_filter){0}, false, false, &(db_prune_counts){0}));
    }
}

static void a_prune_between_steps_mixes_nothing_up(void **state) {
    (void)state;
    rival other = {.act = prune_late};
    hone_db *db = open_with_rival("pruned.db", &other);
    db_import *import = long_import();
    assert_ok(db_import_commit(import, db, false, &(db_import_counts){0}));
    db_series last = imported("D", "", "");
    last.kernel = "last";
    assert_contains(ask(db, &last), "A=1 device");
    assert_int_equal(records_of(db, "scale"), LONG_SERIES - IMPORT_STEP_RECORDS);
    db_import_release(import);
    hone_db_release(db);
    hone_db_release(other.db);
}

static void lock_early(rival *self) {
    self->holder = self->turns == 2 ? hold_lock("broken.db") : NULL;
}

static void an_import_that_is_broken_off_says_so_and_can_be_repeated(void **state) {
    (void)state;
    rival other = {.act = lock_early};
    hone_db *db = open_with_rival("broken.db", &other);
    db_import *import = long_import();
    db_import_counts counts;
    assert_fails(db_import_commit(import, db, true, &counts), HONE_ERROR_DATABASE,
                 "1 records are stored, and doing it again adds the rest");
    sqlite3_close(other.holder);
    /* What it replaces goes only together with what takes its place. */
    assert_int_equal(records_of(db, "scale"), 2);
    assert_ok(db_import_commit(import, db, true, &counts));
    assert_int_equal(records_of(db, NULL), LONG_SERIES + 2);
    db_import_release(import);
    hone_db_release(db);
    hone_db_release(other.db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_sees_one_moment_and_holds_no_lock),
        cmocka_unit_test(others_write_during_a_long_import),
        cmocka_unit_test(a_prune_between_steps_mixes_nothing_up),
        cmocka_unit_test(an_import_that_is_broken_off_says_so_and_can_be_repeated),
    };
    return RUN_TESTS(tests);
}
