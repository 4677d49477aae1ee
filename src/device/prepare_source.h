/* Source and options, made ready for a compiler. */
#ifndef DEVICE_PREPARE_SOURCE_H
#define DEVICE_PREPARE_SOURCE_H

#include "base/arena.h"
#include "base/text.h"

/* Words that live in an arena. */
typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

/* Splits at spaces outside double quotes, which it drops; \" and \\ are those characters. Empty
 * words vanish, and "-D X", "-U X" and "-I X" become one word. */
hone_status options_split(const char *options, arena *pool, word_list *list);

/* Whether the byte can be part of a name or a number. */
bool source_is_word_byte(char byte);

/* What follows the comment or string that starts at `at`; `at` itself if none does. */
const char *source_skip_comment_or_string(const char *at);

/* What follows "#NAME" on this line, or NULL. */
const char *source_directive(const char *line, const char *name);

/* Whether a block comment is open at `end`, the end of the line that starts at `at`. */
bool source_ends_in_comment(const char *at, const char *end, bool in_comment);

/* Appends `source` with the <hone/> headers pasted in, after the macros of -D and -U, which leave
 * `options`. `reads_files` tells whether the compiler may still read files of the user's, whose
 * changes no cache key would see. */
hone_status source_expand(const char *source, word_list *options, text *expanded,
                          bool *reads_files);

#endif
