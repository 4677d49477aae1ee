/* The rows that the pages still hold go into a new database in memory, whose own schema says what
 * the columns are. Its records are then checked and imported. */
#include "db/salvage.h"

#include "base/array.h"
#include "db/handle.h"
#include "db/record_rows.h"
#include "db/salvage_pages.h"
#include "db/schema.h"

#include <math.h>
#include <string.h>

/* The tables, then the indices that repeat enough of one to stand in for a lost page of it, and
 * then those that serve only as a second copy. record_failed keeps a wrong configuration excluded.
 */
static const char *const tree_names[] = {"kernel",
                                         "device",
                                         "config",
                                         "series",
                                         "record",
                                         "sqlite_autoindex_kernel_1",
                                         "sqlite_autoindex_device_1",
                                         "sqlite_autoindex_config_1",
                                         "sqlite_autoindex_series_1",
                                         "record_failed",
                                         "record_by_merit",
                                         "record_step_of_config"};

enum {
    TABLE_COUNT = 5,
    CONFIG_INDEX = 7,
    SERIES_INDEX = 8,
    MERIT_INDEX = 10,
    STEP_INDEX = 11,
    TREE_COUNT = COUNT_OF(tree_names)
};

/* Pages have no checksums, and where two copies differ nothing tells which is right. So a row goes
 * that an index contradicts in what a lookup relies on. The parameters are the table's columns. */
static const char *const contradictions[TREE_COUNT] = {
    [CONFIG_INDEX] = "DELETE FROM config WHERE id = ?1 AND text <> ?2",
    [SERIES_INDEX] =
        ("DELETE FROM series WHERE id = ?1 AND (kernel, device, size, fingerprint, checked_by) <> "
         "(?2, ?3, ?4, ?5, ?6)"),
    [MERIT_INDEX] =
        ("DELETE FROM record WHERE series = ?1 AND outcome = 0 AND merit = ?13 AND time_ms > 0 "
         "AND NOT EXISTS(SELECT 1 FROM record WHERE series = ?1 AND config = ?2)"),
    [STEP_INDEX] = "DELETE FROM record WHERE series = ?1 AND config = ?2 AND size_step <> ?17"};

typedef struct schema_column {
    int type; /* as a page_value's */
    bool nullable, is_rowid;
} schema_column;

typedef struct schema_tree {
    uint32_t root; /* 0 if the file's schema does not say */
    bool has_rowid;
    schema_column columns[PAGE_ROW_MAX_VALUES]; /* of its table */
    size_t places[PAGE_ROW_MAX_VALUES];         /* which of those each stored value is */
    size_t least, most; /* values; a row from before a migration has fewer */
    sqlite3_stmt *insert, *contradict;
} schema_tree;

typedef struct salvage_job {
    connection *link;
    schema_tree trees[TREE_COUNT];
    size_t records;     /* that were found, before any was contradicted */
    size_t first, end;  /* the trees that a row may belong to */
    bool contradicting; /* rather than inserting */
    bool doubtful;      /* which rows are taken */
} salvage_job;

static int type_named(const char *name) {
    return strcmp(name, "TEXT") == 0   ? SQLITE_TEXT
           : strcmp(name, "REAL") == 0 ? SQLITE_FLOAT
                                       : SQLITE_INTEGER;
}

/* Gives an insertion in which a column that a row lacks takes its default, or is 0 or empty. */
static void describe_table(connection *link, const char *table, schema_tree *into,
                           text *insertion) {
    into->has_rowid =
        sql_run(link, "SELECT count(*) FROM pragma_table_info(?) WHERE pk", "t", table) == 1;
    sqlite3_stmt *rows = sql_query(
        link, "SELECT type, \"notnull\", dflt_value, pk FROM pragma_table_info(?)", "t", table);
    text_format(insertion, "INSERT OR IGNORE INTO %s VALUES(", table);
    for (; sql_next(link, rows); into->most++) {
        const schema_column one = {type_named(sql_text(link, rows, 0)),
                                   !sqlite3_column_int(rows, 1),
                                   into->has_rowid && sqlite3_column_int(rows, 3)};
        const char *usual = sql_text(link, rows, 2);
        into->columns[into->most] = one;
        into->places[into->most] = into->most;
        into->least = one.nullable || *usual ? into->least : into->most + 1;
        text_format(insertion, "%scoalesce(?, %s)", into->most ? ", " : "",
                    *usual                    ? usual
                    : one.nullable            ? "NULL"
                    : one.type == SQLITE_TEXT ? "''"
                                              : "0");
    }
    text_append(insertion, ")");
}

/* An index names the rowid as column -1, and that is the first of each table that has one. */
static void describe_index(connection *link, const char *index, schema_tree *into) {
    sqlite3_stmt *rows =
        sql_query(link, "SELECT max(cid, 0) FROM pragma_index_xinfo(?)", "t", index);
    for (into->most = 0; sql_next(link, rows); into->most++) {
        into->places[into->most] = (size_t)sqlite3_column_int(rows, 0);
    }
    into->least = into->most;
    into->has_rowid = false;
}

static hone_status describe_tree(connection *link, size_t index, schema_tree *into) {
    sqlite3_stmt *row = sql_query(link, "SELECT tbl_name FROM sqlite_master WHERE name = ?", "t",
                                  tree_names[index]);
    if (!sql_next(link, row)) {
        return FAIL(HONE_ERROR_DATABASE, "the schema has no %s", tree_names[index]);
    }
    text insertion = {0};
    describe_table(link, sql_text(link, row, 0), into, &insertion);
    if (index >= TABLE_COUNT) {
        describe_index(link, tree_names[index], into);
    }
    const bool prepared =
        !insertion.failed &&
        sqlite3_prepare_v2(link->sqlite, text_string(&insertion), -1, &into->insert, NULL) ==
            SQLITE_OK &&
        (!contradictions[index] || sqlite3_prepare_v2(link->sqlite, contradictions[index], -1,
                                                      &into->contradict, NULL) == SQLITE_OK);
    text_free(&insertion);
    return prepared ? HONE_OK : FAIL_MEMORY();
}

/* A row of the schema is type, name, table, root and SQL. */
static hone_status note_root(const page_row *row, void *context) {
    salvage_job *job = context;
    const page_value *name = &row->values[1];
    for (size_t i = 0; i < TREE_COUNT && row->count == 5 && name->type == SQLITE_TEXT; i++) {
        if (name->bytes == strlen(tree_names[i]) &&
            memcmp(name->text, tree_names[i], name->bytes) == 0) {
            job->trees[i].root = (uint32_t)row->values[3].integer;
        }
    }
    return HONE_OK;
}

static bool belongs_to(const page_row *row, const schema_tree *owner) {
    bool fits = row->has_rowid == owner->has_rowid && row->count >= owner->least &&
                row->count <= owner->most;
    for (size_t i = 0; fits && i < row->count; i++) {
        const schema_column *wanted = &owner->columns[owner->places[i]];
        const int type = row->values[i].type;
        fits = wanted->is_rowid && row->has_rowid
                   ? type == SQLITE_NULL
                   : type == wanted->type ||
                         (type == SQLITE_INTEGER && wanted->type == SQLITE_FLOAT) ||
                         (type == SQLITE_NULL && wanted->nullable && !wanted->is_rowid);
    }
    return fits;
}

static hone_status apply_row(const page_row *row, const schema_tree *owner,
                             sqlite3_stmt *statement) {
    sqlite3_clear_bindings(statement);
    for (size_t i = 0; i < row->count; i++) {
        const page_value *field = &row->values[i];
        const int place = (int)owner->places[i] + 1;
        if (field->type == SQLITE_TEXT) {
            sqlite3_bind_text64(statement, place, field->text, field->bytes, NULL, SQLITE_UTF8);
        } else if (field->type == SQLITE_FLOAT) {
            sqlite3_bind_double(statement, place, field->real);
        } else if (field->type == SQLITE_INTEGER) {
            sqlite3_bind_int64(statement, place, field->integer);
        } else if (owner->columns[owner->places[i]].is_rowid) {
            sqlite3_bind_int64(statement, place, row->rowid);
        }
    }
    sqlite3_step(statement);
    const int code = sqlite3_reset(statement);
    return code == SQLITE_OK
               ? HONE_OK
               : FAIL(HONE_ERROR_DATABASE, "cannot keep a recovered row: %s", sqlite3_errstr(code));
}

static hone_status take_row(const page_row *row, void *context) {
    const salvage_job *job = context;
    for (size_t i = job->first; row->doubtful == job->doubtful && i < job->end; i++) {
        if (belongs_to(row, &job->trees[i])) {
            const schema_tree *owner = &job->trees[i];
            sqlite3_stmt *statement = job->contradicting ? owner->contradict : owner->insert;
            return statement ? apply_row(row, owner, statement) : HONE_OK;
        }
    }
    return HONE_OK;
}

static hone_status take_trees(salvage_job *job, page_file *file, size_t first, size_t end) {
    pages_rewind(file);
    for (job->first = first; job->first < end; job->first++) {
        job->end = job->first + 1;
        const uint32_t root = job->trees[job->first].root;
        TRY(root ? pages_visit_tree(file, root, take_row, job) : HONE_OK);
    }
    return HONE_OK;
}

/* No two tables have rows of one shape, which tells whose a page is when the way to it is lost.
 * Without the schema, the roots are sought where a new database has them: in its first pages. */
static hone_status take_unreached(salvage_job *job, page_file *file) {
    bool rooted = true;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        rooted = rooted && job->trees[i].root != 0;
    }
    const int64_t last_root =
        rooted ? 0
               : sql_run(job->link, "SELECT rootpage FROM sqlite_master WHERE name = 'record'", "");
    job->first = 0;
    job->end = TABLE_COUNT;
    for (uint32_t root = SCHEMA_ROOT_PAGE + 1; root <= last_root; root++) {
        TRY(pages_visit_tree(file, root, take_row, job));
    }
    return pages_visit_rest(file, take_row, job);
}

/* The first copy of a row stays, so the most trustworthy come first. */
static hone_status take_rows(salvage_job *job, page_file *file) {
    for (size_t i = 0; i < TREE_COUNT; i++) {
        TRY(describe_tree(job->link, i, &job->trees[i]));
    }
    TRY(pages_visit_tree(file, SCHEMA_ROOT_PAGE, note_root, job));
    for (int pass = 0; pass < 2; pass++) {
        job->doubtful = pass == 1;
        TRY(take_trees(job, file, 0, TABLE_COUNT));
        TRY(take_unreached(job, file));
        TRY(take_trees(job, file, TABLE_COUNT, MERIT_INDEX));
    }
    job->records = (size_t)sql_run(job->link, "SELECT count(*) FROM record", "");
    job->doubtful = false;
    job->contradicting = true;
    return take_trees(job, file, TABLE_COUNT, TREE_COUNT);
}

/* Lets a query go on after a row that Hone cannot have written. */
static bool skip_damaged(connection *link) {
    const bool damaged = link->failure == SQLITE_CORRUPT;
    link->failure = damaged ? 0 : link->failure;
    return damaged;
}

/* Pages have no checksums, but the merit serves as one of the time, which must not come out wrong.
 */
static bool agrees_with_merit(connection *link, int64_t series, const db_record *record) {
    sqlite3_stmt *row = sql_query(link, "SELECT merit FROM record WHERE series = ? AND config = ?",
                                  "ii", series, rows_config(link, record->config, false));
    const double merit = record_merit(record);
    return sql_next(link, row) && fabs(sqlite3_column_double(row, 0) - merit) <= 1e-12 * merit;
}

static hone_status import_series(connection *link, int64_t id, const db_series *series,
                                 db_import *import, db_salvage_counts *counts) {
    sqlite3_stmt *rows =
        sql_query(link, SELECT_RECORDS(link, "WHERE r.series = ? ORDER BY r.position"), "i", id);
    for (bool more = true; more;) {
        db_record record;
        const bool read = rows_next_record(link, rows, &record);
        if (read && (record.outcome != HONE_OUTCOME_OK || agrees_with_merit(link, id, &record))) {
            const hone_status status = db_import_add(series, &record, import);
            TRY(status == HONE_ERROR_MEMORY ? status : HONE_OK);
            counts->recovered += status == HONE_OK;
        }
        more = read || skip_damaged(link);
    }
    return HONE_OK;
}

static hone_status import_records(connection *link, size_t found, db_import *import,
                                  db_salvage_counts *counts) {
    sqlite3_stmt *rows = sql_query(link, SELECT_SERIES "ORDER BY s.id", "");
    for (bool more = true; more;) {
        int64_t id = 0;
        db_series series;
        const bool read = rows_next_series(link, rows, &id, &series);
        TRY(read ? import_series(link, id, &series, import, counts) : HONE_OK);
        more = read || skip_damaged(link);
    }
    counts->unusable = found - counts->recovered;
    return HONE_OK;
}

static hone_status recover(page_file *file, db_import *import, db_salvage_counts *counts) {
    connection memory = {.in_memory = true};
    salvage_job job = {.link = &memory};
    hone_status status = connection_write(&memory);
    if (status == HONE_OK) {
        status = take_rows(&job, file);
        status = status == HONE_OK ? import_records(&memory, job.records, import, counts) : status;
        for (size_t i = 0; i < TREE_COUNT; i++) {
            sqlite3_finalize(job.trees[i].insert);
            sqlite3_finalize(job.trees[i].contradict);
        }
        status = connection_end(&memory, status);
    }
    connection_close(&memory);
    counts->damaged_pages = file->damaged_pages;
    return status;
}

/* If SQLite can open the file at all, it first undoes a broken-off write, and keeps writers out. */
static hone_status read_pages(const char *path, page_file *file) {
    hone_db *db = NULL;
    TRY(db_open_unchecked(path, &db));
    const hone_status opened = db_begin_read(db);
    const hone_status status = db->user.failure == SQLITE_BUSY ? opened : pages_read(path, file);
    if (opened == HONE_OK) {
        db_end(db, HONE_OK);
    }
    hone_db_release(db);
    return status;
}

hone_status db_salvage(const char *path, db_import *import, db_salvage_counts *counts) {
    *counts = (db_salvage_counts){0};
    page_file file = {0};
    hone_status status = read_pages(path, &file);
    const bool is_ours = file.has_header && file.application_id == SCHEMA_APPLICATION_ID;
    if (status == HONE_OK && is_ours && file.version > SCHEMA_VERSION) {
        status = FAIL(HONE_ERROR_DATABASE,
                      "%s has a newer format (version %u) than this Hone reads (%d); upgrade Hone",
                      path, file.version, SCHEMA_VERSION);
    }
    status = status == HONE_OK ? recover(&file, import, counts) : status;
    if (status == HONE_OK && counts->recovered == 0) {
        status = FAIL(HONE_ERROR_DATABASE, "%s holds no record that can be read%s", path,
                      is_ours ? "" : ", and may not be a Hone database");
    }
    pages_free(&file);
    return status;
}
