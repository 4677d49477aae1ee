#include "formats/t1_draft.h"

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "formats/guess_kernel_signature.h"
#include "formats/json_text.h"
#include "problem/element_type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_KERNEL_BYTES = 1 << 20
};

typedef struct problem_draft {
    kernel_scan scan;
    const char *group_macro[3];
    const char *kernel_file;
    text *out;
} problem_draft;

static const char *const size_names[] = {"nx", "ny", "nz"};

static bool names_a_group_size(const char *name) {
    static const char *const hints[] = {"WG", "BLOCK", "LOCAL", "GROUP", "THREADS", "LWS"};
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++) {
        if (strcasestr(name, hints[i])) {
            return true;
        }
    }
    return false;
}

/* A kernel that never mentions its group size gets a parameter for it all the same. */
static void choose_group_macros(problem_draft *draft) {
    static const char *const invented[] = {"GROUP_X", "GROUP_Y", "GROUP_Z"};
    kernel_scan *scan = &draft->scan;
    if (scan->required_group[0]) {
        memcpy(draft->group_macro, scan->required_group, sizeof draft->group_macro);
        return;
    }
    size_t axis = 0;
    for (size_t i = 0; i < scan->macro_count && axis < scan->dimensions; i++) {
        if (!scan->macros[i].is_switch && names_a_group_size(scan->macros[i].name)) {
            draft->group_macro[axis++] = scan->macros[i].name;
        }
    }
    const bool square = axis == 1;
    for (; axis < scan->dimensions; axis++) {
        draft->group_macro[axis] = square ? draft->group_macro[0] : "1";
        if (!square && scan->macro_count < SCAN_MAX_ITEMS) {
            draft->group_macro[axis] = invented[axis];
            scan->macros[scan->macro_count++] = (scanned_macro){invented[axis], NULL, false};
        }
    }
}

static void write_parameter(problem_draft *draft, const scanned_macro *macro) {
    bool group = false;
    for (size_t axis = 0; axis < draft->scan.dimensions; axis++) {
        group |= strcmp(draft->group_macro[axis], macro->name) == 0;
    }
    const bool line = draft->scan.dimensions == 1;
    const int64_t least = macro->is_switch ? 0 : group && line ? 32 : 1;
    const int64_t most = macro->is_switch ? 1 : !group ? 8 : line ? 1024 : 32;
    int64_t usual = !group ? least : line ? 64 : 4;
    int64_t fallback = 0;
    if (macro->fallback && number_parse_integer(macro->fallback, &fallback)) {
        usual = fallback;
    }
    text_format(draft->out, "      {\"Name\": \"%s\", \"Type\": \"int\", \"Values\": \"[",
                macro->name);
    bool listed = false;
    for (int64_t each = least; each <= most; each += each ? each : 1) {
        text_format(draft->out, "%s%" PRId64, each > least ? ", " : "", each);
        listed |= each == usual;
    }
    if (!listed) {
        text_format(draft->out, ", %" PRId64, usual);
    }
    text_format(draft->out, "]\", \"Default\": %" PRId64 "}", usual);
}

static void write_product(problem_draft *draft, const char *const *factors) {
    for (size_t axis = 0; axis < draft->scan.dimensions && axis < 3; axis++) {
        text_format(draft->out, "%s%s", axis ? " * " : "", factors[axis]);
    }
}

static void write_argument(problem_draft *draft, const scanned_argument *argument) {
    const char *name = argument->type ? argument->type : "float";
    element_type type = {0};
    element_parse(name, &type);
    const bool real = type.kind == ELEMENT_REAL;
    if (!argument->type) {
        log_warning("cannot tell the type of %s; wrote float", argument->name);
    }
    text_format(draft->out,
                "      {\"Name\": \"%s\", \"Type\": \"%s\", \"MemoryType\": ", argument->name,
                name);
    if (!argument->pointer) {
        text_format(draft->out, "\"Scalar\", \"FillValue\": %s}",
                    real              ? "1.5"
                    : type.bytes >= 4 ? "\"nx\""
                                      : "1");
        return;
    }
    text_format(draft->out, "\"%s\", \"Size\": \"", argument->local ? "Local" : "Vector");
    write_product(draft, argument->local ? draft->group_macro : size_names);
    if (argument->local) {
        text_append(draft->out, "\"}");
        return;
    }
    text_format(draft->out,
                "\",\n       \"AccessType\": \"%s\", \"FillType\": \"Random\", \"FillValue\": %d}",
                argument->read_only ? "ReadOnly" : "ReadWrite",
                real || type.kind == ELEMENT_BOOL ? 1 : 100);
}

static void write_axes(problem_draft *draft, const char *before, const char *const *words,
                       bool keyed, const char *after) {
    text_append(draft->out, before);
    for (size_t axis = 0; axis < draft->scan.dimensions && axis < 3; axis++) {
        text_append(draft->out, axis ? ", " : "");
        if (keyed) {
            text_format(draft->out, "\"%c\": ", "XYZ"[axis]);
        }
        text_format(draft->out, string_is_identifier(words[axis]) ? "\"%s\"" : "%s", words[axis]);
    }
    text_append(draft->out, after);
}

static void write_problem(problem_draft *draft) {
    const kernel_scan *scan = &draft->scan;
    const char *extent = scan->dimensions == 1 ? "1048576" : scan->dimensions == 2 ? "512" : "64";
    text *out = draft->out;
    text_append(out, "{\n  \"ConfigurationSpace\": {\n    \"TuningParameters\": [\n");
    for (size_t i = 0; i < scan->macro_count; i++) {
        write_parameter(draft, &scan->macros[i]);
        text_append(out, i + 1 < scan->macro_count ? ",\n" : "\n");
    }
    text_append(out, "    ],\n    \"Conditions\": [{\"Expression\": \"");
    write_product(draft, draft->group_macro);
    text_format(out,
                " <= 1024\"}]\n  },\n  \"KernelSpecification\": {\n    \"Language\": \"%s\",\n    "
                "\"KernelName\": \"%s\",\n    \"KernelFile\": %s,\n    \"CompilerOptions\": [],\n",
                scan->cuda ? "CUDA" : "OpenCL", scan->name, draft->kernel_file);
    write_axes(draft, "    \"ProblemSize\": [", (const char *[]){extent, extent, extent}, false,
               "],\n");
    write_axes(draft, "    \"GlobalSizeType\": \"OpenCL\",\n    \"GlobalSize\": {", size_names,
               true, "},\n");
    write_axes(draft, "    \"LocalSize\": {", draft->group_macro, true,
               "},\n    \"Arguments\": [\n");
    for (size_t i = 0; i < scan->argument_count; i++) {
        write_argument(draft, &scan->arguments[i]);
        text_append(out, i + 1 < scan->argument_count ? ",\n" : "\n");
    }
    write_axes(draft, "    ]\n  },\n  \"Hone\": {\"SizeNames\": [", size_names, false, "]}\n}\n");
}

static size_t folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* The kernel's path as the problem file must spell it, as a JSON string. */
static char *quote_kernel_file(const char *kernel, const char *output) {
    const size_t folder = folder_length(output);
    const bool beneath = strncmp(kernel, output, folder) == 0;
    char *absolute = beneath ? NULL : realpath(kernel, NULL);
    json_t *path = json_string_lenient(absolute ? absolute : kernel + (beneath ? folder : 0));
    char *quoted = json_dumps(path, JSON_ENCODE_ANY);
    json_decref(path);
    free(absolute);
    return quoted;
}

static hone_status scan_file(const char *path, const char *name, arena *pool, kernel_scan *scan) {
    text code = {0};
    hone_status status = file_read(path, MAX_KERNEL_BYTES, &code);
    status = status == HONE_OK ? file_normalise_text(&code) : status;
    if (status == HONE_OK) {
        status = kernel_scan_source(text_string(&code), name, pool, scan);
        status = status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", path);
    }
    text_free(&code);
    return status;
}

hone_status t1_draft(const char *kernel_path, const char **kernel_name, const char *problem_path,
                     arena *pool, text *out) {
    char *kernel_file = quote_kernel_file(kernel_path, problem_path);
    problem_draft draft = {.kernel_file = kernel_file, .out = out};
    const hone_status status =
        kernel_file ? scan_file(kernel_path, *kernel_name, pool, &draft.scan) : FAIL_MEMORY();
    if (status == HONE_OK) {
        choose_group_macros(&draft);
        write_problem(&draft);
        *kernel_name = draft.scan.name;
    }
    free(kernel_file);
    return status == HONE_OK ? text_status(out) : status;
}
