/* A draft's parameters, geometry and options. */
#include "formats/t1_draft.h"

#include "base/array.h"
#include "expr/expr.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct problem_draft {
    const kernel_request *request;
    const kernel_facts *facts;
    const char *problem_path;
    string_set *notes;
    arena pool;
    draft_sizes sizes;
    const char *group[3]; /* expressions */
    bool invented[3];     /* whether that is a parameter which the source does not know */
    json_t *parameters, *options, *arguments;
} problem_draft;

/* The word that starts at `at`, if it is a tunable macro. */
static const kernel_macro *tunable_at(const kernel_facts *facts, const char *at, size_t length) {
    for (size_t i = 0; i < facts->macro_count; i++) {
        const kernel_macro *macro = &facts->macros[i];
        if (macro->role == MACRO_TUNABLE && string_starts(at, macro->name) &&
            strlen(macro->name) == length) {
            return macro;
        }
    }
    return NULL;
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (source_is_word_byte(at[length])) {
        length++;
    }
    return length;
}

static bool mentions(const char *source, const char *name) {
    for (const char *at = source; (at = strstr(at, name)); at++) {
        if ((at == source || !source_is_word_byte(at[-1])) && word_length(at) == strlen(name)) {
            return true;
        }
    }
    return false;
}

const char *t1_expression_from_c(const char *c, const kernel_facts *facts, arena *pool) {
    text built = {0};
    bool plain = true;
    for (const char *at = c; *at && plain;) {
        const size_t length = word_length(at);
        if (isdigit((unsigned char)*at)) {
            text_format(&built, "%lld", strtoll(at, NULL, 0));
        } else if (length > 0) {
            plain = tunable_at(facts, at, length);
            text_append_bytes(&built, at, length);
        } else {
            plain = strchr(" ()+-*/%<>", *at);
            text_format(&built, "%c%s", *at, *at == '/' ? "/" : "");
        }
        at += length ? length : 1;
    }
    const char *expression = NULL;
    expr_draft parsed;
    return text_move_to_arena(&built, pool, &expression) == HONE_OK && plain &&
                   expr_parse(expression, pool, &parsed) == HONE_OK
               ? expression
               : NULL;
}

/* Its values are the powers of two from `least` to `most`, and the default. */
static json_t *make_parameter(const char *name, int64_t usual, int64_t least, int64_t most) {
    text values = {0};
    bool listed = false;
    for (int64_t each = least; each <= most || !listed; each += each ? each : 1) {
        if (!listed && (usual < each || each > most)) {
            text_format(&values, ", %" PRId64, usual);
            listed = true;
        }
        if (each <= most) {
            text_format(&values, ", %" PRId64, each);
            listed |= each == usual;
        }
    }
    json_t *parameter =
        values.failed ? NULL
                      : json_pack("{so ss so sI}", "Name", json_string_lenient(name), "Type", "int",
                                  "Values", json_sprintf("[%s]", text_string(&values) + 2),
                                  "Default", (json_int_t)usual);
    text_free(&values);
    return parameter;
}

static bool names_a_group_size(const kernel_macro *macro) {
    static const char *const hints[] = {"WG", "BLOCK", "LOCAL", "GROUP", "THREADS", "LWS"};
    bool hinted = false;
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        hinted |= strcasestr(macro->name, hints[i]) != NULL;
    }
    return hinted && macro->role == MACRO_TUNABLE && macro->value >= 1 && macro->value <= 1024;
}

/* A name that ends in _Y goes to that axis; one that names none serves every axis left, unless
 * there are several. A kernel that never mentions its group size gets parameters all the same. */
static void guess_group(problem_draft *draft) {
    static const char *const invented[2][3] = {{"GROUP_X", "GROUP_Y", "GROUP_Z"},
                                               {"TUNED_GROUP_X", "TUNED_GROUP_Y", "TUNED_GROUP_Z"}};
    const kernel_facts *facts = draft->facts;
    const kernel_macro *plain[3] = {0};
    size_t plain_count = 0;
    for (size_t i = 0; i < facts->macro_count; i++) {
        const kernel_macro *macro = &facts->macros[i];
        const size_t length = strlen(macro->name);
        const size_t axis = (size_t)(toupper((unsigned char)macro->name[length - 1]) - 'X');
        if (names_a_group_size(macro) && axis < 3) {
            draft->group[axis] = draft->group[axis] ? draft->group[axis] : macro->name;
        } else if (names_a_group_size(macro) && plain_count < 3) {
            plain[plain_count++] = macro;
        }
    }
    for (size_t axis = 0; axis < draft->sizes.dimensions && axis < 3; axis++) {
        const kernel_macro *macro = plain[plain_count > 1 ? axis : 0];
        const bool too_wide = macro && plain_count == 1 && axis > 0 &&
                              macro->value > (draft->sizes.dimensions == 2 ? 32 : 10);
        if (!draft->group[axis] && macro) {
            draft->group[axis] = too_wide ? "1" : macro->name;
        } else if (!draft->group[axis]) {
            draft->group[axis] = invented[mentions(facts->code, invented[0][axis])][axis];
            draft->invented[axis] = true;
        }
    }
}

static hone_status multiply(problem_draft *draft, const char *const *factors,
                            const char **product) {
    text built = {0};
    for (size_t axis = 0; axis < draft->sizes.dimensions && axis < 3; axis++) {
        const bool sum = draft->sizes.dimensions > 1 && factors[axis][word_length(factors[axis])];
        text_format(&built, sum ? "%s(%s)" : "%s%s", axis ? " * " : "", factors[axis]);
    }
    return text_move_to_arena(&built, &draft->pool, product);
}

static hone_status choose_group(problem_draft *draft) {
    const kernel_facts *facts = draft->facts;
    const char *const *required = facts->required_group;
    const char *known[3] = {0};
    draft->sizes.dimensions = facts->dimensions;
    for (size_t axis = 0; required[0] && axis < 3; axis++) {
        known[axis] = t1_expression_from_c(required[axis], facts, &draft->pool);
        if (axis >= draft->sizes.dimensions && strcmp(required[axis], "1") != 0) {
            draft->sizes.dimensions = axis + 1;
        }
    }
    const bool understood = known[0] && known[1] && known[2];
    if (understood) {
        memcpy(draft->group, known, sizeof known);
    } else {
        guess_group(draft);
    }
    TRY(multiply(draft, draft->group, &draft->sizes.group));
    TRY(multiply(draft, draft_size_names, &draft->sizes.items));
    text note = {0};
    if (!understood) {
        text_format(&note, "The work-group size, %s, is a guess", draft->sizes.group);
    }
    if (!understood && required[0]) {
        text_format(&note, "; the kernel requires %s by %s by %s", required[0], required[1],
                    required[2]);
    }
    return draft_note(draft->notes, "", &note, ".");
}

static hone_status add_parameter(problem_draft *draft, const kernel_macro *macro) {
    const bool group = mentions(draft->sizes.group, macro->name);
    const bool line = group && strcmp(draft->sizes.group, macro->name) == 0;
    const int64_t usual = !macro->missing ? macro->value : line ? 64 : group ? 4 : 1;
    /* Around a value that the author chose, which may be far from the usual ones. */
    const bool large = usual > 8 && usual < INT32_MAX && !group;
    int64_t least = line ? 32 : 1;
    while (large && least * 8 <= usual) {
        least *= 2;
    }
    const int64_t most = line ? 1024 : group ? 32 : large ? usual * 4 : 8;
    return json_array_append_new(draft->parameters, make_parameter(macro->name, usual, least, most))
               ? FAIL_MEMORY()
               : HONE_OK;
}

static hone_status add_parameters(problem_draft *draft) {
    for (size_t i = 0; i < draft->facts->macro_count; i++) {
        const kernel_macro *macro = &draft->facts->macros[i];
        TRY(macro->role == MACRO_TUNABLE ? add_parameter(draft, macro) : HONE_OK);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const kernel_macro macro = {draft->group[axis], .missing = true};
        TRY(draft->invented[axis] ? add_parameter(draft, &macro) : HONE_OK);
    }
    return HONE_OK;
}

/* Appends the path as the problem file must spell it. */
static void append_path(const problem_draft *draft, const char *path, text *out) {
    const char *slash = strrchr(draft->problem_path, '/');
    const size_t folder = slash ? (size_t)(slash - draft->problem_path) + 1 : 0;
    const bool beneath = strncmp(path, draft->problem_path, folder) == 0;
    char *absolute = beneath ? NULL : realpath(path, NULL);
    const char *spelled = absolute ? absolute : path + (beneath ? folder : 0);
    text_append(out, *spelled ? spelled : ".");
    free(absolute);
}

static hone_status add_option(problem_draft *draft, const char *word) {
    text operand = {0};
    text option = {0};
    const int flag = string_starts(word, "-D") || string_starts(word, "-I") ? 2 : 0;
    if (string_starts(word, "-I")) {
        append_path(draft, word + flag, &operand);
    } else {
        text_append(&operand, word + flag);
    }
    text_format(&option, "%.*s", flag, word);
    t1_append_option_value(&option, text_string(&operand));
    const bool failed =
        operand.failed || option.failed ||
        json_array_append_new(draft->options, json_string_lenient(text_string(&option)));
    text_free(&option);
    text_free(&operand);
    return failed ? FAIL_MEMORY() : HONE_OK;
}

static hone_status add_options(problem_draft *draft) {
    word_list given;
    TRY(options_split(draft->request->options, &draft->pool, &given));
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.words[i];
        const bool tuned =
            string_starts(word, "-D") && tunable_at(draft->facts, word + 2, word_length(word + 2));
        TRY(tuned ? HONE_OK : add_option(draft, word));
    }
    for (size_t i = 0; i < draft->facts->macro_count; i++) {
        const kernel_macro *macro = &draft->facts->macros[i];
        if (macro->missing && macro->role != MACRO_TUNABLE) {
            REQUIRE_MEMORY(!json_array_append_new(
                draft->options, json_sprintf("-D%s=%" PRId64, macro->name, macro->value)));
        }
    }
    return HONE_OK;
}

static hone_status note_macros(const problem_draft *draft) {
    static const char *const starts[] = {
        ("These macros are taken for tuning parameters, with guessed values (move any that changes "
         "the result to CompilerOptions): "),
        "Nothing defines these, so their values in CompilerOptions are made up: ",
        "These are not tuned, since an argument's type depends on them: ",
        "These switches are not tuned, and stay as the source has them unless -D sets them: "};
    for (size_t kind = 0; kind < COUNT_OF(starts); kind++) {
        text names = {0};
        for (size_t i = 0; i < draft->facts->macro_count; i++) {
            const kernel_macro *macro = &draft->facts->macros[i];
            const bool is_kind[] = {macro->role == MACRO_TUNABLE,
                                    macro->missing && macro->role != MACRO_TUNABLE,
                                    macro->role == MACRO_TYPE,
                                    macro->role == MACRO_SWITCH && !macro->missing &&
                                        macro->origin != MACRO_FROM_OPTION};
            if (is_kind[kind]) {
                text_format(&names, "%s%s", names.length ? ", " : "", macro->name);
            }
        }
        TRY(draft_note(draft->notes, starts[kind], &names, "."));
    }
    return HONE_OK;
}

static hone_status note_kernel(const problem_draft *draft) {
    const kernel_facts *facts = draft->facts;
    text words = {0};
    text_append(&words, facts->first_error ? facts->first_error : "");
    TRY(draft_note(draft->notes, "It may not compile: ", &words, "."));
    for (size_t i = 1; !draft->request->name && i < facts->kernels.count; i++) {
        text_format(&words, "%s%s", i > 1 ? ", " : "", facts->kernels.words[i]);
    }
    TRY(draft_note(draft->notes, "--kernel chooses among the file's other kernels: ", &words, "."));
    text_append(&words, facts->dynamic_shared_memory
                            ? "The dynamic shared memory, the last argument, is a guess."
                            : "");
    TRY(draft_note(draft->notes, "", &words, ""));
    return string_set_add(draft->notes,
                          "The problem's size, the global size, the buffers' sizes and contents "
                          "and the scalars' values are guesses.",
                          NULL);
}

static json_t *by_axis(const problem_draft *draft, const char *const *values) {
    json_t *axes = json_object();
    for (size_t axis = 0; axis < draft->sizes.dimensions && axis < 3; axis++) {
        json_object_set_new(axes, (char[]){(char)('X' + axis), '\0'},
                            json_string_lenient(values[axis]));
    }
    return axes;
}

static json_t *make_space(problem_draft *draft) {
    const char *bound = draft->facts->most_threads;
    const char *most = bound ? t1_expression_from_c(bound, draft->facts, &draft->pool) : NULL;
    json_t *limit = most ? json_sprintf("1 <= %s <= min(%s, 1024)", draft->sizes.group, most)
                         : json_sprintf("1 <= %s <= 1024", draft->sizes.group);
    json_t *used = json_array();
    for (size_t i = 0; limit && i < json_array_size(draft->parameters); i++) {
        json_t *name = json_object_get(json_array_get(draft->parameters, i), "Name");
        if (mentions(json_string_value(limit), json_string_value(name))) {
            json_array_append(used, name);
        }
    }
    return json_pack("{sO s[{so so}]}", "TuningParameters", draft->parameters, "Conditions",
                     "Expression", limit, "Parameters", used);
}

static json_t *make_kernel(const problem_draft *draft) {
    const size_t dimensions = draft->sizes.dimensions;
    json_int_t extent = dimensions == 1 ? 1048576 : dimensions == 2 ? 512 : 64;
    for (size_t i = 0; dimensions == 1 && i < draft->facts->argument_count; i++) {
        /* Every device's images may be that wide. */
        extent = draft->facts->arguments[i].type.kind == TYPE_IMAGE ? 2048 : extent;
    }
    json_t *size = json_array();
    for (size_t axis = 0; axis < dimensions; axis++) {
        json_array_append_new(size, json_integer(extent));
    }
    text file = {0};
    append_path(draft, draft->request->path, &file);
    json_t *kernel =
        file.failed ? NULL
                    : json_pack("{ss so so sO so ss so so sO}", "Language",
                                draft->facts->cuda ? "CUDA" : "OpenCL", "KernelName",
                                json_string_lenient(draft->facts->name), "KernelFile",
                                json_string_lenient(text_string(&file)), "CompilerOptions",
                                draft->options, "ProblemSize", size, "GlobalSizeType", "OpenCL",
                                "GlobalSize", by_axis(draft, draft_size_names), "LocalSize",
                                by_axis(draft, draft->group), "Arguments", draft->arguments);
    text_free(&file);
    return kernel;
}

static hone_status write_draft(problem_draft *draft, text *out) {
    REQUIRE_MEMORY(draft->parameters && draft->options && draft->arguments);
    TRY(note_kernel(draft));
    TRY(choose_group(draft));
    TRY(add_parameters(draft));
    TRY(add_options(draft));
    TRY(note_macros(draft));
    TRY(t1_draft_arguments(draft->facts, &draft->sizes, draft->arguments, draft->notes));
    if (draft->facts->dynamic_shared_memory) {
        REQUIRE_MEMORY(!json_array_append_new(
            draft->arguments, json_pack("{ss ss ss}", "Type", "double", "MemoryType", "Local",
                                        "SizeExpression", draft->sizes.group)));
    }
    json_t *problem = json_pack("{so so s{so}}", "ConfigurationSpace", make_space(draft),
                                "KernelSpecification", make_kernel(draft), "Hone", "SizeNames",
                                json_strings(draft_size_names, draft->sizes.dimensions));
    const hone_status status = t1_format(problem, out);
    json_decref(problem);
    return status;
}

hone_status t1_draft(const kernel_request *request, const kernel_facts *facts,
                     const char *problem_path, text *out, string_set *notes) {
    problem_draft draft = {request,
                           facts,
                           problem_path,
                           notes,
                           .parameters = json_array(),
                           .options = json_array(),
                           .arguments = json_array()};
    const hone_status status = write_draft(&draft, out);
    json_decref(draft.parameters);
    json_decref(draft.options);
    json_decref(draft.arguments);
    arena_free(&draft.pool);
    return status;
}
