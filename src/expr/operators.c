/* How each operator is written, and how tightly it binds. */
#include "expr/syntax.h"

const operator_syntax syntax_prefixes[] = {{"not", NODE_NOT, BINDS_NOT},
                                           {"-", NODE_NEGATE, BINDS_SIGN},
                                           {"+", NODE_PLUS, BINDS_SIGN},
                                           {"~", NODE_INVERT, BINDS_SIGN},
                                           {0}};

const operator_syntax syntax_infixes[] = {{"if", NODE_CHOICE, BINDS_CHOICE},
                                          {"or", NODE_OR, BINDS_OR},
                                          {"and", NODE_AND, BINDS_AND},
                                          {"==", NODE_EQUAL, BINDS_COMPARE},
                                          {"!=", NODE_UNEQUAL, BINDS_COMPARE},
                                          {"<", NODE_LESS, BINDS_COMPARE},
                                          {"<=", NODE_LESS_EQUAL, BINDS_COMPARE},
                                          {">", NODE_GREATER, BINDS_COMPARE},
                                          {">=", NODE_GREATER_EQUAL, BINDS_COMPARE},
                                          {"in", NODE_IN, BINDS_COMPARE},
                                          {"not", NODE_NOT_IN, BINDS_COMPARE},
                                          {"|", NODE_BIT_OR, BINDS_BIT_OR},
                                          {"^", NODE_BIT_XOR, BINDS_BIT_XOR},
                                          {"&", NODE_BIT_AND, BINDS_BIT_AND},
                                          {"<<", NODE_SHIFT_LEFT, BINDS_SHIFT},
                                          {">>", NODE_SHIFT_RIGHT, BINDS_SHIFT},
                                          {"+", NODE_ADD, BINDS_SUM},
                                          {"-", NODE_SUBTRACT, BINDS_SUM},
                                          {"*", NODE_MULTIPLY, BINDS_PRODUCT},
                                          {"/", NODE_DIVIDE, BINDS_PRODUCT},
                                          {"//", NODE_FLOOR_DIVIDE, BINDS_PRODUCT},
                                          {"%", NODE_MODULO, BINDS_PRODUCT},
                                          {"**", NODE_POWER, BINDS_POWER},
                                          {0}};

const char *syntax_symbol(node_kind kind) {
    const operator_syntax *entry = syntax_infixes;
    while (entry->symbol && entry->kind != kind) {
        entry++;
    }
    return entry->symbol;
}
