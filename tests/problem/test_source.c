#include "support/fixture.h"

#include "problem/problem.h"

#include <string.h>

static void includes_are_pasted_once_with_their_lines(void **state) {
    (void)state;
    write_file("k/main.cl", "#include \"a.h\" // first\n/*\n#include \"hidden.h\"\n*/\n # include "
                            "<b.h>\n#include <system.h>\n");
    write_file("k/a.h", "#pragma once\n#include \"a.h\"\nFROM_A");
    write_file("k/hidden.h", "FROM_HIDDEN");
    write_file("elsewhere/b.h", "FROM_B\n#include <hone/kernel.h>\n");
    arena pool = {0};
    kernel_source loaded;
    assert_ok(
        kernel_source_load("k/main.cl", NULL, (const char *[]){"elsewhere/"}, 1, &pool, &loaded));
    assert_contains(loaded.code, "FROM_A\n#endif\n#line 1 \"main.cl\"\n // first");
    assert_null(strstr(strstr(loaded.code, "FROM_A") + 1, "FROM_A"));
    assert_contains(loaded.code, "#line 1 \"b.h\"\nFROM_B");
    assert_contains(loaded.code, "#include <system.h>");
    assert_null(strstr(loaded.code, "FROM_HIDDEN"));
    assert_true(loaded.portable);
    arena_free(&pool);
}

static bool changes_fingerprint(const char *edits, const char *header) {
    static const char *const folders = "'KernelSpecification.CompilerOptions': ['-I', 'inc']";
    char first[HASH_TEXT_BYTES];
    hone_problem *problem = NULL;
    write_fixture(folders);
    write_file("fixture.cl", "#include \"x.h\"\n");
    write_file("inc/x.h", "one");
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    memcpy(first, problem->fingerprint, sizeof first);
    hone_problem_release(problem);

    char *both = string_format("%s%s%s", folders, *edits ? ", " : "", edits);
    edit_fixture(both);
    free(both);
    write_file("inc/x.h", header);
    assert_ok(hone_problem_load("./inc/../p.json", NULL, &problem));
    const bool changed = strcmp(first, problem->fingerprint) != 0;
    hone_problem_release(problem);
    return changed;
}

static void the_fingerprint_covers_code_but_not_values(void **state) {
    (void)state;
    assert_false(changes_fingerprint(MODES("[5, 0, 1]"), "one"));
    assert_false(changes_fingerprint("'ConfigurationSpace.Conditions': ['WG > 1']", "one"));
    assert_true(changes_fingerprint("", "two"));
    assert_true(changes_fingerprint("'KernelSpecification.LocalSize.Y': 2", "one"));
    assert_true(changes_fingerprint("'KernelSpecification.Arguments.0.FillValue': 3", "one"));
    assert_true(changes_fingerprint("'KernelSpecification.Arguments.1.Type': 'double'", "one"));
}

static void fingerprint_of(const char *path, char digits[HASH_TEXT_BYTES]) {
    hone_problem *problem = NULL;
    assert_ok(hone_problem_load(path, NULL, &problem));
    memcpy(digits, problem->fingerprint, HASH_TEXT_BYTES);
    hone_problem_release(problem);
}

#define OPTIONS(more) "'KernelSpecification.CompilerOptions': ['-Iinc " more "']"
#define STRING "#define S(x) #x\n#define STRING(x) S(x)\n"

static void headers_that_only_the_compiler_reads_are_covered(void **state) {
    (void)state;
    static const struct {
        const char *source, *edits, *edited;
        bool stale;
    } cases[] = {
        {"#define H \"x.h\"\n#include H\n", OPTIONS(""), "inc/x.h", true},
        {"#define H \"x.h\"\n#include H\n", OPTIONS(""), "inc/deep/nested.txt", true},
        {"#define H \"x.h\"\n#include H\n", OPTIONS(""), "inc/tile_8.h", false},
        {"#if WG\n#define H \"x.h\"\n#else\n#define H \"a b\"\n#endif\n#include H\n", OPTIONS(""),
         "a b", true},
        {"#include H\n", OPTIONS("-DH=<x.h>"), "inc/x.h", true},
        {"", OPTIONS("-include inc/x.h"), "inc/x.h", true},
        {"#include H\n", "'Hone.Variants': {'v': {'H': '<a b>'}}", "a b", true},
        {STRING "#include STRING(H)\n",
         "'ConfigurationSpace.TuningParameters.2': {'Name': 'H', 'Values': "
         "['inc/deep/nested.txt']}",
         "inc/deep/nested.txt", true},
        {STRING "#define TILE(n) STRING(inc/tile_##n.h)\n#include TILE(8)\n", "", "inc/tile_8.h",
         true},
        {STRING "#include STRING(NAME.h)\n", OPTIONS("-DNAME=tile_8"), "inc/tile_8.h", true},
        {STRING "#include STRING(NAME.h)\n", OPTIONS("-DNAME=tile_8"), "notes.txt", false},
        {"#define H \"x.h\"\n", OPTIONS(""), "inc/x.h", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char before[HASH_TEXT_BYTES];
        char after[HASH_TEXT_BYTES];
        write_fixture(cases[i].edits);
        write_file("fixture.cl", cases[i].source);
        write_file("inc/x.h", "#include \"x.h\"\n#include \"deep/nested.txt\"\n");
        write_file("inc/deep/nested.txt", "one");
        write_file("inc/tile_8.h", "one");
        write_file("a b", "one");
        fingerprint_of("p.json", before);
        fingerprint_of("./inc/../p.json", after);
        assert_string_equal(before, after);
        write_file(cases[i].edited, "two");
        fingerprint_of("p.json", after);
        if ((strcmp(before, after) != 0) != cases[i].stale) {
            fail_msg("case %zu", i);
        }
    }
}

static void halves_round_trip_and_integers_keep_their_range(void **state) {
    (void)state;
    element_type type;
    assert_ok(element_parse("half4", &type));
    assert_int_equal(type.lanes, 4);
    for (uint16_t bits = 0; bits <= 0x7c00; bits++) {
        uint16_t back = 0;
        element_store_real(type, &back, 0, element_load(type, &bits, 0));
        assert_int_equal(back, bits);
    }
    assert_true(element_load(type, &(uint16_t){0xc100}, 0) == -2.5);

    int8_t small = 0;
    assert_ok(element_parse("int8", &type));
    assert_ok(
        element_store(type, &small, 0, &(value){.kind = VALUE_INTEGER, .integer = -128}, false));
    assert_int_equal(small, -128);
    assert_fails(
        element_store(type, &small, 0, &(value){.kind = VALUE_INTEGER, .integer = 128}, false),
        HONE_ERROR_INPUT, "does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(includes_are_pasted_once_with_their_lines),
        cmocka_unit_test(the_fingerprint_covers_code_but_not_values),
        cmocka_unit_test(headers_that_only_the_compiler_reads_are_covered),
        cmocka_unit_test(halves_round_trip_and_integers_keep_their_range),
    };
    return RUN_TESTS(tests);
}
