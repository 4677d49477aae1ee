#include "support/support.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/random.h"
#include "base/shape.h"

#include <math.h>
#include <string.h>

static void hash_matches_the_published_vector(void **state) {
    (void)state;
    hash sum = hash_start();
    char digits[HASH_TEXT_BYTES];
    hash_bytes(&sum, "a", 1);
    hash_format(&sum, digits);
    assert_string_equal(digits, "d228cb696f1a8caf78912b704e4a8964");
}

static void reals_read_back_the_same(void **state) {
    (void)state;
    random_state random = {1};
    char digits[NUMBER_TEXT_BYTES];
    for (int i = 0; i < 2000; i++) {
        const double real =
            ldexp(random_unit(&random) - 0.5, (int)random_below(&random, 400) - 200);
        double back = 0;
        number_format_real(real, digits);
        assert_true(number_parse_real(digits, &back) && back == real);
    }
    number_format_real(2, digits);
    assert_string_equal(digits, "2.0");
}

static void sizes_parse_or_say_why_not(void **state) {
    (void)state;
    shape size;
    char spelled[SHAPE_TEXT_BYTES];
    assert_ok(shape_parse("0x1024X3", &size));
    shape_format(&size, spelled);
    assert_string_equal(spelled, "0x1024x3");
    const char *const bad[] = {
        "4x", "x4", "-1", "1.5", "99999999999999999999", "1x1x1x1x1x1x1x1x1"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_fails(shape_parse(bad[i], &size), HONE_ERROR_INPUT, bad[i]);
    }
}

static void saved_text_is_normalised(void **state) {
    (void)state;
    const struct {
        const char *data;
        size_t bytes;
    } forms[] = {{"\xef\xbb\xbfx\r\ny", 7}, {"x\ry", 3}, {"\xff\xfex\0\r\0\n\0y\0", 10}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        text content = {0};
        text_append_bytes(&content, forms[i].data, forms[i].bytes);
        assert_ok(file_normalise_text(&content));
        assert_string_equal(text_string(&content), "x\ny");
        text_free(&content);
    }
}

static void an_endless_file_is_refused(void **state) {
    (void)state;
    text content = {0};
    assert_fails(file_read("/dev/zero", 100000, &content), HONE_ERROR_INPUT, "limit of 100000");
    text_free(&content);
}

static void typos_find_their_word(void **state) {
    (void)state;
    const char *const names[] = {"LocalSize", "Size", "X"};
    assert_string_equal(string_nearest("Localsize", names, 3), "LocalSize");
    assert_string_equal(string_nearest("Szie", names, 3), "Size");
    assert_null(string_nearest("W", names, 3));
    assert_null(string_nearest("Comment", names, 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hash_matches_the_published_vector),
        cmocka_unit_test(reals_read_back_the_same),
        cmocka_unit_test(sizes_parse_or_say_why_not),
        cmocka_unit_test(saved_text_is_normalised),
        cmocka_unit_test(an_endless_file_is_refused),
        cmocka_unit_test(typos_find_their_word),
    };
    return RUN_TESTS(tests);
}
