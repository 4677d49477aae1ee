#include "expr/evaluate.h"

#include "expr/arithmetic.h"
#include "expr/builtins.h"
#include "expr/integer_program.h"
#include "expr/sequence.h"

#include <string.h>

enum {
    FEW_ARGUMENTS = 4
};

static hone_status locate(evaluation *run, const node *tree, hone_status status) {
    if (status == HONE_ERROR_INPUT && !run->located) {
        run->located = true;
        error_prefix("column %u", tree->column);
    }
    return status;
}

/* Most operands are leaves, which need neither a call nor a copy. */
static inline hone_status operand(evaluation *run, const node *tree, value *room,
                                  const value **result) {
    if (tree->kind > NODE_VARIABLE) {
        *result = room;
        return evaluate(run, tree, room);
    }
    *result = tree->kind == NODE_CONSTANT ? &tree->constant : &run->variables[tree->slot];
    return HONE_OK;
}

static hone_status evaluate_leaf(evaluation *run, const node *tree, value *result) {
    *result = tree->kind == NODE_CONSTANT ? tree->constant
              : tree->kind == NODE_LOCAL  ? run->locals[tree->slot]
                                          : run->variables[tree->slot];
    return HONE_OK;
}

static hone_status evaluate_operands(evaluation *run, const node *tree, value *result) {
    value rooms[2];
    const value *a = NULL;
    const value *b = NULL;
    TRY(operand(run, tree->first, &rooms[0], &a));
    TRY(operand(run, tree->first->next, &rooms[1], &b));
    if (value_is_integer(a) && value_is_integer(b) &&
        arithmetic_quick(tree->kind, a->integer, b->integer, &result->integer)) {
        result->kind = VALUE_INTEGER;
        return HONE_OK;
    }
    if (tree->kind <= NODE_MULTIPLY && value_is_number(a) && value_is_number(b) &&
        (a->kind == VALUE_REAL || b->kind == VALUE_REAL)) {
        result->real = arithmetic_quick_real(tree->kind, value_real(a), value_real(b));
        result->kind = VALUE_REAL;
        return HONE_OK;
    }
    return locate(run, tree, arithmetic_binary(run, tree->kind, a, b, result));
}

static hone_status evaluate_binary(evaluation *run, const node *tree, value *result) {
    result->kind = VALUE_INTEGER;
    return tree->program && integer_program_run(tree->program, run->variables, &result->integer)
               ? HONE_OK
               : evaluate_operands(run, tree, result);
}

static hone_status evaluate_unary(evaluation *run, const node *tree, value *result) {
    value room;
    const value *a = NULL;
    TRY(operand(run, tree->first, &room, &a));
    return locate(run, tree, arithmetic_unary(tree->kind, a, result));
}

static hone_status evaluate_compare(evaluation *run, const node *tree, value *result) {
    value rooms[2];
    const value *a = NULL;
    TRY(operand(run, tree->first, &rooms[0], &a));
    bool holds = true;
    for (const node *link = tree->first->next; link && holds; link = link->next) {
        const value *b = NULL;
        TRY(operand(run, link->first, &rooms[a == rooms], &b));
        if (value_is_integer(a) && value_is_integer(b) && link->kind < NODE_IN) {
            holds =
                order_satisfies(link->kind, (a->integer > b->integer) - (a->integer < b->integer));
        } else {
            TRY(locate(run, link, arithmetic_compare(run, link->kind, a, b, &holds)));
        }
        a = b;
    }
    result->kind = VALUE_BOOL;
    result->integer = holds;
    return HONE_OK;
}

static hone_status evaluate_logic(evaluation *run, const node *tree, value *result) {
    const node *child = tree->first;
    for (; child->next; child = child->next) {
        TRY(evaluate(run, child, result));
        if (value_is_true(result) == (tree->kind == NODE_OR)) {
            return HONE_OK;
        }
    }
    return evaluate(run, child, result);
}

static hone_status evaluate_choice(evaluation *run, const node *tree, value *result) {
    TRY(evaluate(run, tree->first, result));
    const node *then = tree->first->next;
    return evaluate(run, value_is_true(result) ? then : then->next, result);
}

/* Uses `few` where it is given and large enough. */
static hone_status evaluate_children(evaluation *run, const node *tree, value *few, value *list) {
    size_t count = 0;
    for (const node *child = tree->first; child; child = child->next) {
        count++;
    }
    value *items = few;
    if (!few || count > FEW_ARGUMENTS) {
        TRY(locate(run, tree, evaluation_new_list(run, count, &items)));
    }
    *list = value_of_list(items, count);
    for (const node *child = tree->first; child; child = child->next) {
        TRY(evaluate(run, child, items++));
    }
    return HONE_OK;
}

static hone_status evaluate_list(evaluation *run, const node *tree, value *result) {
    return evaluate_children(run, tree, NULL, result);
}

static hone_status evaluate_call(evaluation *run, const node *tree, value *result) {
    value few[FEW_ARGUMENTS];
    value arguments;
    TRY(evaluate_children(run, tree, few, &arguments));
    const builtin_call call = {run, tree->function, arguments.items, arguments.count};
    const hone_status status = tree->function->apply(&call, result);
    if (status == HONE_ERROR_INPUT && !run->located) {
        error_prefix("%s()", tree->function->name);
    }
    return locate(run, tree, status);
}

static hone_status evaluate_index(evaluation *run, const node *tree, value *result) {
    value sequence;
    value index;
    TRY(evaluate(run, tree->first, &sequence));
    TRY(evaluate(run, tree->first->next, &index));
    return locate(run, tree, sequence_index(run, &sequence, &index, result));
}

static hone_status evaluate_slice(evaluation *run, const node *tree, value *result) {
    value sequence;
    TRY(evaluate(run, tree->first, &sequence));
    value rooms[3];
    const value *bounds[3] = {0};
    size_t count = 0;
    for (const node *bound = tree->first->next; bound; bound = bound->next, count++) {
        if (bound->kind != NODE_OMITTED) {
            TRY(operand(run, bound, &rooms[count], &bounds[count]));
        }
    }
    return locate(run, tree, sequence_slice(run, &sequence, bounds, result));
}

typedef struct comprehension_items {
    const node *comprehension;
    value *items;
    size_t count, capacity;
    bool stopped;
} comprehension_items;

static hone_status collect(evaluation *run, comprehension_items *found, const value *item) {
    if (found->count == found->capacity) {
        value *items = NULL;
        found->capacity = found->capacity ? found->capacity * 2 : 8;
        TRY(evaluation_new_list(run, found->capacity, &items));
        if (found->items) {
            memcpy(items, found->items, found->count * sizeof *items);
        }
        found->items = items;
    }
    found->items[found->count++] = *item;
    found->stopped =
        found->comprehension->stop == (value_is_true(item) ? STOP_AT_TRUE : STOP_AT_FALSE);
    return HONE_OK;
}

static hone_status comprehend(evaluation *run, const node *step, comprehension_items *found) {
    value item;
    for (; step->kind == NODE_IF; step = step->next) {
        TRY(evaluate(run, step->first, &item));
        if (!value_is_true(&item)) {
            return HONE_OK;
        }
    }
    if (step->kind != NODE_FOR) {
        TRY(evaluate(run, step, &item));
        return collect(run, found, &item);
    }
    value list;
    TRY(evaluate(run, step->first, &item));
    TRY(locate(run, step, sequence_items(run, &item, &list)));
    for (size_t i = 0; i < list.count && !found->stopped; i++) {
        TRY(evaluation_spend(run, found->comprehension->size));
        run->locals[step->slot] = list.items[i];
        TRY(comprehend(run, step->next, found));
    }
    return HONE_OK;
}

static hone_status evaluate_comprehension(evaluation *run, const node *tree, value *result) {
    comprehension_items found = {.comprehension = tree};
    TRY(locate(run, tree, comprehend(run, tree->first, &found)));
    *result = value_of_list(found.items, found.count);
    return HONE_OK;
}

static hone_status evaluate_shared(evaluation *run, const node *tree, value *result) {
    shared_part *part = tree->shared;
    if (part->evaluated_in != *part->round) {
        TRY(evaluate(run, &part->tree, &part->result));
        part->evaluated_in = *part->round;
    }
    *result = part->result;
    return HONE_OK;
}

hone_status evaluate(evaluation *run, const node *tree, value *result) {
    /* A table, so that arithmetic does not pay for the stack frames of the rarer nodes. */
    static hone_status (*const evaluators[])(evaluation *, const node *, value *) = {
        [NODE_CONSTANT] = evaluate_leaf,     [NODE_VARIABLE] = evaluate_leaf,
        [NODE_LOCAL] = evaluate_leaf,        [NODE_ADD] = evaluate_binary,
        [NODE_SUBTRACT] = evaluate_binary,   [NODE_MULTIPLY] = evaluate_binary,
        [NODE_DIVIDE] = evaluate_binary,     [NODE_FLOOR_DIVIDE] = evaluate_binary,
        [NODE_MODULO] = evaluate_binary,     [NODE_POWER] = evaluate_binary,
        [NODE_SHIFT_LEFT] = evaluate_binary, [NODE_SHIFT_RIGHT] = evaluate_binary,
        [NODE_BIT_AND] = evaluate_binary,    [NODE_BIT_OR] = evaluate_binary,
        [NODE_BIT_XOR] = evaluate_binary,    [NODE_COMPARE] = evaluate_compare,
        [NODE_NEGATE] = evaluate_unary,      [NODE_PLUS] = evaluate_unary,
        [NODE_INVERT] = evaluate_unary,      [NODE_NOT] = evaluate_unary,
        [NODE_AND] = evaluate_logic,         [NODE_OR] = evaluate_logic,
        [NODE_CHOICE] = evaluate_choice,     [NODE_LIST] = evaluate_list,
        [NODE_INDEX] = evaluate_index,       [NODE_SLICE] = evaluate_slice,
        [NODE_CALL] = evaluate_call,         [NODE_COMPREHENSION] = evaluate_comprehension,
        [NODE_SHARED] = evaluate_shared,
    };
    return evaluators[tree->kind](run, tree, result);
}
