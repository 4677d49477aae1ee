#include "formats/t1_read.h"

#include "base/file.h"
#include "formats/t1_reader.h"
#include "problem/registered_files.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROBLEM_BYTES = 4 << 20,
    MAX_NESTING = 32,
    MAX_OPTIONS = 256
};

static const problem_terms t1_terms = {.size = "KernelSpecification.ProblemSize",
                                       .size_names = "Hone.SizeNames",
                                       .language = "KernelSpecification.Language",
                                       .scratch = "name the buffer in Hone.Scratch"};

static bool nested_within(const json_t *json, int depth) {
    if (depth < 0) {
        return false;
    }
    bool within = true;
    for (size_t i = 0; i < json_array_size(json); i++) {
        within = within && nested_within(json_array_get(json, i), depth - 1);
    }
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)json, key, member) {
        within = within && nested_within(member, depth - 1);
    }
    return within;
}

static hone_status parse_document(const char *label, text *content, json_t **document) {
    TRY_WITHIN(file_normalise_text(content), "%s", label);
    if (!text_string(content)[strspn(text_string(content), " \t\n")]) {
        return FAIL(HONE_ERROR_INPUT, "%s: the file is empty", label);
    }
    json_error_t error;
    *document = json_loadb(content->data, content->length, JSON_REJECT_DUPLICATES, &error);
    if (!*document && strstr(content->data, "void ") && !strstr(content->data, "\"KernelName\"")) {
        return FAIL(HONE_ERROR_INPUT,
                    "%s: this looks like a kernel; `hone init` writes a problem file for it",
                    label);
    }
    if (!*document && json_error_code(&error) != json_error_stack_overflow) {
        return FAIL(HONE_ERROR_INPUT, "%s: line %d, column %d: not valid JSON: %s", label,
                    error.line, error.column, error.text);
    }
    if (!*document || !nested_within(*document, MAX_NESTING)) {
        return FAIL(HONE_ERROR_INPUT, "%s: nested past the limit of %d levels", label, MAX_NESTING);
    }
    return HONE_OK;
}

static hone_status open_sections(t1_reader *reader, const json_t *document) {
    reader->root = (json_field){.json = document, .key = reader->problem->label};
    reader->space = field_member(&reader->root, "ConfigurationSpace");
    reader->kernel = field_member(&reader->root, "KernelSpecification");
    reader->hone = field_member(&reader->root, "Hone");
    TRY(field_object(&reader->root));
    TRY(t1_check_fields(reader));
    TRY(field_require(&reader->space));
    TRY(field_object(&reader->space));
    TRY(field_object(&reader->kernel));
    return field_object(&reader->hone);
}

static hone_status read_identity(const t1_reader *reader) {
    const char *languages[MAX_BACKENDS + 1] = {0};
    for (size_t i = 0; backend_at(i); i++) {
        languages[i] = backend_at(i)->title;
    }
    hone_problem *problem = reader->problem;
    const json_field language = field_member(&reader->kernel, "Language");
    const json_field kernel_name = field_member(&reader->kernel, "KernelName");
    const json_field name = field_member(&reader->hone, "Name");
    int position = 0;
    TRY(field_choice(&language, languages, &position));
    problem->language = (hone_backend)position;
    TRY(field_string(&kernel_name, &problem->name));
    TRY(field_string(&name, &problem->name));
    return builder_keep(reader->builder, &problem->name);
}

static hone_status read_options(const t1_reader *reader) {
    const json_field list = field_member(&reader->kernel, "CompilerOptions");
    size_t count = 0;
    TRY(field_list(&list, MAX_OPTIONS, &count));
    for (size_t i = 0; i < count; i++) {
        const json_field entry = field_item(&list, i);
        const char *words = "";
        TRY(field_string(&entry, &words));
        TRY_AT(&entry, builder_add_options(reader->builder, words));
    }
    return HONE_OK;
}

static hone_status read_source(const t1_reader *reader, const json_field *at, bool is_reference) {
    const char *file = "";
    TRY(field_required_string(at, &file));
    TRY_AT(at, builder_load_source(reader->builder, file, NULL, is_reference));
    return HONE_OK;
}

static hone_status read_kernel(const t1_reader *reader) {
    const json_field language = field_member(&reader->kernel, "Language");
    const json_field file = field_member(&reader->kernel, "KernelFile");
    const json_field reference = field_member(&reader->hone, "Reference");
    const json_field reference_file = field_member(&reference, "KernelFile");
    TRY(field_require(&reader->kernel));
    TRY(field_require(&language));
    TRY(t1_read_arguments(reader));
    TRY(t1_read_stages(reader));
    TRY(t1_read_batch(reader));
    TRY(read_options(reader));
    TRY(read_source(reader, &file, false));
    return reference_file.json ? read_source(reader, &reference_file, true) : HONE_OK;
}

typedef struct t1_origin {
    const char *label;
    const char *path;   /* see problem_path */
    const char *beside; /* a path in the folder where named files are sought */
    const char *variant;
    bool with_source;
} t1_origin;

static hone_status read_problem(hone_builder *builder, const json_t *document,
                                const t1_origin *from) {
    t1_reader reader = {.builder = builder, .problem = builder->problem};
    reader.problem->path = from->path;
    TRY(builder_keep(builder, &reader.problem->path));
    TRY(open_sections(&reader, document));
    TRY(read_identity(&reader));
    TRY(t1_read_space(&reader, from->variant));
    return from->with_source ? read_kernel(&reader) : HONE_OK;
}

static hone_status create(text *content, const t1_origin *from, hone_problem **problem) {
    hone_builder *builder = NULL;
    json_t *document = NULL;
    TRY(builder_create(from->label, from->beside, &t1_terms, &builder));
    hone_status status = parse_document(from->label, content, &document);
    status = status == HONE_OK ? read_problem(builder, document, from) : status;
    status = status == HONE_OK ? builder_finish(builder, problem) : status;
    json_decref(document);
    hone_builder_release(builder);
    return status;
}

static hone_status load(const char *path, const char *variant, bool with_source,
                        hone_problem **problem) {
    size_t bytes = 0;
    text content = {0};
    hone_status status = files_read(path, MAX_PROBLEM_BYTES, &content);
    if (status == HONE_OK) {
        const bool registered = files_registered(path, &bytes) != NULL;
        char *absolute = registered ? NULL : realpath(path, NULL);
        const char *findable = registered ? path : absolute ? absolute : "";
        status =
            create(&content, &(t1_origin){path, findable, path, variant, with_source}, problem);
        free(absolute);
    }
    text_free(&content);
    return status;
}

hone_status hone_problem_load(const char *path, const char *variant, hone_problem **problem) {
    REQUIRE(problem != NULL);
    *problem = NULL;
    REQUIRE(path != NULL);
    return load(path, variant, true, problem);
}

hone_status problem_load_without_source(const char *path, const char *variant,
                                        hone_problem **problem) {
    *problem = NULL;
    return load(path, variant, false, problem);
}

hone_status hone_problem_parse(const char *json, size_t bytes, const char *directory,
                               const char *variant, hone_problem **problem) {
    REQUIRE(problem != NULL);
    *problem = NULL;
    REQUIRE(json != NULL);
    if (bytes > MAX_PROBLEM_BYTES) {
        return FAIL(HONE_ERROR_INPUT, "the problem is larger than the limit of %d bytes",
                    MAX_PROBLEM_BYTES);
    }
    text content = {0};
    /* An embedded string's size often counts its terminator. */
    text_append_bytes(&content, json,
                      bytes -
                          (bytes > 1 && json[bytes - 1] == '\0' && !memchr(json, 0, bytes - 1)));
    char *beside = string_format("%s/", directory && *directory ? directory : ".");
    const hone_status status =
        beside && !content.failed
            ? create(&content, &(t1_origin){"the problem", "", beside, variant, true}, problem)
            : FAIL_MEMORY();
    free(beside);
    text_free(&content);
    return status;
}
