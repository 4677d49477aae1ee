/* Clang reads the source several times: until every name that the source leaves undefined has a
 * stand-in, then with each integer macro changed, to see whether the arguments depend on it. */
#include "inspect/inspect.h"

#include "inspect/argument_types.h"
#include "inspect/check_declaration.h"
#include "inspect/find_kernel.h"
#include "inspect/macros.h"
#include "inspect/usage.h"
#include "problem/kernel_source.h"
#include "problem/problem.h"
#include "problem/registered_files.h"

#include <inttypes.h>

enum {
    MAX_PASSES = 32,
    MAX_TUNABLE_MACROS = 64
};

typedef struct inspection {
    arena *pool;
    kernel_facts *facts;
    unit_input input;
    text prelude;
    translation_unit unit, trial;
    token_list tokens;
    macro_list macros;
} inspection;

/* Keeps the options that bear on what the source means, and pastes the includes. */
static hone_status load_source(inspection *self, const kernel_request *request) {
    word_list given;
    TRY(options_split(request->options ? request->options : "", self->pool, &given));
    word_list *kept = &self->input.options;
    kept->words = arena_allocate(self->pool, given.count + 2, sizeof *kept->words);
    const char **folders = arena_allocate(self->pool, given.count + 1, sizeof *folders);
    const char *beside = files_directory(self->pool, request->path);
    REQUIRE_MEMORY(kept->words && folders && beside);
    size_t folder_count = 0;
    for (size_t i = 0; i < given.count; i++) {
        const char *word = given.words[i];
        const bool included =
            word_is(word, "-include") || (i && word_is(given.words[i - 1], "-include"));
        if (string_starts(word, "-I")) {
            text folder = {0};
            text_format(&folder, "%s/", word + 2);
            TRY(text_move_to_arena(&folder, self->pool, &folders[folder_count++]));
        }
        if (included || string_starts(word, "-D") || string_starts(word, "-U") ||
            string_starts(word, "-I") || string_starts(word, "-cl-std=") ||
            word_is(word, "-cl-fast-relaxed-math")) {
            kept->words[kept->count++] = word;
        }
    }
    kept->words[kept->count++] = "-I";
    kept->words[kept->count++] = *beside ? beside : ".";
    kernel_source source;
    TRY(kernel_source_load(request->path, request->code, folders, folder_count, self->pool,
                           &source));
    const char *ending = strrchr(request->path, '.');
    self->facts->code = self->input.code = source.code;
    self->input.cuda = request->cuda || (!source.portable && ending && word_is(ending, ".cu .cuh"));
    return HONE_OK;
}

static hone_status parse(inspection *self) {
    self->input.prelude = text_string(&self->prelude);
    TRY(unit_parse(&self->unit, &self->input, self->pool));
    TRY(kernels_list(&self->unit, &self->facts->kernels));
    return tokens_read(&self->tokens, &self->unit);
}

static hone_status parse_in_its_language(inspection *self) {
    TRY(parse(self));
    const bool other =
        string_set_has(&self->tokens.words, self->input.cuda ? "__kernel" : "__global__") ||
        (self->input.cuda && string_set_has(&self->tokens.words, "kernel"));
    if (self->facts->kernels.count == 0 && other) {
        self->input.cuda = !self->input.cuda;
        return parse(self);
    }
    return HONE_OK;
}

static hone_status quote_error(const unit_error *error, arena *pool, const char **quoted) {
    text line = {0};
    text_format(&line, "%s: %s", error->place, error->message);
    return text_move_to_arena(&line, pool, quoted);
}

/* Without the toolkit's headers, most errors in a CUDA source are none. */
static hone_status note_first_error(inspection *self, const char *start, const char **quoted) {
    for (size_t i = 0; !*quoted && i < self->unit.error_count; i++) {
        const unit_error *error = &self->unit.errors[i];
        const bool lost_file =
            strstr(error->message, "file not found") && !string_starts(error->message, "'cuda_") &&
            error->offset != OUTSIDE_SOURCE && self->input.code[error->offset] == '"';
        const bool stray = !self->input.cuda && !macros_error_is_built_in(error);
        if (lost_file || (stray && string_starts(error->message, start))) {
            TRY(quote_error(error, self->pool, quoted));
        }
    }
    return HONE_OK;
}

static hone_status define_missing_names(inspection *self) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        const size_t before = self->prelude.length;
        TRY(note_first_error(self, "unknown type", &self->facts->first_error));
        TRY(macros_define_missing(&self->macros, &self->unit, &self->tokens, &self->prelude));
        if (self->prelude.length == before) {
            break;
        }
        TRY(parse(self));
    }
    return note_first_error(self, "", &self->facts->first_error);
}

static hone_status choose_kernel(inspection *self, const char *wanted) {
    TRY(kernel_full_name(&self->unit, &self->tokens, wanted, &self->facts->name));
    if (!self->input.cuda) {
        return HONE_OK;
    }
    text code = {0};
    text_format(&code, "%s" INSTANCE_FORMAT, self->input.code, self->facts->name);
    TRY(text_move_to_arena(&code, self->pool, &self->input.code));
    TRY(parse(self));
    return define_missing_names(self);
}

/* Without function bodies, since an error in one makes a template's instance invalid. Frees the
 * prelude, whose macros take the place of options and fallbacks. */
static hone_status parse_trial(inspection *self, text *prelude) {
    unit_input input = self->input;
    input.skip_bodies = true;
    TRY(text_move_to_arena(prelude, self->pool, &input.prelude));
    return unit_parse(&self->trial, &input, self->pool);
}

/* With the macro, unless it is NULL, changed. */
static hone_status read_arguments(inspection *self, const kernel_macro *changed,
                                  kernel_facts *facts) {
    text prelude = {0};
    text_append(&prelude, text_string(&self->prelude));
    if (changed) {
        text_format(&prelude, "#undef %s\n#define %s %" PRIu64 "\n", changed->name, changed->name,
                    changed->value ? 2 * (uint64_t)changed->value : 1);
    }
    TRY(parse_trial(self, &prelude));
    const translation_unit *unit = &self->trial;
    cx_cursor function;
    TRY(kernel_function(unit, self->facts->name, &function));
    kernel_argument *arguments =
        arena_allocate(self->pool, PROBLEM_MAX_ARGUMENTS, sizeof *arguments);
    REQUIRE_MEMORY(arguments);
    if (function.kind != CX_FUNCTION) {
        return FAIL(HONE_ERROR_INPUT, "%s is not a function", self->facts->name);
    }
    const size_t passed = (size_t)clang.Cursor_getNumArguments(function);
    size_t count = 0;
    for (size_t i = 0; i < passed + unit->definition_count; i++) {
        const cx_cursor cursor = i < passed ? clang.Cursor_getArgument(function, (unsigned)i)
                                            : unit->definitions[i - passed].cursor;
        if (i >= passed && (cursor.kind != CX_VARIABLE ||
                            !libclang_annotation(cursor, "hone constant", self->pool) ||
                            libclang_has_initial_value(cursor) ||
                            !usage_mentions(&self->tokens, unit->definitions[i - passed].name))) {
            continue;
        }
        if (count == PROBLEM_MAX_ARGUMENTS) {
            return FAIL(HONE_ERROR_INPUT, "%s has more than the limit of %d arguments",
                        self->facts->name, PROBLEM_MAX_ARGUMENTS);
        }
        kernel_argument *argument = &arguments[count++];
        TRY_WITHIN(argument_read(cursor, self->pool, argument),
                   "cannot tell the type of argument %zu of %s, %s", count, self->facts->name,
                   argument->name ? argument->name : "");
        if (argument->type.kind == TYPE_IMAGE) {
            usage_refine_image(&self->tokens, argument);
        }
    }
    facts->arguments = arguments;
    facts->argument_count = count;
    return HONE_OK;
}

static hone_status check_for_type_macro(inspection *self, kernel_macro *macro) {
    kernel_facts other = {0};
    const hone_status status = read_arguments(self, macro, &other);
    TRY(status == HONE_ERROR_INPUT ? HONE_OK : status);
    bool same = status == HONE_OK && other.argument_count == self->facts->argument_count;
    for (size_t i = 0; same && i < other.argument_count; i++) {
        same = argument_same(&other.arguments[i], &self->facts->arguments[i]);
    }
    macro->role = same ? MACRO_TUNABLE : MACRO_TYPE;
    return HONE_OK;
}

static hone_status read_group_size(inspection *self, const unit_definition *kernel) {
    const char *group = libclang_annotation(kernel->cursor, "hone group ", self->pool);
    const char *most = libclang_annotation(kernel->cursor, "hone threads ", self->pool);
    self->facts->most_threads = most ? most : self->facts->most_threads;
    for (size_t axis = 0; group && axis < 3; axis++) {
        const size_t length = strcspn(group, ";");
        self->facts->required_group[axis] = arena_substring(self->pool, group, length);
        REQUIRE_MEMORY(self->facts->required_group[axis]);
        group += length + (group[length] == ';');
    }
    return HONE_OK;
}

/* A macro that stands for itself is left unexpanded in the annotations. */
static hone_status read_group_size_by_macros(inspection *self) {
    text prelude = {0};
    text_append(&prelude, text_string(&self->prelude));
    for (size_t i = 0; i < self->macros.count; i++) {
        const char *name = self->macros.items[i].name;
        if (self->macros.items[i].role == MACRO_TUNABLE) {
            text_format(&prelude, "#undef %s\nenum { %s = %" PRId64 " };\n#define %s %s\n", name,
                        name, self->macros.items[i].value, name, name);
        }
    }
    TRY(parse_trial(self, &prelude));
    const unit_definition *kernel = NULL;
    return kernel_definition(&self->trial, self->facts->name, &kernel) == HONE_OK
               ? read_group_size(self, kernel)
               : HONE_OK;
}

static hone_status read_macros(inspection *self) {
    size_t tunable = 0;
    for (size_t i = 0; i < self->macros.count; i++) {
        kernel_macro *macro = &self->macros.items[i];
        if (macro->role == MACRO_TUNABLE && ++tunable > MAX_TUNABLE_MACROS) {
            return FAIL(HONE_ERROR_INPUT, "%s uses more than the limit of %d integer macros",
                        self->facts->name, MAX_TUNABLE_MACROS);
        }
    }
    /* Host code leaves many names undefined that are no macros. */
    const bool host_code = self->input.cuda && usage_has_host_code(&self->tokens);
    if (host_code) {
        self->facts->first_error =
            "the file has host code, which NVRTC refuses; keep the kernels in a file of their own";
    }
    kernel_macro *macros = arena_allocate(self->pool, self->macros.count + 1, sizeof *macros);
    REQUIRE_MEMORY(macros);
    for (size_t i = 0; i < self->macros.count; i++) {
        kernel_macro *macro = &self->macros.items[i];
        TRY(macro->role == MACRO_TUNABLE ? check_for_type_macro(self, macro) : HONE_OK);
        if (!(host_code && macro->missing && macro->role != MACRO_TUNABLE)) {
            macros[self->facts->macro_count++] = *macro;
        }
    }
    self->facts->macros = macros;
    const bool sized = self->facts->required_group[0] || self->facts->most_threads;
    return tunable > 0 && sized ? read_group_size_by_macros(self) : HONE_OK;
}

static hone_status read_kernel(inspection *self, const char *wanted) {
    kernel_facts *facts = self->facts;
    const unit_definition *kernel = NULL;
    TRY(choose_kernel(self, wanted));
    TRY(kernel_definition(&self->unit, facts->name, &kernel));

    const unit_definition *named = unit_find(&self->unit, "hone_instance", CX_VARIABLE);
    TRY(named ? tokens_mark_reached(&self->tokens, &self->unit, named, false) : HONE_OK);
    const hone_status declared = declaration_check(&self->unit, &self->tokens, kernel);
    TRY(tokens_mark_reached(&self->tokens, &self->unit, kernel, true));
    TRY(macros_classify(&self->macros, &self->unit, &self->tokens, &self->input.options));
    TRY_WITHIN(declared, "cannot tell the arguments of %s", facts->name);
    TRY(read_arguments(self, NULL, facts));
    facts->cuda = self->input.cuda;
    facts->dimensions = usage_dimensions(&self->tokens);
    facts->dynamic_shared_memory = usage_dynamic_shared_memory(&self->tokens);
    TRY(read_group_size(self, kernel));
    return read_macros(self);
}

/* Adds what may help: the compiler's first error, and the switches that are off. */
static hone_status explain_failure(const inspection *self, const char *path) {
    text message = {0};
    text_format(&message, "%s: %s", path, hone_error_message());
    if (self->facts->first_error && !strstr(hone_error_message(), self->facts->first_error)) {
        text_format(&message, " (%s)", self->facts->first_error);
    }
    size_t listed = 0;
    for (size_t i = 0; i < self->macros.count; i++) {
        const kernel_macro *macro = &self->macros.items[i];
        if (macro->origin == MACRO_UNDEFINED && !macro->missing) {
            text_format(&message, "%s%s", listed++ ? ", " : "; it tests the undefined ",
                        macro->name);
        }
    }
    hone_set_error_message("%s", text_string(&message));
    text_free(&message);
    return HONE_ERROR_INPUT;
}

static hone_status inspect(inspection *self, const kernel_request *request) {
    TRY(load_source(self, request));
    TRY(libclang_load());
    hone_status status = parse_in_its_language(self);
    status = status == HONE_OK ? define_missing_names(self) : status;
    status = status == HONE_OK ? read_kernel(self, request->name) : status;
    return status == HONE_ERROR_INPUT ? explain_failure(self, request->path) : status;
}

hone_status kernel_inspect(const kernel_request *request, arena *pool, kernel_facts *facts) {
    *facts = (kernel_facts){0};
    inspection self = {.pool = pool, .facts = facts};
    const hone_status status = inspect(&self, request);
    macros_free(&self.macros);
    tokens_free(&self.tokens);
    unit_free(&self.trial);
    unit_free(&self.unit);
    text_free(&self.prelude);
    return status;
}
