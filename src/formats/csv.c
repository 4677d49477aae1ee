#include "formats/csv.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    SNIFFED_LINES = 32
};

/* The most lines that share one number of separators. A title or decimal commas cannot outnumber
 * the real separator, which is in the header too. */
static size_t steadiness(const char *content, char separator) {
    size_t counts[SNIFFED_LINES] = {0};
    size_t line = 0;
    bool quoted = false;
    for (const char *at = content; *at && line < SNIFFED_LINES; at++) {
        quoted = quoted != (*at == '"');
        counts[line] += !quoted && *at == separator;
        line += !quoted && *at == '\n' && at[1] != '\n';
    }
    size_t most = 0;
    for (size_t i = 0; i < SNIFFED_LINES; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < SNIFFED_LINES; j++) {
            alike += counts[i] > 0 && counts[j] == counts[i];
        }
        most = alike > most ? alike : most;
    }
    return most;
}

void csv_open(csv_reader *reader, const char *content) {
    *reader = (csv_reader){.separator = ',', .next = content, .next_line = 1};
    if (strncmp(content, "sep=", 4) == 0 && content[4] && content[5] == '\n') {
        reader->separator = content[4];
        reader->next += 6;
        reader->next_line++;
        return;
    }
    size_t best = 0;
    for (const char *separator = "\t;,"; *separator; separator++) {
        const size_t score = steadiness(content, *separator);
        if (score > best) {
            best = score;
            reader->separator = *separator;
        }
    }
}

void csv_close(csv_reader *reader) {
    free(reader->fields);
    text_free(&reader->storage);
    *reader = (csv_reader){0};
}

/* The length of the space at `at`, which may be a no-break one, or 0. */
static size_t space_at(const csv_reader *reader, const char *at) {
    if (*at == ' ' || *at == '\t') {
        return *at != reader->separator;
    }
    return at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static hone_status read_quoted(csv_reader *reader) {
    const size_t line = reader->next_line;
    for (const char *at = reader->next + 1; *at; at++) {
        if (*at == '"' && *++at != '"') {
            reader->next = at;
            return HONE_OK;
        }
        reader->next_line += *at == '\n';
        text_append_bytes(&reader->storage, at, 1);
    }
    return FAIL(HONE_ERROR_INPUT, "line %zu: a quote is never closed", line);
}

/* Stops at the separator or the line's end. */
static hone_status read_field(csv_reader *reader) {
    while (space_at(reader, reader->next) > 0) {
        reader->next += space_at(reader, reader->next);
    }
    if (*reader->next == '"') {
        TRY(read_quoted(reader));
    }
    const char *at = reader->next;
    const char *end = at;
    while (*at && *at != '\n' && *at != reader->separator) {
        const size_t space = space_at(reader, at);
        at += space > 0 ? space : 1;
        end = space > 0 ? end : at;
    }
    text_append_bytes(&reader->storage, reader->next, (size_t)(end - reader->next));
    text_append_bytes(&reader->storage, "", 1);
    reader->next = at;
    return text_status(&reader->storage);
}

static hone_status read_row(csv_reader *reader) {
    text_clear(&reader->storage);
    reader->line = reader->next_line;
    size_t count = 0;
    for (bool more = true; more; count++) {
        TRY(read_field(reader));
        more = *reader->next == reader->separator;
        reader->next += *reader->next != '\0';
    }
    reader->next_line++;
    TRY(ARRAY_RESERVE(reader->fields, reader->capacity, count));
    const char *field = reader->storage.data;
    for (size_t i = 0; i < count; i++) {
        reader->fields[i] = field;
        reader->count = *field ? i + 1 : reader->count;
        field += strlen(field) + 1;
    }
    return HONE_OK;
}

hone_status csv_next(csv_reader *reader, bool *found) {
    *found = false;
    reader->count = 0;
    while (reader->count == 0 && *reader->next) {
        TRY(read_row(reader));
    }
    *found = reader->count > 0;
    return HONE_OK;
}

const char *csv_field(const csv_reader *reader, size_t column) {
    return column < reader->count ? reader->fields[column] : "";
}

void csv_drop_ms(csv_reader *reader, size_t column) {
    const char *field = csv_field(reader, column);
    const size_t length = strlen(field);
    if (*field >= '0' && *field <= '9' && length > 2 && strcmp(field + length - 2, "ms") == 0) {
        char *end = reader->storage.data + (field - reader->storage.data) + length;
        end[end[-3] == ' ' ? -3 : -2] = '\0';
    }
}

const char *csv_plain_title(const char *title, char plain[CSV_TITLE_BYTES]) {
    size_t length = 0;
    for (const char *at = title; *at && length < CSV_TITLE_BYTES - 1; at++) {
        if (!strchr(" _-()[]", *at)) {
            plain[length++] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        } else if (length > 0 && plain[length - 1] != '_') {
            plain[length++] = '_';
        }
    }
    plain[length - (length > 0 && plain[length - 1] == '_')] = '\0';
    return plain;
}

int csv_find_title(const csv_reader *reader, const char *name) {
    char plain[CSV_TITLE_BYTES];
    for (size_t i = 0; i < reader->count; i++) {
        if (strcmp(csv_plain_title(reader->fields[i], plain), name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

bool csv_is_among(const char *word, const char *words) {
    const size_t length = strlen(word);
    for (const char *at = words; *at; at += *at == ' ') {
        const size_t span = strcspn(at, " ");
        if (span == length && strncasecmp(at, word, length) == 0) {
            return true;
        }
        at += span;
    }
    return false;
}
