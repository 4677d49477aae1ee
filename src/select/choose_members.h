/* Choosing the few candidates among which each size finds one that is nearly its best. */
#ifndef SELECT_CHOOSE_MEMBERS_H
#define SELECT_CHOOSE_MEMBERS_H

#include "select/table_state.h"

/* From the expected times. Only a candidate that has run becomes a member. */
hone_status choose_members(timing_table *table, bool thorough);

#endif
