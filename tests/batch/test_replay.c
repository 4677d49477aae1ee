/* `hone batch --replay`. */
#include "support/support.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const char LOG[] =
    "Calculating best GWS for LWS=64; max. 200ms single kernel invocation.\n"
    "key xfer: 10us, init: 20us, loop: 10x1.000ms, res xfer: 500ns\n"
    "gws:      1000\t    100000c/s  800000 rounds/s  10.000ms per crypt_all()!\n"
    "key xfer: 20us, init: 20us, loop: 10x1.050ms, res xfer: 1us\n"
    "gws:      2000\t    190476c/s  900000 rounds/s  10.500ms per crypt_all()+\n"
    "key xfer: 40us, init: 40us, loop: 10x2.000ms, res xfer: 2us\n"
    "gws:      4000\t       200Kc/s 900000 rounds/s  20.000ms per crypt_all()+\n"
    "key xfer: 4ms, init: 4ms, loop: 10x199.000ms, res xfer: 200us\n"
    "gws:    400000\t    201005 c/s 900000 rounds/s   1.990s per crypt_all()\n"
    "key xfer: 8ms, init: 8ms, loop: 10x398.000ms (exceeds 200ms)\n"
    "key xfer: 40us, init: 40us, loop: 10x3.000ms, res xfer: 2us\n"
    "gws:      4000\t    133333c/s  900000 rounds/s  30.000ms per crypt_all()-\n"
    "Local worksize (LWS) 64, global worksize (GWS) 4000\n";

static command_output replay(const char *content, const char *flags) {
    write_file("sweep", content);
    return run_hone("batch --replay sweep %s", flags);
}

static void assert_marks(command_output output, int64_t knee, int64_t peak, bool saturated) {
    assert_int_equal(output.status, 0);
    assert_int_equal(integer_at(output.json, "knee"), knee);
    assert_int_equal(integer_at(output.json, "peak"), peak);
    assert_int_equal(json_is_true(json_at(output.json, "saturated")), saturated);
}

static void the_sweeps_from_john_s_tracker_get_their_knees(void **state) {
    (void)state;
    if (!have_shared_data()) {
        skip();
    }
    const struct {
        const char *name;
        int64_t knee, peak;
        bool saturated;
    } sweeps[] = {{"4097_radeonpro560", 4096, 131072, true}, {"4097_vega", 16384, 65536, true},
                  {"4097_gtx1080", 10240, 163840, true},     {"3449_gtx1050ti", 512, 512, false},
                  {"3620_gtx1080_lws32", 8192, 8192, false}, {"4718_pocl_i7", 256, 256, true}};
    for (size_t i = 0; i < 9; i++) {
        assert_marks(run_hone("batch --json --replay " SHARED_DATA "/batch/%s.%s",
                              sweeps[i % 6].name, i < 6 ? "csv" : "log"),
                     sweeps[i % 6].knee, sweeps[i % 6].peak, sweeps[i % 6].saturated);
    }
}

static void a_log_gives_its_stages_and_why_it_ended(void **state) {
    (void)state;
    command_output output = replay(LOG, "--json");
    assert_marks(output, 2000, 4000, true);
    assert_string_equal(string_at(output.json, "stopped"), "max_launch");
    assert_string_equal(string_at(output.json, "stages.3.name"), "res xfer");
    assert_string_equal(string_at(output.json, "stages.2.kind"), "loop");
    assert_true(json_number_value(json_at(output.json, "curve.0.stage_ms.3")) == 0.0005);
    assert_true(json_number_value(json_at(output.json, "curve.2.stage_ms.2")) == 20);
    assert_true(json_number_value(json_at(output.json, "curve.3.wall_ms")) == 1990);
    assert_true(json_number_value(json_at(output.json, "longest_launch_ms")) == 398);
    assert_marks(replay(LOG, "--json --within 10"), 2000, 2000, true);

    output = replay(LOG, "");
    assert_contains(output.out, "190476  knee\n");
    assert_contains(output.out, "200000  peak\n");
}

static void a_pasted_log_reads_like_a_clean_one(void **state) {
    (void)state;
    text pasted = {0};
    text_append(&pasted, "\xef\xbb\xbfI get this: see below, thanks\r\n```\r\n"
                         "gws: 64 64000c/s 1ms per crypt_all()\r\n> ");
    for (const char *at = LOG; *at; at++) {
        text_format(&pasted, "%s",
                    *at == '\n'   ? " \r\n> "
                    : *at == '\t' ? "\xc2\xa0"
                                  : (char[]){*at, 0});
    }
    text_append(&pasted, "```");
    json_t *clean = json_incref(replay(LOG, "--json").json);
    const command_output output = replay(text_string(&pasted), "--json");
    assert_true(json_equal(output.json, clean));
    assert_contains(output.err, "several sweeps");
    json_decref(clean);
    text_free(&pasted);
}

static void of_sweeps_without_headings_the_last_is_taken(void **state) {
    (void)state;
    const char *bare = strchr(LOG, '\n') + 1;
    json_t *alone = json_incref(replay(bare, "--json").json);
    static const char *const before[] = {
        "gws: 1500 1ms per crypt_all()\ngws: 3000 1ms per crypt_all()\n",
        "gws: 500 1ms per crypt_all()\ngws: 9000 1ms per crypt_all()\n"
        "Hardware resources exhausted\ngws: 4500 1ms per crypt_all()-\n"};
    for (size_t i = 0; i < 2; i++) {
        char *both = string_format("%s\nAnd on my other card:\n%s", before[i], bare);
        const command_output output = replay(both, "--json");
        free(both);
        assert_true(json_equal(output.json, alone));
        assert_contains(output.err, "several sweeps");
    }
    json_decref(alone);
}

static void words_about_a_log_are_no_part_of_it(void **state) {
    (void)state;
    static const char words[] = "So the best GWS is at gws: 2000, I think.\ngws: is the size\n";
    const char *back_down = strstr(LOG, "key xfer: 8ms");
    char *remarked =
        string_format("%.*s%s%s%s", (int)(back_down - LOG), LOG, words, back_down, words);
    assert_marks(replay(remarked, "--json"), 2000, 4000, true);
    free(remarked);
}

static void tables_are_read_as_spreadsheets_save_them(void **state) {
    (void)state;
    static const char *const tables[] = {
        "gws,wall_ms\n1000,10\n2000,10.5\n4000,20\n8000,39.9\n",
        "gws,wall_ms\n1000,10 ms\n2000,10.5ms\n4000,20\n8000,39.9\n",
        "items,per_second\n8000,200501\n1000,100000\n4000,200000\n2000,190476\n",
        "My sweep;\n\nItems;Wall "
        "(ms);note\n1000;10;cold\n2000;10,5\n\n4000;20\n8000;39,9\nTotal;80,4\nStdDev;14\n",
        "gws\tper_second\twall_ms\n1000\t100000\t\n2000.0\t\t10.5\n4e3\t\t20\n8000\t\t39."
        "9\n4000\t\t35\n",
        "gws;wall_ms\n1\u00a0000;10\n2\u202f000;10,5\n4 000;20\n8'000;39,9\n",
    };
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        assert_marks(replay(tables[i], "--json"), 2000, 4000, true);
    }
    assert_marks(replay("gws,wall_ms\n7,1\n", "--json"), 7, 7, false);
    assert_marks(replay("```\ngws,wall_ms\n-,ms\n\"4,096\",1\n1.048.576,2\n```\n", "--json"), 4096,
                 1048576, false);
}

/* The rule knows no units and no device. */
static void scaling_a_sweep_scales_its_marks(void **state) {
    (void)state;
    for (int64_t scale = 1; scale < 1000000; scale *= 31) {
        text table = {0};
        text_append(&table, "gws,wall_ms\n");
        for (int64_t size = 1; size <= 256; size *= 2) {
            text_format(&table, "%lld,%g\n", (long long)size * scale,
                        fmax(8, 0.9 * (double)size + 1) * 700 / (double)scale);
        }
        assert_marks(replay(text_string(&table), "--json"), 8 * scale, 64 * scale, true);
        text_free(&table);
    }
}

static void bad_input_names_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", "", "expected John the Ripper's log"},
        {"a,b\n1,2\n", "", "the columns gws"},
        {"gws,wall_ms\n", "", "no measurements"},
        {"gws,wall_ms\n1,1\n2,fast\n", "", "sweep: line 3: the time \"fast\""},
        {"gws,wall_ms\n1,0\n", "", "line 2: the time or rate is zero"},
        {"gws;wall_ms\n256,000;1\n", "", "may or may not be in thousands"},
        {"gws;wall_ms\n256;980\n512;1,204\n", "", "line 3: the time is \"1,204\", which may"},
        {"gws,wall_ms\n1.5,1\n", "", "not a positive whole number"},
        {"gws,wall_ms\n1e300,1\n", "", "not a positive whole number"},
        {"gws: 64 100c/s\ngws: 128", "", "line 2: it has neither a time nor a rate"},
        {LOG, "--within 100", "below 100"},
        {LOG, "--max-launch 5", "--max-launch has no meaning"},
        {LOG, "p.json", "either a problem or --replay"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const command_output output = replay(cases[i][0], cases[i][1]);
        assert_int_equal(output.status, 2);
        assert_contains(output.err, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweeps_from_john_s_tracker_get_their_knees),
        cmocka_unit_test(a_log_gives_its_stages_and_why_it_ended),
        cmocka_unit_test(a_pasted_log_reads_like_a_clean_one),
        cmocka_unit_test(of_sweeps_without_headings_the_last_is_taken),
        cmocka_unit_test(words_about_a_log_are_no_part_of_it),
        cmocka_unit_test(tables_are_read_as_spreadsheets_save_them),
        cmocka_unit_test(scaling_a_sweep_scales_its_marks),
        cmocka_unit_test(bad_input_names_the_line_and_the_cause),
    };
    return RUN_TESTS(tests);
}
