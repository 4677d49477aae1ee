#include "problem/problem.h"

#include "base/file.h"
#include "formats/t1_reader.h"
#include "problem/files.h"
#include "problem/fingerprint.h"
#include "problem/scope.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROBLEM_BYTES = 4 << 20,
    MAX_NESTING = 32
};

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

static hone_status parse_document(hone_problem *problem, text *content) {
    const hone_status status = file_normalise_text(content);
    if (status != HONE_OK) {
        return FAIL_WITHIN(status, "%s", problem->label);
    }
    if (!text_string(content)[strspn(text_string(content), " \t\n")]) {
        return FAIL(HONE_ERROR_INPUT, "%s: the file is empty", problem->label);
    }
    json_error_t error;
    problem->document = json_loadb(content->data, content->length, JSON_REJECT_DUPLICATES, &error);
    if (!problem->document && strstr(content->data, "void ") &&
        !strstr(content->data, "\"KernelName\"")) {
        return FAIL(HONE_ERROR_INPUT,
                    "%s: this looks like a kernel; `hone init` writes a problem file for it",
                    problem->label);
    }
    if (!problem->document && json_error_code(&error) != json_error_stack_overflow) {
        return FAIL(HONE_ERROR_INPUT, "%s: line %d, column %d: not valid JSON: %s", problem->label,
                    error.line, error.column, error.text);
    }
    if (!problem->document || !nested_within(problem->document, MAX_NESTING)) {
        return FAIL(HONE_ERROR_INPUT, "%s: nested past the limit of %d levels", problem->label,
                    MAX_NESTING);
    }
    return HONE_OK;
}

static hone_status open_sections(t1_reader *reader) {
    reader->root = (json_field){.json = reader->problem->document, .key = reader->problem->label};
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
    static const char *const languages[] = {"OpenCL", "CUDA", NULL};
    hone_problem *problem = reader->problem;
    const json_field language = field_member(&reader->kernel, "Language");
    const json_field kernel_name = field_member(&reader->kernel, "KernelName");
    const json_field name = field_member(&reader->hone, "Name");
    int position = 0;
    TRY(field_choice(&language, languages, &position));
    problem->language = position == 0 ? HONE_BACKEND_OPENCL : HONE_BACKEND_CUDA;
    TRY(field_string(&kernel_name, &problem->name));
    return field_string(&name, &problem->name);
}

static hone_status read_kernel(const t1_reader *reader) {
    hone_problem *problem = reader->problem;
    const json_field language = field_member(&reader->kernel, "Language");
    TRY(field_require(&reader->kernel));
    TRY(field_require(&language));
    TRY(t1_read_arguments(reader));
    TRY(t1_read_stages(reader));
    TRY(t1_read_batch(reader));
    TRY(t1_read_source(reader));
    if (!*problem->name) {
        problem->name = problem->stages[0].kernel_name;
    }
    fingerprint_code(problem, problem->fingerprint);
    return HONE_OK;
}

/* Finds at once what only evaluation shows, at the problem's own size. */
static hone_status evaluate_at_own_size(const hone_problem *problem) {
    instance *sized = NULL;
    hone_status status = instance_create(problem, &problem->size, NULL, NULL, 0, &sized);
    for (size_t i = 0; status == HONE_OK && i < problem->argument_count; i++) {
        size_t bytes = 0;
        if (argument_has_data(&problem->arguments[i])) {
            status = instance_data_bytes(sized, i, &bytes);
        }
    }
    instance_release(sized);
    return status;
}

typedef struct t1_origin {
    const char *label;
    const char *anchor; /* a path in the folder where named files are sought */
    const char *variant;
    bool on_disk, registered, with_source;
} t1_origin;

static hone_status read_problem(hone_problem *problem, text *content, const t1_origin *from) {
    char *absolute = from->on_disk ? realpath(from->label, NULL) : NULL;
    problem->path = arena_string(&problem->pool, absolute           ? absolute
                                                 : from->registered ? from->label
                                                                    : "");
    free(absolute);
    problem->label = arena_string(&problem->pool, from->label);
    problem->directory = files_directory(&problem->pool, from->anchor);
    if (!problem->path || !problem->label || !problem->directory) {
        return FAIL_MEMORY();
    }
    TRY(parse_document(problem, content));
    t1_reader reader = {.problem = problem};
    TRY(open_sections(&reader));
    TRY(read_identity(&reader));
    TRY(t1_read_space(&reader, from->variant));
    TRY(from->with_source ? read_kernel(&reader) : HONE_OK);
    return evaluate_at_own_size(problem);
}

static hone_status create(text *content, const t1_origin *from, hone_problem **created) {
    static atomic_uint_fast64_t serials;
    hone_problem *problem = calloc(1, sizeof *problem);
    if (!problem) {
        return FAIL_MEMORY();
    }
    atomic_init(&problem->owners, 1);
    problem->serial = ++serials;
    problem->name = problem->options = problem->include_options = problem->code.code = "";
    const hone_status status = read_problem(problem, content, from);
    if (status != HONE_OK) {
        hone_problem_release(problem);
        return status;
    }
    *created = problem;
    return HONE_OK;
}

static hone_status load(const char *path, const char *variant, bool with_source,
                        hone_problem **problem) {
    size_t bytes = 0;
    text content = {0};
    hone_status status = files_read(path, MAX_PROBLEM_BYTES, &content);
    if (status == HONE_OK) {
        const bool registered = files_registered(path, &bytes) != NULL;
        status = create(&content,
                        &(t1_origin){path, path, variant, !registered, registered, with_source},
                        problem);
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
    char *anchor = string_format("%s/", directory && *directory ? directory : ".");
    const hone_status status =
        anchor && !content.failed
            ? create(&content, &(t1_origin){"the problem", anchor, variant, false, false, true},
                     problem)
            : FAIL_MEMORY();
    free(anchor);
    text_free(&content);
    return status;
}

hone_problem *problem_retain(const hone_problem *problem) {
    hone_problem *shared = (hone_problem *)problem;
    shared->owners++;
    return shared;
}

void hone_problem_release(hone_problem *problem) {
    if (!problem || --problem->owners > 0) {
        return;
    }
    for (size_t i = 0; i < problem->expression_count; i++) {
        expr_release(problem->expressions[i]);
    }
    free(problem->expressions);
    for (size_t i = 0; i < problem->start_count; i++) {
        hone_config_release(problem->starts[i]);
    }
    json_decref(problem->document);
    arena_free(&problem->pool);
    free(problem);
}

const char *hone_problem_name(const hone_problem *problem) {
    return problem ? problem->name : "";
}

const char *hone_problem_variant(const hone_problem *problem) {
    return problem ? problem->variant : "";
}

uint64_t problem_serial(const hone_problem *problem) {
    return problem->serial;
}

const char *problem_path(const hone_problem *problem) {
    return problem->path;
}

const char *problem_fingerprint(const hone_problem *problem) {
    return problem->fingerprint;
}

const char *problem_source(const hone_problem *problem) {
    return problem->code.code;
}
