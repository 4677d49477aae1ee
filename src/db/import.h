/* The records that an import has gathered, and writing them into any connection. */
#ifndef DB_IMPORT_H
#define DB_IMPORT_H

#include "base/string_set.h"
#include "db/bulk.h"
#include "db/connection.h"

typedef struct staged_record {
    db_record record;
    size_t config;
    struct staged_record *next;
} staged_record;

typedef struct staged_series {
    db_series series;
    bool nameless, afresh;
    int64_t last_position;
    size_t count;
    staged_record *first, *last;
} staged_series;

struct db_import {
    string_set keys; /* of `series`, in the same order */
    staged_series *series;
    size_t capacity;
    staged_series *latest;
    string_set configs;
    text key;
    arena pool;
};

/* Adds it all, within one transaction. */
hone_status import_write(const db_import *import, connection *link);

#endif
