/* The best guess at each time that a table lacks. */
#ifndef SELECT_EXPECT_TIMES_H
#define SELECT_EXPECT_TIMES_H

#include "select/table_state.h"

/* Sets each cell's `expected` and `distance`, from the fitted models if anything was measured. */
hone_status expect_times(timing_table *table);

#endif
