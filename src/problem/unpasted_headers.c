#include "problem/unpasted_headers.h"

#include "base/file.h"
#include "base/string_set.h"
#include "device/prepare_source.h"
#include "problem/registered_files.h"

#include <glob.h>
#include <string.h>

enum {
    MAX_HEADERS = 4096,
    MAX_HEADER_BYTES = 16 << 20
};

typedef struct header_search {
    const char *const *folders;
    size_t folder_count;
    arena pool;
    string_set hashes; /* of each header's name and content, but not of its folder */
    text directives;   /* every #define and #include line so far */
} header_search;

static hone_status follow_directives(header_search *search, const char *beside, const char *code);

static hone_status add_header(header_search *search, const char *path, const char *content) {
    const char *beside = files_directory(&search->pool, path);
    REQUIRE_MEMORY(beside);
    char digits[HASH_TEXT_BYTES];
    hash sum = hash_start();
    hash_string(&sum, path + strlen(beside));
    hash_string(&sum, content);
    hash_format(&sum, digits);
    if (string_set_has(&search->hashes, digits)) {
        return HONE_OK;
    }
    if (search->hashes.count == MAX_HEADERS) {
        return FAIL(HONE_ERROR_INPUT,
                    "an #include could name any of more than %d files; write its name in full, or "
                    "keep the kernel in a folder of its own",
                    MAX_HEADERS);
    }
    TRY(string_set_add(&search->hashes, digits, NULL));
    return follow_directives(search, beside, content);
}

static hone_status add_file(header_search *search, const char *path) {
    if (!files_exist(path)) {
        return HONE_OK;
    }
    text content = {0};
    hone_status status = files_read(path, MAX_HEADER_BYTES, &content);
    status = status == HONE_OK ? file_normalise_text(&content) : status;
    /* What cannot be read as text is no header. */
    if (status != HONE_ERROR_MEMORY) {
        const bool is_text = status == HONE_OK && strlen(text_string(&content)) == content.length;
        status = is_text ? add_header(search, path, text_string(&content)) : HONE_OK;
    }
    text_free(&content);
    return status;
}

/* Takes what is quoted, and each word with a dot, for the name of a file. */
static hone_status follow_names(header_search *search, const char *beside, const char *line) {
    for (const char *at = line; *at && *at != '\n';) {
        const bool quoted = strchr("\"'<", *at) != NULL;
        const size_t length = strcspn(at + quoted, quoted ? "\"'>\\\n" : "\"'<>\\\n \t=,()[]");
        const char *name = arena_substring(&search->pool, at + quoted, length);
        REQUIRE_MEMORY(name);
        for (size_t i = 0; (quoted || strchr(name, '.')) && i <= search->folder_count; i++) {
            const char *path = files_join(&search->pool, i ? search->folders[i - 1] : beside, name);
            TRY(path ? add_file(search, path) : FAIL_MEMORY());
        }
        at += quoted || length == 0 ? 1 : length;
    }
    return HONE_OK;
}

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static hone_status follow_directives(header_search *search, const char *beside, const char *code) {
    for (const char *line = code; *line; line = next_line(line)) {
        if (source_directive(line, "define") || source_directive(line, "include")) {
            text_format(&search->directives, "%.*s\n", (int)strcspn(line, "\n"), line);
            TRY(follow_names(search, beside, line));
        }
    }
    return text_status(&search->directives);
}

/* Constants and parameters become macros only when a configuration is built. */
static hone_status follow_value(header_search *search, const char *name, const value *given) {
    for (size_t i = 0; given->kind == VALUE_LIST && i < given->count; i++) {
        TRY(follow_value(search, name, &given->items[i]));
    }
    text_format(&search->directives, "#define %s\n", name);
    return given->kind == VALUE_STRING ? follow_names(search, "", given->string) : HONE_OK;
}

static hone_status follow_problem(header_search *search, const hone_problem *problem) {
    for (size_t i = 0; i < problem->constant_count; i++) {
        TRY(follow_value(search, problem->variable_names[i], &problem->constants[i]));
    }
    for (size_t i = 0; i < problem->parameter_count; i++) {
        TRY(follow_value(search, problem->parameters[i].name, &problem->parameters[i].listed));
    }
    for (size_t i = 0; i < problem->derived_count; i++) {
        TRY(follow_value(search, problem->derived[i].name, &(value){0}));
    }
    for (size_t i = 0; i < problem->expression_count; i++) {
        TRY(follow_names(search, "", expr_source(problem->expressions[i])));
    }
    return follow_names(search, "", problem->options);
}

/* Whether the operand of an #include is a name in quotes, or a macro that is only ever that. */
static bool is_whole_name(const char *directives, const char *operand) {
    const size_t length = strcspn(operand, " \t\n(/");
    bool defined = false;
    for (const char *line = directives; *line; line = next_line(line)) {
        const char *name = source_directive(line, "define");
        if (name && strncmp(name, operand, length) == 0 && strchr(" \t\n(", name[length])) {
            const char *meaning = name + length + strspn(name + length, " \t");
            /* Between < and > of a macro, other macros are still replaced. */
            if (*meaning != '"') {
                return false;
            }
            defined = true;
        }
    }
    return defined || *operand == '"' || *operand == '<';
}

static bool all_names_are_whole(const char *directives) {
    for (const char *line = directives; *line; line = next_line(line)) {
        const char *operand = source_directive(line, "include");
        if (operand && !is_whole_name(directives, operand)) {
            return false;
        }
    }
    return true;
}

static hone_status add_folder(header_search *search, const char *folder) {
    text pattern = {0};
    for (const char *at = folder; *at; at++) {
        text_format(&pattern, "%s%c", strchr("*?[{},\\", *at) ? "\\" : "", *at);
    }
    text_append(&pattern, "{,*/,*/*/}*.{c,cl,clh,cu,cuh,def,h,hh,hpp,hxx,inc,inl,opencl}");
    glob_t found = {0};
    hone_status status =
        pattern.failed || glob(pattern.data, GLOB_BRACE, NULL, &found) == GLOB_NOSPACE
            ? FAIL_MEMORY()
            : HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < found.gl_pathc; i++) {
        status = add_file(search, found.gl_pathv[i]);
    }
    globfree(&found);
    text_free(&pattern);
    return status;
}

static hone_status find_headers(header_search *search, const hone_problem *problem,
                                const char *code, text *with_macros) {
    word_list options = {0};
    bool reads_files = false;
    /* Malformed options are reported by the build. */
    TRY(options_split(problem->options, &search->pool, &options) == HONE_ERROR_MEMORY
            ? HONE_ERROR_MEMORY
            : HONE_OK);
    TRY(source_expand(code, &options, with_macros, &reads_files));
    if (!reads_files) {
        return HONE_OK;
    }
    TRY(follow_problem(search, problem));
    TRY(follow_directives(search, "", text_string(with_macros)));
    const bool whole = all_names_are_whole(text_string(&search->directives));
    for (size_t i = 0; !whole && i < search->folder_count; i++) {
        TRY(add_folder(search, search->folders[i]));
    }
    return HONE_OK;
}

hone_status compiler_headers_stamp(hone_problem *problem, const char *const *folders,
                                   size_t folder_count, const char **code) {
    header_search search = {.folders = folders, .folder_count = folder_count};
    text stamped = {0};
    hone_status status = find_headers(&search, problem, *code, &stamped);
    if (status == HONE_OK && search.hashes.count > 0) {
        /* A sum, as the order in which they are found depends on the current folder. */
        hash sum = {0};
        for (size_t i = 0; i < search.hashes.count; i++) {
            hash one = hash_start();
            hash_string(&one, search.hashes.strings[i]);
            sum = (hash){sum.high + one.high, sum.low + one.low};
        }
        char digits[HASH_TEXT_BYTES];
        hash_format(&sum, digits);
        text_clear(&stamped);
        text_format(&stamped, "%s// headers %s\n", *code, digits);
        status = text_move_to_arena(&stamped, &problem->pool, code);
    }
    text_free(&stamped);
    text_free(&search.directives);
    string_set_free(&search.hashes);
    arena_free(&search.pool);
    return status;
}
