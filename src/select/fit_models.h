/* Fitting each candidate's time model to a table, and predicting the times that it lacks. */
#ifndef SELECT_FIT_MODELS_H
#define SELECT_FIT_MODELS_H

#include "select/table_state.h"

hone_status fit_models(timing_table *table);

#endif
