/* Python's expression grammar, by precedence climbing. */
#include "expr/builtins.h"
#include "expr/lexer.h"

#include <string.h>

typedef struct parser {
    lexer tokens;
    unsigned nesting;
} parser;

/* A node that is gaining children. */
typedef struct node_builder {
    node *parent, *last;
} node_builder;

static hone_status parse(parser *state, precedence weakest, node **tree);

/* Most tests fail at the first byte, which saves the call. */
static bool at(const parser *state, const char *symbol) {
    return *state->tokens.start == *symbol && lexer_at(&state->tokens, symbol);
}

static const operator_syntax *operator_at(const parser *state, const operator_syntax *table) {
    while (table->symbol && !at(state, table->symbol)) {
        table++;
    }
    return table->symbol ? table : NULL;
}

static hone_status advance(parser *state) {
    return lexer_advance(&state->tokens);
}

static hone_status expect(parser *state, const char *symbol) {
    if (at(state, symbol)) {
        return advance(state);
    }
    char quoted[16];
    stpcpy(stpcpy(stpcpy(quoted, "\""), symbol), "\"");
    return FAIL_EXPECTING(&state->tokens, quoted);
}

static hone_status begin(parser *state, node_kind kind, node_builder *made) {
    *made = (node_builder){arena_allocate(state->tokens.pool, 1, sizeof(node)), NULL};
    REQUIRE_MEMORY(made->parent);
    made->parent->kind = kind;
    made->parent->column = state->tokens.column;
    return HONE_OK;
}

static hone_status too_deep(uint32_t column) {
    return FAIL_AT(column, "the expression is nested more than %d deep", EXPR_MAX_DEPTH);
}

static hone_status adopt(node_builder *growing, node *child) {
    *(growing->last ? &growing->last->next : &growing->parent->first) = child;
    growing->last = child;
    if (child->depth >= growing->parent->depth) {
        growing->parent->depth = child->depth + 1;
    }
    return child->depth < EXPR_MAX_DEPTH ? HONE_OK : too_deep(growing->parent->column);
}

static hone_status parse_child(parser *state, precedence weakest, node_builder *growing) {
    node *child = NULL;
    TRY(parse(state, weakest, &child));
    return adopt(growing, child);
}

static hone_status take_name(parser *state, const char **name) {
    if (state->tokens.kind != TOKEN_NAME) {
        return FAIL_EXPECTING(&state->tokens, "a name");
    }
    *name = arena_substring(state->tokens.pool, state->tokens.start, state->tokens.length);
    return *name ? advance(state) : FAIL_MEMORY();
}

static hone_status parse_comprehension(parser *state, node *element, bool lazy, node **tree) {
    node_builder whole;
    TRY(begin(state, NODE_COMPREHENSION, &whole));
    whole.parent->lazy = lazy;
    while (at(state, "for") || at(state, "if")) {
        node_builder step;
        TRY(begin(state, at(state, "for") ? NODE_FOR : NODE_IF, &step));
        TRY(advance(state));
        if (step.parent->kind == NODE_FOR) {
            TRY(take_name(state, &step.parent->name));
            TRY(expect(state, "in"));
        }
        TRY(parse_child(state, BINDS_OR, &step));
        TRY(adopt(&whole, step.parent));
    }
    *tree = whole.parent;
    return adopt(&whole, element);
}

/* Adds items up to the bracket `close`. `alone` is for a single item without a comma. */
static hone_status parse_items(parser *state, const char *close, node_builder *list, bool *alone) {
    *alone = false;
    TRY(advance(state));
    while (!at(state, close)) {
        node *item = NULL;
        TRY(parse(state, BINDS_CHOICE, &item));
        const bool comprehends = !list->last && at(state, "for");
        if (comprehends) {
            TRY(parse_comprehension(state, item, *close == ')', &item));
        }
        *alone = comprehends || (*close == ')' && !list->last && !at(state, ","));
        TRY(adopt(list, item));
        if (comprehends || !at(state, ",")) {
            break;
        }
        TRY(advance(state));
    }
    return expect(state, close);
}

static hone_status parse_brackets(parser *state, const char *close, node **tree) {
    node_builder list;
    bool alone = false;
    TRY(begin(state, NODE_LIST, &list));
    TRY(parse_items(state, close, &list, &alone));
    *tree = alone ? list.last : list.parent;
    return HONE_OK;
}

static hone_status parse_set(parser *state, node **tree) {
    node_builder call;
    TRY(begin(state, NODE_CALL, &call));
    TRY(builtin_find("set", false, &call.parent->function));
    node *items = NULL;
    TRY(parse_brackets(state, "}", &items));
    *tree = call.parent;
    return adopt(&call, items);
}

static hone_status parse_call(parser *state, const char *name, bool in_math, node_builder *call) {
    node *made = call->parent;
    made->kind = NODE_CALL;
    if (builtin_find(name, in_math, &made->function) != HONE_OK) {
        return FAIL_WITHIN(HONE_ERROR_INPUT, "column %u", made->column);
    }
    bool alone = false;
    TRY(parse_items(state, ")", call, &alone));
    size_t count = 0;
    for (const node *argument = made->first; argument; argument = argument->next) {
        count++;
    }
    if (count < made->function->least || count > made->function->most) {
        return FAIL_AT(made->column, "%s() cannot take %zu argument%s", name, count,
                       count == 1 ? "" : "s");
    }
    if (alone && made->first && made->first->kind == NODE_COMPREHENSION && made->first->lazy) {
        made->first->stop = made->function->stop;
    }
    return HONE_OK;
}

static hone_status parse_name(parser *state, node **tree) {
    node_builder named;
    TRY(begin(state, NODE_NAME, &named));
    node *made = *tree = named.parent;
    const char *name = NULL;
    TRY(take_name(state, &name));
    const bool dotted = at(state, ".");
    if (dotted) {
        const char *module = name;
        TRY(advance(state));
        TRY(take_name(state, &name));
        if (strcmp(module, "math") != 0) {
            const bool numpy = strcmp(module, "np") == 0 || strcmp(module, "numpy") == 0;
            return FAIL_AT(made->column, "%.40s.%.40s is not available: %s", module, name,
                           numpy ? "there is no NumPy; use range() or a list comprehension"
                                 : "math is the only module, and values have no methods");
        }
    }
    if (at(state, "(")) {
        return parse_call(state, name, dotted, &named);
    }
    if (!dotted) {
        made->name = name;
        return HONE_OK;
    }
    made->kind = NODE_CONSTANT;
    return builtin_constant(name, &made->constant)
               ? HONE_OK
               : FAIL_AT(made->column, "math.%.40s is not a known constant", name);
}

static hone_status parse_atom(parser *state, node **tree) {
    if (state->tokens.kind == TOKEN_LITERAL) {
        node_builder literal;
        TRY(begin(state, NODE_CONSTANT, &literal));
        literal.parent->constant = state->tokens.literal;
        *tree = literal.parent;
        return advance(state);
    }
    if (state->tokens.kind == TOKEN_NAME) {
        return parse_name(state, tree);
    }
    if (at(state, "(") || at(state, "[")) {
        return parse_brackets(state, at(state, "(") ? ")" : "]", tree);
    }
    return at(state, "{") ? parse_set(state, tree) : FAIL_EXPECTING(&state->tokens, "a value");
}

static hone_status parse_bound(parser *state, node_builder *slice) {
    if (!at(state, ":") && !at(state, "]")) {
        return parse_child(state, BINDS_CHOICE, slice);
    }
    node_builder omitted;
    TRY(begin(state, NODE_OMITTED, &omitted));
    return adopt(slice, omitted.parent);
}

static hone_status parse_subscript(parser *state, node **tree) {
    node_builder subscript;
    TRY(begin(state, NODE_INDEX, &subscript));
    TRY(adopt(&subscript, *tree));
    *tree = subscript.parent;
    TRY(advance(state));
    if (at(state, "]")) {
        return FAIL_EXPECTING(&state->tokens, "an index");
    }
    TRY(parse_bound(state, &subscript));
    for (int bound = 0; bound < 2 && at(state, ":"); bound++) {
        subscript.parent->kind = NODE_SLICE;
        TRY(advance(state));
        TRY(parse_bound(state, &subscript));
    }
    return expect(state, "]");
}

static hone_status parse_operand(parser *state, precedence weakest, node **tree) {
    const operator_syntax *prefix = operator_at(state, syntax_prefixes);
    if (prefix && prefix->binds >= weakest) {
        node_builder unary;
        TRY(begin(state, prefix->kind, &unary));
        *tree = unary.parent;
        TRY(advance(state));
        return parse_child(state, prefix->binds, &unary);
    }
    TRY(parse_atom(state, tree));
    while (at(state, "[")) {
        TRY(parse_subscript(state, tree));
    }
    return HONE_OK;
}

static hone_status parse_links(parser *state, node_builder *chain) {
    for (const operator_syntax *infix = operator_at(state, syntax_infixes);
         infix && infix->binds == BINDS_COMPARE; infix = operator_at(state, syntax_infixes)) {
        node_builder link;
        TRY(begin(state, infix->kind, &link));
        TRY(advance(state));
        if (infix->kind == NODE_NOT_IN) {
            TRY(expect(state, "in"));
        }
        TRY(parse_child(state, BINDS_BIT_OR, &link));
        TRY(adopt(chain, link.parent));
    }
    return HONE_OK;
}

static hone_status parse_infix(parser *state, const operator_syntax *infix, node **tree) {
    node *left = *tree;
    node_builder joined;
    TRY(begin(state, infix->binds == BINDS_COMPARE ? NODE_COMPARE : infix->kind, &joined));
    *tree = joined.parent;
    if (infix->kind == NODE_CHOICE) {
        TRY(advance(state));
        TRY(parse_child(state, BINDS_OR, &joined));
        TRY(adopt(&joined, left));
        TRY(expect(state, "else"));
        return parse_child(state, BINDS_CHOICE, &joined);
    }
    TRY(adopt(&joined, left));
    if (infix->binds == BINDS_COMPARE) {
        return parse_links(state, &joined);
    }
    const precedence right =
        infix->kind == NODE_POWER ? BINDS_SIGN : (precedence)(infix->binds + 1);
    do {
        TRY(advance(state));
        TRY(parse_child(state, right, &joined));
    } while (infix->binds <= BINDS_AND && at(state, infix->symbol));
    return HONE_OK;
}

/* Takes the operators that bind at least as tightly as `weakest`. */
static hone_status parse(parser *state, precedence weakest, node **tree) {
    if (state->nesting++ > EXPR_MAX_DEPTH) {
        return too_deep(state->tokens.column);
    }
    TRY(parse_operand(state, weakest, tree));
    for (const operator_syntax *infix = operator_at(state, syntax_infixes);
         infix && infix->binds >= weakest; infix = operator_at(state, syntax_infixes)) {
        TRY(parse_infix(state, infix, tree));
    }
    state->nesting--;
    return HONE_OK;
}

hone_status syntax_parse(const char *source, arena *pool, node **root) {
    parser state = {.tokens = {.pool = pool, .start = source, .column = 1}};
    TRY(advance(&state));
    TRY(parse(&state, BINDS_CHOICE, root));
    if (at(&state, ",")) {
        node_builder tuple;
        TRY(begin(&state, NODE_LIST, &tuple));
        TRY(adopt(&tuple, *root));
        *root = tuple.parent;
        while (at(&state, ",")) {
            TRY(advance(&state));
            if (state.tokens.kind != TOKEN_END) {
                TRY(parse_child(&state, BINDS_CHOICE, &tuple));
            }
        }
    }
    return state.tokens.kind == TOKEN_END ? HONE_OK : FAIL_EXPECTING(&state.tokens, "an operator");
}
