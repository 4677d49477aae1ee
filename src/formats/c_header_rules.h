/* The time models of portfolios' members, as rows of the C header's tables. */
#ifndef FORMATS_C_HEADER_RULES_H
#define FORMATS_C_HEADER_RULES_H

#include "select/portfolio.h"

/* Starts as {0}. */
typedef struct rule_tables {
    text models, terms, steps;
    size_t model_count, term_count, step_count;
} rule_tables;

void rule_tables_add(rule_tables *tables, const time_model *model);
void rule_tables_free(rule_tables *tables);

#endif
