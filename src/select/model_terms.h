/* The terms from which a time model is chosen. None is particular to a kernel or a device. */
#ifndef SELECT_MODEL_TERMS_H
#define SELECT_MODEL_TERMS_H

#include "select/time_model.h"

enum {
    TERM_LIST_CAPACITY = 384
};

/* A bit for each extent that is not categorical, by whether the table's sizes differ in it. */
typedef struct extent_roles {
    unsigned varying, fixed;
} extent_roles;

/* The first `shared` mean the same for every tiling, and are scaled to be compared. */
typedef struct term_list {
    size_t count, shared;
    model_term terms[TERM_LIST_CAPACITY];
} term_list;

void model_terms_list(const tiling *tiles, extent_roles roles, term_list *list);

#endif
