#include "inspect/translation_unit.h"

#include "base/array.h"
#include "base/embedded.h"

#include <stdlib.h>

/* No such files exist; Clang gets their contents. */
#define SOURCE_NAME "/hone/source"
#define PRELUDE_NAME "/hone/prelude"

unsigned unit_offset(const translation_unit *unit, cx_location location) {
    void *file = NULL;
    unsigned offset = 0;
    clang.getExpansionLocation(location, &file, NULL, NULL, &offset);
    return file == unit->file ? offset : OUTSIDE_SOURCE;
}

static hone_status add_error(translation_unit *unit, void *diagnostic) {
    const cx_location location = clang.getDiagnosticLocation(diagnostic);
    cx_string file;
    unsigned line = 0;
    clang.getPresumedLocation(location, &file, &line, NULL);
    const char *name = libclang_string(file, unit->pool);
    unit_error error = {libclang_string(clang.getDiagnosticSpelling(diagnostic), unit->pool), NULL,
                        unit_offset(unit, location)};
    REQUIRE_MEMORY(name && error.message);
    text place = {0};
    text_format(&place, "%s:%u", name, line);
    TRY(text_move_to_arena(&place, unit->pool, &error.place));
    TRY(ARRAY_RESERVE(unit->errors, unit->error_capacity, unit->error_count + 1));
    unit->errors[unit->error_count++] = error;
    return HONE_OK;
}

static hone_status add_definition(translation_unit *unit, cx_cursor cursor) {
    const cx_range extent = clang.getCursorExtent(cursor);
    const bool function = cursor.kind == CX_FUNCTION || cursor.kind == CX_FUNCTION_TEMPLATE;
    if (function && !unit->skip_bodies && !clang.isCursorDefinition(cursor)) {
        return HONE_OK;
    }
    const unit_definition definition = {
        .name = libclang_string(clang.getCursorSpelling(cursor), unit->pool),
        .cursor = cursor,
        .begin = unit_offset(unit, clang.getRangeStart(extent)),
        .end = unit_offset(unit, clang.getRangeEnd(extent)),
        .function = function,
        .kernel = (function || cursor.kind == CX_VARIABLE) &&
                  libclang_annotation(cursor, "hone kernel", unit->pool)};
    REQUIRE_MEMORY(definition.name);
    TRY(ARRAY_RESERVE(unit->definitions, unit->definition_capacity, unit->definition_count + 1));
    unit->definitions[unit->definition_count++] = definition;
    return HONE_OK;
}

static int visit_definition(cx_cursor child, cx_cursor parent, void *unit) {
    (void)parent;
    switch (child.kind) {
    case CX_UNEXPOSED_DECLARATION:
    case CX_NAMESPACE:
    case CX_LINKAGE:
    case CX_ENUM:
        return CX_VISIT_RECURSE;
    case CX_MACRO_EXPANSION:
    case CX_INCLUSION:
        return CX_VISIT_CONTINUE;
    default:
        return add_definition(unit, child) == HONE_OK ? CX_VISIT_CONTINUE : CX_VISIT_BREAK;
    }
}

static hone_status make_prelude(const unit_input *input, arena *pool, const char **prelude) {
    const char *path =
        input->cuda ? "src/inspect/cuda_prelude.h.in" : "src/inspect/opencl_prelude.h.in";
    text whole = {0};
    for (const embedded_file *file = embedded_files; file->path; file++) {
        text_append(&whole, strcmp(file->path, path) == 0 ? file->data : "");
    }
    text_append(&whole, input->prelude);
    return text_move_to_arena(&whole, pool, prelude);
}

static hone_status run_clang(translation_unit *unit, const unit_input *input) {
    /* The vendors' own extensions are off, as a draft is for no device in particular. */
    static const char *const languages[] = {
        "-xcl -cl-std=CL1.2 --target=spir64 -cl-no-stdinc -Xclang -fdeclare-opencl-builtins "
        "-Xclang -cl-ext=-cl_amd_media_ops,-cl_amd_media_ops2,-cl_intel_subgroups,"
        "-cl_intel_subgroups_short,-cl_intel_device_side_avc_motion_estimation",
        "-xc++ -std=c++20 --target=nvptx64-nvidia-cuda"};
    text line = {0};
    text_format(&line, "%s -nostdinc -w -ferror-limit=0 -fno-spell-checking -include " PRELUDE_NAME,
                languages[input->cuda]);
    const char *joined = NULL;
    const char *prelude = NULL;
    word_list own;
    TRY(text_move_to_arena(&line, unit->pool, &joined));
    TRY(options_split(joined, unit->pool, &own));
    TRY(make_prelude(input, unit->pool, &prelude));
    const size_t count = own.count + input->options.count;
    const char **words = arena_allocate(unit->pool, count, sizeof *words);
    REQUIRE_MEMORY(words);
    for (size_t i = 0; i < count; i++) {
        words[i] = i < own.count ? own.words[i] : input->options.words[i - own.count];
    }
    cx_unsaved_file files[] = {{SOURCE_NAME, input->code, strlen(input->code)},
                               {PRELUDE_NAME, prelude, strlen(prelude)}};
    unit->index = clang.createIndex(0, 0);
    const int failure = clang.parseTranslationUnit2(
        unit->index, SOURCE_NAME, words, (int)count, files, COUNT_OF(files),
        CX_PARSE_KEEP_GOING | (input->skip_bodies ? CX_PARSE_SKIP_BODIES : CX_PARSE_RECORD_MACROS),
        &unit->native);
    return failure ? FAIL(HONE_ERROR_INPUT,
                          "libclang cannot read it with these options (its error %d)", failure)
                   : HONE_OK;
}

hone_status unit_parse(translation_unit *unit, const unit_input *input, arena *pool) {
    unit_free(unit);
    *unit = (translation_unit){
        .pool = pool, .code = input->code, .cuda = input->cuda, .skip_bodies = input->skip_bodies};
    TRY(libclang_load());
    TRY(run_clang(unit, input));
    unit->file = clang.getFile(unit->native, SOURCE_NAME);
    const unsigned count = clang.getNumDiagnostics(unit->native);
    for (unsigned i = 0; i < count; i++) {
        void *diagnostic = clang.getDiagnostic(unit->native, i);
        const bool error = clang.getDiagnosticSeverity(diagnostic) >= CX_SEVERITY_ERROR;
        const hone_status status = error ? add_error(unit, diagnostic) : HONE_OK;
        clang.disposeDiagnostic(diagnostic);
        TRY(status);
    }
    const cx_cursor root = clang.getTranslationUnitCursor(unit->native);
    return clang.visitChildren(root, visit_definition, unit) ? FAIL_MEMORY() : HONE_OK;
}

void unit_free(translation_unit *unit) {
    if (unit->native) {
        clang.disposeTranslationUnit(unit->native);
    }
    if (unit->index) {
        clang.disposeIndex(unit->index);
    }
    free(unit->errors);
    free(unit->definitions);
    *unit = (translation_unit){0};
}

const unit_definition *unit_find(const translation_unit *unit, const char *name, int kind) {
    for (size_t i = unit->definition_count; i-- > 0;) {
        const unit_definition *definition = &unit->definitions[i];
        if (definition->cursor.kind == kind && strcmp(definition->name, name) == 0) {
            return definition;
        }
    }
    return NULL;
}
