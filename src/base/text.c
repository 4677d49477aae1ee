#include "base/text.h"

#include "base/array.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_append_bytes(text *out, const void *data, size_t bytes) {
    if (out->failed ||
        ARRAY_RESERVE(out->data, out->capacity, out->length + bytes + 1) != HONE_OK) {
        out->failed = true;
        return;
    }
    if (bytes > 0) {
        memcpy(out->data + out->length, data, bytes);
    }
    out->length += bytes;
    out->data[out->length] = '\0';
}

void text_append(text *out, const char *string) {
    text_append_bytes(out, string, strlen(string));
}

void text_format(text *out, const char *format, ...) {
    char *piece = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0) {
        out->failed = true;
        return;
    }
    text_append_bytes(out, piece, (size_t)length);
    free(piece);
}

const char *text_string(const text *from) {
    return from->data ? from->data : "";
}

hone_status text_status(const text *from) {
    return from->failed ? FAIL_MEMORY() : HONE_OK;
}

hone_status text_move_to_arena(text *from, arena *pool, const char **string) {
    *string = from->failed ? NULL : arena_substring(pool, text_string(from), from->length);
    text_free(from);
    return *string ? HONE_OK : FAIL_MEMORY();
}

void text_clear(text *out) {
    out->length = 0;
    out->failed = false;
    if (out->data) {
        out->data[0] = '\0';
    }
}

void text_free(text *out) {
    free(out->data);
    *out = (text){0};
}

char *string_format(const char *format, ...) {
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : string;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Whether at most `edits` insertions, deletions, changes or swaps turn a into b, ignoring case. */
static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b) {
        return strlen(a) + strlen(b) <= (size_t)edits;
    }
    if (edits == 0) {
        return false;
    }
    const bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return within_edits(a + 1, b, edits - 1) || within_edits(a, b + 1, edits - 1) ||
           within_edits(a + 1, b + 1, edits - 1) ||
           (swapped && within_edits(a + 2, b + 2, edits - 1));
}

const char *string_nearest(const char *word, const char *const *candidates, size_t count) {
    const size_t length = strlen(word);
    const int most_edits = (length >= 3) + (length >= 8);
    for (int edits = 0; edits <= most_edits; edits++) {
        for (size_t i = 0; i < count; i++) {
            if (within_edits(word, candidates[i], edits)) {
                return candidates[i];
            }
        }
    }
    return NULL;
}

size_t string_index(const char *string, const char *const *list, size_t count) {
    size_t index = 0;
    while (index < count && strcmp(list[index], string) != 0) {
        index++;
    }
    return index;
}

bool string_is_identifier(const char *string) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *string && !isdigit((unsigned char)*string) && !string[strspn(string, allowed)];
}
