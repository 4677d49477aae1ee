#include "expr/specialise.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/hash_table.h"
#include "expr/evaluate.h"
#include "expr/integer_program.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SHARED_NODES = 6 /* fewer are evaluated as quickly as they are looked up */
};

typedef struct specialised {
    const expr *original;
    node *tree;
} specialised;

struct expr_specialiser {
    const bool *varies;
    const value *variables; /* while a tree is being made */
    uint64_t round;
    shared_part *parts;
    specialised *known;
    size_t capacity;
    hash_table table;
    arena trees, results;
};

hone_status specialiser_create(const bool *varies, expr_specialiser **created) {
    *created = malloc(sizeof **created);
    REQUIRE_MEMORY(*created);
    **created = (expr_specialiser){.varies = varies, .round = 1};
    return HONE_OK;
}

void specialiser_free(expr_specialiser *special) {
    if (special) {
        arena_free(&special->trees);
        arena_free(&special->results);
        hash_table_free(&special->table);
        free(special->known);
        free(special);
    }
}

void specialiser_forget(expr_specialiser *special) {
    special->round++;
    arena_free(&special->results);
}

static bool same_constant(const value *a, const value *b) {
    if (a->kind != b->kind || (a->kind == VALUE_LIST && a->count != b->count)) {
        return false;
    }
    for (size_t i = 0; a->kind == VALUE_LIST && i < a->count; i++) {
        if (!same_constant(&a->items[i], &b->items[i])) {
            return false;
        }
    }
    /* Reals by their bits, as 0.0 equals -0.0. */
    return a->kind == VALUE_LIST ||
           (a->kind == VALUE_STRING ? strcmp(a->string, b->string) == 0 : a->integer == b->integer);
}

static bool same_tree(const node *a, const node *b) {
    if (a->kind != b->kind || a->size != b->size ||
        (a->kind == NODE_CONSTANT ? !same_constant(&a->constant, &b->constant)
                                  : a->slot != b->slot) ||
        (a->kind == NODE_CALL && a->function != b->function) ||
        (a->kind == NODE_SHARED && a->shared != b->shared) ||
        (a->kind == NODE_COMPREHENSION && a->stop != b->stop)) {
        return false;
    }
    for (a = a->first, b = b->first; a && b && same_tree(a, b); a = a->next) {
        b = b->next;
    }
    return !a && !b;
}

static bool reads_outer_local(const node *tree, size_t outer_locals) {
    bool found = tree->kind == NODE_LOCAL && tree->slot < outer_locals;
    for (const node *child = tree->first; child && !found; child = child->next) {
        found = reads_outer_local(child, outer_locals);
    }
    return found;
}

/* A part that fails stays, since evaluation may never reach it. */
static hone_status fold(expr_specialiser *special, node *tree) {
    value locals[EXPR_MAX_LOOPS];
    evaluation run = {.locals = locals, .pool = &special->trees, .quiet = true};
    value constant;
    const hone_status status = evaluate(&run, tree, &constant);
    if (status == HONE_OK) {
        *tree = (node){NODE_CONSTANT, tree->column, .constant = constant, .size = 1};
    }
    return status == HONE_ERROR_INPUT ? HONE_OK : status;
}

static hone_status share(expr_specialiser *special, node *tree) {
    shared_part *part = special->parts;
    while (part && !same_tree(&part->tree, tree)) {
        part = part->older;
    }
    if (!part) {
        part = arena_allocate(&special->trees, 1, sizeof *part);
        REQUIRE_MEMORY(part);
        *part = (shared_part){*tree, &special->round, .older = special->parts};
        TRY(integer_program_compile(&part->tree, &special->trees));
        special->parts = part;
    }
    *tree = (node){NODE_SHARED, tree->column, .shared = part, .size = 1};
    return HONE_OK;
}

static hone_status specialise(expr_specialiser *special, const node *tree, size_t outer_locals,
                              node *made);

/* Of `and` and `or`, it leaves out the operands that cannot be the result. */
static hone_status specialise_children(expr_specialiser *special, const node *tree, size_t locals,
                                       node *made) {
    node **link = &made->first;
    for (const node *child = tree->first; child; child = child->next) {
        node *copy = arena_allocate(&special->trees, 1, sizeof *copy);
        REQUIRE_MEMORY(copy);
        TRY(specialise(special, child, locals, copy));
        locals += child->kind == NODE_FOR;
        const bool settled =
            (tree->kind == NODE_AND || tree->kind == NODE_OR) && copy->kind == NODE_CONSTANT;
        const bool decides = settled && value_is_true(&copy->constant) == (tree->kind == NODE_OR);
        if (!settled || decides || !child->next) {
            *link = copy;
            link = &copy->next;
            made->size += copy->size;
        }
        if (decides) {
            break;
        }
    }
    return HONE_OK;
}

static hone_status specialise(expr_specialiser *special, const node *tree, size_t outer_locals,
                              node *made) {
    *made = *tree;
    made->first = made->next = NULL;
    made->size = 1;
    if (tree->kind == NODE_VARIABLE && !special->varies[tree->slot]) {
        made->kind = NODE_CONSTANT;
        return value_copy(&special->variables[tree->slot], &special->trees, &made->constant);
    }
    if (tree->kind >= NODE_ADD && tree->kind <= NODE_BIT_XOR) {
        made->program = NULL;
    }
    TRY(specialise_children(special, tree, outer_locals, made));
    const node *first = made->first;
    if (tree->kind == NODE_CHOICE && first && first->kind == NODE_CONSTANT) {
        *made = value_is_true(&first->constant) ? *first->next : *first->next->next;
        made->next = NULL;
        return HONE_OK;
    }
    if (!first || !syntax_has_value(made->kind) || reads_outer_local(made, outer_locals)) {
        return HONE_OK;
    }
    return syntax_is_closed(made, outer_locals) ? fold(special, made)
           : made->size >= LEAST_SHARED_NODES   ? share(special, made)
                                                : HONE_OK;
}

static bool has_original(const void *items, size_t index, const void *original) {
    return ((const specialised *)items)[index].original == original;
}

static hone_status find_tree(expr_specialiser *special, const expr *compiled, const node **tree) {
    const uint64_t key = hash_key(&(uintptr_t){(uintptr_t)compiled}, sizeof(uintptr_t));
    size_t index = hash_table_find(&special->table, key, has_original, special->known, compiled);
    if (index == HASH_TABLE_ABSENT) {
        index = special->table.count;
        node *made = arena_allocate(&special->trees, 1, sizeof *made);
        REQUIRE_MEMORY(made);
        TRY(specialise(special, syntax_of(compiled), 0, made));
        TRY(integer_program_compile(made, &special->trees));
        TRY(ARRAY_RESERVE(special->known, special->capacity, index + 1));
        special->known[index] = (specialised){compiled, made};
        TRY(hash_table_add(&special->table, key));
    }
    *tree = special->known[index].tree;
    return HONE_OK;
}

hone_status specialiser_evaluate(expr_specialiser *special, const expr *compiled,
                                 const value *variables, value *result) {
    const node *tree = NULL;
    special->variables = variables;
    TRY(find_tree(special, compiled, &tree));
    value locals[EXPR_MAX_LOOPS];
    evaluation run = {.variables = variables, .locals = locals, .pool = &special->results};
    TRY(evaluate(&run, tree, result));
    return result->kind == VALUE_LIST ? evaluation_spend_on(&run, result) : HONE_OK;
}
