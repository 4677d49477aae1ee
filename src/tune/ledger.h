/* The records of one run, measured or reused, in the order they came. */
#ifndef TUNE_LEDGER_H
#define TUNE_LEDGER_H

#include "base/arena.h"
#include "db/record.h"

/* Starts as {0}. */
typedef struct ledger {
    db_record *records;
    hone_config **configs;
    size_t count, record_capacity, config_capacity;
    arena strings;
} ledger;

/* Copies the record's strings. An index of `count` appends; any other replaces. */
hone_status ledger_put(ledger *book, size_t index, const hone_config *config,
                       const db_record *record);

/* `count` if the configuration has no record. */
size_t ledger_find(const ledger *book, const hone_config *config);

/* `count` if no record is ok. */
size_t ledger_winner(const ledger *book);
void ledger_free(ledger *book);

#endif
