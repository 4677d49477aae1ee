/* What the database knows of a kernel guides `hone tune`, unasked. */
#include "support/fixture.h"

#include "base/text.h"

/* No kernel reads PAD, so only stored results can single out one of its values. */
#define PADDED                                                                                     \
    MODES("[1]")                                                                                   \
    ", 'ConfigurationSpace.TuningParameters.0.Default': 1, "                                       \
    "'ConfigurationSpace.TuningParameters.1': {'Name': 'PAD', 'Values': 'range(999)'}, "           \
    "'KernelSpecification.LocalSize.X': '16'"

static void import_rows(const char *csv, const char *flags) {
    write_file("rows.csv", csv);
    assert_int_equal(run_hone("db import rows.csv --db fixture.db --kernel scale %s", flags).status,
                     0);
}

static bool was_measured(const char *pad) {
    char *flags = string_format("--set PAD=%s", pad);
    const bool reused = integer_at(tune_fixture(flags).json, "reused") == 1;
    free(flags);
    return reused;
}

static void another_variant_with_other_parameters_guides(void **state) {
    (void)state;
    write_fixture(PADDED);
    import_rows("GONE,PAD,time_ms\n1,100,3\n1,400,2\n2,737,1\n1,900,2\n",
                "--variant half --device-name A");
    assert_int_equal(integer_at(tune_fixture("--budget 2").json, "measured"), 2);
    assert_true(was_measured("737"));
}

static void the_answer_of_a_lookup_is_tried_early(void **state) {
    (void)state;
    write_fixture(PADDED);
    const char *const elsewhere = "MODE,PAD,time_ms\n1,100,3\n1,400,2\n1,737,1\n1,900,2\n";
    import_rows(elsewhere, "--size 1024 --device-name A");
    import_rows(elsewhere, "--size 1024 --device-name B");
    assert_int_equal(tune_fixture("--size 2048 --set PAD=55").status, 0);
    assert_int_equal(integer_at(tune_fixture("--budget 2").json, "measured"), 2);
    assert_true(was_measured("55"));
    assert_false(was_measured("737"));
}

static void a_short_time_limit_waits_for_that_answer(void **state) {
    (void)state;
    write_fixture(PADDED);
    assert_int_equal(tune_fixture("--size 2048 --set PAD=55").status, 0);
    assert_string_equal(string_at(tune_fixture("--time 0.001 --jobs 1").json, "stopped"), "time");
    assert_true(was_measured("55"));
}

static void a_result_at_another_size_does_not_hide_what_other_devices_found(void **state) {
    (void)state;
    write_fixture(PADDED);
    import_rows("MODE,PAD,time_ms\n1,100,3\n1,737,1\n", "--size 512 --device-name A");
    assert_int_equal(tune_fixture("--size 2048 --set PAD=55").status, 0);
    assert_int_equal(tune_fixture("--size 512 --time 0.001 --jobs 1").status, 0);
    assert_int_equal(integer_at(tune_fixture("--size 512 --set PAD=737").json, "reused"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_variant_with_other_parameters_guides),
        cmocka_unit_test(the_answer_of_a_lookup_is_tried_early),
        cmocka_unit_test(a_short_time_limit_waits_for_that_answer),
        cmocka_unit_test(a_result_at_another_size_does_not_hide_what_other_devices_found),
    };
    return RUN_TESTS(tests);
}
