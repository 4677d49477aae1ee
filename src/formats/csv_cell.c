#include "formats/csv_cell.h"

#include <string.h>

static const char GUARD = '\'';

static bool starts_formula(const char *string) {
    const char first = string[strspn(string, " \n")];
    return first && strchr("=+-@\t", first);
}

/* Such as the version 1.10, which a spreadsheet would turn into 1.1 or 1,1. */
static bool looks_like_fraction(const char *string) {
    return strpbrk(string, ".,") && !string[strspn(string, "0123456789.,eE+- \t\n")];
}

static bool is_escape(const char *at) {
    return strncmp(at, "%0D", 3) == 0 || strncmp(at, "%25", 3) == 0;
}

/* Readers trim spaces, no-break ones too, unless they are quoted. */
static bool has_outer_space(const char *string) {
    const size_t length = strlen(string);
    return length > 0 && (strchr(" \xc2", *string) || strchr(" \xa0", string[length - 1]));
}

void cell_write(text *row, const char *string) {
    const bool guarded = starts_formula(string) || looks_like_fraction(string) ||
                         *string == GUARD || strchr(string, '\r');
    const bool quoted = strpbrk(string, ",;\t\n\"") || has_outer_space(string);
    if (!guarded && !quoted) {
        text_append(row, string);
        return;
    }
    text_append(row, quoted ? "\"" : "");
    text_append_bytes(row, &GUARD, guarded);
    for (const char *at = string; *at; at++) {
        if (guarded && (*at == '\r' || is_escape(at))) {
            text_append(row, *at == '\r' ? "%0D" : "%25");
        } else {
            text_append_bytes(row, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        }
    }
    text_append(row, quoted ? "\"" : "");
}

/* A configuration may spell any byte as %XX, so it needs neither quotes nor an apostrophe. */
void cell_write_params(text *row, const char *config) {
    for (const char *at = config; *at; at++) {
        const bool first = at == config || at[-1] == ',';
        if (*at == ';' || *at == '"' || (first && strchr("+-@'\xc2", *at)) ||
            (!at[1] && *at == '\xa0')) {
            text_format(row, "%%%02X", (unsigned char)*at);
        } else {
            text_append_bytes(row, *at == ',' ? ";" : at, 1);
        }
    }
}

char *cell_read(char *cell) {
    if (*cell != GUARD) {
        return cell;
    }
    char *out = cell;
    for (const char *at = cell + 1; *at; at++) {
        if (is_escape(at)) {
            *out++ = at[1] == '0' ? '\r' : '%';
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return cell;
}

char *cell_read_params(char *cell) {
    for (char *at = cell; (at = strchr(at, ';'));) {
        *at = ',';
    }
    return cell;
}
