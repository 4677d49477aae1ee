/* Numbers as text, whatever the application's locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    NUMBER_TEXT_BYTES = 32
};

/* True if the whole string, but for surrounding spaces, is such a decimal number. */
bool number_parse_integer(const char *string, int64_t *integer);
bool number_parse_real(const char *string, double *real);

/* strtod with a decimal point. */
double number_scan_real(const char *string, char **end);

/* The shortest text that reads back the same, and never as an integer: 0.1, 2.0, 1e-07. */
void number_format_real(double real, char digits[NUMBER_TEXT_BYTES]);

#endif
