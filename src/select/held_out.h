/* Judging a fitted table's rule at the sizes that it did not learn from. */
#ifndef SELECT_HELD_OUT_H
#define SELECT_HELD_OUT_H

#include "select/table_state.h"

size_t held_out_suggest(const timing_table *table, timing_request *requests, size_t most);
held_out_loss held_out_judge(const timing_table *table);

#endif
