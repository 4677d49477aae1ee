/* The row reader, and the reading of whole files beneath it. */
#include "formats/csv.h"

#include "base/array.h"
#include "base/file.h"
#include "formats/read_results_file.h"
#include "formats/spreadsheet_number.h"
#include "support/support.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Each row is written as LINE:FIELD|FIELD followed by a space. */
static void assert_rows(const char *content, const char *wanted) {
    csv_reader reader;
    text got = {0};
    csv_open(&reader, content);
    for (bool found = true; found;) {
        assert_ok(csv_next(&reader, &found));
        for (size_t i = 0; i < reader.count; i++) {
            if (i == 0) {
                text_format(&got, "%zu:", reader.line);
            }
            text_format(&got, "%s%c", csv_field(&reader, i), i + 1 < reader.count ? '|' : ' ');
        }
    }
    assert_string_equal(text_string(&got), wanted);
    text_free(&got);
    csv_close(&reader);
}

static void rows_are_split_as_they_were_saved(void **state) {
    (void)state;
    assert_rows("", "");
    assert_rows("a,b\n1,2", "1:a|b 2:1|2 ");
    assert_rows("a;b\n1,5;2,5\n3,5;4,5\n", "1:a|b 2:1,5|2,5 3:3,5|4,5 ");
    assert_rows("Times, in ms\na\tb\n\t2\n", "1:Times, in ms 2:a|b 3:|2 ");
    assert_rows("sep=|\na,b|c\n", "2:a,b|c ");
    assert_rows("\n a , b ,,\n,,,\n\n\xc2\xa0x y,\n", "2:a|b 5:x y ");
    assert_rows("\"a;\"\"b\"\"\", \" c\n\" \nx,5\" disk\n", "1:a;\"b\"| c\n 3:x|5\" disk ");
}

static void numbers_are_read_or_refused_but_never_guessed(void **state) {
    (void)state;
    static const struct {
        char separator;
        const char *field, *neighbour;
        double number; /* 0 if refused */
    } cases[] = {
        {',', "1.234", "", 1.234},
        {';', "1,234", "", 1.234},
        {',', "1,234", "", 0},
        {',', "0,234", "", 0.234},
        {',', "-1,5e3", "", -1500},
        {',', "1,234.5", "", 1234.5},
        {';', "1.234,5", "", 1234.5},
        {',', "1,234,567", "", 1234567},
        {',', "1,234,56", "", 0},
        {';', "1,2,3", "", 0},
        {';', "nan", "", 0},
        {';', "", "", 0},
        {';', "1,204", "980", 0},
        {'\t', "1,204", "980", 0},
        {'\t', "1,204", "2,500", 0},
        {';', "1.204", "980", 0},
        {',', "1.204", "980", 1.204},
        {';', "1,204", "2.500", 0},
        {';', "1,204", "980.5", 1204},
        {',', "1,204", "0.5", 1204},
        {'\t', "1,204", "1,000,000", 1204},
        {'\t', "1,204", "980,5", 1.204},
        {';', "1.204", "980,5", 1204},
        {';', "1,204E+03", "980", 1204},
        {';',
         "1\xc2\xa0"
         "204,5",
         "", 1204.5},
        {';', "1'204.5", "", 1204.5},
        {',', "1 204", "", 1204},
        {',', "1 20", "", 0},
        {',', "1.204.5", "", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        decimal_clues clues = {0};
        double number = 0;
        decimal_note(&clues, cases[i].field, &number);
        decimal_note(&clues, cases[i].neighbour, &number);
        const decimal_style style = decimal_settle(&clues, &clues, cases[i].separator);
        assert_int_equal(decimal_read(style, cases[i].field, &number) == DECIMAL_READ,
                         cases[i].number != 0);
        assert_true(cases[i].number == 0 || number == cases[i].number);
    }
}

static void append_member(const char *content, size_t copies) {
    gzFile file = gzopen("packed", "ab");
    assert_non_null(file);
    for (size_t i = 0; i < copies; i++) {
        assert_true(gzputs(file, content) > 0);
    }
    assert_int_equal(gzclose(file), Z_OK);
}

static void gzip_is_unpacked_within_the_limit(void **state) {
    (void)state;
    text content = {0};
    append_member("\xef\xbb\xbfx,y\r\n", 1);
    append_member("1,2\r\n", 50000);
    assert_ok(input_read("packed", INPUT_LIMIT, &content));
    assert_int_equal(content.length, 4 * 50001);
    assert_memory_equal(content.data, "x,y\n1,2\n", 8);
    text_free(&content);
    assert_fails(input_read("packed", 100000, &content), HONE_ERROR_INPUT, "packed: it unpacks");
    assert_int_equal(content.capacity, 0);
    text_free(&content);
    assert_int_equal(truncate("packed", 100), 0);
    assert_fails(input_read("packed", INPUT_LIMIT, &content), HONE_ERROR_INPUT, "cut short");
    text_free(&content);
    assert_ok(file_replace("binary", "a\n\0b", 4));
    assert_fails(input_read("binary", INPUT_LIMIT, &content), HONE_ERROR_INPUT, "zero bytes");
    text_free(&content);
}

static void packed_bytes_that_are_not_text_are_not_unpacked_whole(void **state) {
    (void)state;
    static const char zeros[1 << 20];
    gzFile file = gzopen("zeros", "wb");
    assert_int_equal(gzwrite(file, zeros, sizeof zeros), sizeof zeros);
    assert_int_equal(gzclose(file), Z_OK);
    text content = {0};
    assert_fails(input_read("zeros", INPUT_LIMIT, &content), HONE_ERROR_INPUT, "zero bytes");
    assert_true(content.length < sizeof zeros / 8);
    text_free(&content);
    file = gzopen("wide", "wb");
    assert_int_equal(gzwrite(file, "\xff\xfe", 2), 2);
    for (size_t i = 0; i < 50000; i++) {
        assert_int_equal(gzwrite(file, "a", 2), 2);
    }
    assert_int_equal(gzclose(file), Z_OK);
    assert_ok(input_read("wide", INPUT_LIMIT, &content));
    assert_int_equal(content.length, 50000);
    text_free(&content);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_split_as_they_were_saved),
        cmocka_unit_test(numbers_are_read_or_refused_but_never_guessed),
        cmocka_unit_test(gzip_is_unpacked_within_the_limit),
        cmocka_unit_test(packed_bytes_that_are_not_text_are_not_unpacked_whole),
    };
    return RUN_TESTS(tests);
}
