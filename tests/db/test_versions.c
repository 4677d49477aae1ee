/* Databases of every format version keep opening. Version N is recorded as versionN.sql, a dump by
 * the sqlite3 program, and versionN.txt, its export. */
#include "db/fixtures.h"

#include "base/text.h"
#include "db/schema.h"

#include <unistd.h>

static char *read_recording(int version, const char *extension) {
    char *path = string_format(SOURCE_DIR "/tests/db/version%d.%s", version, extension);
    if (access(path, R_OK) != 0) {
        fail_msg("record a database of format version %d in %s", version, path);
    }
    char *content = read_file(path);
    free(path);
    return content;
}

static void restore(int version, const char *path) {
    char *sql = read_recording(version, "sql");
    unlink(path);
    run_sql(path, sql);
    free(sql);
}

/* The first column of the first row. */
static char *first_value(const char *path, const char *sql) {
    sqlite3 *file = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open(path, &file), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(file, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    char *answer = string_format("%s", sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    sqlite3_close(file);
    return answer;
}

static void assert_same_tables(const char *path, const char *other) {
    static const char sql[] = "SELECT (SELECT * FROM pragma_user_version) || group_concat(sql) "
                              "FROM (SELECT sql FROM sqlite_master ORDER BY name)";
    char *tables = first_value(path, sql), *others = first_value(other, sql);
    assert_string_equal(tables, others);
    free(tables);
    free(others);
}

static void add_a_record(const char *path) {
    write_file("new.csv", "kernel,device,params\nnew,Device,A=1\n");
    assert_int_equal(run_hone("db import new.csv --db %s", path).status, 0);
}

static void each_version_opens_whole_and_migrates(void **state) {
    (void)state;
    add_a_record("fresh.db");
    for (int version = 1; version <= SCHEMA_VERSION; version++) {
        char *records = read_recording(version, "txt");
        restore(version, "old.db");
        char *stated = first_value("old.db", "PRAGMA user_version");
        assert_int_equal(strtol(stated, NULL, 10), version);
        assert_string_equal(run_hone("db export --db old.db").out, records);

        add_a_record("old.db");
        assert_same_tables("old.db", "fresh.db");
        assert_int_equal(run_hone("db prune --kernel new --db old.db").status, 0);
        assert_string_equal(run_hone("db export --db old.db").out, records);
        free(stated);
        free(records);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_opens_whole_and_migrates),
    };
    return RUN_TESTS(tests);
}
