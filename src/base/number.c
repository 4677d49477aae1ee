#include "base/number.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t plain_locale;

static void create_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to restore. */
static locale_t use_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain_locale);
    return uselocale(plain_locale);
}

static bool only_spaces(const char *string) {
    return !string[strspn(string, " \t\r\n")];
}

bool number_parse_integer(const char *string, int64_t *integer) {
    char *end = NULL;
    errno = 0;
    *integer = strtoll(string, &end, 10);
    return end != string && errno == 0 && only_spaces(end);
}

double number_scan_real(const char *string, char **end) {
    locale_t previous = use_plain_locale();
    const double real = strtod(string, end);
    uselocale(previous);
    return real;
}

bool number_parse_real(const char *string, double *real) {
    char *end = NULL;
    *real = number_scan_real(string, &end);
    return end != string && isfinite(*real) && only_spaces(end) && !strpbrk(string, "xX");
}

void number_format_real(double real, char digits[NUMBER_TEXT_BYTES]) {
    locale_t previous = use_plain_locale();
    char tried[NUMBER_TEXT_BYTES];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(tried, sizeof tried, "%.*g", precision, real);
        memcpy(digits, tried, strlen(tried) + 1);
        if (strtod(tried, NULL) == real) {
            break;
        }
    }
    uselocale(previous);
    if (!strpbrk(digits, ".en")) {
        memcpy(digits + strlen(digits), ".0", 3);
    }
}
