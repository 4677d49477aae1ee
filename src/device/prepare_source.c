#include "device/prepare_source.h"

#include "base/embedded.h"

#include <ctype.h>
#include <string.h>

#define SPACES " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Copies the word at `*from` to `*to`, and moves both on. False if a quote is left open. */
static bool copy_word(const char **from, char **to) {
    bool quoted = false;
    const char *at = *from;
    for (; *at && (quoted || !strchr(SPACES, *at)); at++) {
        if (*at == '"') {
            quoted = !quoted;
        } else {
            at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
            *(*to)++ = *at;
        }
    }
    *from = at + strspn(at, SPACES);
    return !quoted;
}

hone_status options_split(const char *options, arena *pool, word_list *list) {
    const char *from = options ? options + strspn(options, SPACES) : "";
    char *to = arena_allocate(pool, strlen(from) + 1, 1);
    *list = (word_list){arena_allocate(pool, strlen(from) / 2 + 1, sizeof(char *)), 0};
    REQUIRE_MEMORY(to && list->words);
    while (*from) {
        const char *word = to;
        bool closed = copy_word(&from, &to);
        if (closed && to - word == 2 && word[0] == '-' && strchr("DUI", word[1])) {
            closed = copy_word(&from, &to);
        }
        if (!closed) {
            return FAIL(HONE_ERROR_ARGUMENT, "a quote is not closed in the options: %s", options);
        }
        if (to > word) {
            *to++ = '\0';
            list->words[list->count++] = word;
        }
    }
    return HONE_OK;
}

/* The built-in header that an #include's operand names, or NULL. `*rest` follows the operand. */
static const char *built_in_header(const char *operand, const char **rest) {
    static const char folder[] = "kernels/";
    if (*operand != '<' && *operand != '"') {
        return NULL;
    }
    for (const embedded_file *file = embedded_files; file->path; file++) {
        const char *name = string_starts(file->path, folder) ? file->path + strlen(folder) : NULL;
        if (name && string_starts(operand + 1, name) &&
            operand[1 + strlen(name)] == (*operand == '<' ? '>' : '"')) {
            *rest = operand + strlen(name) + 2;
            return file->data;
        }
    }
    return NULL;
}

bool source_is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

const char *source_skip_comment_or_string(const char *at) {
    if (at[0] == '/' && at[1] == '/') {
        return at + strcspn(at, "\n");
    }
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == '"') {
        const char *end = at + 1 + strcspn(at + 1, "\"\n");
        return end + (*end == '"');
    }
    return at;
}

const char *source_directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#') {
        return NULL;
    }
    line += 1 + strspn(line + 1, " \t");
    if (!string_starts(line, name)) {
        return NULL;
    }
    line += strlen(name);
    return line + strspn(line, " \t");
}

bool source_ends_in_comment(const char *at, const char *end, bool in_comment) {
    if (!memchr(at, '/', (size_t)(end - at))) {
        return in_comment;
    }
    for (char quote = '\0'; at < end; at++) {
        if (quote) {
            quote = (char)(*at == quote ? '\0' : quote);
            at += *at == '\\';
        } else if (string_starts(at, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            at++;
        } else if (!in_comment && string_starts(at, "//")) {
            break;
        } else if (!in_comment && (*at == '"' || *at == '\'')) {
            quote = *at;
        }
    }
    return in_comment;
}

/* As options, macros would also reach the compiler's own headers, which one named T breaks, and
 * drivers disagree about quoting them. */
static void move_macros(word_list *options, text *expanded) {
    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->words[i];
        const char *value = strchrnul(word, '=');
        if (string_starts(word, "-D")) {
            text_format(expanded, "#define %.*s %s\n", (int)(value - word - 2), word + 2,
                        *value ? value + 1 : "1");
        } else if (string_starts(word, "-U")) {
            text_format(expanded, "#undef %s\n", word + 2);
        } else {
            options->words[kept++] = word;
        }
    }
    options->count = kept;
    text_append(expanded, "#line 1\n");
}

static void paste_headers(const char *source, bool has_folders, text *expanded, bool *reads_files) {
    bool in_comment = false;
    size_t number = 1;
    for (const char *line = source; *line; number++) {
        const char *end = strchrnul(line, '\n');
        end += *end == '\n';
        const char *target = in_comment ? NULL : source_directive(line, "include");
        const char *header = target ? built_in_header(target, &line) : NULL;
        if (header) {
            paste_headers(header, has_folders, expanded, reads_files);
            text_format(expanded, "\n#line %zu\n", number);
        } else if (target) {
            *reads_files |= has_folders || !string_starts(target, "<") || target[1] == '/';
        }
        text_append_bytes(expanded, line, (size_t)(end - line));
        in_comment = source_ends_in_comment(line, end, in_comment);
        line = end;
    }
}

hone_status source_expand(const char *source, word_list *options, text *expanded,
                          bool *reads_files) {
    bool has_folders = false;
    *reads_files = false;
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->words[i];
        has_folders |= string_starts(word, "-I") || string_starts(word, "--include-path");
        *reads_files |= string_starts(word, "-include") || string_starts(word, "--pre-include");
    }
    move_macros(options, expanded);
    source += string_starts(source, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    paste_headers(source, has_folders, expanded, reads_files);
    return text_status(expanded);
}
