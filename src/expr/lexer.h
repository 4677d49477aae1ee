/* The tokens of an expression. */
#ifndef EXPR_LEXER_H
#define EXPR_LEXER_H

#include "expr/value.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_LITERAL,
    TOKEN_NAME,
    TOKEN_SYMBOL /* an operator, a bracket or a keyword */
} token_kind;

/* Holds the current token. Start with `start` at the source, column 1 and a pool, and advance. */
typedef struct lexer {
    arena *pool;
    token_kind kind;
    const char *start;
    size_t length;
    uint32_t column;
    value literal;
} lexer;

hone_status lexer_advance(lexer *tokens);
bool lexer_at(const lexer *tokens, const char *symbol);

/* Fails, saying what was found instead of `expected`. */
void lexer_set_error(const lexer *tokens, const char *expected);
#define FAIL_EXPECTING(tokens, expected)                                                           \
    (lexer_set_error((tokens), (expected)), (hone_status)HONE_ERROR_INPUT)

#endif
