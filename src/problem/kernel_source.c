#include "problem/kernel_source.h"

#include "base/file.h"
#include "base/hash.h"
#include "device/prepare_source.h"
#include "problem/registered_files.h"

#include <string.h>

enum {
    MAX_SOURCE_BYTES = 16 << 20,
    MAX_INCLUDE_DEPTH = 32
};

typedef struct include_expansion {
    const char *const *folders;
    size_t folder_count;
    arena scratch;
    text code;
    kernel_source found;
    char open_files[MAX_INCLUDE_DEPTH][HASH_TEXT_BYTES]; /* by content, whatever their paths */
    size_t depth;
} include_expansion;

typedef struct source_line {
    const char *path, *shown;
    size_t line;
} source_line;

static hone_status expand(include_expansion *state, const char *path, const char *shown,
                          const char *code);

/* `found` is NULL for a header that is left to the compiler, such as <cuda_fp16.h>. */
static hone_status locate(include_expansion *state, const char *includer, const char *name,
                          const char **found) {
    size_t bytes = 0;
    const char *beside = files_directory(&state->scratch, includer);
    for (size_t i = 0; beside && i <= state->folder_count; i++) {
        *found = files_join(&state->scratch, i == 0 ? beside : state->folders[i - 1], name);
        REQUIRE_MEMORY(*found);
        if (files_exist(*found)) {
            return HONE_OK;
        }
    }
    *found = files_registered(name, &bytes) ? name : NULL;
    return beside ? HONE_OK : FAIL_MEMORY();
}

/* `rest` becomes the part of the line that is still to be copied. */
static hone_status paste_include(include_expansion *state, const source_line *here,
                                 const char *operand, const char **rest) {
    if (*operand != '"' && *operand != '<') {
        state->found.computed_include = true;
        return HONE_OK;
    }
    const size_t length = strcspn(operand + 1, "\">\n");
    if (operand[length + 1] != '"' && operand[length + 1] != '>') {
        return HONE_OK;
    }
    const char *name = arena_substring(&state->scratch, operand + 1, length);
    const char *path = NULL;
    TRY(name ? locate(state, here->path, name, &path) : FAIL_MEMORY());
    if (path) {
        state->found.portable |= strcmp(name, "hone/kernel.h") == 0;
        TRY(expand(state, path, name, NULL));
        text_format(&state->code, "#line %zu \"%s\"\n", here->line, here->shown);
        *rest = operand + length + 2;
    }
    return HONE_OK;
}

static hone_status expand_lines(include_expansion *state, const char *content, source_line here) {
    const char *identity = state->open_files[state->depth - 1];
    bool in_comment = false;
    bool once = false;
    text_format(&state->code, "#line 1 \"%s\"\n", here.shown);
    for (const char *line = content; *line; here.line++) {
        const char *end = line + strcspn(line, "\n");
        const char *rest = line;
        const char *included = in_comment ? NULL : source_directive(line, "include");
        const char *pragma = in_comment ? NULL : source_directive(line, "pragma");
        if (included) {
            TRY(paste_include(state, &here, included, &rest));
        } else if (pragma && !once && strncmp(pragma, "once", 4) == 0) {
            once = true;
            rest = pragma + 4;
            text_format(&state->code, "#ifndef HONE_ONCE_%s\n#define HONE_ONCE_%s\n#line %zu\n",
                        identity, identity, here.line);
        }
        text_append_bytes(&state->code, rest, (size_t)(end - rest));
        text_append(&state->code, "\n");
        if (state->code.length > MAX_SOURCE_BYTES) {
            return FAIL(HONE_ERROR_INPUT, "%s takes the source past the limit of %d MiB", here.path,
                        MAX_SOURCE_BYTES >> 20);
        }
        in_comment = source_ends_in_comment(line, end, in_comment);
        line = end + (*end == '\n');
    }
    text_append(&state->code, once ? "#endif\n" : "");
    return text_status(&state->code);
}

static hone_status expand_content(include_expansion *state, text *content, const char *path,
                                  const char *shown) {
    TRY(file_normalise_text(content));
    if (strlen(text_string(content)) != content->length) {
        return FAIL(HONE_ERROR_INPUT, "%s is not text: it holds a zero byte", path);
    }
    if (state->depth == MAX_INCLUDE_DEPTH) {
        return FAIL(HONE_ERROR_INPUT, "%s is nested past the limit of %d includes", path,
                    MAX_INCLUDE_DEPTH);
    }
    hash sum = hash_start();
    hash_string(&sum, text_string(content));
    hash_format(&sum, state->open_files[state->depth]);
    for (size_t i = 0; i < state->depth; i++) {
        /* A cycle, which the file's include guard would end. */
        if (strcmp(state->open_files[i], state->open_files[state->depth]) == 0) {
            return HONE_OK;
        }
    }
    state->depth++;
    const hone_status status =
        expand_lines(state, text_string(content), (source_line){path, shown, 1});
    state->depth--;
    return status;
}

static hone_status expand(include_expansion *state, const char *path, const char *shown,
                          const char *code) {
    char *quotable = arena_string(&state->scratch, shown);
    REQUIRE_MEMORY(quotable);
    for (char *at = quotable; (at = strpbrk(at, "\"\\\n"));) {
        *at = '_';
    }
    text content = {0};
    text_append(&content, code ? code : "");
    hone_status status =
        code ? text_status(&content) : files_read(path, MAX_SOURCE_BYTES, &content);
    status = status == HONE_OK ? expand_content(state, &content, path, quotable) : status;
    text_free(&content);
    return status;
}

hone_status kernel_source_load(const char *path, const char *code,
                               const char *const *include_folders, size_t folder_count, arena *pool,
                               kernel_source *loaded) {
    include_expansion state = {.folders = include_folders, .folder_count = folder_count};
    const char *slash = strrchr(path, '/');
    hone_status status = expand(&state, path, slash ? slash + 1 : path, code);
    if (status == HONE_OK) {
        *loaded = state.found;
        status = text_move_to_arena(&state.code, pool, &loaded->code);
    }
    text_free(&state.code);
    arena_free(&state.scratch);
    return status;
}
