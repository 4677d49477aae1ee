/* Control characters in what the commands print. */
#include "support/fixture.h"

#include "base/array.h"
#include "base/random.h"
#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* ESC, BEL, DEL, and CSI as UTF-8; then letters with the same last byte. */
#define NAME "G\033]0;t\a\177\xc2\x9b-\xc3\x9b\xe2\x80\x9b"
#define SHOWN "G\\u001b]0;t\\u0007\\u007f\\u009b-\xc3\x9b\xe2\x80\x9b"

static void import_name(void) {
    write_file("in.csv", "kernel,device,WG,time_ms\nk," NAME ",64,1.5\n");
    assert_int_equal(run_hone("db import in.csv").status, 0);
}

static void names_are_spelled_out_by_every_command(void **state) {
    (void)state;
    static const char *const commands[] = {"db list",
                                           "db diff empty.txt in.txt",
                                           "lookup k --device-name '" NAME "' --explain",
                                           "db import in.csv --device-name Other",
                                           "space '" NAME "'",
                                           "'" NAME "'"};
    import_name();
    write_file("empty.txt", "#hone-tunings 1\n");
    assert_int_equal(run_hone("db export -o in.txt").status, 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const command_output got = run_hone("%s", commands[i]);
        char *all = string_format("%s%s", got.out, got.err);
        assert_non_null(all);
        assert_contains(all, "\\u001b]0;t\\u0007\\u007f\\u009b");
        assert_null(strpbrk(all, "\033\a\177\xc2"));
        free(all);
    }
    assert_contains(run_hone("db list").out, SHOWN);
    assert_contains(run_hone("'\x9b \xe0\x82\x9b \xe2\x80'").err,
                    "\\x9b \\xe0\\x82\\x9b \\xe2\\x80;");
}

static void json_and_exports_keep_the_name_whole(void **state) {
    (void)state;
    import_name();
    const command_output got = run_hone("db list --json");
    assert_string_equal(string_at(got.json, "0.device"), NAME);
    assert_null(strpbrk(got.out, "\033\a\177\xc2"));
    assert_contains(run_hone("db export").out, NAME);
    assert_int_equal(run_shell("sh -c '%s/hone db export >/dev/full'", BUILD_DIR).status, 1);
    assert_int_equal(run_shell("sh -c '%s/hone db list >/dev/full'", BUILD_DIR).status, 1);
}

static void an_export_to_a_terminal_is_spelled_out(void **state) {
    (void)state;
    import_name();
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *path = ptsname(terminal);
    assert_int_equal(run_shell("sh -c '%s/hone db export >%s'", BUILD_DIR, path).status, 0);
    char shown[4096] = "";
    for (size_t length = 0; !strstr(shown, "WG=64");) {
        const ssize_t got = read(terminal, shown + length, sizeof shown - 1 - length);
        assert_true(got > 0);
        length += (size_t)got;
    }
    assert_contains(shown, SHOWN);
    close(terminal);
}

/* Long enough for characters to straddle the stream's buffers. */
static void random_text_survives_in_json(void **state) {
    (void)state;
    static const char *const pieces[] = {"a",        "\033",         "\177",
                                         "\xc2\x85", "\xe2\x82\xac", "\xf0\x9f\x98\x80"};
    random_state random = {7};
    text name = {0};
    while (name.length < 60000) {
        text_append(&name, pieces[random_below(&random, COUNT_OF(pieces))]);
    }
    char *table = string_format("kernel,device,WG,time_ms\nlong,%s,64,1.5\n", name.data);
    write_file("long.csv", table);
    assert_int_equal(run_hone("db import long.csv --db long.db").status, 0);
    const command_output got = run_hone("db list --json --db long.db");
    assert_null(strpbrk(got.out, "\033\177\xc2"));
    assert_string_equal(string_at(got.json, "0.device"), name.data);
    free(table);
    text_free(&name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_spelled_out_by_every_command),
        cmocka_unit_test(json_and_exports_keep_the_name_whole),
        cmocka_unit_test(an_export_to_a_terminal_is_spelled_out),
        cmocka_unit_test(random_text_survives_in_json),
    };
    return RUN_TESTS(tests);
}
