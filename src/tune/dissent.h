/* Finding wrong candidates that agree with each other, which casts doubt on the problem itself. */
#ifndef TUNE_DISSENT_H
#define TUNE_DISSENT_H

#include "tune/ledger.h"
#include "tune/result.h"

/* `reference` is a configuration that counts as correct, or NULL. */
hone_status dissent_find(const ledger *book, const hone_config *reference, disagreement *found);

#endif
