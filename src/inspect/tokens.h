/* The tokens that Clang compiled, before macros are expanded, and which of them a kernel reaches.
 * The syntax tree would not do: it has no macros, and lacks each statement that has an error. */
#ifndef INSPECT_TOKENS_H
#define INSPECT_TOKENS_H

#include "base/string_set.h"
#include "inspect/translation_unit.h"

typedef struct source_token {
    const char *word;
    const char *directive; /* such as "define" on a preprocessor line, else "" */
    size_t line;           /* the index of its line's first token */
    size_t name;           /* its word's index among `words` */
    unsigned offset;
    bool identifier, reached;
} source_token;

/* Starts as {0}. Of what an #if skips, it has the conditional directives only. */
typedef struct token_list {
    source_token *items;
    size_t count, capacity;
    string_set words;
} token_list;

/* Replaces what the list held. */
hone_status tokens_read(token_list *tokens, const translation_unit *unit);
void tokens_free(token_list *tokens);

/* Marks the definition's tokens, and those of all that they name, directly or not. Without
 * `functions` it follows only types, variables and macros. */
hone_status tokens_mark_reached(token_list *tokens, const translation_unit *unit,
                                const unit_definition *from, bool functions);

bool tokens_reached(const token_list *tokens, const unit_definition *definition);

/* "" outside the list, also for an index that has wrapped below 0. */
const char *token_word(const token_list *tokens, size_t index);

/* Whether the word is among those that single spaces part. */
bool word_is(const char *word, const char *spaced_words);
bool token_is(const token_list *tokens, size_t index, const char *spaced_words);

/* Whether it is on the line of an #if or its like. */
bool token_in_condition(const source_token *token);

#endif
