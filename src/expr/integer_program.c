#include "expr/integer_program.h"

#include "expr/arithmetic.h"

/* Combines the running result with an operand. NODE_CONSTANT as the operation sets the running
 * result aside and starts another from the operand. */
typedef struct integer_instruction {
    node_kind operation;
    enum {
        FROM_CONSTANT,
        FROM_VARIABLE,
        FROM_SET_ASIDE, /* which is then the left operand */
        FROM_NOWHERE    /* the end */
    } source;
    int64_t operand;
} integer_instruction;

static bool is_integral(const node *tree) {
    if (tree->kind >= NODE_ADD && tree->kind <= NODE_MODULO && tree->kind != NODE_DIVIDE) {
        return is_integral(tree->first->next) && is_integral(tree->first);
    }
    return tree->kind == NODE_VARIABLE ||
           (tree->kind == NODE_CONSTANT && value_is_integer(&tree->constant));
}

static integer_instruction with_leaf(node_kind operation, const node *leaf) {
    return leaf->kind == NODE_CONSTANT
               ? (integer_instruction){operation, FROM_CONSTANT, leaf->constant.integer}
               : (integer_instruction){operation, FROM_VARIABLE, (int64_t)leaf->slot};
}

static integer_instruction *emit(const node *tree, integer_instruction *out) {
    if (!tree->first) {
        *out = with_leaf(NODE_CONSTANT, tree);
        return out + 1;
    }
    const node *right = tree->first->next;
    out = emit(tree->first, out);
    if (right->first) {
        out = emit(right, out);
        *out = (integer_instruction){tree->kind, FROM_SET_ASIDE, 0};
    } else {
        *out = with_leaf(tree->kind, right);
    }
    return out + 1;
}

hone_status integer_program_compile(node *tree, arena *pool) {
    if (tree->first && is_integral(tree)) {
        integer_instruction *program = arena_allocate(pool, tree->size + 1, sizeof *program);
        REQUIRE_MEMORY(program);
        emit(tree, program)->source = FROM_NOWHERE;
        tree->program = program;
        return HONE_OK;
    }
    for (node *child = tree->first; child; child = child->next) {
        TRY(integer_program_compile(child, pool));
    }
    return HONE_OK;
}

bool integer_program_run(const integer_instruction *program, const value *variables,
                         int64_t *result) {
    int64_t set_aside[EXPR_MAX_DEPTH + 2];
    size_t waiting = 0;
    int64_t running = 0;
    for (; program->source != FROM_NOWHERE; program++) {
        int64_t operand = program->operand;
        if (program->source == FROM_VARIABLE) {
            if (!value_is_integer(&variables[operand])) {
                return false;
            }
            operand = variables[operand].integer;
        } else if (program->source == FROM_SET_ASIDE && waiting > 0) {
            operand = running;
            running = set_aside[--waiting];
        }
        if (program->operation == NODE_CONSTANT) {
            set_aside[waiting++] = running;
            running = operand;
        } else if (!arithmetic_quick(program->operation, running, operand, &running)) {
            return false;
        }
    }
    *result = running;
    return true;
}
