#include "formats/imports.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define NAMED "--kernel k --device-name D"
#define STENCIL SOURCE_DIR "/examples/stencil/stencil.json"

static void assert_ends(command_output run, int status, const char *words) {
    assert_contains(status == 0 ? run.out : run.err, words);
    assert_int_equal(run.status, status);
}

static void write_gzip(const char *path, const char *content) {
    gzFile file = gzopen(path, "wb");
    assert_true(gzputs(file, content) > 0);
    assert_int_equal(gzclose(file), Z_OK);
}

static void an_import_is_all_or_nothing(void **state) {
    (void)state;
    write_file("bad.csv", "x,time_ms\n1,2\n2,slow\n");
    assert_ends(run_hone("db import " SAMPLES "/pairs.hpp bad.csv " NAMED " --db all.db"), 2,
                "bad.csv:3: time_ms is \"slow\"");
    assert_int_not_equal(access("all.db", F_OK), 0);
    assert_ends(run_hone("db import " SAMPLES "/tuner.json --db all.db"), 0, "2 added");
    assert_ends(run_hone("db import " SAMPLES "/pairs.hpp absent.csv --db all.db"), 2,
                "cannot read absent.csv: No such file or directory; nothing was imported");
    assert_null(strstr(run_hone("db export --db all.db").out, "Xgemv"));
    assert_ends(run_hone("db import all.db"), 2, "`hone db merge` takes it");
    assert_ends(run_hone("db import " SAMPLES "/tuner.json --db all.db"), 0,
                "0 added, 0 updated, 2 unchanged");
}

static void the_content_tells_the_format(void **state) {
    (void)state;
    write_gzip("header.csv", sample("pairs.hpp"));
    write_file("table.json", "\xef\xbb\xbfx;time_ms\r\n\r\n1;2,5\r\n");
    assert_ends(run_hone("db import header.csv table.json " NAMED " --db told.db"), 0, "5 added");
    assert_ends(run_hone("db import - --db told.db <" SAMPLES "/cache.json"), 0, "5 added");
    assert_int_equal(truncate("header.csv", 100), 0);
    assert_ends(run_hone("db import header.csv"), 2, "header.csv: the gzip data is cut short");
}

static void folders_are_read_whole(void **state) {
    (void)state;
    write_file("tree/README", "Results from users.\n");
    assert_ends(run_hone("db import tree"), 2, "the folder tree holds no results files");
    write_file("tree/a/b/first", sample("pairs.hpp"));
    write_file("tree/second.json", sample("tuner.json"));
    write_file("tree/.git/broken.json", "{");
    assert_int_equal(symlink("..", "tree/a/loop"), 0);
    assert_int_equal(mkfifo("tree/pipe", 0600), 0);
    const command_output run = run_hone("db import tree --db tree.db");
    assert_ends(run, 0, "6 added");
    assert_contains(run.err, "passing over tree/README");
    write_file("tree/a/damaged.csv", "x,time\n1,2\n");
    assert_ends(run_hone("db import tree"), 2, "tree/a/damaged.csv:1: the format is unknown");
}

static void flags_supply_only_what_a_file_does_not_name(void **state) {
    (void)state;
    assert_ends(run_hone("db import " SAMPLES "/space.csv"), 2, "give --kernel and --device-name");
    assert_ends(run_hone("db import " SAMPLES "/t4.json"), 2, "t4.json:3: no kernel is named");
    assert_ends(run_hone("db import " SAMPLES "/t4.json --size big"), 2, "not a size");
    command_output run =
        run_hone("db import " SAMPLES "/space.csv " SAMPLES "/pairs.hpp " NAMED
                 " --variant v --size 8x9 --vendor V --type cpu --architecture A --db flags.db");
    assert_contains(run.err, "names its own kernel, \"Xgemv\", so \"k\" is not used");
    run = run_hone("db export --db flags.db");
    assert_contains(run.out, "\nk\tv\tD\tV\tcpu\tA\t\t\t8x9\t");
    assert_contains(run.out, "\nXgemv\t32\tGeForce One\tNVIDIA\tGPU\tA\t\t\t8x9\t");
    assert_contains(run.out, "\nXgemv\t32\tdefault\tNVIDIA\tGPU\t\t\t\t8x9\t");
}

static void replace_supersedes_a_devices_older_rows(void **state) {
    (void)state;
    write_file("before.csv", "device,x,time_ms\nD,1,1\nE,1,1\n");
    write_file("after.csv", "x,time_ms\n2,5\n");
    assert_ends(run_hone("db import before.csv --kernel k --db new.db"), 0, "2 added");
    assert_int_equal(
        integer_at(run_hone("db import after.csv --replace --json " NAMED " --db new.db").json,
                   "removed"),
        1);
    assert_ends(run_hone("lookup k --device-name D --db new.db"), 0, "x=2\n");
    assert_ends(run_hone("lookup k --device-name E --db new.db"), 0, "x=1\n");
}

static void write_half(int half, double time_of_32, double time_of_64) {
    char *content = string_format(
        "{\"kernel_family\": \"xdot_%d\", \"precision\": \"32\", \"arg_n\": \"8\", \"device\": "
        "\"G\","
        "\"results\": [{\"time\": %g, \"parameters\": {\"PRECISION\": 32, \"WGS%d\": 32}},"
        "{\"time\": %g, \"parameters\": {\"PRECISION\": 32, \"WGS%d\": 64}}]}",
        half, time_of_32, half, time_of_64, half);
    write_file(half == 1 ? "1.json" : "2.json", content);
    free(content);
}

static void the_halves_of_xdot_join_in_any_order(void **state) {
    (void)state;
    write_half(1, 0.1, 0.7);
    write_half(2, 0.4, 0.2);
    assert_ends(run_hone("db import 1.json 2.json --db both.db"), 0, "4 added");
    assert_ends(run_hone("lookup Xdot --device-name G --db both.db"), 0,
                "WGS1=32,WGS2=64\nmatch: device, nearest size 8, 0.3 ms");
    char *together = strdup(run_hone("db export --db both.db").out);
    for (int first = 1; first <= 2; first++) {
        assert_ends(run_hone("db import %d.json --db apart%d.db", first, first), 0, "2 added");
        assert_ends(run_hone("db import %d.json --db apart%d.db", 3 - first, first), 0, "4 added");
        assert_ends(run_hone("db import %d.json --db apart%d.db", first, first), 0,
                    "0 added, 0 updated, 4 unchanged, 0 removed");
        assert_string_equal(run_hone("db export --db apart%d.db", first).out, together);
    }
    free(together);
}

static void a_lone_half_joins_the_devices_winner(void **state) {
    (void)state;
    write_half(2, 0.4, 0.2);
    write_file("old.csv", "kernel,precision,device,params\nXdot,32,G,WGS1=512;WGS2=32\n");
    assert_ends(run_hone("db import old.csv --db lone.db"), 0, "1 added");
    assert_ends(run_hone("db import 2.json --replace --db lone.db"), 0, "1 removed");
    assert_ends(run_hone("lookup Xdot --device-name G --db lone.db"), 0, "WGS1=512,WGS2=64\n");
}

static void exports_are_filtered(void **state) {
    (void)state;
    write_file(
        "many.csv",
        "kernel,variant,device,x,time_ms\nk,a,GeForce 1,11,1\nk,a,GeForce 1,22,2\n"
        "k,a,GeForce 2,33,1\nk,a,GeForce 2,11,1.1\nk,b,GeForce 1,44,1\nj,a,GeForce 1,55,1\n");
    assert_ends(run_hone("db import many.csv --db many.db"), 0, "6 added");
    const char *const formats[] = {"hone", "csv", "clblast-csv", "c-header", "t4"};
    for (size_t i = 0; i < 5; i++) {
        const command_output run =
            run_hone("db export --format %s --winners --kernel k --variant a "
                     "--device 'nvidia geforce 1' --db many.db",
                     formats[i]);
        assert_int_equal(run.status, 0);
        for (int x = 11; x <= 55; x += 11) {
            char setting[16];
            snprintf(setting, sizeof setting, i == 4 ? "\"x\": %d" : "x=%d", x);
            assert_int_equal(strstr(run.out, setting) != NULL, x == 11);
        }
    }
    assert_contains(run_hone("db export --kernel none --db many.db").err, "has no such results");
}

static void clblast_csv_has_one_row_a_device_in_clblasts_order(void **state) {
    (void)state;
    write_file("sizes.csv", "kernel,size,device,x,time_ms\nk,8,G,1,1\nk,80,G,2,2\nk,80,G,3,3\n");
    assert_ends(run_hone("db import sizes.csv " SAMPLES "/pairs.hpp --db order.db"), 0, "7 added");
    assert_string_equal(run_hone("db export --format clblast-csv --db order.db").out,
                        "kernel,precision,device_type,vendor,architecture,device,params\n"
                        "Xgemv,32,GPU,NVIDIA,,\"GeForce \"\"Two\"\", // Ti\",WGS1=32;WPT1=4\n"
                        "Xgemv,32,GPU,NVIDIA,,GeForce One,WGS1=64;WPT1=1;VW2=2;WGS2=128\n"
                        "Xgemv,32,GPU,NVIDIA,,default,WGS1=256;WPT1=2\n"
                        "Xgemv,32,default,default,,default,WGS1=16;WPT1=1\n"
                        "k,,,,,G,x=2\n");
}

static void a_failed_export_overwrites_nothing(void **state) {
    (void)state;
    assert_ends(run_hone("db import " SAMPLES "/tuner.json --db out.db"), 0, "2 added");
    assert_ends(run_hone("db export -o ./out.db --db out.db"), 2, "is the database itself");
    assert_ends(run_hone("db export -o out.db-journal --db out.db"), 2, "belongs to the database");
    assert_ends(run_hone("db export -o out.db"), 2, "is a database");
    assert_ends(run_hone("db export -o tuned.h --prefix mine --db out.db"), 0, "");
    assert_ends(run_hone("db export -o tuned.h --prefix 'a b' --db out.db"), 2, "not a name in C");
    char *header = read_file("tuned.h");
    assert_contains(header, "int mine_lookup(");
    free(header);
    assert_ends(run_hone("db export -o absent/x.csv --db out.db"), 1, "cannot write absent/x.csv");
    assert_ends(run_hone("db export -o /dev/full --db out.db"), 1, "No space left");
    assert_ends(run_hone("db export --format xml --db out.db"), 2, "clblast-csv");
}

static void shipping_winners_keeps_the_defaults(void **state) {
    (void)state;
    write_file("spaces.csv", "kernel,device,x,time_ms\n"
                             "k,D,1,1\nk,D,2,1.1\nk,D,3,9\nk,D,4,9\n"
                             "k,E,1,9\nk,E,2,1.1\nk,E,3,1\nk,E,4,9\n");
    assert_ends(run_hone("db import spaces.csv --db whole.db"), 0, "8 added");
    assert_ends(run_hone("db export --db whole.db --winners -o shipped.txt"), 0, "");
    assert_ends(run_hone("db import shipped.txt --db shipped.db"), 0, "4 added");
    assert_ends(run_hone("lookup k --device-name F --db shipped.db"), 0, "x=2\nmatch: global");
    assert_ends(run_hone("db diff whole.db shipped.db"), 0, "0 added, 0 removed, 0 changed");
}

static void a_problem_file_says_which_source_is_stale(void **state) {
    (void)state;
    write_file("old.txt", "#hone-tunings 1\n"
                          "stencil\t\tD\t\t\t\t\t\t\told\t\twarm\tx=1\tok\ttime_ms=1\n"
                          "other\t\tD\t\t\t\t\t\t\told\t\twarm\tx=1\tok\ttime_ms=1\n");
    assert_ends(run_hone("db import old.txt --db old.db"), 0, "2 added");
    assert_ends(run_hone("db prune --stale --db old.db"), 0, "nothing matches");
    assert_ends(run_hone("db prune " STENCIL " --db old.db"), 2, "goes with --stale");
    assert_ends(run_hone("db prune --stale " STENCIL " --db old.db"), 0, "removed 1 record");
    assert_null(strstr(run_hone("db list --db old.db").out, "stencil"));
}

static void diff_and_merge_take_what_is_shipped(void **state) {
    (void)state;
    write_file("release/a.csv", "kernel,device,architecture,x,time_ms\nk,D,gfx1,1,1\n");
    write_file("next.txt", "#hone-tunings 1\nk\t\tD\t\t\tgfx1\t\t\t\t\t\twarm\tx=2\tok\n");
    assert_ends(run_hone("db diff release next.txt"), 0, "D gfx1: x=1 -> x=2");
    assert_ends(run_hone("db merge release next.txt --db both.db"), 0, "2 added");
    assert_ends(run_hone("db list --db both.db"), 0, "D gfx1 (imported)");
    write_file("next.txt", "#hone-tunings 1\nk\tD\n");
    assert_ends(run_hone("db diff both.db next.txt"), 2, "next.txt:2: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_is_all_or_nothing),
        cmocka_unit_test(the_content_tells_the_format),
        cmocka_unit_test(folders_are_read_whole),
        cmocka_unit_test(flags_supply_only_what_a_file_does_not_name),
        cmocka_unit_test(replace_supersedes_a_devices_older_rows),
        cmocka_unit_test(the_halves_of_xdot_join_in_any_order),
        cmocka_unit_test(a_lone_half_joins_the_devices_winner),
        cmocka_unit_test(exports_are_filtered),
        cmocka_unit_test(clblast_csv_has_one_row_a_device_in_clblasts_order),
        cmocka_unit_test(a_failed_export_overwrites_nothing),
        cmocka_unit_test(shipping_winners_keeps_the_defaults),
        cmocka_unit_test(a_problem_file_says_which_source_is_stale),
        cmocka_unit_test(diff_and_merge_take_what_is_shipped),
    };
    return RUN_TESTS(tests);
}
