#include "space/interval_bounds.h"

#include "expr/builtins.h"
#include "space/space.h"

#include <math.h>
#include <string.h>

enum {
    STEPS_PER_NODE = 3
};

static const interval anything = {NAN, NAN};

static interval bound(const node *tree, const partial_point *point);

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static bool is_known(interval range) {
    return !isnan(range.low);
}

/* Floats round the same way here as in evaluation, but large integers do not round there. */
static interval between(double low, double high) {
    if (low > -0x1p53 && high < 0x1p53) {
        return (interval){low, high};
    }
    const interval wider = {low - fabs(low) * 0x1p-50, high + fabs(high) * 0x1p-50};
    return isfinite(wider.low) && isfinite(wider.high) ? wider : anything;
}

static interval hull(interval a, interval b) {
    return is_known(a) && is_known(b) ? (interval){lesser(a.low, b.low), greater(a.high, b.high)}
                                      : anything;
}

static interval bound_value(const value *item) {
    if (!value_is_number(item)) {
        return anything;
    }
    const double real = value_real(item);
    return between(real, real);
}

interval bounds_of_values(const value *values, size_t count) {
    interval range = bound_value(values);
    for (size_t i = 1; i < count; i++) {
        range = hull(range, bound_value(&values[i]));
    }
    return range;
}

static bool may_be_true(interval range) {
    return range.low != 0 || range.high != 0;
}

static bool may_be_false(interval range) {
    return !(range.low > 0 || range.high < 0);
}

static interval truth(bool may_hold, bool may_fail) {
    return (interval){may_hold && !may_fail, may_hold};
}

static interval corners(double a, double b, double c, double d) {
    return between(lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d)));
}

/* NODE_LESS and NODE_GREATER stand for min and max. */
static interval combine(node_kind kind, interval a, interval b) {
    if (!is_known(a) || !is_known(b)) {
        return anything;
    }
    switch (kind) {
    case NODE_ADD:
        return between(a.low + b.low, a.high + b.high);
    case NODE_SUBTRACT:
        return between(a.low - b.high, a.high - b.low);
    case NODE_MULTIPLY:
        return corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case NODE_DIVIDE:
        return may_be_false(b)
                   ? anything
                   : corners(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    case NODE_FLOOR_DIVIDE:
        /* 1 // 0.1 is 9, though 1 / 0.1 rounds to 10. */
        a = combine(NODE_DIVIDE, a, b);
        return a.low > -0x1p48 && a.high < 0x1p48 ? between(ceil(a.low) - 1, floor(a.high))
                                                  : anything;
    case NODE_MODULO:
        return between(lesser(b.low, 0), greater(b.high, 0));
    case NODE_LESS:
        return (interval){lesser(a.low, b.low), lesser(a.high, b.high)};
    case NODE_GREATER:
        return (interval){greater(a.low, b.low), greater(a.high, b.high)};
    default:
        return anything;
    }
}

static interval combine_children(node_kind kind, const node *tree, const partial_point *point) {
    interval range = bound(tree->first, point);
    for (const node *child = tree->first->next; child; child = child->next) {
        range = combine(kind, range, bound(child, point));
    }
    return range;
}

/* min and max of several numbers; those, sum and prod of a list that is written out. */
static interval bound_call(const node *tree, const partial_point *point) {
    const node_kind kind = tree->function->operation;
    const node *first = tree->first;
    if (kind == NODE_CONSTANT || !first) {
        return anything;
    }
    if (first->next) {
        return kind == NODE_ADD ? anything : combine_children(kind, tree, point);
    }
    return first->kind == NODE_LIST && first->first ? combine_children(kind, first, point)
                                                    : anything;
}

static interval bound_link(node_kind kind, interval a, interval b) {
    if (!is_known(a) || !is_known(b) || kind >= NODE_IN) {
        return truth(true, true);
    }
    const bool overlap = a.low <= b.high && b.low <= a.high;
    const bool may_differ = a.low < b.high || b.low < a.high;
    switch (kind) {
    case NODE_EQUAL:
        return truth(overlap, may_differ);
    case NODE_UNEQUAL:
        return truth(may_differ, overlap);
    case NODE_LESS:
        return truth(a.low < b.high, a.high >= b.low);
    case NODE_LESS_EQUAL:
        return truth(a.low <= b.high, a.high > b.low);
    default:
        return bound_link(kind == NODE_GREATER ? NODE_LESS : NODE_LESS_EQUAL, b, a);
    }
}

static interval bound_compare(const node *tree, const partial_point *point) {
    interval all = truth(true, false);
    interval left = bound(tree->first, point);
    for (const node *link = tree->first->next; link; link = link->next) {
        const interval right = bound(link->first, point);
        all = combine(NODE_LESS, all, bound_link(link->kind, left, right));
        left = right;
    }
    return all;
}

/* The value is that of the operand which decides, or else of the last. */
static interval bound_logic(const node *tree, const partial_point *point) {
    interval outcomes = {INFINITY, -INFINITY};
    for (const node *child = tree->first; child; child = child->next) {
        const interval range = bound(child, point);
        const bool is_or = tree->kind == NODE_OR;
        if (!child->next || !(is_or ? may_be_false(range) : may_be_true(range))) {
            return hull(outcomes, range);
        }
        if (is_or ? may_be_true(range) : may_be_false(range)) {
            outcomes = hull(outcomes, is_or || !is_known(range) ? range : truth(false, true));
        }
    }
    return outcomes;
}

static interval bound_choice(const node *tree, const partial_point *point) {
    const interval condition = bound(tree->first, point);
    const node *then = tree->first->next;
    if (may_be_true(condition) && may_be_false(condition)) {
        return hull(bound(then, point), bound(then->next, point));
    }
    return bound(may_be_true(condition) ? then : then->next, point);
}

static interval bound(const node *tree, const partial_point *point) {
    switch (tree->kind) {
    case NODE_CONSTANT:
        return bound_value(&tree->constant);
    case NODE_VARIABLE:
        return point->depths[tree->slot] <= point->depth
                   ? bound_value(&point->variables[tree->slot])
                   : point->ranges[tree->slot];
    case NODE_NEGATE:
        return combine(NODE_SUBTRACT, (interval){0, 0}, bound(tree->first, point));
    case NODE_NOT: {
        const interval range = bound(tree->first, point);
        return truth(may_be_false(range), may_be_true(range));
    }
    case NODE_COMPARE:
        return bound_compare(tree, point);
    case NODE_AND:
    case NODE_OR:
        return bound_logic(tree, point);
    case NODE_CHOICE:
        return bound_choice(tree, point);
    case NODE_CALL:
        return bound_call(tree, point);
    default:
        return tree->kind >= NODE_ADD && tree->kind <= NODE_MODULO
                   ? combine_children(tree->kind, tree, point)
                   : anything;
    }
}

bool bounds_may_hold(const expr_clause *clause, const partial_point *point, uint64_t *work) {
    *work += (uint64_t)clause->size * STEPS_PER_NODE;
    return may_be_true(bound(clause, point));
}

/* So do 0 ** -1 and log(x, 1). */
static bool may_divide_by_zero(const node *tree, const partial_point *point) {
    const bool divides = tree->kind >= NODE_DIVIDE && tree->kind <= NODE_MODULO;
    const bool raises = tree->kind == NODE_POWER || builtin_is_call(tree, "pow");
    bool may = (divides && may_be_false(bound(tree->first->next, point))) ||
               (raises && may_be_false(bound(tree->first, point))) ||
               (builtin_is_call(tree, "log") && tree->first->next);
    for (const node *child = tree->first; child && !may; child = child->next) {
        may = may_divide_by_zero(child, point);
    }
    return may;
}

bool bounds_may_divide_by_zero(const expr_clause *clause, const interval *ranges) {
    static const value unchosen[SPACE_MAX_PARAMETERS];
    uint8_t depths[SPACE_MAX_PARAMETERS];
    memset(depths, 1, sizeof depths);
    return may_divide_by_zero(clause, &(partial_point){unchosen, ranges, depths, 0});
}
