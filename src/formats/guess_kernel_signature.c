#include "formats/guess_kernel_signature.h"

#include "base/array.h"
#include "device/prepare_source.h"
#include "problem/element_type.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct source_token {
    const char *word;
    const char *directive; /* such as "define" on a preprocessor line, else "" */
} source_token;

typedef struct source_tokens {
    source_token *items;
    size_t count, capacity;
} source_tokens;

static const char *skip_blank(const char *at) {
    if (at[0] == '\\' && at[1] == '\n') {
        return at + 2;
    }
    return *at == ' ' || *at == '\t' ? at + 1 : source_skip_comment_or_string(at);
}

static hone_status tokenise(const char *code, arena *pool, source_tokens *list) {
    const char *directive = "";
    bool after_hash = false;
    for (const char *at = code; *at;) {
        if (*at == '\n' || skip_blank(at) != at) {
            directive = *at == '\n' ? "" : directive;
            at = *at == '\n' ? at + 1 : skip_blank(at);
            continue;
        }
        size_t length = 1;
        while (source_is_word_byte(*at) && source_is_word_byte(at[length])) {
            length++;
        }
        const char *word = arena_substring(pool, at, length);
        TRY(word ? ARRAY_RESERVE(list->items, list->capacity, list->count + 1) : FAIL_MEMORY());
        directive = after_hash ? word : directive;
        after_hash = *at == '#' && !*directive;
        list->items[list->count++] = (source_token){word, directive};
        at += length;
    }
    return HONE_OK;
}

/* "" outside the list, also for an index that has wrapped below 0. */
static const char *word_at(const source_tokens *list, size_t index) {
    return index < list->count ? list->items[index].word : "";
}

static bool is_one_of(const char *word, const char *spaced_words) {
    const size_t length = strlen(word);
    for (const char *at = spaced_words; length > 0 && (at = strstr(at, word)); at++) {
        if ((at == spaced_words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
            return true;
        }
    }
    return false;
}

static const char *type_named(const source_tokens *list, size_t at, arena *pool) {
    const char *word = word_at(list, at);
    const size_t length = strlen(word);
    element_type type;
    if (is_one_of(word, "size_t unsigned")) {
        return *word == 's' ? "ulong" : "uint";
    }
    if (length > 2 && strcmp(word + length - 2, "_t") == 0) {
        word = arena_substring(pool, word, length - 2);
    }
    if (!word || element_parse(word, &type) != HONE_OK) {
        return NULL;
    }
    if (is_one_of(word_at(list, at - 1), "unsigned")) {
        return type.bytes == 1   ? "uchar"
               : type.bytes == 2 ? "ushort"
               : type.bytes == 4 ? "uint"
                                 : "ulong";
    }
    return word;
}

static void read_arguments(const source_tokens *list, size_t at, arena *pool, kernel_scan *scan) {
    scanned_argument argument = {0};
    for (int depth = 1; depth > 0 && at < list->count; at++) {
        const char *word = word_at(list, at);
        const char *type = type_named(list, at, pool);
        depth += (*word == '(') - (*word == ')');
        if (depth == 0 || (depth == 1 && *word == ',')) {
            if (argument.name && scan->argument_count < SCAN_MAX_ITEMS) {
                scan->arguments[scan->argument_count++] = argument;
            }
            argument = (scanned_argument){0};
        } else if (type) {
            argument.type = type;
        } else if (depth == 1 && string_is_identifier(word) && strcmp(word, "void") != 0) {
            argument.read_only |= !argument.pointer && is_one_of(word, "const __constant constant");
            argument.local |= is_one_of(word, "__local local LOCAL");
            argument.name = word;
        }
        argument.pointer |= *word == '*' || *word == '[';
    }
}

static bool find_kernel(const source_tokens *list, const char *wanted, arena *pool,
                        kernel_scan *scan) {
    const char *qualifier = NULL;
    for (size_t at = 0; at < list->count; at++) {
        const char *word = word_at(list, at);
        if (*list->items[at].directive) {
            continue;
        }
        if (is_one_of(word, "__kernel kernel __global__ KERNEL")) {
            qualifier = word;
        }
        if (is_one_of(word, "reqd_work_group_size FOR_GROUP FOR_RESIDENT_GROUPS") &&
            *word_at(list, at + 3) == ',' && *word_at(list, at + 5) == ',') {
            for (size_t axis = 0; axis < 3; axis++) {
                scan->required_group[axis] = word_at(list, at + 2 + 2 * axis);
            }
        }
        const bool attribute = strncmp(word, "__", 2) == 0 || strncmp(word, "FOR_", 4) == 0;
        const bool named = *word_at(list, at + 1) == '(' &&
                           is_one_of(word_at(list, at - 1), "void )") &&
                           string_is_identifier(word) && !attribute;
        if (qualifier && named && (!wanted || strcmp(word, wanted) == 0)) {
            scan->name = word;
            scan->cuda = strcmp(qualifier, "__global__") == 0;
            read_arguments(list, at + 2, pool, scan);
            return true;
        }
        if (named) {
            qualifier = scan->required_group[0] = NULL;
        }
    }
    return false;
}

static bool looks_like_parameter(const char *word) {
    static const char *const reserved[] = {"_",  "CLK_", "CL_",   "FLT_", "DBL_",
                                           "M_", "FP_",  "HONE_", "FOR_", "CUDA"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (string_starts(word, reserved[i])) {
            return false;
        }
    }
    if (strncmp(word, "block_size_", 11) == 0 || strncmp(word, "tile_size", 9) == 0) {
        return true;
    }
    return isupper((unsigned char)*word) && !strpbrk(word, "abcdefghijklmnopqrstuvwxyz") &&
           !is_one_of(word, "NULL NAN INFINITY MAXFLOAT INT_MAX INT_MIN UINT_MAX KERNEL INLINE "
                            "GLOBAL LOCAL LOCAL_ARRAY RESTRICT ALIGNED UNROLLED");
}

static bool is_declared_at(const source_tokens *list, size_t at, arena *pool) {
    const char *before = word_at(list, at - 1);
    const bool pointer = *before == '*' && type_named(list, at - 2, pool);
    return pointer || type_named(list, at - 1, pool) || is_one_of(before, "struct typename enum") ||
           *word_at(list, at + 1) == '(';
}

/* False if the source defines or declares the name itself. */
static bool describe_macro(const source_tokens *list, arena *pool, const kernel_scan *scan,
                           scanned_macro *macro) {
    bool guarded = false;
    for (size_t i = 0; i < scan->argument_count; i++) {
        if (strcmp(scan->arguments[i].name, macro->name) == 0) {
            return false;
        }
    }
    for (size_t at = 0; at < list->count; at++) {
        const char *directive = list->items[at].directive;
        if (strcmp(word_at(list, at), macro->name) != 0) {
            continue;
        }
        if (strcmp(word_at(list, at - 1), "define") == 0) {
            if (!guarded || !isdigit((unsigned char)*word_at(list, at + 1)) ||
                *word_at(list, at + 2) == '.') {
                return false;
            }
            macro->fallback = word_at(list, at + 1);
        } else if (strcmp(directive, "ifndef") == 0) {
            guarded = true;
        } else if (is_declared_at(list, at, pool) || is_one_of(directive, "ifdef include") ||
                   (*directive == 'p' && strcmp(word_at(list, at - 1), "unroll") != 0)) {
            return false;
        } else {
            macro->is_switch &= is_one_of(directive, "if elif");
        }
    }
    return true;
}

static void find_macros(const source_tokens *list, arena *pool, kernel_scan *scan) {
    for (size_t at = 0; at < list->count && scan->macro_count < SCAN_MAX_ITEMS; at++) {
        scanned_macro macro = {word_at(list, at), NULL, true};
        const bool has_fallback = strcmp(word_at(list, at - 1), "ifndef") == 0;
        bool fresh = has_fallback || looks_like_parameter(macro.name);
        for (size_t i = 0; fresh && i < scan->macro_count; i++) {
            fresh = strcmp(scan->macros[i].name, macro.name) != 0;
        }
        if (fresh && describe_macro(list, pool, scan, &macro)) {
            scan->macros[scan->macro_count++] = macro;
        }
    }
}

static size_t count_dimensions(const source_tokens *list) {
    size_t dimensions = 1;
    for (size_t at = 0; at < list->count; at++) {
        const char *axis = word_at(list, at + 2);
        if (is_one_of(word_at(list, at), "get_global_id get_group_id blockIdx")) {
            const size_t used = is_one_of(axis, "2 z") ? 3 : is_one_of(axis, "1 y") ? 2 : 1;
            dimensions = used > dimensions ? used : dimensions;
        }
    }
    return dimensions;
}

hone_status kernel_scan_source(const char *code, const char *wanted, arena *pool,
                               kernel_scan *scan) {
    *scan = (kernel_scan){0};
    source_tokens list = {0};
    hone_status status = tokenise(code, pool, &list);
    if (status == HONE_OK && !find_kernel(&list, wanted, pool, scan)) {
        status = FAIL(HONE_ERROR_INPUT, "found no __kernel or __global__ function%s%s",
                      wanted ? " named " : "", wanted ? wanted : "");
    }
    if (status == HONE_OK) {
        find_macros(&list, pool, scan);
        scan->dimensions = count_dimensions(&list);
    }
    free(list.items);
    return status;
}
