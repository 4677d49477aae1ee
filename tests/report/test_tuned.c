/* The report of a real run. */
#include "support/fixture.h"

static void marks_the_default_of_a_run(void **state) {
    (void)state;
    write_fixture(MODES("[1, 0, 2, 3]"));
    assert_int_equal(tune_fixture("").status, 0);
    const char *page = run_hone("report --db fixture.db -o -").out;
    assert_contains(page, "<g class=\"mark default\">");
    assert_contains(page, "<code>MODE=0,<wbr>WG=16</code>");
    assert_contains(page, "4 tries, <em>2 failed</em>");
    assert_contains(page, "<b>compile</b> 1 did not compile");
    assert_contains(page, "<b>wrong</b> 1 gave wrong output");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(marks_the_default_of_a_run)};
    return RUN_TESTS(tests);
}
