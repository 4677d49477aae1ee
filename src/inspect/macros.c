#include "inspect/macros.h"

#include "base/array.h"
#include "inspect/argument_types.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_NESTING = 64,
    MAX_UNDEFINED_NAMES = 1024
};

/* Those of the CUDA prelude's namespace std. */
#define HEADER_TYPES                                                                               \
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t half "   \
    "half2 cuComplex cuFloatComplex cuDoubleComplex"

/* The ways in which the source uses a name. */
enum {
    USE_TEST = 1,
    USE_NUMBER = 2,
    USE_TYPE = 4,
    USE_OTHER = 8, /* as a function, a variable or a namespace */
    USE_KERNEL_NUMBER = 16,
    USE_DEFINED = 32
};

static bool is_built_in(const char *name) {
    static const char *const starts[] = {"_",   "CLK_",  "CL_",      "cl_",  "FLT_", "DBL_",
                                         "FP_", "HONE_", "HUGE_VAL", "CUDA", "cuda"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (string_starts(name, starts[i])) {
            return true;
        }
    }
    char stem[16] = "";
    const size_t length = strlen(name);
    const bool typed = length > 2 && word_is(name + length - 2, "_F _H");
    snprintf(stem, sizeof stem, "%.*s", (int)length - (typed ? 2 : 0), name);
    return word_is(stem, "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI "
                         "M_2_SQRTPI M_SQRT2 M_SQRT1_2 HALF_MAX HALF_MIN HALF_EPSILON CHAR_BIT "
                         "CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX SHRT_MIN "
                         "USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX "
                         "LLONG_MIN ULLONG_MAX INT32_MAX INT32_MIN UINT32_MAX INT64_MAX INT64_MIN "
                         "UINT64_MAX SIZE_MAX");
}

static bool starts_operand(const token_list *tokens, size_t at) {
    return source_is_word_byte(*token_word(tokens, at)) || token_is(tokens, at, "(");
}

static int use_at(const token_list *tokens, size_t at) {
    const source_token *token = &tokens->items[at];
    if (token_in_condition(token)) {
        return USE_TEST;
    }
    if (word_is(token->directive, "define undef") && at == token->line + 2) {
        return USE_DEFINED;
    }
    if (word_is(token->directive, "pragma")) {
        return token_is(tokens, token->line + 2, "unroll") ? USE_NUMBER : 0;
    }
    const bool enclosed = token_is(tokens, at - 1, "(") && token_is(tokens, at + 1, ")");
    if (enclosed ? token_is(tokens, at - 2, "if ( ! && ||") || token_is(tokens, at + 2, "?")
                 : token_is(tokens, at - 1, "!") ||
                       (token_is(tokens, at - 1, "( && || = return") &&
                        token_is(tokens, at + 1, "? && ||")) ||
                       (token_is(tokens, at - 1, "&& ||") && token_is(tokens, at + 1, ") ;"))) {
        return USE_TEST;
    }
    /* The next line is no neighbour of a directive. */
    const bool ends_directive =
        *token->directive && at + 1 < tokens->count && tokens->items[at + 1].line != token->line;
    if (ends_directive) {
        return USE_NUMBER;
    }
    const bool called = at > 1 && source_is_word_byte(*token_word(tokens, at - 2)) &&
                        !token_is(tokens, at - 2, "return") && at - 2 != token->line + 2;
    if (source_is_word_byte(*token_word(tokens, at + 1)) ||
        (enclosed &&
         (called ? token_is(tokens, at - 2, "sizeof") : starts_operand(tokens, at + 2))) ||
        (token_is(tokens, at + 1, "*") &&
         (token_is(tokens, at + 2, ")") || token_is(tokens, at - 1, "; }")))) {
        return USE_TYPE;
    }
    const bool declared = at > token->line && tokens->items[at - 1].identifier &&
                          !(*token->directive && at == token->line + 3);
    const bool is_template = token_is(tokens, at + 1, "<") && token_is(tokens, at + 3, "> >> , ::");
    return declared || is_template || token_is(tokens, at + 1, "( [ . -> :: = += -= *= ++ --") ||
                   token_is(tokens, at - 1, "::")
               ? USE_OTHER
               : USE_NUMBER;
}

static int uses_of(const token_list *tokens, const char *name) {
    int uses = 0;
    for (size_t at = 0; at < tokens->count; at++) {
        if (strcmp(tokens->items[at].word, name) == 0 && !token_is(tokens, at - 1, ". ->")) {
            const int use = use_at(tokens, at);
            uses |= use | (use == USE_NUMBER && tokens->items[at].reached ? USE_KERNEL_NUMBER : 0);
        }
    }
    return uses;
}

static bool is_listed(const macro_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* An integer has the role MACRO_TUNABLE until its uses are known. */
static hone_status add_macro(macro_list *list, arena *pool, kernel_macro macro) {
    if (is_listed(list, macro.name)) {
        return HONE_OK;
    }
    macro.name = arena_string(pool, macro.name);
    REQUIRE_MEMORY(macro.name);
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = macro;
    return HONE_OK;
}

/* The name that the error calls undefined, or "". */
static void read_undefined_name(const unit_error *error, char name[128]) {
    const char *quoted = strchr(error->message, '\'');
    *name = '\0';
    if (quoted && (string_starts(error->message, "use of undeclared identifier") ||
                   string_starts(error->message, "implicit declaration of function") ||
                   string_starts(error->message, "unknown type name"))) {
        const size_t length = strcspn(quoted + 1, "'");
        strncat(name, quoted + 1, length < 128 ? length : 0);
    }
}

bool macros_error_is_built_in(const unit_error *error) {
    char name[128];
    read_undefined_name(error, name);
    /* Which of these functions there are depends on the device. */
    return is_built_in(name) || strstr(name, "sub_group") || strstr(name, "4x8packed") ||
           string_starts(name, "intel_") || string_starts(name, "amd_") ||
           string_starts(name, "qcom_");
}

hone_status macros_define_missing(macro_list *list, const translation_unit *unit,
                                  const token_list *tokens, text *prelude) {
    for (size_t i = 0; i < unit->error_count; i++) {
        char name[128];
        read_undefined_name(&unit->errors[i], name);
        if (!*name || string_set_has(&list->undefined_names, name) ||
            list->undefined_names.count == MAX_UNDEFINED_NAMES) {
            continue;
        }
        TRY(string_set_add(&list->undefined_names, name, NULL));
        const int uses = uses_of(tokens, name);
        if (unit->cuda && word_is(name, HEADER_TYPES)) {
            text_format(prelude, "using std::%s;\n", name);
        } else if (string_starts(name, "as_") && uses == USE_OTHER) {
            text_format(prelude, "#define %s(x) __builtin_astype((x), %s)\n", name, name + 3);
        } else if (string_starts(unit->errors[i].message, "unknown") || uses & USE_TYPE) {
            text_format(prelude, UNDEFINED_TYPE_FORMAT, name, name);
        } else if (uses && !(uses & (USE_OTHER | USE_DEFINED))) {
            const kernel_macro macro = {name, MACRO_TUNABLE, MACRO_UNDEFINED, true,
                                        uses != USE_TEST};
            text_format(prelude, "#define %s %" PRId64 "\n", name, macro.value);
            TRY(is_built_in(name) ? HONE_OK : add_macro(list, unit->pool, macro));
        }
    }
    return text_status(prelude);
}

/* A C literal, such as 16, 0x10 or 16u. */
static bool parse_integer(const char *literal, int64_t *integer) {
    char *end = NULL;
    errno = 0;
    *integer = strtoll(literal, &end, 0);
    return isdigit((unsigned char)*literal) && errno == 0 && !end[strspn(end, "uUlL")];
}

static hone_status add_options(macro_list *list, arena *pool, const word_list *options) {
    /* The last definition holds. */
    for (size_t i = options->count; i-- > 0;) {
        const char *word = options->words[i];
        if (!string_starts(word, "-D")) {
            continue;
        }
        const char *equals = strchr(word, '=');
        kernel_macro macro = {arena_substring(pool, word + 2, strcspn(word + 2, "=(")), MACRO_OTHER,
                              MACRO_FROM_OPTION, false, 1};
        REQUIRE_MEMORY(macro.name);
        if (!equals || parse_integer(equals + 1, &macro.value)) {
            macro.role = equals ? MACRO_TUNABLE : MACRO_SWITCH;
        }
        TRY(add_macro(list, pool, macro));
    }
    return HONE_OK;
}

static size_t line_end(const token_list *tokens, size_t line) {
    size_t end = line;
    while (end < tokens->count && tokens->items[end].line == line) {
        end++;
    }
    return end;
}

/* A #define is a fallback if the #if around it tests the same name. */
static hone_status add_fallback(macro_list *list, arena *pool, const token_list *tokens,
                                size_t condition, size_t line) {
    kernel_macro macro = {token_word(tokens, line + 2), MACRO_OTHER, MACRO_FROM_FALLBACK, false, 0};
    bool tested = false;
    for (size_t at = line_end(tokens, condition); at-- > condition;) {
        tested |= strcmp(token_word(tokens, at), macro.name) == 0;
    }
    size_t first = line + 3;
    size_t end = line_end(tokens, line);
    if (!tested || first >= end || is_built_in(macro.name)) {
        return HONE_OK;
    }
    for (; token_is(tokens, first, "(") && token_is(tokens, end - 1, ")"); end--) {
        first++;
    }
    if (first + 1 == end && parse_integer(token_word(tokens, first), &macro.value)) {
        macro.role = MACRO_TUNABLE;
    }
    return add_macro(list, pool, macro);
}

static hone_status add_from_directives(macro_list *list, const translation_unit *unit,
                                       const token_list *tokens) {
    size_t conditions[MAX_NESTING];
    size_t depth = 0;
    for (size_t at = 0; at < tokens->count; at++) {
        const source_token *token = &tokens->items[at];
        if (at != token->line) {
            const bool undefined = token_in_condition(token) && at > token->line + 1 &&
                                   token->identifier && !word_is(token->word, "defined") &&
                                   !is_built_in(token->word) &&
                                   !unit_find(unit, token->word, CX_MACRO_DEFINITION);
            const kernel_macro macro = {token->word, MACRO_SWITCH, MACRO_UNDEFINED, false, 0};
            TRY(undefined ? add_macro(list, unit->pool, macro) : HONE_OK);
        } else if (word_is(token->directive, "if ifdef ifndef")) {
            conditions[depth++ % MAX_NESTING] = at;
        } else if (depth > 0 && word_is(token->directive, "endif")) {
            depth--;
        } else if (depth > 0 && word_is(token->directive, "define")) {
            TRY(add_fallback(list, unit->pool, tokens, conditions[(depth - 1) % MAX_NESTING], at));
        }
    }
    return HONE_OK;
}

hone_status macros_classify(macro_list *list, const translation_unit *unit,
                            const token_list *tokens, const word_list *options) {
    TRY(add_options(list, unit->pool, options));
    TRY(add_from_directives(list, unit, tokens));
    for (size_t i = 0; i < list->count; i++) {
        kernel_macro *macro = &list->items[i];
        const int uses = macro->role == MACRO_TUNABLE ? uses_of(tokens, macro->name) : 0;
        const bool overridden = macro->origin == MACRO_FROM_OPTION && uses & USE_DEFINED;
        if (macro->role == MACRO_TUNABLE && (overridden || !(uses & USE_KERNEL_NUMBER))) {
            macro->role = (uses & ~USE_DEFINED) == USE_TEST ? MACRO_SWITCH : MACRO_OTHER;
        }
    }
    return HONE_OK;
}

void macros_free(macro_list *list) {
    free(list->items);
    string_set_free(&list->undefined_names);
    *list = (macro_list){0};
}
