/* The tree of an expression. */
#ifndef EXPR_SYNTAX_H
#define EXPR_SYNTAX_H

#include "expr/expr.h"

typedef enum node_kind {
    NODE_CONSTANT,
    NODE_VARIABLE,
    NODE_LOCAL, /* the variable of a `for` */
    NODE_NAME,  /* until it is resolved to one of the above */

    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_FLOOR_DIVIDE,
    NODE_MODULO,
    NODE_POWER,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_BIT_AND,
    NODE_BIT_OR,
    NODE_BIT_XOR,

    /* Links of a NODE_COMPARE, each with its right operand. */
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_LESS_EQUAL,
    NODE_GREATER,
    NODE_GREATER_EQUAL,
    NODE_IN,
    NODE_IN_RANGE, /* these two have the arguments of range() as their operand */
    NODE_NOT_IN_RANGE,
    NODE_NOT_IN,

    NODE_COMPARE, /* the leftmost operand, then links */
    NODE_NEGATE,
    NODE_PLUS,
    NODE_INVERT,
    NODE_NOT,
    NODE_AND,
    NODE_OR,
    NODE_CHOICE, /* condition, then, else */
    NODE_LIST,
    NODE_INDEX, /* sequence, index */
    NODE_SLICE, /* sequence, start, stop, step */
    NODE_OMITTED,
    NODE_CALL,
    NODE_COMPREHENSION, /* a NODE_FOR, more of them or NODE_IFs, then the element */
    NODE_FOR,
    NODE_IF,
    NODE_SHARED /* only in a specialised tree */
} node_kind;

/* A generator's consumer may need no more than its first true or first false item. */
typedef enum early_stop {
    STOP_NEVER,
    STOP_AT_TRUE,
    STOP_AT_FALSE
} early_stop;

typedef struct node {
    node_kind kind;
    uint32_t column;
    struct node *first, *next; /* the first child, and the next sibling */
    size_t slot;               /* of a variable, a local, or the local that a `for` sets */
    union {
        value constant;
        const char *name;
        const struct builtin *function;
        struct shared_part *shared;
        const struct integer_instruction *program; /* of a binary operator, or NULL */
        struct {
            bool lazy;
            early_stop stop;
        };
    };
    uint32_t size, depth; /* of the tree from here */
} node;

/* A part of specialised trees that is evaluated once in a round. */
typedef struct shared_part {
    node tree;
    const uint64_t *round;
    uint64_t evaluated_in;
    value result;
    struct shared_part *older;
} shared_part;

const node *syntax_of(const expr *compiled);

/* Whether the tree reads nothing but the locals from `first_local` on, which are its own. */
bool syntax_is_closed(const node *tree, size_t first_local);

/* False for the kinds that are only parts of their parent. */
bool syntax_has_value(node_kind kind);

#define FAIL_AT(column, ...)                                                                       \
    (hone_set_error_message(__VA_ARGS__),                                                          \
     FAIL_WITHIN(HONE_ERROR_INPUT, "column %u", (unsigned)(column)))

/* The tree lives in `pool`. Its names are not resolved yet. */
hone_status syntax_parse(const char *source, arena *pool, node **root);

typedef enum precedence {
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARE,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER
} precedence;

typedef struct operator_syntax {
    const char *symbol;
    node_kind kind;
    precedence binds;
} operator_syntax;

/* Each ends with a NULL symbol. */
extern const operator_syntax syntax_prefixes[], syntax_infixes[];

/* How a binary operator or a comparison is written. */
const char *syntax_symbol(node_kind kind);

#endif
