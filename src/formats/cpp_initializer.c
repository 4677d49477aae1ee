#include "formats/cpp_initializer.h"

#include <string.h>

enum {
    MOST_DEPTH = 32
};

/* Any other token is its one character; 0 is the end. */
enum {
    TOKEN_STRING = 256,
    TOKEN_WORD
};

typedef struct cpp_scanner {
    const char *at;
    size_t line; /* of `at` */
    int token;
    const char *start; /* of the token, which ends at `at` */
    arena pool;
} cpp_scanner;

static bool in_word(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == ':' || letter == '-' ||
           letter == '.';
}

/* Preprocessor lines count as comments. */
static hone_status skip_blanks(cpp_scanner *from) {
    for (;;) {
        const char *end = from->at + strspn(from->at, " \t\n\f\v");
        if (end == from->at && (*end == '#' || strncmp(end, "//", 2) == 0)) {
            end += strcspn(end, "\n");
        } else if (end == from->at && strncmp(end, "/*", 2) == 0) {
            end = strstr(end + 2, "*/");
            if (!end) {
                return FAIL(HONE_ERROR_INPUT, "a comment is never closed");
            }
            end += 2;
        }
        if (end == from->at) {
            return HONE_OK;
        }
        for (; from->at < end; from->at++) {
            from->line += *from->at == '\n' && from->at[1];
        }
    }
}

static hone_status advance(cpp_scanner *from) {
    TRY(skip_blanks(from));
    const char *at = from->start = from->at;
    if (*at == '"') {
        for (at++; *at != '"'; at++) {
            at += *at == '\\';
            if (!*at || *at == '\n') {
                return FAIL(HONE_ERROR_INPUT, "a string is never closed");
            }
        }
        from->token = TOKEN_STRING;
        at++;
    } else if (in_word(*at)) {
        for (from->token = TOKEN_WORD; in_word(*at); at++) {
            from->start = *at == ':' ? at + 1 : from->start;
        }
    } else {
        from->token = (unsigned char)*at;
        at += *at != '\0';
    }
    from->at = at;
    return HONE_OK;
}

static hone_status unexpected(const cpp_scanner *from, const char *wanted) {
    if (from->token == 0) {
        return FAIL(HONE_ERROR_INPUT, "the file is cut short");
    }
    const int length = from->at - from->start < 60 ? (int)(from->at - from->start) : 60;
    return FAIL(HONE_ERROR_INPUT, "expected %s, not %.*s", wanted, length, from->start);
}

static hone_status take_spelling(cpp_scanner *from, initializer *item) {
    const size_t quote = from->token == TOKEN_STRING;
    char *spelling = arena_substring(&from->pool, from->start + quote,
                                     (size_t)(from->at - from->start) - 2 * quote);
    REQUIRE_MEMORY(spelling);
    char *out = spelling;
    for (const char *at = spelling; *at; at++) {
        at += *at == '\\' && at[1] && strchr("\\\"'?", at[1]);
        *out++ = *at;
    }
    *out = '\0';
    item->kind = quote ? INITIALIZER_STRING : INITIALIZER_WORD;
    item->spelling = spelling;
    return advance(from);
}

static hone_status read_item(cpp_scanner *from, size_t depth, initializer **made) {
    initializer *item = *made = arena_allocate(&from->pool, 1, sizeof *item);
    REQUIRE_MEMORY(item);
    item->line = from->line;
    if (from->token == TOKEN_STRING || from->token == TOKEN_WORD) {
        TRY(take_spelling(from, item));
        if (item->kind == INITIALIZER_STRING || from->token != '{') {
            return HONE_OK;
        }
    }
    if (from->token != '{') {
        return unexpected(from, "a value");
    }
    if (depth == MOST_DEPTH) {
        return FAIL(HONE_ERROR_INPUT, "braces are nested more than %d deep", MOST_DEPTH);
    }
    item->kind = INITIALIZER_LIST;
    item->spelling = "";
    TRY(advance(from));
    for (initializer **last = &item->first; from->token != '}'; last = &(*last)->next) {
        TRY(read_item(from, depth + 1, last));
        item->count++;
        if (from->token != '}') {
            TRY(from->token == ',' ? advance(from) : unexpected(from, "a comma or a brace"));
        }
    }
    return advance(from);
}

static bool is_word(const cpp_scanner *from, const char *word) {
    return from->token == TOKEN_WORD && (size_t)(from->at - from->start) == strlen(word) &&
           strncmp(from->start, word, strlen(word)) == 0;
}

/* Starts at the type. Gives no tree for a mere declaration. */
static hone_status read_definition(cpp_scanner *from, initializer **tree) {
    TRY(advance(from));
    if (from->token != TOKEN_WORD) {
        return HONE_OK;
    }
    TRY(advance(from));
    if (from->token == ';') {
        return HONE_OK;
    }
    if (from->token == '=') {
        TRY(advance(from));
    }
    TRY(from->token == '{' ? read_item(from, 0, tree) : unexpected(from, "a brace"));
    return from->token == ';' ? HONE_OK : unexpected(from, "a semicolon");
}

/* Goes on to the next definition of the type; `tree` stays NULL at the end. */
static hone_status find_tree(cpp_scanner *from, const char *type, size_t *depth,
                             initializer **tree) {
    while (!*tree && from->token != 0) {
        if (is_word(from, type)) {
            TRY(read_definition(from, tree));
            continue;
        }
        if (from->token == '}' && *depth == 0) {
            return FAIL(HONE_ERROR_INPUT, "this brace closes nothing");
        }
        *depth += from->token == '{';
        *depth -= from->token == '}';
        TRY(advance(from));
    }
    return *tree || *depth == 0 ? HONE_OK : unexpected(from, "a brace");
}

hone_status initializer_each(const char *source, const char *type, size_t *line,
                             initializer_visitor visit, void *context) {
    cpp_scanner from = {.at = source, .line = 1};
    size_t depth = 0;
    hone_status status = advance(&from);
    *line = from.line;
    for (bool more = true; status == HONE_OK && more;) {
        initializer *tree = NULL;
        status = find_tree(&from, type, &depth, &tree);
        *line = from.line;
        more = tree != NULL;
        if (status == HONE_OK && more) {
            status = visit(tree, context);
        }
        arena_free(&from.pool);
    }
    return status;
}
