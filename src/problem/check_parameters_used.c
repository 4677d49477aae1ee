#include "problem/check_parameters_used.h"

#include "base/log.h"
#include "device/prepare_source.h"
#include "problem/problem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "hone_overridden_"

static bool is_tuned(const instance *sized, size_t parameter) {
    return space_parameter_at(instance_space(sized), parameter)->count > 1;
}

static bool starts_with_word(const char *at, const char *word) {
    return string_starts(at, word) && !source_is_word_byte(at[strlen(word)]);
}

static bool mentions(const char *start, const char *end, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), word, length)); at++) {
        if ((at == start || !source_is_word_byte(at[-1])) && !source_is_word_byte(at[length])) {
            return true;
        }
    }
    return false;
}

static bool formulas_mention(const hone_problem *problem, const char *name) {
    for (size_t i = 0; i < problem->expression_count; i++) {
        const char *formula_text = expr_source(problem->expressions[i]);
        if (mentions(formula_text, strchr(formula_text, '\0'), name)) {
            return true;
        }
    }
    return false;
}

static bool starts_or_ends(const char *name, const char *word, size_t length) {
    const size_t whole = strlen(name);
    return length <= whole &&
           (memcmp(word, name, length) == 0 || memcmp(word, name + whole - length, length) == 0);
}

/* Code may use a parameter if it has its name, or a start or an end of it that it could paste
 * together. */
static void note_possible_macros(hone_problem *problem, const char *code) {
    while (code && *code) {
        size_t length = 0;
        while (source_is_word_byte(code[length])) {
            length++;
        }
        for (size_t i = 0; length > 1 && i < problem->parameter_count; i++) {
            problem_parameter *parameter = &problem->parameters[i];
            if (parameter->only_in_formulas && starts_or_ends(parameter->name, code, length)) {
                parameter->only_in_formulas = false;
            }
        }
        code += length > 0 ? length : 1;
    }
}

void parameter_use_find_macros(hone_problem *problem) {
    if (problem->code.computed_include || *problem->include_options ||
        strstr(problem->options, "include")) {
        return;
    }
    for (size_t i = 0; i < problem->parameter_count; i++) {
        const char *name = problem->parameters[i].name;
        problem->parameters[i].only_in_formulas =
            strlen(name) > 2 && formulas_mention(problem, name);
    }
    note_possible_macros(problem, problem->code.code);
    note_possible_macros(problem, problem->options);
    note_possible_macros(problem, problem->reference_code);
}

static hone_status check_parameter(const hone_problem *problem, const word_list *options,
                                   const problem_parameter *parameter) {
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->words[i];
        if ((string_starts(word, "-D") || string_starts(word, "-U")) &&
            starts_with_word(word + 2, parameter->name)) {
            return FAIL(HONE_ERROR_INPUT,
                        "%s: KernelSpecification.CompilerOptions: %s overrides the parameter %s, "
                        "so its values would all give one program; remove the option",
                        problem->label, word, parameter->name);
        }
    }
    const char *code = problem->code.code;
    if (!problem->code.computed_include && !mentions(code, strchr(code, '\0'), parameter->name) &&
        !formulas_mention(problem, parameter->name)) {
        log_warning("%s: neither the source nor a formula mentions the parameter %s, so it "
                    "probably has no effect",
                    problem->label, parameter->name);
    }
    return HONE_OK;
}

hone_status parameter_use_check(const instance *sized) {
    const hone_problem *problem = instance_problem(sized);
    arena pool = {0};
    word_list options = {0};
    hone_status status = options_split(problem->options, &pool, &options);
    for (size_t i = 0; status == HONE_OK && i < problem->parameter_count; i++) {
        if (is_tuned(sized, i)) {
            status = check_parameter(problem, &options, &problem->parameters[i]);
        }
    }
    arena_free(&pool);
    return status;
}

typedef struct source_scan {
    const instance *sized;
    bool used[SPACE_MAX_PARAMETERS];
    size_t depth;
    size_t deliberate_from; /* the depth of an open #if on a parameter, whose author knows of it */
    char file[128];
    long line;
    size_t marks;
} source_scan;

/* Gives whether the line mentions any parameter. */
static bool note_mentions(source_scan *scan, const char *line, const char *end, bool as_use) {
    const hone_problem *problem = instance_problem(scan->sized);
    bool any = false;
    for (size_t i = 0; i < problem->parameter_count; i++) {
        const bool mentioned = mentions(line, end, problem->parameters[i].name);
        scan->used[i] |= mentioned && as_use;
        any |= mentioned;
    }
    return any;
}

static void mark_definition(source_scan *scan, const char *defined, text *marked) {
    const hone_problem *problem = instance_problem(scan->sized);
    for (size_t i = 0; !scan->deliberate_from && i < problem->parameter_count; i++) {
        if (!scan->used[i] && is_tuned(scan->sized, i) &&
            starts_with_word(defined, problem->parameters[i].name)) {
            text_format(marked, "#error " MARK "%zu \"%s:%ld\"\n", i, scan->file, scan->line);
            scan->marks++;
        }
    }
}

/* `end` is where a comment starts, or else the line ends. */
static void scan_line(source_scan *scan, const char *line, const char *end, text *marked) {
    const bool opens = source_directive(line, "if") || source_directive(line, "ifdef") ||
                       source_directive(line, "ifndef");
    const char *operand = NULL;
    if (opens || source_directive(line, "elif")) {
        scan->depth += opens;
        const bool tests_value = !memmem(line, (size_t)(end - line), "def", 3);
        if (note_mentions(scan, line, end, tests_value) && !scan->deliberate_from) {
            scan->deliberate_from = scan->depth;
        }
    } else if (source_directive(line, "endif") && scan->depth > 0) {
        scan->deliberate_from = scan->deliberate_from == scan->depth ? 0 : scan->deliberate_from;
        scan->depth--;
    } else if ((operand = source_directive(line, "define"))) {
        mark_definition(scan, operand, marked);
    } else if ((operand = source_directive(line, "line"))) {
        char *name = NULL;
        scan->line = strtol(operand, &name, 10) - 1;
        if (strncmp(name, " \"", 2) == 0) {
            snprintf(scan->file, sizeof scan->file, "%.*s", (int)strcspn(name + 2, "\"\n"),
                     name + 2);
        }
    } else if (!source_directive(line, "undef")) {
        note_mentions(scan, line, end, true);
    }
}

static const char *comment_start(const char *line, const char *end) {
    while (line < end && !(line[0] == '/' && (line[1] == '/' || line[1] == '*'))) {
        line++;
    }
    return line;
}

hone_status parameter_use_mark_source(const instance *sized, text *marked) {
    source_scan scan = {.sized = sized};
    bool in_comment = false;
    for (const char *line = problem_source(instance_problem(sized)); *line; scan.line++) {
        const char *end = line + strcspn(line, "\n");
        if (!in_comment) {
            scan_line(&scan, line, comment_start(line, end), marked);
        }
        text_append_bytes(marked, line, (size_t)(end - line));
        text_append(marked, "\n");
        in_comment = source_ends_in_comment(line, end, in_comment);
        line = end + (*end == '\n');
    }
    text_append(marked, "#error only the preprocessor is needed\n");
    if (scan.marks == 0) {
        text_clear(marked);
    }
    return text_status(marked);
}

hone_status parameter_use_read_log(const instance *sized, const char *log) {
    const hone_problem *problem = instance_problem(sized);
    const char *mark = strstr(log, MARK);
    char *place = NULL;
    const size_t index = mark ? strtoul(mark + strlen(MARK), &place, 10) : SIZE_MAX;
    if (index >= problem->parameter_count) {
        return HONE_OK;
    }
    place += strspn(place, " \"");
    const char *name = problem->parameters[index].name;
    return FAIL(HONE_ERROR_INPUT,
                "%s: the #define at %.*s overrides the parameter %s, so its values would all give "
                "one program; put it between #ifndef %s and #endif",
                problem->label, (int)strcspn(place, "\"\n"), place, name, name);
}
