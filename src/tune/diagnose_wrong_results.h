/* Finding wrong candidates that agree with each other, which casts doubt on the problem itself. */
#ifndef TUNE_DIAGNOSE_WRONG_RESULTS_H
#define TUNE_DIAGNOSE_WRONG_RESULTS_H

#include "tune/record_list.h"
#include "tune/result.h"

/* `reference` is a configuration that counts as correct, or NULL. */
hone_status diagnose_disagreement(const record_list *tried, const hone_config *reference,
                                  disagreement *found);

#endif
