#include "formats/t1_reader.h"

#include "problem/files.h"

#include <string.h>

enum {
    MAX_OPTIONS = 256
};

typedef struct compiler_options {
    text flags, includes;
    const char *folders[MAX_OPTIONS];
    size_t folder_count;
    bool folder_follows;
} compiler_options;

/* Double quotes keep spaces within a word. */
static size_t word_length(const char *start) {
    bool quoted = false;
    const char *at = start;
    for (; *at && (quoted || !strchr(" \t\n", *at)); at++) {
        quoted ^= *at == '"';
    }
    return (size_t)(at - start);
}

static hone_status add_folder(hone_problem *problem, compiler_options *options, const char *word,
                              size_t length) {
    if (options->folder_count == MAX_OPTIONS) {
        return FAIL(HONE_ERROR_INPUT, "more than %d include folders", MAX_OPTIONS);
    }
    const bool quoted = length >= 2 && word[0] == '"';
    const char *name = arena_substring(&problem->pool, word + quoted, length - (quoted ? 2 : 0));
    const char *folder = name ? files_join(&problem->pool, problem->directory, name) : NULL;
    char *closed = folder ? arena_allocate(&problem->pool, strlen(folder) + 2, 1) : NULL;
    if (!closed) {
        return FAIL_MEMORY();
    }
    stpcpy(stpcpy(closed, folder), "/");
    options->folders[options->folder_count++] = closed;
    return HONE_OK;
}

static hone_status sort_words(hone_problem *problem, compiler_options *options, const char *words) {
    for (const char *at = words; *(at += strspn(at, " \t\n"));) {
        const size_t length = word_length(at);
        const bool include_flag = strncmp(at, "-I", 2) == 0;
        if (options->folder_follows) {
            TRY(add_folder(problem, options, at, length));
        } else if (include_flag && length > 2) {
            TRY(add_folder(problem, options, at + 2, length - 2));
        } else if (!include_flag) {
            text_append(&options->flags, " ");
            text_append_bytes(&options->flags, at, length);
        }
        options->folder_follows = include_flag && length == 2;
        at += length;
    }
    return text_status(&options->flags);
}

static hone_status read_options(const t1_reader *reader, compiler_options *options) {
    const json_field list = field_member(&reader->kernel, "CompilerOptions");
    size_t count = 0;
    TRY(field_list(&list, MAX_OPTIONS, &count));
    for (size_t i = 0; i < count; i++) {
        const json_field entry = field_item(&list, i);
        const char *words = "";
        TRY(field_string(&entry, &words));
        TRY_AT(&entry, sort_words(reader->problem, options, words));
    }
    return HONE_OK;
}

static void add_include_flag(compiler_options *options, const char *folder) {
    const char *quote = strchr(folder, ' ') ? "\"" : "";
    text_format(&options->includes, " -I%s%s%s", quote, *folder ? folder : ".", quote);
}

static hone_status read_file(const t1_reader *reader, const json_field *at,
                             compiler_options *options, kernel_source *loaded) {
    hone_problem *problem = reader->problem;
    const char *name = "";
    TRY(field_require(at));
    TRY(field_string(at, &name));
    const char *path = files_join(&problem->pool, problem->directory, name);
    const char *beside = path ? files_directory(&problem->pool, path) : NULL;
    if (!beside) {
        return FAIL_MEMORY();
    }
    TRY_AT(at, kernel_source_load(path, options->folders, options->folder_count, &problem->pool,
                                  loaded));
    for (size_t i = 0; loaded->computed_include && i <= options->folder_count; i++) {
        add_include_flag(options, i == 0 ? beside : options->folders[i - 1]);
    }
    return text_status(&options->includes);
}

static hone_status read_files(const t1_reader *reader, compiler_options *options) {
    hone_problem *problem = reader->problem;
    const json_field file = field_member(&reader->kernel, "KernelFile");
    const json_field reference = field_member(&reader->hone, "Reference");
    const json_field reference_file = field_member(&reference, "KernelFile");
    TRY(read_options(reader, options));
    TRY(read_file(reader, &file, options, &problem->code));
    kernel_source reference_source = problem->code;
    if (reference_file.json) {
        TRY(read_file(reader, &reference_file, options, &reference_source));
    }
    problem->reference_code = reference_source.code;
    problem->options = arena_string(&problem->pool, text_string(&options->flags));
    problem->include_options = arena_string(&problem->pool, text_string(&options->includes));
    return problem->options && problem->include_options ? HONE_OK : FAIL_MEMORY();
}

hone_status t1_read_source(const t1_reader *reader) {
    compiler_options options = {0};
    const hone_status status = read_files(reader, &options);
    text_free(&options.flags);
    text_free(&options.includes);
    return status;
}
