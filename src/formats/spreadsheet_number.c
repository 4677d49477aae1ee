#include "formats/spreadsheet_number.h"

#include "base/array.h"
#include "base/number.h"

#include <string.h>

enum {
    MOST_BYTES = 64
};

static size_t count_digits(const char *string) {
    return strspn(string, "0123456789");
}

/* The length of a mark that can stand between thousands, or 0. */
static size_t mark_length(const char *at) {
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};
    for (size_t i = 0; (unsigned char)*at > 127 && i < COUNT_OF(wide); i++) {
        if (strncmp(at, wide[i], strlen(wide[i])) == 0) {
            return strlen(wide[i]);
        }
    }
    return *at && strchr(".,' ", *at);
}

/* The groups of three digits that follow the first digits. */
typedef struct digit_groups {
    const char *mark, *end;
    size_t count;
} digit_groups;

static digit_groups find_groups(const char *cell) {
    const char *digits = cell + (*cell == '-' || *cell == '+');
    const size_t lead = count_digits(digits);
    digit_groups found = {digits + lead, digits + lead, 0};
    const size_t length = lead >= 1 && lead <= 3 && *digits != '0' ? mark_length(found.mark) : 0;
    while (length > 0 && strncmp(found.end, found.mark, length) == 0 &&
           count_digits(found.end + length) == 3) {
        found.end += length + 3;
        found.count++;
    }
    /* 1.204e3 and 1,204E+03 have a fraction. */
    if (found.count == 1 && strchr(".,", *found.mark) && *found.end && !strchr(".,", *found.end)) {
        return (digit_groups){found.mark, found.mark, 0};
    }
    return found;
}

static bool is_ambiguous(const digit_groups *groups) {
    return groups->count == 1 && !*groups->end && strchr(".,", *groups->mark);
}

static bool parse(const char *cell, const digit_groups *groups, double *number) {
    char plain[MOST_BYTES];
    if (groups->count == 0 && !strchr(cell, ',')) {
        return number_parse_real(cell, number);
    }
    if (strlen(cell) >= sizeof plain || (groups->count > 0 && *groups->end == *groups->mark)) {
        return false;
    }
    size_t length = 0;
    for (const char *at = cell; *at; at++) {
        if (at < groups->mark || at >= groups->end || (*at >= '0' && *at <= '9')) {
            plain[length++] = (char)(*at == ',' ? '.' : *at);
        }
    }
    plain[length] = '\0';
    return number_parse_real(plain, number);
}

decimal_result decimal_read(decimal_style style, const char *cell, double *number) {
    digit_groups groups = find_groups(cell);
    if (is_ambiguous(&groups)) {
        const mark_meaning meaning = *groups.mark == '.' ? style.point : style.comma;
        if (meaning == MARK_UNKNOWN) {
            return DECIMAL_AMBIGUOUS;
        }
        if (meaning == MARK_DECIMAL) {
            groups = (digit_groups){groups.mark, groups.mark, 0};
        }
    }
    return parse(cell, &groups, number) ? DECIMAL_READ : DECIMAL_NONE;
}

bool decimal_note(decimal_clues *clues, const char *cell, double *rough) {
    if (decimal_read((decimal_style){MARK_DECIMAL, MARK_DECIMAL}, cell, rough) != DECIMAL_READ) {
        return false;
    }
    const digit_groups groups = find_groups(cell);
    if (is_ambiguous(&groups)) {
        *(*groups.mark == '.' ? &clues->lone_point : &clues->lone_comma) = true;
        return true;
    }
    const bool grouped = groups.count > 0;
    clues->point |= *groups.end == '.' || (grouped && *groups.mark == ',');
    clues->comma |= *groups.end == ',' || (grouped && *groups.mark == '.');
    clues->whole |= !*groups.end;
    return true;
}

decimal_style decimal_settle(const decimal_clues *column, const decimal_clues *related,
                             char separator) {
    const decimal_clues *telling = column->point || column->comma ? column : related;
    if (telling->point != telling->comma) {
        return telling->point ? (decimal_style){MARK_DECIMAL, MARK_THOUSANDS}
                              : (decimal_style){MARK_THOUSANDS, MARK_DECIMAL};
    }
    /* Beside a 980, a 1.204 may well be larger. */
    const bool alike =
        !telling->point && !column->whole && column->lone_point != column->lone_comma;
    return (decimal_style){separator == ',' || alike ? MARK_DECIMAL : MARK_UNKNOWN,
                           separator == ';' && alike ? MARK_DECIMAL : MARK_UNKNOWN};
}

hone_status decimal_refuse(const char *title, const char *cell) {
    return FAIL(HONE_ERROR_INPUT,
                "%s is \"%s\", which may or may not be in thousands; save the column without "
                "thousands separators, or with four decimals",
                title, cell);
}
