#include "db/fixtures.h"

#include "base/array.h"
#include "base/random.h"
#include "db/prune.h"
#include "db/size_distance.h"

#include <string.h>

static db_series on(const char *name, const char *vendor, const char *architecture) {
    db_series series = series_at("64");
    series.device = gpu(name, vendor, architecture);
    return series;
}

static void store_one(hone_db *db, db_series series, db_record record) {
    STORE(db, &series, record);
}

static void normalises_names(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"NVIDIA GeForce RTX 2070 SUPER", "NVIDIA Corporation", "geforce rtx 2070 super", "nvidia"},
        {" Intel(R) Arc(TM)  A770 ", "Intel(R) Corporation", "intel arc a770", "intel"},
        {"Intel\xc2\xae Arc\xe2\x84\xa2 A770", "", "intel arc a770", "intel"},
        {"pthread-skylake-avx512-Intel(R) Core(TM) i5-4570", "GenuineIntel", "intel core i5-4570",
         "intel"},
        {"cpu-znver3-AMD Ryzen 9", "AuthenticAMD", "ryzen 9", "amd"},
        {"pthread-cortex-a72", "ARM", "cortex-a72", "arm"},
        {"gfx90a", "Advanced Micro Devices, Inc.", "gfx90a", "amd"},
        {"Tesla K20m", "", "tesla k20m", "nvidia"},
        {"Charm 9", "Harmony Ltd", "charm 9", "harmony ltd"},
        {"default", "default", "", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        device_keys keys;
        device_keys_make(
            &(device_identity){cases[i][0], cases[i][1], "GPU", "gfx906:xnack-", "", ""}, &keys);
        assert_string_equal(keys.name, cases[i][2]);
        assert_string_equal(keys.vendor, cases[i][3]);
        assert_string_equal(keys.type, "gpu");
        assert_string_equal(keys.architecture, "gfx906");
    }
}

static void prefers_the_exact_spelling_and_the_architecture(void **state) {
    (void)state;
    hone_db *db = open_db("spelling.db");
    import_winner(db, imported("NVIDIA RTX Super", "NVIDIA", "SM7.5"), "A=1");
    import_winner(db, imported("NVIDIA RTX SUPER", "NVIDIA", "SM7.5"), "A=2");
    import_winner(db, imported("Adreno(TM)", "QUALCOMM", "640"), "A=3");
    import_winner(db, imported("Adreno(TM)", "QUALCOMM", "650"), "A=4");
    assert_answer(db, imported("NVIDIA RTX Super", "", ""), "A=1 device stale");
    assert_answer(db, imported("NVIDIA RTX SUPER", "", ""), "A=2 device stale");
    assert_answer(db, imported("rtx super", "NVIDIA Corporation", ""), "A=2 device stale");
    assert_answer(db, imported("Adreno(TM)", "QUALCOMM", "650"), "A=4 device stale");
    assert_answer(db, imported("Adreno(TM)", "QUALCOMM", "999"), "A=3 vendor stale");
    hone_db_release(db);
}

static void takes_the_nearest_size(void **state) {
    (void)state;
    hone_db *db = open_db("sizes.db");
    store_one(db, series_at("100"), timed("A=1", 1));
    store_one(db, series_at("1000000"), timed("A=2", 1));
    assert_answer(db, series_at("100"), "A=1 device");
    assert_answer(db, series_at("1000001"), "A=2 device near");
    assert_answer(db, series_at("20000"), "A=2 device near");
    assert_answer(db, series_at("10000"), "A=2 device near");
    assert_answer(db, series_at("9999"), "A=1 device near");
    assert_answer(db, series_at("0"), "A=1 device near");
    assert_answer(db, series_at(""), "A=2 device near");
    assert_answer(db, series_at("10x10"), "A=1 device near");
    store_one(db, series_at("4096x16"), timed("A=3", 1));
    store_one(db, series_at("16x4096"), timed("A=4", 1));
    assert_answer(db, series_at("32x2048"), "A=4 device near");
    hone_db_release(db);
}

static void finds_the_size_that_a_full_scan_would(void **state) {
    (void)state;
    enum {
        SIZES = 150
    };
    hone_db *db = open_db("scan.db");
    random_state random = {7};
    shape sizes[2 * SIZES];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sizes[i] = (shape){.rank = 3};
        for (size_t axis = 0; axis < 3; axis++) {
            sizes[i].extent[axis] = (int64_t)random_below(&random, 2U << random_below(&random, 20));
        }
    }
    db_import *import = NULL;
    assert_ok(db_import_create(&import));
    db_series series = series_at("");
    for (size_t i = 0; i < SIZES; i++) {
        char config[32];
        snprintf(config, sizeof config, "A=%zu", i);
        series.size = sizes[i];
        series.fingerprint = i % 2 ? "old" : "source";
        assert_ok(db_import_add(&series, (db_record[]){timed(config, 1)}, import));
    }
    assert_ok(db_import_commit(import, db, false, &(db_import_counts){0}));
    series.fingerprint = "source";
    for (size_t asked = SIZES / 2; asked < COUNT_OF(sizes); asked++) {
        series.size = sizes[asked];
        const size_t found = strtoul(ask(db, &series) + 2, NULL, 10);
        for (size_t i = 0; i < SIZES; i++) {
            assert_true(size_distance(&series.size, &sizes[found], found % 2) <=
                        size_distance(&series.size, &sizes[i], i % 2));
        }
    }
    db_import_release(import);
    hone_db_release(db);
}

static void weighs_freshness_against_size(void **state) {
    (void)state;
    hone_db *db = open_db("fresh.db");
    db_series old = series_at("1000");
    old.fingerprint = "old";
    store_one(db, old, timed("A=1", 1));
    store_one(db, series_at("1500"), timed("A=2", 9));
    assert_answer(db, series_at("1000"), "A=1 device stale");
    assert_answer(db, series_at("1001"), "A=2 device near");
    store_one(db, series_at("1000"), timed("A=3", 9));
    store_one(db, old, timed("A=1", 1));
    assert_answer(db, series_at("1000"), "A=3 device");

    db_series asked = series_at("1000");
    asked.fingerprint = "";
    assert_answer(db, asked, "A=1 device");
    asked = series_at("1000");
    asked.device.driver = "2.0";
    assert_answer(db, asked, "A=3 device stale");
    asked.device = (device_identity){"NVIDIA GeForce X", "NVIDIA", "gpu", "SM9.0", "cuda", "13"};
    assert_answer(db, asked, "A=3 device stale");
    store_one(db, asked, timed("A=4", 1));
    assert_answer(db, asked, "A=4 device");
    assert_answer(db, series_at("1000"), "A=3 device");
    hone_db_release(db);
}

static void takes_the_latest_checked_series(void **state) {
    (void)state;
    hone_db *db = open_db("checks.db");
    const db_series warm = series_at("64");
    db_series cold = warm;
    db_series unchecked = warm;
    cold.cold_cache = true;
    unchecked.check = "";
    store_one(db, unchecked, timed("A=1", 1));
    assert_answer(db, warm, "A=1 device");
    store_one(db, warm, timed("A=2", 2));
    store_one(db, cold, timed("A=3", 3));
    store_one(db, unchecked, timed("A=1", 1));
    assert_answer(db, warm, "A=3 device");
    assert_ok(db_store(db, &warm, NULL, 0));
    assert_answer(db, warm, "A=2 device");
    hone_db_release(db);
}

static void never_answers_what_was_found_wrong(void **state) {
    (void)state;
    hone_db *db = open_db("wrong.db");
    const db_series loose = series_at("64");
    db_series strict = loose;
    db_series unchecked = loose;
    strict.check = "strict";
    unchecked.check = "";
    STORE(db, &loose, timed("A=1", 1), timed("A=2", 2));
    store_one(db, strict, failed("A=1", HONE_OUTCOME_WRONG));
    store_one(db, unchecked, timed("A=1", 1));
    assert_answer(db, loose, "A=2 device");
    assert_ok(db_store(db, &loose, NULL, 0));
    assert_answer(db, loose, "A=1 device");

    store_one(db, series_at("100"), failed("A=1", HONE_OUTCOME_WRONG));
    assert_answer(db, series_at("100"), "A=2 device near");
    assert_answer(db, loose, "A=2 device");
    assert_ok(db_store(db, &loose, NULL, 0));
    assert_answer(db, loose, "A=1 device");
    assert_answer(db, series_at("100"), "A=2 device near");
    assert_answer(db, series_at("65"), "A=2 device near");

    db_series cold = series_at("100");
    cold.cold_cache = true;
    store_one(db, cold, timed("A=1", 1));
    assert_answer(db, cold, "A=2 device near");
    db_series mended = series_at("100");
    mended.fingerprint = "mended";
    store_one(db, mended, timed("A=1", 1));
    assert_answer(db, mended, "A=1 device");
    hone_db_release(db);
}

static void skips_what_failed_on_this_device(void **state) {
    (void)state;
    hone_db *db = open_db("failed.db");
    const db_series other = on("Other", "NVIDIA", "SM9.0");
    STORE(db, &other, timed("A=1", 1), timed("A=2", 2));
    store_one(db, series_at("64"), failed("A=1", HONE_OUTCOME_LAUNCH));
    assert_answer(db, series_at("64"), "A=2 architecture");
    assert_answer(db, series_at("32"), "A=1 architecture near");
    hone_db_release(db);
}

static void walks_the_chain(void **state) {
    (void)state;
    hone_db *db = open_db("chain.db");
    assert_answer(db, series_at("64"), "none");
    const db_series devices[] = {on("One", "NVIDIA", "SM8.0"), on("Two", "NVIDIA", "SM9.0"),
                                 on("Three", "AMD", "gfx90a")};
    STORE(db, &devices[0], timed("A=1", 1), timed("A=2", 9), timed("A=3", 1.1), timed("A=4", 1.7));
    STORE(db, &devices[1], timed("A=1", 90), timed("A=2", 10), timed("A=3", 11), timed("A=4", 17));
    STORE(db, &devices[2], timed("A=1", 9), timed("A=2", 9), timed("A=3", 9), timed("A=4", 1));
    for (int settled = 0; settled < 2; settled++) {
        assert_answer(db, on("One", "NVIDIA", "SM8.0"), "A=1 device");
        assert_answer(db, on("New", "NVIDIA Corporation", "SM9.0"), "A=2 architecture");
        assert_answer(db, on("New", "NVIDIA Corporation", "SM12.0"), "A=3 vendor");
        assert_answer(db, on("New", "Intel", ""), "A=4 global");
        db_series processor = on("New", "NVIDIA", "");
        processor.device.type = "cpu";
        processor.size = size_of("65");
        assert_answer(db, processor, "A=4 global near");
        assert_ok(db_settle(db));
    }

    db_series elsewhere = on("Four", "ARM", "");
    elsewhere.size = size_of("7");
    store_one(db, elsewhere, failed("A=3", HONE_OUTCOME_WRONG));
    assert_answer(db, on("New", "NVIDIA", ""), "A=4 vendor");
    db_prune_counts counts;
    assert_ok(db_prune(db, &(db_filter){.device = "four"}, false, false, &counts));
    assert_ok(db_prune(db, &(db_filter){.device = "Three"}, false, false, &counts));
    assert_int_equal(counts.records, 4);
    assert_answer(db, on("Three", "AMD", "gfx90a"), "A=3 global");
    hone_db_release(db);
}

static void lets_other_vendors_settle_a_close_call(void **state) {
    (void)state;
    hone_db *db = open_db("close.db");
    const db_series devices[] = {on("One", "X", "Z"), on("Two", "Y", "")};
    STORE(db, &devices[0], timed("A=1", 1), timed("A=2", 1.1), timed("A=3", 9));
    assert_ok(db_settle(db));
    assert_answer(db, on("New", "X", ""), "A=1 vendor");
    STORE(db, &devices[1], timed("A=1", 9), timed("A=2", 2), timed("A=3", 1));
    for (int settled = 0; settled < 2; settled++) {
        assert_answer(db, on("New", "X", "Z"), "A=1 architecture");
        assert_answer(db, on("New", "X", ""), "A=2 vendor");
        assert_answer(db, on("New", "Y", ""), "A=3 vendor");
        assert_ok(db_settle(db));
    }
    hone_db_release(db);
}

static void finds_failures_among_very_many_sizes(void **state) {
    (void)state;
    hone_db *db = open_db("many.db");
    db_import *import = NULL;
    assert_ok(db_import_create(&import));
    db_series series = series_at("1");
    for (series.size.extent[0] = 1; series.size.extent[0] < 300; series.size.extent[0]++) {
        assert_ok(db_import_add(&series, (db_record[]){timed("A=9", 1)}, import));
    }
    assert_ok(db_import_commit(import, db, false, &(db_import_counts){0}));
    db_import_release(import);
    series = series_at("1000");
    STORE(db, &series, timed("A=1", 1), timed("A=2", 2), timed("A=3", 3), timed("A=4", 4));
    series = series_at("5000");
    STORE(db, &series, failed("A=1", HONE_OUTCOME_WRONG), failed("A=2", HONE_OUTCOME_COMPILE),
          failed("A=3", HONE_OUTCOME_CRASH));
    assert_answer(db, series_at("5000"), "A=4 device near");
    assert_answer(db, series_at("5001"), "A=3 device near");
    hone_db_release(db);
}

static void ranks_devices_that_measured_different_things(void **state) {
    (void)state;
    hone_db *db = open_db("partial.db");
    const db_series devices[] = {on("One", "X", ""), on("Two", "X", ""), on("Three", "X", "")};
    STORE(db, &devices[0], timed("A=1", 1), timed("A=8", 1.2), timed("A=9", 1.01));
    STORE(db, &devices[1], timed("A=2", 1), timed("A=8", 1.2), timed("A=9", 1.01));
    STORE(db, &devices[2], timed("A=3", 1), failed("A=9", HONE_OUTCOME_LAUNCH));
    assert_answer(db, on("New", "X", ""), "A=8 vendor");
    hone_db_release(db);
}

static void keeps_a_confirmed_winner_as_the_default(void **state) {
    (void)state;
    hone_db *db = open_db("lucky.db");
    db_record records[] = {timed("A=1", 1), timed("A=2", 2)};
    records[0].measured.samples = 1;
    records[1].confirmed = true;
    assert_ok(db_store(db, (db_series[]){series_at("64")}, records, 2));
    assert_answer(db, series_at("64"), "A=2 device");
    assert_answer(db, on("New", "X", ""), "A=2 global");
    hone_db_release(db);
}

static void makes_defaults_from_winners_alone(void **state) {
    (void)state;
    hone_db *db = open_db("winners.db");
    const db_series unknown = imported("New", "X", "Z");
    import_winner(db, imported("One", "X", ""), "A=1,B=64");
    import_winner(db, imported("Two", "X", ""), "A=64,B=1");
    import_winner(db, imported("Three", "X", ""), "A=8,B=16");
    assert_answer(db, unknown, "A=8,B=16 vendor stale");
    import_winner(db, imported("default", "X", "default"), "A=64,B=1");
    import_winner(db, imported("default", "default", "default"), "A=2,B=2");
    assert_answer(db, unknown, "A=64,B=1 vendor stale");
    assert_answer(db, imported("New", "Y", ""), "A=2,B=2 global stale");
    import_winner(db, imported("", "X", "Z"), "A=3,B=3");
    assert_answer(db, unknown, "A=3,B=3 architecture stale");

    db_prune_counts counts;
    assert_ok(db_prune(db, &(db_filter){.device = "One"}, false, false, &counts));
    assert_answer(db, imported("New", "X", ""), "A=64,B=1 vendor stale");
    assert_ok(db_prune(db, &(db_filter){.device = "Two"}, false, false, &counts));
    assert_answer(db, imported("New", "X", ""), "A=8,B=16 vendor stale");
    assert_answer(db, imported("New", "Y", ""), "A=2,B=2 global stale");
    hone_db_release(db);
}

static void prunes_what_is_stale(void **state) {
    (void)state;
    hone_db *db = open_db("stale.db");
    db_series old_source = series_at("1");
    db_series old_driver = series_at("2");
    old_source.fingerprint = "old";
    old_driver.device.driver = "0.9";
    store_one(db, old_source, timed("A=1", 1));
    store_one(db, old_driver, timed("A=2", 1));
    store_one(db, series_at("64"), timed("A=3", 1));
    import_winner(db, imported("Other", "X", ""), "A=4");
    db_prune_counts counts;
    assert_ok(db_prune(db, &(db_filter){0}, true, true, &counts));
    assert_int_equal(counts.records, 2);
    assert_answer(db, series_at("1"), "A=1 device stale");
    assert_ok(db_prune(db, &(db_filter){0}, true, false, &counts));
    assert_int_equal(counts.records, 2);
    assert_answer(db, series_at("1"), "A=3 device near");
    assert_answer(db, imported("Other", "X", ""), "A=4 device stale");
    hone_db_release(db);
}

static void a_broken_off_run_does_not_displace_a_finished_one(void **state) {
    (void)state;
    hone_db *db = open_db("broken.db");
    db_record winner = timed("A=1", 1);
    db_record lucky = timed("A=2", 0.9);
    winner.confirmed = true;
    lucky.measured.samples = 1;
    db_series finished = series_at("64");
    db_series broken = finished;
    db_series anywhere = finished;
    broken.device.driver = "2.0";
    anywhere.device.driver = "";
    STORE(db, &finished, winner, timed("A=2", 2));
    store_one(db, broken, lucky);
    assert_answer(db, anywhere, "A=1 device");
    anywhere.device.driver = "3.0";
    assert_answer(db, anywhere, "A=1 device stale");
    assert_answer(db, on("New", "NVIDIA", ""), "A=1 vendor");
    assert_answer(db, broken, "A=2 device");
    hone_db_release(db);
}

static void a_late_run_of_an_old_release_makes_nothing_else_stale(void **state) {
    (void)state;
    hone_db *db = open_db("release.db");
    db_series late = on("Other", "X", "");
    late.fingerprint = "old";
    store_one(db, series_at("64"), timed("A=1", 1));
    store_one(db, late, timed("A=2", 1));
    db_prune_counts counts;
    assert_ok(db_prune(db, &(db_filter){0}, true, false, &counts));
    assert_int_equal(counts.records, 0);
    assert_ok(db_prune(db, &(db_filter){.source = "source"}, true, false, &counts));
    assert_int_equal(counts.records, 1);
    assert_answer(db, series_at("64"), "A=1 device");
    hone_db_release(db);
}

static void a_long_name_finds_the_row_that_clblast_cut(void **state) {
    (void)state;
    static const char cut[] = "Intel(R) HD Graphics 5500 BroadWell U-Processor GT";
    static const char whole[] = "Intel(R) HD Graphics 5500 BroadWell U-Processor GT2";
    static const char other[] = "Intel(R) HD Graphics 5500 BroadWell U-Processor GT3";
    hone_db *db = open_db("cut.db");
    import_winner(db, imported(cut, "Intel", "default"), "A=1");
    assert_answer(db, imported(whole, "", ""), "A=1 device stale");
    assert_answer(db, imported(whole, "AMD", ""), "A=1 global stale");
    store_one(db, on(whole, "Intel", ""), timed("A=2", 1));
    assert_answer(db, imported(whole, "", ""), "A=2 device near");
    assert_answer(db, imported(other, "", ""), "A=1 device stale");
    db_prune_counts counts;
    assert_ok(db_prune(db, &(db_filter){.device = whole}, false, true, &counts));
    assert_int_equal(counts.series, 2);
    import_record(db, imported(whole, "Intel", ""), timed("A=3", 1), true);
    assert_answer(db, imported(cut, "", ""), "A=3 vendor stale");
    hone_db_release(db);
}

static void takes_the_compilers_names_of_architectures(void **state) {
    (void)state;
    hone_db *db = open_db("sm.db");
    import_winner(db, imported("default", "NVIDIA", "SM9.0"), "A=1");
    import_winner(db, imported("default", "NVIDIA", "sm_120"), "A=2");
    assert_answer(db, imported("New", "NVIDIA", "sm_90a"), "A=1 architecture stale");
    assert_answer(db, imported("New", "NVIDIA", "SM12.0"), "A=2 architecture stale");
    assert_answer(db, imported("New", "NVIDIA", "sm_9"), "none");
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalises_names),
        cmocka_unit_test(prefers_the_exact_spelling_and_the_architecture),
        cmocka_unit_test(takes_the_nearest_size),
        cmocka_unit_test(finds_the_size_that_a_full_scan_would),
        cmocka_unit_test(weighs_freshness_against_size),
        cmocka_unit_test(takes_the_latest_checked_series),
        cmocka_unit_test(never_answers_what_was_found_wrong),
        cmocka_unit_test(skips_what_failed_on_this_device),
        cmocka_unit_test(walks_the_chain),
        cmocka_unit_test(lets_other_vendors_settle_a_close_call),
        cmocka_unit_test(finds_failures_among_very_many_sizes),
        cmocka_unit_test(ranks_devices_that_measured_different_things),
        cmocka_unit_test(keeps_a_confirmed_winner_as_the_default),
        cmocka_unit_test(makes_defaults_from_winners_alone),
        cmocka_unit_test(prunes_what_is_stale),
        cmocka_unit_test(a_broken_off_run_does_not_displace_a_finished_one),
        cmocka_unit_test(a_late_run_of_an_old_release_makes_nothing_else_stale),
        cmocka_unit_test(a_long_name_finds_the_row_that_clblast_cut),
        cmocka_unit_test(takes_the_compilers_names_of_architectures),
    };
    return RUN_TESTS(tests);
}
