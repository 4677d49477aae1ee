/* The builder's steps for compiler options and kernel source. */
#include "problem/builder.h"

#include "problem/registered_files.h"
#include "problem/unpasted_headers.h"

#include <string.h>

/* Double quotes keep spaces within a word. */
static size_t word_length(const char *start) {
    bool quoted = false;
    const char *at = start;
    for (; *at && (quoted || !strchr(" \t\n", *at)); at++) {
        quoted ^= *at == '"';
    }
    return (size_t)(at - start);
}

static hone_status add_folder(hone_builder *builder, const char *word, size_t length) {
    if (builder->include_folder_count == BUILDER_MAX_FOLDERS) {
        return FAIL(HONE_ERROR_INPUT, "more than %d include folders", BUILDER_MAX_FOLDERS);
    }
    arena *pool = &builder->problem->pool;
    const bool quoted = length >= 2 && word[0] == '"';
    const char *name = arena_substring(pool, word + quoted, length - (quoted ? 2 : 0));
    const char *folder = name ? files_join(pool, builder->directory, name) : NULL;
    char *closed = folder ? arena_allocate(pool, strlen(folder) + 2, 1) : NULL;
    REQUIRE_MEMORY(closed);
    stpcpy(stpcpy(closed, folder), "/");
    builder->include_folders[++builder->include_folder_count] = closed;
    return HONE_OK;
}

hone_status builder_add_options(hone_builder *builder, const char *words) {
    for (const char *at = words; *(at += strspn(at, " \t\n"));) {
        const size_t length = word_length(at);
        const bool include_flag = strncmp(at, "-I", 2) == 0;
        if (builder->folder_follows) {
            TRY(add_folder(builder, at, length));
        } else if (include_flag && length > 2) {
            TRY(add_folder(builder, at + 2, length - 2));
        } else if (!include_flag) {
            text_append(&builder->options, " ");
            text_append_bytes(&builder->options, at, length);
        }
        builder->folder_follows = include_flag && length == 2;
        at += length;
    }
    return text_status(&builder->options);
}

static void add_include_flag(hone_builder *builder, const char *folder) {
    const char *quote = strchr(folder, ' ') ? "\"" : "";
    text_format(&builder->include_options, " -I%s%s%s", quote, *folder ? folder : ".", quote);
}

hone_status builder_load_source(hone_builder *builder, const char *file, const char *code,
                                bool is_reference) {
    hone_problem *problem = builder->problem;
    const char *path = files_join(&problem->pool, builder->directory, file);
    const char **folders = builder->include_folders;
    folders[0] = path ? files_directory(&problem->pool, path) : NULL;
    REQUIRE_MEMORY(folders[0]);
    kernel_source loaded;
    TRY(kernel_source_load(path, code, folders + 1, builder->include_folder_count, &problem->pool,
                           &loaded));
    for (size_t i = 0; loaded.computed_include && i <= builder->include_folder_count; i++) {
        add_include_flag(builder, folders[i]);
    }
    TRY(text_status(&builder->include_options));
    problem->options = text_string(&builder->options);
    problem->include_options = text_string(&builder->include_options);
    TRY(builder_keep(builder, &problem->options));
    TRY(builder_keep(builder, &problem->include_options));
    TRY(compiler_headers_stamp(problem, folders, builder->include_folder_count + 1, &loaded.code));
    problem->code = is_reference ? problem->code : loaded;
    problem->reference_code = loaded.code;
    return HONE_OK;
}
