#include "inspect/find_kernel.h"

static void append_scoped_name(cx_cursor cursor, arena *pool, text *name) {
    const cx_cursor parent = clang.getCursorSemanticParent(cursor);
    if (parent.kind == CX_NAMESPACE || parent.kind == CX_LINKAGE ||
        parent.kind == CX_UNEXPOSED_DECLARATION) {
        append_scoped_name(parent, pool, name);
    }
    const char *own = libclang_string(clang.getCursorSpelling(cursor), pool);
    name->failed |= !own;
    if (own && *own) {
        text_format(name, "%s%s", name->length ? "::" : "", own);
    }
}

static hone_status scoped_name(const unit_definition *definition, arena *pool, const char **name) {
    text built = {0};
    append_scoped_name(definition->cursor, pool, &built);
    return text_move_to_arena(&built, pool, name);
}

hone_status kernels_list(const translation_unit *unit, word_list *names) {
    *names = (word_list){arena_allocate(unit->pool, unit->definition_count, sizeof(char *)), 0};
    REQUIRE_MEMORY(names->words);
    for (size_t i = 0; i < unit->definition_count; i++) {
        if (unit->definitions[i].kernel) {
            TRY(scoped_name(&unit->definitions[i], unit->pool, &names->words[names->count++]));
        }
    }
    return HONE_OK;
}

static hone_status refuse_name(const translation_unit *unit, const char *wanted) {
    word_list names;
    TRY(kernels_list(unit, &names));
    text message = {0};
    text_format(&message, "found no __kernel or __global__ function%s%s", wanted ? " named " : "",
                wanted ? wanted : "");
    for (size_t i = 0; i < names.count; i++) {
        text_format(&message, "%s%s", i ? ", " : "; there is ", names.words[i]);
    }
    hone_set_error_message("%s", text_string(&message));
    text_free(&message);
    return HONE_ERROR_INPUT;
}

hone_status kernel_definition(const translation_unit *unit, const char *wanted,
                              const unit_definition **found) {
    const char *stem = wanted ? arena_substring(unit->pool, wanted, strcspn(wanted, "< ")) : "";
    REQUIRE_MEMORY(stem);
    *found = NULL;
    bool exact = false;
    for (size_t i = 0; i < unit->definition_count; i++) {
        const unit_definition *definition = &unit->definitions[i];
        const char *name = "";
        if (!definition->kernel) {
            continue;
        }
        TRY(scoped_name(definition, unit->pool, &name));
        /* The last one, as a declaration without a body may come first. */
        exact |= strcmp(name, stem) == 0;
        if (wanted ? strcmp(exact ? name : definition->name, stem) == 0 : !*found) {
            *found = definition;
        }
    }
    if (!*found) {
        refuse_name(unit, wanted);
        return HONE_ERROR_INPUT;
    }
    return HONE_OK;
}

static bool is_defined(const translation_unit *unit, const char *name) {
    for (size_t i = 0; i < unit->definition_count; i++) {
        if (strcmp(unit->definitions[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* What follows the template arguments that open at `at`. 0 if they name something local, as they do
 * in another template. */
static size_t skip_arguments(const translation_unit *unit, const token_list *tokens, size_t at) {
    for (int depth = 0; at < tokens->count; at++) {
        const source_token *token = &tokens->items[at];
        if (token->identifier && !is_defined(unit, token->word)) {
            return 0;
        }
        depth +=
            word_is(token->word, "<") - word_is(token->word, ">") - 2 * word_is(token->word, ">>");
        if (depth <= 0) {
            return at + 1;
        }
    }
    return 0;
}

static void append_first_arguments(const translation_unit *unit, const token_list *tokens,
                                   const char *name, text *out) {
    size_t at = 0;
    size_t end = 0;
    while (!end && ++at < tokens->count) {
        if (strcmp(token_word(tokens, at - 1), name) == 0 && token_is(tokens, at, "<") &&
            !*tokens->items[at].directive) {
            end = skip_arguments(unit, tokens, at);
        }
    }
    text_append(out, end ? "" : "<>");
    for (; at < end; at++) {
        const char *word = token_word(tokens, at);
        const bool spaced =
            token_is(tokens, at - 1, ",") ||
            (source_is_word_byte(*word) && source_is_word_byte(*token_word(tokens, at - 1)));
        text_format(out, "%s%s", spaced ? " " : "", word);
    }
}

hone_status kernel_full_name(const translation_unit *unit, const token_list *tokens,
                             const char *wanted, const char **name) {
    const unit_definition *definition = NULL;
    TRY(kernel_definition(unit, wanted, &definition));
    text built = {0};
    append_scoped_name(definition->cursor, unit->pool, &built);
    if (wanted && strchr(wanted, '<')) {
        text_append(&built, strchr(wanted, '<'));
    } else if (definition->cursor.kind == CX_FUNCTION_TEMPLATE) {
        append_first_arguments(unit, tokens, definition->name, &built);
    }
    return text_move_to_arena(&built, unit->pool, name);
}

static int visit_name(cx_cursor child, cx_cursor parent, void *function) {
    (void)parent;
    if (child.kind != CX_NAME_EXPRESSION) {
        return CX_VISIT_RECURSE;
    }
    *(cx_cursor *)function = clang.getCursorReferenced(child);
    return CX_VISIT_BREAK;
}

hone_status kernel_function(const translation_unit *unit, const char *name, cx_cursor *function) {
    const unit_definition *definition = NULL;
    TRY(kernel_definition(unit, name, &definition));
    *function = definition->cursor;
    if (!strchr(name, '<')) {
        return HONE_OK;
    }
    const unit_definition *instance = unit_find(unit, "hone_instance", CX_VARIABLE);
    function->kind = 0;
    if (instance) {
        clang.visitChildren(instance->cursor, visit_name, function);
    }
    return function->kind == CX_FUNCTION
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT,
                      "%s is no instance of a template; name one with all its arguments, in the "
                      "form '%s<float, 4>'",
                      name, definition->name);
}
