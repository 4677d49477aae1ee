/* Fields in the wrong object, misspelled or given twice. */
#include "support/fixture.h"

#include "base/array.h"
#include "formats/t1_read.h"
#include "problem/problem.h"

#include <stdio.h>
#include <string.h>

static hone_status load_edited(const char *edits) {
    hone_problem *problem = NULL;
    write_fixture(edits);
    const hone_status status = problem_load_without_source("p.json", NULL, &problem);
    hone_problem_release(problem);
    return status;
}

static void a_field_is_refused_in_every_object_but_its_own(void **state) {
    (void)state;
    static const char *const places[] = {"",
                                         "ConfigurationSpace.",
                                         "ConfigurationSpace.TuningParameters.0.",
                                         "KernelSpecification.",
                                         "KernelSpecification.Arguments.2.",
                                         "KernelSpecification.LocalSize.",
                                         "Hone."};
    static const struct {
        const char *name, *home, *advice;
    } fields[] = {{"Tolerance", "Hone.", "in the top-level Hone object"},
                  {"Reference", "Hone.", "in the top-level Hone object"},
                  {"Scratch", "Hone.", "in the top-level Hone object"},
                  {"Hone", "", "at the top level"},
                  {"Conditions", "ConfigurationSpace.", "in ConfigurationSpace"},
                  {"ReferenceArguments", "KernelSpecification.", "in KernelSpecification"},
                  {"CompilerOptions", "KernelSpecification.", "in KernelSpecification"},
                  {"Output", "KernelSpecification.Arguments.2.", "KernelSpecification.Arguments"},
                  {"ValidationThreshold", "none", "KernelSpecification.ReferenceArguments"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        for (size_t j = 0; j < COUNT_OF(places); j++) {
            char words[128];
            snprintf(words, sizeof words, "'%s%s': 1", places[j], fields[i].name);
            if (strcmp(places[j], fields[i].home) != 0) {
                assert_fails(load_edited(words), HONE_ERROR_INPUT, fields[i].advice);
                snprintf(words, sizeof words, "%s: this field has no effect here", fields[i].name);
                assert_contains(hone_error_message(), words);
            }
        }
    }
}

static void a_safeguard_is_not_lost_to_a_typo_or_a_foreign_object(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'General': {'Tolerance': 1e-6}", "General.Tolerance: this field has no effect"},
        {"'Extra': {'More': [{'Conditions': []}]}", "Extra.More[0].Conditions: "},
        {"'Hone.Reference': {'Tolerance': 1}", "Hone.Reference.Tolerance: "},
        {"'Hone.Stages': [{'CompilerOptions': []}]", "Hone.Stages[0].CompilerOptions: "},
        {"'Hone.Tolerence': 1e-6", "Hone: unknown field \"Tolerence\"; did you mean \"Tolerance\""},
        {"'ConfigurationSpace.conditions': []", "did you mean \"Conditions\""},
        {"'KernelSpecification.GlobalSize.y': 4", "did you mean \"Y\""},
        {"'Hone': null, 'hone': {}", "did you mean \"Hone\""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(load_edited(cases[i][0]), HONE_ERROR_INPUT, cases[i][1]);
    }
}

static void fields_of_other_tools_and_free_names_pass(void **state) {
    (void)state;
    write_fixture("'General': {'Reference': 'a paper', 'Output': 'a.json', 'Grid': {'Y': 2}}, "
                  "'Search': {'Name': 'Random'}, '_Conditions': [], 'Tolerance': null, "
                  "'Hone.Variants': {'a': {'Tolerance': 1}}, 'Hone.Derived': {'Output': '1'}");
    command_output got = run_hone("space p.json");
    assert_int_equal(got.status, 0);
    assert_string_equal(got.err, "");
    write_fixture("'Hone.Budget': []");
    got = run_hone("space p.json");
    assert_int_equal(got.status, 0);
    assert_contains(got.err, "warning: p.json: Hone.Budget: this field has no effect here");
}

static void a_key_that_is_given_twice_is_refused(void **state) {
    (void)state;
    static const char twice[] = "{\"Hone\": {\"Tolerance\": 1e-6,\n\"Tolerance\": 1}}";
    hone_problem *problem = NULL;
    assert_fails(hone_problem_parse(twice, sizeof twice, NULL, NULL, &problem), HONE_ERROR_INPUT,
                 "line 2, column 11: not valid JSON: duplicate object key");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_is_refused_in_every_object_but_its_own),
        cmocka_unit_test(a_safeguard_is_not_lost_to_a_typo_or_a_foreign_object),
        cmocka_unit_test(fields_of_other_tools_and_free_names_pass),
        cmocka_unit_test(a_key_that_is_given_twice_is_refused),
    };
    return RUN_TESTS(tests);
}
