/* Preparing, binding and stepping the statements of a connection. */
#include "db/connection.h"

#include <stdarg.h>
#include <stdio.h>

static bool succeeded(connection *link, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) {
        return true;
    }
    if (!link->failure) {
        link->failure = code;
        link->system_failure = sqlite3_system_errno(link->sqlite);
        snprintf(link->cause, sizeof link->cause, "%s", sqlite3_errmsg(link->sqlite));
    }
    return false;
}

void connection_damaged(connection *link, const char *cause) {
    if (!link->failure) {
        link->failure = SQLITE_CORRUPT;
        snprintf(link->cause, sizeof link->cause, "%s", cause);
    }
}

static sqlite3_stmt *find_statement(connection *link, const char *sql) {
    for (size_t i = 0; i < link->statement_count; i++) {
        if (link->statements[i].sql == sql) {
            sqlite3_reset(link->statements[i].statement);
            return link->statements[i].statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    const int code = link->statement_count < CONNECTION_MAX_STATEMENTS
                         ? sqlite3_prepare_v2(link->sqlite, sql, -1, &statement, NULL)
                         : SQLITE_NOMEM;
    if (succeeded(link, code)) {
        link->statements[link->statement_count].sql = sql;
        link->statements[link->statement_count++].statement = statement;
    }
    return statement;
}

static sqlite3_stmt *start(connection *link, const char *sql, const char *kinds, va_list values) {
    sqlite3_stmt *statement = link->failure || !link->sqlite ? NULL : find_statement(link, sql);
    for (int i = 0; statement && kinds[i]; i++) {
        int code = SQLITE_OK;
        if (kinds[i] == 't') {
            code = sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, NULL);
        } else if (kinds[i] == 's') {
            char size[SHAPE_TEXT_BYTES];
            shape_format(va_arg(values, const shape *), size);
            code = sqlite3_bind_text(statement, i + 1, size, -1, SQLITE_TRANSIENT);
        } else if (kinds[i] == 'r') {
            code = sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        } else if (kinds[i] == 'b') {
            code = sqlite3_bind_int(statement, i + 1, va_arg(values, int));
        } else {
            code = sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        }
        succeeded(link, code);
    }
    return statement;
}

sqlite3_stmt *sql_query(connection *link, const char *sql, const char *kinds, ...) {
    va_list values;
    va_start(values, kinds);
    sqlite3_stmt *statement = start(link, sql, kinds, values);
    va_end(values);
    return statement;
}

bool sql_next(connection *link, sqlite3_stmt *rows) {
    if (!rows || link->failure) {
        return false;
    }
    const int code = sqlite3_step(rows);
    return succeeded(link, code) && code == SQLITE_ROW;
}

int64_t sql_run(connection *link, const char *sql, const char *kinds, ...) {
    va_list values;
    va_start(values, kinds);
    sqlite3_stmt *statement = start(link, sql, kinds, values);
    va_end(values);
    const int64_t first = sql_next(link, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return first;
}

void sql_script(connection *link, const char *sql) {
    if (!link->failure) {
        succeeded(link, sqlite3_exec(link->sqlite, sql, NULL, NULL, NULL));
    }
}

const char *sql_text(connection *link, sqlite3_stmt *rows, int column) {
    const char *string = (const char *)sqlite3_column_text(rows, column);
    if (!string && sqlite3_errcode(link->sqlite) == SQLITE_NOMEM) {
        succeeded(link, SQLITE_NOMEM);
    }
    return string ? string : "";
}
