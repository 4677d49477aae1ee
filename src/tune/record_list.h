/* The records of one run, measured or reused, in the order they came. */
#ifndef TUNE_RECORD_LIST_H
#define TUNE_RECORD_LIST_H

#include "base/arena.h"
#include "db/record.h"

/* Starts as {0}. */
typedef struct record_list {
    db_record *records;
    hone_config **configs;
    size_t count, record_capacity, config_capacity;
    arena strings;
} record_list;

/* Copies the record's strings. An index of `count` appends; any other replaces. */
hone_status record_list_put(record_list *tried, size_t index, const hone_config *config,
                            const db_record *record);

/* `count` if the configuration has no record. */
size_t record_list_find(const record_list *tried, const hone_config *config);

/* `count` if no record is ok. */
size_t record_list_winner(const record_list *tried);
void record_list_free(record_list *tried);

#endif
