#include "support/support.h"

#include "device/opencl/late_ptx.h"

#define MARKED "a; /* kept */ /*sm_90a b; sm_90a*/ /*sm_90a c; sm_90a*/"

static void marked_comments_are_uncovered_and_the_target_changed(void **state) {
    (void)state;
    text ptx = {0};
    bool changed = false;
    assert_ok(late_ptx_uncover(".target sm_90, texmode_independent\n" MARKED, &ptx, &changed));
    assert_true(changed);
    assert_string_equal(ptx.data, ".target sm_90a, texmode_independent\n"
                                  "a; /* kept */          b;                   c;         ");
    text_free(&ptx);
}

static void other_programs_are_left_alone_and_other_chips_refused(void **state) {
    (void)state;
    text ptx = {0};
    bool changed = true;
    assert_ok(late_ptx_uncover(".target sm_90\na;", &ptx, &changed));
    assert_false(changed);
    assert_fails(late_ptx_uncover(".target sm_80\n" MARKED, &ptx, &changed), HONE_ERROR_COMPILE,
                 "another architecture");
    assert_int_equal(ptx.length, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marked_comments_are_uncovered_and_the_target_changed),
        cmocka_unit_test(other_programs_are_left_alone_and_other_chips_refused),
    };
    return RUN_TESTS(tests);
}
