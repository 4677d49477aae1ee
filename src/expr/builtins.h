/* The functions that expressions can call. */
#ifndef EXPR_BUILTINS_H
#define EXPR_BUILTINS_H

#include "expr/evaluate.h"

typedef struct builtin_call {
    evaluation *run;
    const struct builtin *function;
    const value *arguments;
    size_t count;
} builtin_call;

typedef struct builtin {
    const char *name;
    size_t least, most; /* arguments */
    hone_status (*apply)(const builtin_call *call, value *result);
    double (*on_real)(double); /* for the functions that share an `apply` */
    node_kind operation;       /* likewise */
    early_stop stop;
} builtin;

/* `in_math` is for a name that follows "math.". */
hone_status builtin_find(const char *name, bool in_math, const builtin **function);
bool builtin_is_call(const node *tree, const char *name);

/* The value of math.NAME. */
bool builtin_constant(const char *name, value *constant);

#endif
