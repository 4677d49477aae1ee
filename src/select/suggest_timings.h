/* Which times a fitted table should get next. */
#ifndef SELECT_SUGGEST_TIMINGS_H
#define SELECT_SUGGEST_TIMINGS_H

#include "select/table_state.h"

hone_status suggest_timings(const timing_table *table, double overhead, timing_request *requests,
                            size_t most, size_t *count);

#endif
