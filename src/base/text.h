/* A growing string. A failed allocation sticks, so check once at the end. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"
#include "base/error.h"

#include <string.h>

/* Starts as {0}. */
typedef struct text {
    char *data;
    size_t length, capacity;
    bool failed;
} text;

void text_append(text *out, const char *string);
void text_append_bytes(text *out, const void *data, size_t bytes);
void text_format(text *out, const char *format, ...) PRINTF_LIKE(2);

/* Never NULL. */
const char *text_string(const text *from);
hone_status text_status(const text *from);

/* Frees the text whatever the status. */
hone_status text_move_to_arena(text *from, arena *pool, const char **string);
void text_clear(text *out);
void text_free(text *out);

/* A new string, or NULL without memory. */
char *string_format(const char *format, ...) PRINTF_LIKE(1);

/* The candidate that `word` is probably a typo of, or NULL. */
const char *string_nearest(const char *word, const char *const *candidates, size_t count);
bool string_is_identifier(const char *string);

/* The position of the string in the list, or `count`. */
size_t string_index(const char *string, const char *const *list, size_t count);

static inline bool string_starts(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

#endif
