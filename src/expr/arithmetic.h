/* Python's operators. A result may take the place of an operand. */
#ifndef EXPR_ARITHMETIC_H
#define EXPR_ARITHMETIC_H

#include "expr/evaluate.h"

#define FAIL_OVERFLOW() FAIL(HONE_ERROR_INPUT, "the result does not fit in 64 bits")

hone_status arithmetic_binary(evaluation *run, node_kind kind, const value *a, const value *b,
                              value *result);
hone_status arithmetic_unary(node_kind kind, const value *a, value *result);
hone_status arithmetic_compare(evaluation *run, node_kind kind, const value *a, const value *b,
                               bool *holds);

/* The commonest cases on integers; false for the others. */
static inline bool arithmetic_quick(node_kind kind, int64_t a, int64_t b, int64_t *result) {
    if (kind == NODE_MULTIPLY) {
        return !__builtin_mul_overflow(a, b, result);
    }
    if (kind == NODE_ADD) {
        return !__builtin_add_overflow(a, b, result);
    }
    if (kind == NODE_SUBTRACT) {
        return !__builtin_sub_overflow(a, b, result);
    }
    if ((kind == NODE_MODULO || kind == NODE_FLOOR_DIVIDE) && a >= 0 && b > 0) {
        *result = kind == NODE_MODULO ? a % b : a / b;
        return true;
    }
    return false;
}

/* For + - and *, which cannot fail on floats. */
static inline double arithmetic_quick_real(node_kind kind, double a, double b) {
    return kind == NODE_ADD ? a + b : kind == NODE_SUBTRACT ? a - b : a * b;
}

/* Whether operands whose order is negative, zero or positive meet a comparison. */
static inline bool order_satisfies(node_kind kind, int order) {
    static const bool satisfies[][3] = {
        [NODE_EQUAL] = {false, true, false},   [NODE_UNEQUAL] = {true, false, true},
        [NODE_LESS] = {true, false, false},    [NODE_LESS_EQUAL] = {true, true, false},
        [NODE_GREATER] = {false, false, true}, [NODE_GREATER_EQUAL] = {false, true, true},
    };
    return satisfies[kind][(order >= 0) + (order > 0)];
}

#endif
