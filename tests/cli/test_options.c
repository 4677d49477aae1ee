/* An option that is given twice. */
#include "support/fixture.h"

#include "base/array.h"

#include <string.h>

/* The options are read from the help, so a new one is tested too. */
static void no_command_drops_one_of_two_values(void **state) {
    (void)state;
    static const char *const commands[] = {
        "devices", "init",      "space",     "tune",    "run",     "lookup",   "replay",  "batch",
        "report",  "db import", "db export", "db list", "db diff", "db merge", "db prune"};
    size_t refused = 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        char *help = strdup(run_hone("%s --help", commands[i]).out);
        assert_non_null(help);
        for (char *rest = help, *line = NULL; (line = strsep(&rest, "\n"));) {
            if (strncmp(line, "  -", 3) != 0) {
                continue;
            }
            line += 2;
            const char *option = strsep(&line, " ");
            const char *value = strsep(&line, " ");
            if (*value && !strstr(value, "...")) {
                const command_output got = run_hone("%s %s 1 %s=2", commands[i], option, option);
                assert_int_equal(got.status, 2);
                assert_contains(got.err, "is given twice, as \"1\" and \"2\"");
                refused++;
            }
        }
        free(help);
    }
    assert_true(refused > 60);
}

static void options_that_take_several_values_only_at_times(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"tune p.json --size 32 --size 64", "--size is given twice"},
        {"tune p.json --variant a --variant b", "--variant is given twice"},
        {"space p.json --set WG=8 --set WG=16", "--set WG is given twice"},
        {"run p.json --params WG=8 --params WG=16", "WG is given twice"},
        {"--db a.db db list --db b.db", "--db is given twice"},
        {"tune blas --variant 32 --variant none", "none"}};
    write_fixture("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const command_output got = run_hone("%s", cases[i][0]);
        assert_int_equal(got.status, 2);
        assert_contains(got.err, cases[i][1]);
    }
    const command_output got =
        run_hone("space p.json --json --json --size 8 --size 8 --set WG=1,2,4 --set MODE=0,1");
    assert_int_equal(integer_at(got.json, "valid"), 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_drops_one_of_two_values),
        cmocka_unit_test(options_that_take_several_values_only_at_times),
    };
    return RUN_TESTS(tests);
}
