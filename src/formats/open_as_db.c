#include "formats/open_as_db.h"

#include "db/text_format.h"
#include "formats/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool starts_as_text(const char *path) {
    char start[64];
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    const size_t bytes = fread(start, 1, sizeof start, file);
    fclose(file);
    return tunings_recognise(start, bytes);
}

static hone_status import_into(const char *path, hone_db *db) {
    importer in;
    db_import_counts counts;
    hone_status status = import_open(&in);
    status = status == HONE_OK ? import_path(&in, path) : status;
    status = status == HONE_OK ? import_finish(&in, db) : status;
    status = status == HONE_OK ? db_import_commit(in.import, db, false, &counts) : status;
    import_close(&in);
    return status;
}

hone_status open_as_db(const char *path, hone_db **db) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    /* A database is a plain file, so a folder or a pipe can only be results to import. */
    if (S_ISREG(facts.st_mode) && !starts_as_text(path)) {
        return hone_db_open(path, db);
    }
    TRY(db_open_in_memory(db));
    const hone_status status = import_into(path, *db);
    if (status != HONE_OK) {
        hone_db_release(*db);
        *db = NULL;
    }
    return status;
}
