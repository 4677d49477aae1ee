/* Series and records as table rows. Every call needs a transaction. */
#ifndef DB_RECORD_ROWS_H
#define DB_RECORD_ROWS_H

#include "db/connection.h"
#include "db/record_fields.h"
#include "db/store.h"

/* Queries start with these, so that the readers below know their columns. */
#define SERIES_COLUMNS                                                                             \
    "s.id, k.name, k.variant, d.name, d.vendor, d.type, d.architecture, d.backend, d.driver, "     \
    "s.size, s.fingerprint, s.checked_by, s.cold_cache, s.tuned_at "
#define SERIES_JOINS                                                                               \
    " CROSS JOIN kernel k ON k.id = s.kernel CROSS JOIN device d ON d.id = s.device "
#define SELECT_SERIES "SELECT " SERIES_COLUMNS "FROM series s" SERIES_JOINS

#define COLUMN_NAME(name, kind, member) ", " #name
#define RECORD_QUERY(FORMAT_2, rest)                                                               \
    "SELECT c.text, outcome" RESULT_FIELDS(                                                        \
        FIELD_SKIP, COLUMN_NAME,                                                                   \
        FORMAT_2) " FROM record r CROSS JOIN config c ON c.id = r.config " rest

/* A query for rows_next_record, of the columns that the file's format has. */
#define SELECT_RECORDS(link, rest)                                                                 \
    ((link)->version < 2 ? RECORD_QUERY(FIELD_SKIP, rest) : RECORD_QUERY(COLUMN_NAME, rest))

#define DEVICES_BY_KEY "(SELECT id FROM device WHERE name_key = ?)"

enum {
    SERIES_COLUMN_COUNT = 14
};

/* Each steps to the next row. Its strings last until the statement steps again. */
bool rows_next_series(connection *link, sqlite3_stmt *rows, int64_t *id, db_series *series);
bool rows_next_record(connection *link, sqlite3_stmt *rows, db_record *record);
bool rows_get_series(connection *link, int64_t id, db_series *series);

/* Six columns from `first`, in the order of the struct. */
device_identity rows_device(connection *link, sqlite3_stmt *rows, int first);
shape rows_size(connection *link, sqlite3_stmt *rows, int column);

/* Ids, or 0 for what is not there. With `create`, it is added. */
int64_t rows_kernel(connection *link, const char *name, const char *variant, bool create);
int64_t rows_config(connection *link, const char *config, bool create);
int64_t rows_series(connection *link, const db_series *series, bool create);

/* False if the series has no record of the configuration. */
bool rows_get_record(connection *link, int64_t series, int64_t config, db_record *record);
void rows_put_record(connection *link, int64_t series, int64_t config, const db_record *record);

/* db_store's change. */
void rows_store(connection *link, const db_series *series, const db_record *records, size_t count);

/* Raises the series' date and last position to these. */
void rows_advance_series(connection *link, int64_t series, int64_t tuned_at, int64_t position);

/* Marks the defaults that the series has a say in. */
void rows_outdate_defaults(connection *link, const db_series *series);

/* The correct records of a series by record_merit, for rows_next_record. */
sqlite3_stmt *rows_by_merit(connection *link, int64_t series);

/* The same for those that have a size_step; NULL in a format without it. */
sqlite3_stmt *rows_with_step(connection *link, int64_t series);

/* The configuration's size_step in any series of this kernel and source, or NULL. */
const char *rows_find_step(connection *link, int64_t kernel, const char *fingerprint,
                           const char *config, bool even_conditional);

/* db_winner of a stored series, from its indices. False if it has none. */
bool rows_winner(connection *link, int64_t series, db_record *winner);

/* Gives the number of its records, and outdates its defaults. */
size_t rows_remove_series(connection *link, int64_t id, const db_series *series);

/* Removes the kernels, devices and configurations that no series has. */
void rows_remove_unused(connection *link);

/* Gives the records of each series of a SELECT_SERIES query, in the order they were tried. */
hone_status rows_visit(connection *link, sqlite3_stmt *series_rows, db_visitor visit,
                       void *context);

/* Whether a run of the series reached its final round. */
bool rows_has_confirmed(connection *link, int64_t series);

#endif
