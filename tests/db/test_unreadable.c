/* Applications compute without a database that is locked or unreadable. */
#include "db/fixtures.h"
#include "support/fixture.h"

#include <hone/hone.h>
#include <hone/kdf.h>
#include <string.h>
#include <unistd.h>

static int warnings;
static char warning[1024];

static void note_warning(hone_log_level level, const char *message, void *context) {
    (void)context;
    if (level == HONE_LOG_WARNING && strstr(message, "without the stored results")) {
        warnings++;
        snprintf(warning, sizeof warning, "%s", message);
    }
}

static const hone_device *cpu(void) {
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    return device;
}

/* The stored winner is MODE=1, and the default is MODE=0. */
static hone_problem *tune_into(const char *path) {
    write_fixture("");
    hone_problem *problem = NULL;
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    db_series series = imported(hone_device_name(cpu()), "", "");
    unlink(path);
    hone_db *db = open_db(path);
    import_winner(db, series, "MODE=1,WG=16");
    hone_db_release(db);
    warnings = 0;
    return problem;
}

static int64_t prepared_mode(hone_db *db, const hone_problem *problem, int64_t size) {
    hone_queue *queue = NULL;
    hone_plan *plan = NULL;
    int64_t mode = -1;
    assert_ok(hone_queue_create(cpu(), &queue));
    assert_ok(hone_prepare(db, problem, queue, &size, 1, &plan));
    assert_ok(hone_config_integer(hone_plan_config(plan), "MODE", &mode));
    hone_plan_release(plan);
    hone_queue_release(queue);
    return mode;
}

static void a_locked_database_is_passed_over_until_it_is_free(void **state) {
    (void)state;
    hone_problem *problem = tune_into("locked.db");
    sqlite3 *holder = hold_lock("locked.db");
    hone_db *db = open_db("locked.db");
    assert_int_equal(prepared_mode(db, problem, 64), 0);
    assert_int_equal(prepared_mode(db, problem, 128), 0);
    assert_int_equal(warnings, 1);
    assert_contains(warning, "is locked");
    sqlite3_close(holder);
    assert_int_equal(prepared_mode(db, problem, 256), 1);
    assert_int_equal(prepared_mode(db, problem, 64), 0);
    hone_db_refresh(db);
    assert_int_equal(prepared_mode(db, problem, 64), 1);
    hone_db_release(db);
    hone_problem_release(problem);
}

static void any_unreadable_default_database_is_passed_over(void **state) {
    (void)state;
    setenv("HONE_DB", "default.db", 1);
    static const char *const spoilers[] = {
        "truncate -s 20000 default.db",
        "dd if=/dev/zero of=default.db bs=4096 seek=1 count=8 conv=notrunc",
        "cp fixture.cl default.db",
        "sh -c \"printf '\\177' | dd of=default.db bs=1 seek=63 conv=notrunc\"", /* a newer format
                                                                                  */
    };
    for (size_t i = 0; i < sizeof spoilers / sizeof *spoilers; i++) {
        hone_problem *problem = tune_into("default.db");
        assert_int_equal(i == 0 ? 1 : prepared_mode(NULL, problem, 64), 1);
        assert_int_equal(run_shell("%s", spoilers[i]).status, 0);
        assert_int_equal(run_shell("sh -c 'cp default.db new.db && mv new.db default.db'").status,
                         0);
        assert_int_equal(prepared_mode(NULL, problem, 128), 0);
        assert_int_equal(warnings, 1);
        assert_int_equal(run_hone("lookup p.json").status, 1);
        hone_problem_release(problem);
    }
}

static void the_kdf_does_without_it(void **state) {
    (void)state;
    write_file("bad.db", "");
    hone_db *db = open_db("bad.db");
    write_file("bad.db", "not a database");

    hone_pbkdf2 *kdf = NULL;
    assert_ok(hone_pbkdf2_create(db, cpu(), HONE_KDF_SHA1, &kdf));
    hone_pbkdf2_release(kdf);
    hone_db_release(db);
}

int main(void) {
    hone_set_log_handler(note_warning, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_locked_database_is_passed_over_until_it_is_free),
        cmocka_unit_test(any_unreadable_default_database_is_passed_over),
        cmocka_unit_test(the_kdf_does_without_it),
    };
    return RUN_TESTS(tests);
}
