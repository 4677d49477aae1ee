/* hone replay. */
#include "base/array.h"
#include "base/text.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

enum {
    ROWS = 400,
    BUDGET = 30
};

/* Point i is on row `i * stride % ROWS`. With `kept`, all other rows get another time. */
static void write_table(const char *path, const char *header, size_t stride, int slant,
                        const bool *kept) {
    static char rows[ROWS][48];
    for (size_t i = 0; i < ROWS; i++) {
        const int x = (int)(i % 10) + 1;
        const int y = (int)(i / 10 % 10) + 1;
        const int time = 10 + (x - 7) * (x - 7) + (y - 3) * (y - 3) + slant * x + (int)(i / 100);
        const char mode = "wxyz"[i / 100];
        char *row = rows[i * stride % ROWS];
        if (kept && !kept[i]) {
            snprintf(row, sizeof *rows, "%d,%d,%c,0.001,ok\n", x, y, mode);
        } else if (x * y > 60) {
            snprintf(row, sizeof *rows, "%d,%d,%c,,compile\n", x, y, mode);
        } else {
            snprintf(row, sizeof *rows, "%d,%d,%c,%d.5,ok\n", x, y, mode, time);
        }
    }
    text table = {0};
    text_format(&table, "%s,time_ms,status\n", header);
    for (size_t row = 0; row < ROWS; row++) {
        text_append(&table, rows[row]);
    }
    write_file(path, text_string(&table));
    text_free(&table);
}

static void replay_rows(const char *arguments, size_t run, size_t rows[BUDGET]) {
    const command_output output = run_hone("replay %s --budget %d --json", arguments, BUDGET);
    assert_int_equal(output.status, 0);
    const json_t *tried =
        json_object_get(json_array_get(json_at(output.json, "runs"), run), "rows");
    assert_int_equal(json_array_size(tried), BUDGET);
    for (size_t i = 0; i < BUDGET; i++) {
        rows[i] = (size_t)json_integer_value(json_array_get(tried, i));
        assert_true(rows[i] < ROWS);
    }
}

static void order_and_names_make_no_difference(void **state) {
    (void)state;
    write_table("a.csv", "x,y,mode", 1, 0, NULL);
    write_table("a-prior.csv", "x,y,mode", 1, 3, NULL);
    write_table("b.csv", "zeta,block_size,alpha", 77, 0, NULL);
    write_table("b-prior.csv", "zeta,block_size,alpha", 131, 3, NULL);
    const char *const pairs[][2] = {
        {"a.csv", "b.csv"},
        {"a.csv --strategy genetic --in-flight 4", "b.csv --strategy genetic --in-flight 4"},
        {"a.csv --prior a-prior.csv", "b.csv --prior b-prior.csv"},
    };
    for (size_t pair = 0; pair < COUNT_OF(pairs); pair++) {
        size_t plain[BUDGET];
        size_t shuffled[BUDGET];
        replay_rows(pairs[pair][0], 0, plain);
        replay_rows(pairs[pair][1], 0, shuffled);
        for (size_t i = 0; i < BUDGET; i++) {
            assert_int_equal(shuffled[i], plain[i] * 77 % ROWS);
        }
    }
}

static void untried_times_make_no_difference(void **state) {
    (void)state;
    size_t first[BUDGET];
    size_t second[BUDGET];
    bool tried[ROWS] = {false};
    write_table("a.csv", "x,y,mode", 1, 0, NULL);
    replay_rows("a.csv --seed 4 --repeat 3", 2, first);
    for (size_t i = 0; i < BUDGET; i++) {
        assert_false(tried[first[i]]);
        tried[first[i]] = true;
    }
    write_table("a.csv", "x,y,mode", 1, 0, tried);
    replay_rows("a.csv --seed 6", 0, second);
    assert_memory_equal(first, second, sizeof first);
}

static void the_report_gives_the_fraction_and_the_reason(void **state) {
    (void)state;
    write_file("t.csv", "Measured on Monday\n\nn;Time_ms\n4;1,5\n1;\n;\n2;6\n2;0,1\n");
    assert_string_equal(run_hone("replay t.csv --strategy exhaustive --budget 2").out,
                        "seed 0: 0.2500 of the optimum after 2 tries; the budget of 2 tries is "
                        "spent\n");
    const command_output output = run_hone("replay t.csv --strategy exhaustive --budget 9 --json");
    assert_int_equal(json_array_size(json_at(output.json, "runs.0.rows")), 3);
    assert_int_equal(integer_at(output.json, "runs.0.rows.2"), 0);
    assert_contains(string_at(output.json, "runs.0.stop_reason"), "every valid");
    assert_contains(output.err, "1 of 4 rows repeat");

    write_table("a.csv", "x,y,mode", 1, 0, NULL);
    assert_contains(run_hone("replay a.csv --effort quick").out, "gained less than 1%");
    assert_contains(run_hone("replay a.csv --prior t.csv --budget 1").err, "shares no parameter");
}

static void titles_and_statuses_read_as_in_an_import(void **state) {
    (void)state;
    write_file("t.csv",
               "n,Time (ms),Status,Compile (ms)\n1,1,correctness,\n2,8,correct,\n3,,oops,\n"
               "4,InvalidConfig,constraints,\n5,2,OK,\n");
    assert_contains(run_hone("replay t.csv --strategy exhaustive --budget 4").out, "0.2500 of");
}

static void summaries_and_measurements_are_no_part_of_the_space(void **state) {
    (void)state;
    write_file("t.csv", "n\ttime_ms\tGFLOP/s\n1\t1,204\t1\n2\t301.0\t4\nStdDev\t0.5\t2\n");
    const command_output output = run_hone("replay t.csv --strategy exhaustive --budget 1");
    assert_contains(output.out, "0.2500 of");
    assert_contains(output.err, "the column \"GFLOP/s\"");
    assert_contains(output.err, "t.csv:4: passing over the row \"StdDev\"");
}

static void bad_tables_are_refused_by_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "time_ms column"},
        {"a,time\n1,2\n", "time_ms column"},
        {"a,time_ms\n", "no rows"},
        {"time_ms,status\n1,ok\n", "line 1: no column holds a parameter"},
        {"a,a,time_ms\n1,2,3\n", "bad.csv: "},
        {"a,time_ms\n1,2\n\n2,fast\n", "line 4: time_ms is \"fast\""},
        {"a,time_ms,status\n1,2,fine\n", "line 2: the status is \"fine\""},
        {"kernel,params,time_ms\nk,a=1,2\n", "line 1: a recorded space has a column for each"},
        {"a,time_ms\n1,-2\n", "line 2: time_ms is \"-2\""},
        {"a,time_ms\n1,2,5\n", "line 2: 3 fields, but the header has 2"},
        {"a,b,time_ms\n1,,2\n", "line 2: b has no value"},
        {"a,time_ms\n1,2\n\"3,4\n", "line 3: a quote is never closed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("bad.csv", cases[i][0]);
        const command_output output = run_hone("replay bad.csv --json");
        assert_int_equal(output.status, 2);
        assert_contains(output.err, cases[i][1]);
        assert_string_equal(output.out, "");
    }
    assert_contains(run_hone("replay absent.csv").err, "absent.csv");
    assert_int_equal(run_hone("replay bad.csv --in-flight 0").status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_and_names_make_no_difference),
        cmocka_unit_test(untried_times_make_no_difference),
        cmocka_unit_test(the_report_gives_the_fraction_and_the_reason),
        cmocka_unit_test(titles_and_statuses_read_as_in_an_import),
        cmocka_unit_test(summaries_and_measurements_are_no_part_of_the_space),
        cmocka_unit_test(bad_tables_are_refused_by_line),
    };
    return RUN_TESTS(tests);
}
