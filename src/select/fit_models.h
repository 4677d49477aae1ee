/* Fitting each candidate's time model to a table. */
#ifndef SELECT_FIT_MODELS_H
#define SELECT_FIT_MODELS_H

#include "select/table_state.h"

/* Unless it is thorough, a model stays until it has many new times. Sets each cell's `modelled`
 * and each size's `offset`. */
hone_status fit_models(timing_table *table, bool thorough);

#endif
