#include "inspect/tokens.h"

#include "base/array.h"

#include <stdlib.h>

const char *token_word(const token_list *tokens, size_t index) {
    return index < tokens->count ? tokens->items[index].word : "";
}

bool word_is(const char *word, const char *spaced_words) {
    const size_t length = strlen(word);
    for (const char *at = spaced_words; length > 0 && (at = strstr(at, word)); at++) {
        if ((at == spaced_words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
            return true;
        }
    }
    return false;
}

bool token_is(const token_list *tokens, size_t index, const char *spaced_words) {
    return word_is(token_word(tokens, index), spaced_words);
}

bool token_in_condition(const source_token *token) {
    return word_is(token->directive, "if ifdef ifndef elif");
}

static bool starts_line(const char *code, unsigned offset) {
    for (const char *at = code + offset; at > code && strchr(" \t\n\\", at[-1]); at--) {
        if (at[-1] == '\n' && (at - 1 == code || at[-2] != '\\')) {
            return true;
        }
    }
    return offset == 0;
}

static hone_status add_token(token_list *tokens, const translation_unit *unit, cx_token native,
                             source_token token) {
    const cx_string spelling = clang.getTokenSpelling(unit->native, native);
    const hone_status status =
        string_set_add(&tokens->words, clang.getCString(spelling), &token.name);
    clang.disposeString(spelling);
    TRY(status);
    TRY(ARRAY_RESERVE(tokens->items, tokens->capacity, tokens->count + 1));
    token.word = tokens->words.strings[token.name];
    if (tokens->count > token.line && token_is(tokens, token.line, "#")) {
        const bool second = tokens->count == token.line + 1;
        token.directive = second ? token.word : tokens->items[token.line].directive;
        tokens->items[token.line].directive = token.directive;
    }
    tokens->items[tokens->count++] = token;
    return HONE_OK;
}

static void drop_unless_conditional(token_list *tokens, size_t line) {
    if (line < tokens->count && !token_in_condition(&tokens->items[line]) &&
        !word_is(tokens->items[line].directive, "else endif")) {
        tokens->count = line;
    }
}

static hone_status add_tokens(token_list *tokens, const translation_unit *unit,
                              const cx_token *native, unsigned count, const cx_ranges *skipped) {
    size_t line = 0;
    unsigned range = 0;
    bool line_skipped = false;
    for (unsigned i = 0; i < count; i++) {
        const unsigned offset = unit_offset(unit, clang.getTokenLocation(unit->native, native[i]));
        if (starts_line(unit->code, offset)) {
            if (line_skipped) {
                drop_unless_conditional(tokens, line);
            }
            line = tokens->count;
            while (range < skipped->count &&
                   unit_offset(unit, clang.getRangeEnd(skipped->items[range])) <= offset) {
                range++;
            }
            line_skipped = range < skipped->count &&
                           unit_offset(unit, clang.getRangeStart(skipped->items[range])) <= offset;
        }
        const int kind = clang.getTokenKind(native[i]);
        const source_token token = {.directive = "",
                                    .line = line,
                                    .offset = offset,
                                    .identifier = kind == CX_TOKEN_IDENTIFIER};
        TRY(kind == CX_TOKEN_COMMENT ? HONE_OK : add_token(tokens, unit, native[i], token));
    }
    return HONE_OK;
}

hone_status tokens_read(token_list *tokens, const translation_unit *unit) {
    tokens_free(tokens);
    const unsigned length = (unsigned)strlen(unit->code);
    const cx_range whole =
        clang.getRange(clang.getLocationForOffset(unit->native, unit->file, 0),
                       clang.getLocationForOffset(unit->native, unit->file, length));
    cx_token *native = NULL;
    unsigned count = 0;
    clang.tokenize(unit->native, whole, &native, &count);
    cx_ranges *skipped = clang.getSkippedRanges(unit->native, unit->file);
    const hone_status status = add_tokens(tokens, unit, native, count, skipped);
    clang.disposeSourceRangeList(skipped);
    clang.disposeTokens(unit->native, native, count);
    return status;
}

void tokens_free(token_list *tokens) {
    free(tokens->items);
    string_set_free(&tokens->words);
    *tokens = (token_list){0};
}

/* How the reached tokens mention a word. A variable may share a function's name. */
enum {
    NAMED = 1,
    CALLED = 2
};

static size_t first_token(const token_list *tokens, const unit_definition *definition) {
    size_t at = 0;
    for (size_t end = tokens->count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (tokens->items[middle].offset < definition->begin) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    return at;
}

bool tokens_reached(const token_list *tokens, const unit_definition *definition) {
    const size_t at = first_token(tokens, definition);
    return at < tokens->count && tokens->items[at].reached;
}

static void mark(token_list *tokens, const unit_definition *definition, unsigned char *mentions) {
    for (size_t at = first_token(tokens, definition);
         at < tokens->count && tokens->items[at].offset < definition->end; at++) {
        tokens->items[at].reached = true;
        mentions[tokens->items[at].name] |=
            token_is(tokens, at + 1, "( <") ? NAMED | CALLED : NAMED;
    }
}

hone_status tokens_mark_reached(token_list *tokens, const translation_unit *unit,
                                const unit_definition *from, bool functions) {
    unsigned char *mentions = arena_allocate(unit->pool, tokens->words.count + 1, 1);
    bool *marked = arena_allocate(unit->pool, unit->definition_count, sizeof *marked);
    REQUIRE_MEMORY(mentions && marked);
    mark(tokens, from, mentions);
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = unit->definition_count; i-- > 0;) {
            const unit_definition *definition = &unit->definitions[i];
            size_t name = 0;
            if (marked[i] || (definition->function && !functions) ||
                !string_set_has(&tokens->words, definition->name)) {
                continue;
            }
            TRY(string_set_add(&tokens->words, definition->name, &name));
            if (mentions[name] & (definition->kernel ? CALLED : NAMED)) {
                mark(tokens, definition, mentions);
                grown = marked[i] = true;
            }
        }
    }
    return HONE_OK;
}
