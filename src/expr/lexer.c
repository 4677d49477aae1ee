#include "expr/lexer.h"

#include "base/array.h"
#include "base/number.h"
#include "expr/syntax.h"

#include <string.h>

enum {
    LONGEST_NUMBER = 400,
    LONGEST_QUOTE = 40
};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

static bool is_continuation_byte(char byte) {
    return ((unsigned char)byte & 0xC0U) == 0x80;
}

/* 16 for what is no digit in any base. */
static int digit_value(char letter) {
    if (is_digit(letter)) {
        return letter - '0';
    }
    const int lower = letter | ' ';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

static bool spells(const char *start, size_t length, const char *word) {
    return *start == *word && strncmp(start, word, length) == 0 && word[length] == '\0';
}

static bool is_keyword(const char *start, size_t length) {
    static const char *const keywords[] = {"and", "or", "not",    "in",   "if",    "else",
                                           "for", "is", "lambda", "True", "False", "None"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (spells(start, length, keywords[i])) {
            return true;
        }
    }
    return false;
}

bool expr_is_keyword(const char *word) {
    return is_keyword(word, strlen(word));
}

bool lexer_at(const lexer *tokens, const char *symbol) {
    return tokens->kind == TOKEN_SYMBOL && spells(tokens->start, tokens->length, symbol);
}

static int quoted_length(const lexer *tokens) {
    return tokens->length < LONGEST_QUOTE ? (int)tokens->length : LONGEST_QUOTE;
}

void lexer_set_error(const lexer *tokens, const char *expected) {
    static const struct {
        const char *symbol, *hint;
    } hints[] = {
        {"&&", "write \"and\" instead of \"&&\""},
        {"||", "write \"or\" instead of \"||\""},
        {"!", "write \"not\" instead of \"!\""},
        {"?", "write \"a if c else b\" instead of \"c ? a : b\""},
        {"=", "write \"==\" to compare; there are no assignments or keyword arguments"},
        {"is", "write \"==\" instead of \"is\""},
        {"lambda", "lambda is not supported; write the expression alone"},
        {"None", "None is not supported"},
        {".", "attributes and methods are not supported"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (lexer_at(tokens, hints[i].symbol)) {
            (void)FAIL_AT(tokens->column, "%s", hints[i].hint);
            return;
        }
    }
    if (tokens->kind == TOKEN_END) {
        (void)FAIL_AT(tokens->column, "expected %s, but the expression ends", expected);
    } else {
        (void)FAIL_AT(tokens->column, "expected %s, not \"%.*s\"", expected, quoted_length(tokens),
                      tokens->start);
    }
}

/* Digits, with single underscores between them. */
static const char *skip_digits(const char *at, int base) {
    while (digit_value(*at) < base) {
        at += at[1] == '_' && digit_value(at[2]) < base ? 2 : 1;
    }
    return at;
}

static hone_status read_integer(lexer *tokens, const char *digits, int base) {
    int64_t sum = 0;
    for (const char *at = digits; at < tokens->start + tokens->length; at++) {
        if (*at != '_' && (__builtin_mul_overflow(sum, base, &sum) ||
                           __builtin_add_overflow(sum, digit_value(*at), &sum))) {
            return FAIL_AT(tokens->column, "%.*s does not fit in 64 bits", quoted_length(tokens),
                           tokens->start);
        }
    }
    if (base == 10 && *digits == '0' && sum != 0) {
        return FAIL_AT(tokens->column, "an integer cannot start with 0; octal starts with 0o");
    }
    tokens->literal = value_of_integer(sum);
    return HONE_OK;
}

static hone_status read_real(lexer *tokens) {
    if (tokens->length > LONGEST_NUMBER) {
        return FAIL_AT(tokens->column, "a number has more than %d digits", LONGEST_NUMBER);
    }
    char digits[LONGEST_NUMBER + 1];
    size_t length = 0;
    for (size_t i = 0; i < tokens->length; i++) {
        if (tokens->start[i] != '_') {
            digits[length++] = tokens->start[i];
        }
    }
    digits[length] = '\0';
    tokens->literal = value_of_real(number_scan_real(digits, NULL));
    return HONE_OK;
}

static int base_of(const char *number) {
    const int mark = number[0] == '0' ? number[1] | ' ' : 0;
    return mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
}

static const char *skip_fraction_and_exponent(const char *at) {
    if (*at == '.') {
        at = skip_digits(at + 1, 10);
    }
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (is_digit(*exponent)) {
            return skip_digits(exponent, 10);
        }
    }
    return at;
}

static hone_status read_number(lexer *tokens) {
    const char *start = tokens->start;
    const int base = base_of(start);
    const char *digits = base == 10 ? start : start + 2 + (start[2] == '_');
    const char *whole_end = skip_digits(digits, base);
    const char *end = base == 10 ? skip_fraction_and_exponent(whole_end) : whole_end;
    const char *suffix_end = end;
    while (is_word_letter(*suffix_end)) {
        suffix_end++;
    }
    tokens->kind = TOKEN_LITERAL;
    if (end == digits || (suffix_end > end && !is_keyword(end, (size_t)(suffix_end - end)))) {
        tokens->length = (size_t)(suffix_end - start);
        return FAIL_AT(tokens->column, "\"%.*s\" is not a number%s", quoted_length(tokens), start,
                       *end && strchr("uUlLfF", *end) ? "; leave out C's suffix" : "");
    }
    tokens->length = (size_t)(end - start);
    return end == whole_end ? read_integer(tokens, digits, base) : read_real(tokens);
}

static hone_status read_string(lexer *tokens) {
    static const char escapes[] = "\\'\"nt";
    static const char meanings[] = "\\'\"\n\t";
    const char *end = tokens->start + 1;
    for (; *end != *tokens->start; end += *end == '\\' && end[1] ? 2 : 1) {
        if (!*end || *end == '\n') {
            return FAIL_AT(tokens->column, "this string has no closing quote");
        }
    }
    tokens->kind = TOKEN_LITERAL;
    tokens->length = (size_t)(end + 1 - tokens->start);
    char *out = arena_allocate(tokens->pool, tokens->length, 1);
    REQUIRE_MEMORY(out);
    tokens->literal = value_of_string(out);
    for (const char *at = tokens->start + 1; at < end; at++) {
        if (*at != '\\') {
            *out++ = *at;
            continue;
        }
        const char *escape = strchr(escapes, *++at);
        if (!escape) {
            return FAIL_AT(tokens->column, "only the escapes \\\\ \\' \\\" \\n \\t are supported");
        }
        *out++ = meanings[escape - escapes];
    }
    return HONE_OK;
}

static void read_word(lexer *tokens) {
    while (is_word_letter(tokens->start[tokens->length])) {
        tokens->length++;
    }
    tokens->kind = is_keyword(tokens->start, tokens->length) ? TOKEN_SYMBOL : TOKEN_NAME;
    if (lexer_at(tokens, "True") || lexer_at(tokens, "False")) {
        tokens->kind = TOKEN_LITERAL;
        tokens->literal = value_of_bool(*tokens->start == 'T');
    }
}

static void read_symbol(lexer *tokens) {
    static const char *const pairs[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    tokens->kind = TOKEN_SYMBOL;
    tokens->length = 1;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        tokens->length += spells(tokens->start, 2, pairs[i]);
    }
    while (is_continuation_byte(tokens->start[tokens->length])) {
        tokens->length++;
    }
}

hone_status lexer_advance(lexer *tokens) {
    const char *at = tokens->start + tokens->length;
    at += strspn(at, " \t\r\n");
    for (; tokens->start < at; tokens->start++) {
        tokens->column += !is_continuation_byte(*tokens->start);
    }
    tokens->length = 0;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        return read_number(tokens);
    }
    if (*at == '"' || *at == '\'') {
        return read_string(tokens);
    }
    if (!*at) {
        tokens->kind = TOKEN_END;
    } else if (is_word_letter(*at)) {
        read_word(tokens);
    } else {
        read_symbol(tokens);
    }
    return HONE_OK;
}
