/* A member's model as the rule has it. */
#ifndef SELECT_MEMBER_RULE_H
#define SELECT_MEMBER_RULE_H

#include "select/table_state.h"

/* A term that is too small to see at the sizes measured may rule at larger ones. So the model gets
 * a step against it beyond those, where the table goes much further. */
time_model member_rule(const timing_table *table, size_t candidate);

#endif
