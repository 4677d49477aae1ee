/* One SQLite file: transactions, waiting for locks, statements and errors. Not thread-safe.
 *
 * Within a transaction the first SQL failure sticks: later statements do nothing and give no
 * rows, and connection_end reports it. */
#ifndef DB_CONNECTION_H
#define DB_CONNECTION_H

#include "base/random.h"
#include "base/shape.h"

#include <sqlite3.h>
#include <sys/types.h>

enum {
    CONNECTION_MAX_STATEMENTS = 128
};

/* Starts as {0}, with a path or in_memory. */
typedef struct connection {
    char *path; /* absolute; NULL if there is no home folder */
    bool in_memory;
    double patience_s; /* how long to wait for a lock; 0 is the default */
    int version;       /* during a transaction; 0 if there are no tables, so nothing to read */

    sqlite3 *sqlite;
    dev_t file_system;
    ino_t inode;
    bool is_copy;        /* of `path`, which it borrows */
    unsigned generation; /* fork_generation */
    bool writing;
    int failure, system_failure;
    char cause[160];
    double waiting_since, turn_started, last_ended;
    random_state jitter;
    size_t statement_count;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } statements[CONNECTION_MAX_STATEMENTS];
} connection;

/* A missing file reads as empty. Writing creates or migrates it. Call connection_end only after
 * success. */
hone_status connection_read(connection *link);
hone_status connection_write(connection *link);

/* Commits and syncs if all went well, else rolls back. An SQL failure replaces `status`. */
hone_status connection_end(connection *link, hone_status status);

/* Within a transaction, makes a private copy that can be read at leisure. It is in memory up to
 * 128 MiB, and then in a temporary file. Close it whatever the status. */
hone_status connection_copy(connection *link, connection *copy);

/* Between the transactions of a long job, so that all who wait get a turn. */
void connection_rest(void);

/* Fails as a write would, and changes nothing. */
hone_status connection_probe(connection *link);

/* Reads through a small file to find damage that a write might not touch. */
void connection_verify(connection *link);

/* For what SQLite accepts but Hone never wrote. */
void connection_damaged(connection *link, const char *cause);

void connection_close(connection *link);

/* Starts a statement, which is kept by the address of `sql`; so it cannot be nested in itself.
 * `kinds` has a letter for each argument: i for int64_t, b for int or bool, r for double, s for
 * a pointer to a shape, and t for a string, which must outlive the rows. */
sqlite3_stmt *sql_query(connection *link, const char *sql, const char *kinds, ...);
bool sql_next(connection *link, sqlite3_stmt *rows);

/* Runs to the first row, and gives its first column, or 0. */
int64_t sql_run(connection *link, const char *sql, const char *kinds, ...);

/* Several statements, not kept. */
void sql_script(connection *link, const char *sql);

/* Never NULL. */
const char *sql_text(connection *link, sqlite3_stmt *rows, int column);

#endif
