#include "inspect/check_declaration.h"

static int visit_body(cx_cursor child, cx_cursor parent, void *body) {
    (void)parent;
    *(cx_cursor *)body = child;
    return child.kind == CX_BLOCK ? CX_VISIT_BREAK : CX_VISIT_CONTINUE;
}

static unsigned begin_of(const translation_unit *unit, cx_cursor cursor) {
    return unit_offset(unit, clang.getRangeStart(clang.getCursorExtent(cursor)));
}

/* Clang makes such a typedef an int. */
static int visit_broken_typedef(cx_cursor child, cx_cursor parent, void *broken) {
    (void)parent;
    if ((child.kind == CX_TYPEDEF || child.kind == CX_TYPE_ALIAS) &&
        clang.isInvalidDeclaration(child)) {
        *(cx_cursor *)broken = child;
        return CX_VISIT_BREAK;
    }
    return child.kind == CX_BLOCK ? CX_VISIT_CONTINUE : CX_VISIT_RECURSE;
}

static hone_status refuse_at(const translation_unit *unit, unsigned begin) {
    for (size_t i = 0; i < unit->error_count; i++) {
        const unit_error *error = &unit->errors[i];
        if (error->offset >= begin && !strstr(error->message, "incomplete type 'void'")) {
            return FAIL(HONE_ERROR_INPUT, "%s: %s", error->place, error->message);
        }
    }
    return FAIL(HONE_ERROR_INPUT, "its declaration does not compile");
}

hone_status declaration_check(const translation_unit *unit, token_list *tokens,
                              const unit_definition *kernel) {
    if (!kernel->function) {
        return refuse_at(unit, kernel->begin);
    }
    unit_definition head = *kernel;
    cx_cursor body = kernel->cursor;
    clang.visitChildren(kernel->cursor, visit_body, &body);
    head.end = body.kind == CX_BLOCK ? begin_of(unit, body) : kernel->end;
    /* After a syntax error Clang drops the parameters that follow. */
    for (size_t i = 0; i < unit->error_count; i++) {
        const unit_error *error = &unit->errors[i];
        if (error->offset >= head.begin && error->offset < head.end &&
            string_starts(error->message, "expected")) {
            return refuse_at(unit, error->offset);
        }
    }
    /* A macro that makes a whole kernel has one place for all of it. */
    head.end = head.end > head.begin ? head.end : kernel->end;
    TRY(tokens_mark_reached(tokens, unit, &head, false));
    for (size_t i = 0; i < unit->definition_count; i++) {
        const unit_definition *definition = &unit->definitions[i];
        cx_cursor broken = definition->cursor;
        if (!definition->function && tokens_reached(tokens, definition) &&
            (visit_broken_typedef(broken, broken, &broken) == CX_VISIT_BREAK ||
             clang.visitChildren(broken, visit_broken_typedef, &broken))) {
            return refuse_at(unit, begin_of(unit, broken));
        }
    }
    return HONE_OK;
}
