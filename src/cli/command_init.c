#include "cli/cli.h"

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "cli/kernel_scan.h"
#include "problem/element.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_KERNEL_BYTES = 1 << 20
};

typedef struct draft {
    kernel_scan scan;
    const char *group_macro[3];
    const char *kernel_file;
    text out;
} draft;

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
static void choose_group_macros(draft *plan) {
    static const char *const invented[] = {"GROUP_X", "GROUP_Y", "GROUP_Z"};
    kernel_scan *scan = &plan->scan;
    if (scan->required_group[0]) {
        memcpy(plan->group_macro, scan->required_group, sizeof plan->group_macro);
        return;
    }
    size_t axis = 0;
    for (size_t i = 0; i < scan->macro_count && axis < scan->dimensions; i++) {
        if (!scan->macros[i].is_switch && names_a_group_size(scan->macros[i].name)) {
            plan->group_macro[axis++] = scan->macros[i].name;
        }
    }
    const bool square = axis == 1;
    for (; axis < scan->dimensions; axis++) {
        plan->group_macro[axis] = square ? plan->group_macro[0] : "1";
        if (!square && scan->macro_count < SCAN_MAX_ITEMS) {
            plan->group_macro[axis] = invented[axis];
            scan->macros[scan->macro_count++] = (scanned_macro){invented[axis], NULL, false};
        }
    }
}

static void write_parameter(draft *plan, const scanned_macro *macro) {
    bool group = false;
    for (size_t axis = 0; axis < plan->scan.dimensions; axis++) {
        group |= strcmp(plan->group_macro[axis], macro->name) == 0;
    }
    const bool line = plan->scan.dimensions == 1;
    const int64_t least = macro->is_switch ? 0 : group && line ? 32 : 1;
    const int64_t most = macro->is_switch ? 1 : !group ? 8 : line ? 1024 : 32;
    int64_t usual = !group ? least : line ? 64 : 4;
    int64_t fallback = 0;
    if (macro->fallback && number_parse_integer(macro->fallback, &fallback)) {
        usual = fallback;
    }
    text_format(&plan->out, "      {\"Name\": \"%s\", \"Type\": \"int\", \"Values\": \"[",
                macro->name);
    bool listed = false;
    for (int64_t each = least; each <= most; each += each ? each : 1) {
        text_format(&plan->out, "%s%" PRId64, each > least ? ", " : "", each);
        listed |= each == usual;
    }
    if (!listed) {
        text_format(&plan->out, ", %" PRId64, usual);
    }
    text_format(&plan->out, "]\", \"Default\": %" PRId64 "}", usual);
}

static void write_product(draft *plan, const char *const *factors) {
    for (size_t axis = 0; axis < plan->scan.dimensions && axis < 3; axis++) {
        text_format(&plan->out, "%s%s", axis ? " * " : "", factors[axis]);
    }
}

static void write_argument(draft *plan, const scanned_argument *argument) {
    const char *name = argument->type ? argument->type : "float";
    element_type type = {0};
    element_parse(name, &type);
    const bool real = type.kind == ELEMENT_REAL;
    if (!argument->type) {
        log_warning("cannot tell the type of %s; wrote float", argument->name);
    }
    text_format(&plan->out,
                "      {\"Name\": \"%s\", \"Type\": \"%s\", \"MemoryType\": ", argument->name,
                name);
    if (!argument->pointer) {
        text_format(&plan->out, "\"Scalar\", \"FillValue\": %s}",
                    real              ? "1.5"
                    : type.bytes >= 4 ? "\"nx\""
                                      : "1");
        return;
    }
    text_format(&plan->out, "\"%s\", \"Size\": \"", argument->local ? "Local" : "Vector");
    write_product(plan, argument->local ? plan->group_macro : size_names);
    if (argument->local) {
        text_append(&plan->out, "\"}");
        return;
    }
    text_format(&plan->out,
                "\",\n       \"AccessType\": \"%s\", \"FillType\": \"Random\", \"FillValue\": %d}",
                argument->read_only ? "ReadOnly" : "ReadWrite",
                real || type.kind == ELEMENT_BOOL ? 1 : 100);
}

static void write_axes(draft *plan, const char *before, const char *const *words, bool keyed,
                       const char *after) {
    text_append(&plan->out, before);
    for (size_t axis = 0; axis < plan->scan.dimensions && axis < 3; axis++) {
        text_append(&plan->out, axis ? ", " : "");
        if (keyed) {
            text_format(&plan->out, "\"%c\": ", "XYZ"[axis]);
        }
        text_format(&plan->out, string_is_identifier(words[axis]) ? "\"%s\"" : "%s", words[axis]);
    }
    text_append(&plan->out, after);
}

static void write_problem(draft *plan) {
    const kernel_scan *scan = &plan->scan;
    const char *extent = scan->dimensions == 1 ? "1048576" : scan->dimensions == 2 ? "512" : "64";
    text *out = &plan->out;
    text_append(out, "{\n  \"ConfigurationSpace\": {\n    \"TuningParameters\": [\n");
    for (size_t i = 0; i < scan->macro_count; i++) {
        write_parameter(plan, &scan->macros[i]);
        text_append(out, i + 1 < scan->macro_count ? ",\n" : "\n");
    }
    text_append(out, "    ],\n    \"Conditions\": [{\"Expression\": \"");
    write_product(plan, plan->group_macro);
    text_format(out,
                " <= 1024\"}]\n  },\n  \"KernelSpecification\": {\n    \"Language\": \"%s\",\n    "
                "\"KernelName\": \"%s\",\n    \"KernelFile\": %s,\n    \"CompilerOptions\": [],\n",
                scan->cuda ? "CUDA" : "OpenCL", scan->name, plan->kernel_file);
    write_axes(plan, "    \"ProblemSize\": [", (const char *[]){extent, extent, extent}, false,
               "],\n");
    write_axes(plan, "    \"GlobalSizeType\": \"OpenCL\",\n    \"GlobalSize\": {", size_names, true,
               "},\n");
    write_axes(plan, "    \"LocalSize\": {", plan->group_macro, true, "},\n    \"Arguments\": [\n");
    for (size_t i = 0; i < scan->argument_count; i++) {
        write_argument(plan, &scan->arguments[i]);
        text_append(out, i + 1 < scan->argument_count ? ",\n" : "\n");
    }
    write_axes(plan, "    ]\n  },\n  \"Hone\": {\"SizeNames\": [", size_names, false, "]}\n}\n");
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
    json_t *path = cli_json_string(absolute ? absolute : kernel + (beneath ? folder : 0));
    char *quoted = json_dumps(path, JSON_ENCODE_ANY);
    json_decref(path);
    free(absolute);
    return quoted;
}

static hone_status create_file(const char *path, const text *content) {
    TRY(text_status(content));
    FILE *file = fopen(path, "wx");
    if (!file) {
        return errno == EEXIST
                   ? FAIL(HONE_ERROR_ARGUMENT, "%s exists already; name another file with -o", path)
                   : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    }
    const bool written = fputs(text_string(content), file) >= 0;
    return fclose(file) == 0 && written
               ? HONE_OK
               : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static hone_status init(const cli_arguments *arguments, const char *output, text *code, arena *pool,
                        draft *plan) {
    const char *kernel = arguments->operands[0];
    TRY(file_read(kernel, MAX_KERNEL_BYTES, code));
    TRY(file_normalise_text(code));
    const hone_status status =
        kernel_scan_source(text_string(code), cli_text(arguments, "kernel"), pool, &plan->scan);
    if (status != HONE_OK) {
        return FAIL_WITHIN(status, "%s", kernel);
    }
    choose_group_macros(plan);
    write_problem(plan);
    TRY(create_file(output, &plan->out));
    if (cli_flag(arguments, "json")) {
        return cli_print_json(
            json_pack("{so ss}", "problem", cli_json_string(output), "kernel", plan->scan.name));
    }
    printf("Wrote %s for the kernel %s. Its values, sizes and geometry are guesses:\ncheck them, "
           "then run `hone tune %s`.\n",
           output, plan->scan.name, output);
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    const char *kernel = arguments->operands[0];
    const char *dot = strrchr(kernel + folder_length(kernel), '.');
    char *beside =
        string_format("%.*s.json", (int)(dot ? (size_t)(dot - kernel) : strlen(kernel)), kernel);
    const char *output = cli_flag(arguments, "o") ? cli_text(arguments, "o") : beside;
    char *kernel_file = output ? quote_kernel_file(kernel, output) : NULL;
    text code = {0};
    arena pool = {0};
    draft plan = {.kernel_file = kernel_file};
    const hone_status status =
        kernel_file ? init(arguments, output, &code, &pool, &plan) : FAIL_MEMORY();
    text_free(&plan.out);
    text_free(&code);
    arena_free(&pool);
    free(kernel_file);
    free(beside);
    return status;
}

static const cli_option options[] = {
    {"o", "FILE", "where to write (default: beside the kernel, ending in .json)"},
    {"kernel", "NAME", "which of the file's kernels (default: the first)"},
    CLI_JSON,
    {0},
};

const cli_command command_init = {
    .name = "init",
    .operands = "KERNEL_FILE",
    .summary = "Writes a problem file for a kernel, to edit.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
