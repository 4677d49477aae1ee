/* What `hone db salvage` recovers from damaged files. */
#include "db/fixtures.h"

#include "base/file.h"
#include "base/random.h"
#include "base/string_set.h"
#include "db/prune.h"
#include "db/salvage.h"

#include <string.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    CONFIGS = 300,
    RECORDS = 2 * CONFIGS,
    MOST_ON_A_PAGE = 130
};

static text whole;          /* the undamaged file */
static string_set original; /* its records, as describe spells them */

static void describe(const db_series *series, const db_record *record, text *out) {
    text_clear(out);
    text_format(out, "%s %s %d %s %s %a", series->kernel, series->device.name,
                (int)series->size.extent[0], record->config, outcome_name(record->outcome),
                record->measured.time_ms.median);
}

static hone_status remember(const db_series *series, const db_record *records, size_t count,
                            void *set) {
    text line = {0};
    for (size_t i = 0; i < count; i++) {
        describe(series, &records[i], &line);
        assert_ok(string_set_add(set, text_string(&line), NULL));
    }
    text_free(&line);
    return HONE_OK;
}

/* With long logs that overflow their pages, and free pages that hold a pruned kernel's rows. */
static int make_database(void **state) {
    enter_scratch(state);
    hone_db *db = open_db("whole.db");
    static char configs[CONFIGS][48];
    static char log[6000];
    static db_record records[CONFIGS];
    const char *const kernels[] = {"first", "second", "pruned"};
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < CONFIGS; i++) {
            snprintf(configs[i], sizeof configs[i], "A_LONG_NAME=%d,B=%d", i, k == 2);
            records[i] = i % 10 ? timed(configs[i], 0.25 + i * (k + 0.1))
                                : failed(configs[i], HONE_OUTCOME_WRONG);
        }
        records[150].log = memset(log, 'x', sizeof log - 1);
        db_series series = series_at("6402");
        series.kernel = kernels[k];
        assert_ok(db_store(db, &series, records, CONFIGS));
    }
    assert_ok(db_prune(db, &(db_filter){.kernel = "pruned"}, false, false, &(db_prune_counts){0}));
    assert_ok(db_visit_all(db, NULL, remember, &original));
    hone_db_release(db);
    assert_ok(file_read("whole.db", SIZE_MAX, &whole));
    assert_int_equal(original.count, RECORDS);
    return 0;
}

static int free_database(void **state) {
    text_free(&whole);
    string_set_free(&original);
    return leave_scratch(state);
}

static void write_damaged(size_t length, size_t offset, size_t bytes, random_state *noise) {
    char *copy = malloc(whole.length);
    assert_non_null(copy);
    memcpy(copy, whole.data, whole.length);
    for (size_t i = offset; i < offset + bytes; i++) {
        copy[i] = (char)(noise ? random_below(noise, 256) : 0);
    }
    assert_ok(file_replace("bad.db", copy, length));
    free(copy);
}

typedef struct harvest {
    size_t records, wrong;
} harvest;

/* Whatever comes back must have been stored so. */
static harvest salvage_file(void) {
    db_import *import = NULL;
    hone_db *db = NULL;
    db_salvage_counts counts;
    string_set found = {0};
    assert_ok(db_import_create(&import));
    assert_ok(db_open_in_memory(&db));
    assert_ok(db_salvage("bad.db", import, &counts));
    assert_ok(db_import_commit(import, db, false, &(db_import_counts){0}));
    assert_ok(db_visit_all(db, NULL, remember, &found));
    harvest got = {found.count, 0};
    for (size_t i = 0; i < found.count; i++) {
        if (!string_set_has(&original, found.strings[i])) {
            fail_msg("made up: %s", found.strings[i]);
        }
        got.wrong += strstr(found.strings[i], " wrong ") != NULL;
    }
    assert_int_equal(counts.recovered, found.count);
    assert_true(found.count == RECORDS || counts.damaged_pages + counts.unusable > 0);
    string_set_free(&found);
    hone_db_release(db);
    db_import_release(import);
    return got;
}

static void any_one_page_costs_only_the_records_on_it(void **state) {
    (void)state;
    size_t lost = 0;
    random_state noise = {1};
    for (size_t at = 0; at < whole.length; at += PAGE) {
        write_damaged(whole.length, at, PAGE, at / PAGE % 2 ? &noise : NULL);
        const harvest got = salvage_file();
        assert_in_range(got.records, RECORDS - MOST_ON_A_PAGE, RECORDS);
        assert_int_equal(got.wrong, RECORDS / 10);
        lost += RECORDS - got.records;
    }
    /* Each correct record is on one page, and is lost with that one alone. */
    assert_int_equal(lost, RECORDS - RECORDS / 10);
}

static void a_bad_sector_makes_nothing_up(void **state) {
    (void)state;
    random_state noise = {2};
    for (int round = 0; round < 40; round++) {
        const size_t sector = random_below(&noise, whole.length / 512);
        write_damaged(whole.length, sector * 512, 512, round % 2 ? &noise : NULL);
        const harvest got = salvage_file();
        assert_in_range(got.records, RECORDS - MOST_ON_A_PAGE, RECORDS);
        assert_int_equal(got.wrong, RECORDS / 10);
    }
}

/* Each copy of the bytes in turn gets another last digit. */
static void change_each_copy(const char *bytes, size_t lost) {
    size_t copies = 0;
    const size_t length = strlen(bytes);
    for (char *at = whole.data;
         (at = memmem(at, (size_t)(whole.data + whole.length - at), bytes, length)); at++) {
        at[length - 1] ^= 4;
        write_damaged(whole.length, 0, 0, NULL);
        at[length - 1] ^= 4;
        const size_t records = salvage_file().records;
        assert_true(records == RECORDS || records == RECORDS - lost); /* some copies are unused */
        copies += records < RECORDS;
    }
    assert_true(copies >= 2);
}

static void a_changed_digit_makes_nothing_up(void **state) {
    (void)state;
    change_each_copy("A_LONG_NAME=123,B=0", 2);
    change_each_copy("6402", CONFIGS);
}

static void a_cut_file_gives_what_is_before_the_cut(void **state) {
    (void)state;
    write_damaged(whole.length / 4 * 3 + 1000, 0, 0, NULL);
    assert_in_range(salvage_file().records, CONFIGS / 2, RECORDS - 1);
}

static void every_field_of_the_first_format_comes_back(void **state) {
    (void)state;
    char *script = read_file(SOURCE_DIR "/tests/db/version1.sql");
    run_sql("first.db", script);
    free(script);
    char *before = strdup(run_hone("db export --db first.db").out);
    assert_int_equal(run_shell("dd if=/dev/zero of=first.db bs=4096 count=1 conv=notrunc").status,
                     0);
    assert_contains(run_hone("db export --db first.db").err, "hone db salvage");
    assert_int_equal(run_hone("db salvage first.db --db saved.db").status, 0);
    assert_string_equal(run_hone("db export --db saved.db").out, before);
    free(before);
}

static void the_command_says_what_it_cannot_do(void **state) {
    (void)state;
    write_damaged(whole.length - PAGE, 0, 0, NULL);
    assert_contains(run_hone("db list --db bad.db").err, "hone db salvage");
    assert_contains(run_hone("db salvage bad.db --db bad.db").err, "into itself");
    assert_contains(run_hone("db salvage missing.db").err, "cannot read");
    write_file("prose.txt", "not a database");
    assert_contains(run_hone("db salvage prose.txt").err, "may not be a Hone database");
    run_sql("foreign.db", "CREATE TABLE photos(name); INSERT INTO photos VALUES('a')");
    assert_contains(run_hone("db salvage foreign.db").err, "may not be a Hone database");
    write_damaged(whole.length, 0, 0, NULL);
    assert_int_equal(integer_at(run_hone("db salvage bad.db --json").json, "added"), RECORDS);
    run_sql("bad.db", "PRAGMA user_version = 999");
    assert_contains(run_hone("db salvage bad.db").err, "newer format");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_page_costs_only_the_records_on_it),
        cmocka_unit_test(a_bad_sector_makes_nothing_up),
        cmocka_unit_test(a_changed_digit_makes_nothing_up),
        cmocka_unit_test(a_cut_file_gives_what_is_before_the_cut),
        cmocka_unit_test(every_field_of_the_first_format_comes_back),
        cmocka_unit_test(the_command_says_what_it_cannot_do),
    };
    return cmocka_run_group_tests(tests, make_database, free_database);
}
