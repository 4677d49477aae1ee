#include "capture/source.h"

#include "base/array.h"
#include "base/file.h"
#include "problem/kernel_source.h"
#include "problem/registered_files.h"

#include <inttypes.h>
#include <stdlib.h>

#define WORD_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool has_part(const char *name, const char *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strlen(parts[i]) > 2 ? strcasestr(name, parts[i]) != NULL
                                 : string_starts(name, parts[i]) && strlen(name) <= 4) {
            return true;
        }
    }
    return false;
}

bool name_sounds_like_group(const char *name) {
    static const char *const parts[] = {"BLOCK", "BLK", "BS",   "DIM_", "GROUP", "LOCAL", "LSIZE",
                                        "LWS",   "TS",  "TILE", "WG",   "WG_",   "WGS",   "THREAD"};
    return has_part(name, parts, COUNT_OF(parts));
}

bool name_sounds_tunable(const char *name) {
    static const char *const parts[] = {"CHUNK", "PER_", "PERW", "UNROLL", "VEC", "VW", "WPT"};
    return name_sounds_like_group(name) || has_part(name, parts, COUNT_OF(parts));
}

const char *draft_quote_option(const problem_draft *draft, const char *word) {
    if (!strpbrk(word, " \t\n\"\\")) {
        return word;
    }
    text quoted = {0};
    for (const char *at = word; *at; at++) {
        text_format(&quoted, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    }
    const char *whole = draft_format(draft, "\"%s\"", text_string(&quoted));
    text_free(&quoted);
    return whole;
}

/* Hone's own compilation gives these, and NVRTC takes none twice. */
static bool is_hones_option(const char *word) {
    static const char *const own[] = {"--device-as-default-execution-space",
                                      "-default-device",
                                      "--no-cache",
                                      "-no-cache",
                                      "--pch",
                                      "-pch"};
    return string_index(word, own, COUNT_OF(own)) < COUNT_OF(own);
}

/* CUDA's own headers are too many to paste, and Hone finds them itself. */
static bool is_toolkit_folder(const problem_draft *draft, const char *folder) {
    return draft_is_cuda(draft) &&
           (strstr(folder, "cccl") || files_exist(draft_format(draft, "%scuda_fp16.h", folder)));
}

/* Those that were given to NVRTC as strings. */
static hone_status write_headers(const problem_draft *draft, const char *name, const char *folder) {
    const char *end = draft->kernel->program + draft->kernel->program_bytes;
    while (name < end) {
        const char *content = name + strlen(name) + 1;
        if (content < end && !strstr(name, "..")) {
            const char *path = draft_format(draft, "%s%s", folder, name);
            TRY(file_make_parents(path));
            TRY(file_replace(path, content, strlen(content)));
        }
        name = content < end ? content + strlen(content) + 1 : end;
    }
    return HONE_OK;
}

static hone_status paste_includes(problem_draft *draft) {
    const char *source = draft->kernel->program;
    const char *options = source + strlen(source) + 1;
    const char *place = options + strlen(options) + 1;
    const char *home = draft_format(draft, "%s/", place);
    word_list given;
    TRY_WITHIN(options_split(options, draft->pool, &given), "the program's build options");
    const char **folders = arena_allocate(draft->pool, given.count + 2, sizeof *folders);
    draft->options.words = arena_allocate(draft->pool, given.count + 1, sizeof *folders);
    REQUIRE_MEMORY(folders && draft->options.words);
    size_t count = 0;
    folders[count++] = draft_format(draft, "%s/headers/", draft->kernel->sizes[0].folder);
    folders[count++] = home;
    TRY(write_headers(draft, place + strlen(place) + 1, folders[0]));
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.words[i];
        const char *named = string_starts(word, "-I")                ? word + 2
                            : string_starts(word, "--include-path=") ? strchr(word, '=') + 1
                                                                     : NULL;
        if (named) {
            folders[count] = draft_format(draft, "%s%s/", *named == '/' ? "" : home, named);
            count += !is_toolkit_folder(draft, folders[count]);
        } else if (!is_hones_option(word)) {
            draft->options.words[draft->options.count++] = word;
        }
    }
    kernel_source loaded;
    TRY(kernel_source_load(draft_format(draft, "%ssource", folders[0]), source, folders + 1,
                           count - 1, draft->pool, &loaded));
    for (size_t i = 1; loaded.computed_include && i < count; i++) {
        draft->options.words[draft->options.count++] = draft_format(draft, "-I%s", folders[i]);
    }
    /* Messages should name lines of the file that is written. */
    draft->code = strchr(loaded.code, '\n') + 1;
    return HONE_OK;
}

/* The name, if the line is "#define NAME INTEGER" and NAME sounds tunable. */
static const char *plain_definition(const problem_draft *draft, const char *line) {
    const char *name = source_directive(line, "define");
    const size_t length = name ? strspn(name, WORD_BYTES) : 0;
    char *end = NULL;
    if (length == 0 || !strchr(" \t", name[length]) || strtol(name + length, &end, 10) <= 0) {
        return NULL;
    }
    end += strspn(end, " \t");
    const char *copy = draft_format(draft, "%.*s", (int)length, name);
    return (*end == '\n' || string_starts(end, "//")) && name_sounds_tunable(copy) ? copy : NULL;
}

/* Whether the source tests, undefines or defines the macro anywhere but on `own` line. */
static bool is_handled_elsewhere(const char *code, const char *own, const char *name) {
    static const char *const directives[] = {"define", "undef", "ifndef", "ifdef"};
    for (const char *line = code; *line; line = strchr(line, '\n') + 1) {
        for (size_t i = 0; line != own && i < COUNT_OF(directives); i++) {
            const char *operand = source_directive(line, directives[i]);
            if (operand && string_starts(operand, name) &&
                !source_is_word_byte(operand[strlen(name)])) {
                return true;
            }
        }
    }
    return false;
}

/* Programs that generate their source put the tile sizes in it, where no option reaches them. */
static hone_status free_macros(problem_draft *draft, text *code) {
    word_list *freed = &draft->freed_macros;
    freed->words = arena_allocate(draft->pool, MAX_PROPOSALS, sizeof *freed->words);
    REQUIRE_MEMORY(freed->words);
    bool in_comment = false;
    for (const char *line = draft->code, *end = NULL; *line; line = end) {
        end = strchr(line, '\n') + 1;
        const char *name =
            in_comment || freed->count == MAX_PROPOSALS ? NULL : plain_definition(draft, line);
        if (name && !is_handled_elsewhere(draft->code, line, name)) {
            text_format(code, "#ifndef %s\n%.*s#endif\n", name, (int)(end - line), line);
            freed->words[freed->count++] = name;
        } else {
            text_append_bytes(code, line, (size_t)(end - line));
        }
        in_comment = source_ends_in_comment(line, end, in_comment);
    }
    return HONE_OK;
}

hone_status draft_prepare_source(problem_draft *draft) {
    TRY(paste_includes(draft));
    text code = {0};
    const uint64_t *offset = draft_launch(draft, 0)->offset;
    if (offset[0] || offset[1] || offset[2]) {
        text_format(&code,
                    "/* The program launches with a global offset. */\n"
                    "#define get_global_offset(axis) ((size_t)((axis) == 0 ? %" PRIu64
                    " : (axis) == 1 ? %" PRIu64 " : %" PRIu64 "))\n"
                    "#define get_global_id(axis) (get_global_id(axis) + get_global_offset(axis))\n",
                    offset[0], offset[1], offset[2]);
    }
    const hone_status status = free_macros(draft, &code);
    TRY(text_move_to_arena(&code, draft->pool, &draft->code));
    return status;
}
