/* Importing and exporting in the test's own process. */
#ifndef FORMATS_TEST_IMPORTS_H
#define FORMATS_TEST_IMPORTS_H

#include "formats/export.h"
#include "formats/import.h"
#include "support/support.h"

#include <string.h>

#define SAMPLES SOURCE_DIR "/tests/formats/samples"

typedef hone_status (*exporter)(const export_request *request);

static inline hone_db *fresh_db(void) {
    static int count;
    char path[32];
    snprintf(path, sizeof path, "%d.db", count++);
    hone_db *db = NULL;
    assert_ok(hone_db_open(path, &db));
    return db;
}

/* Reads the content as the file "f". With `supplying`, the kernel is k and the device D where it
 * names none. A NULL `db` only parses. */
static inline hone_status import_string(hone_db *db, const char *string, bool supplying) {
    importer in;
    assert_ok(import_open(&in));
    in.supplied.series.kernel = supplying ? "k" : "";
    in.supplied.series.device.name = supplying ? "D" : "";
    text content = {0};
    text_append(&content, string);
    hone_status status = import_content(&in, "f", &content);
    db_import_counts counts;
    if (status == HONE_OK && db) {
        assert_ok(import_finish(&in, db));
        status = db_import_commit(in.import, db, false, &counts);
    }
    text_free(&content);
    import_close(&in);
    return status;
}

/* The caller frees it. */
static inline char *export_string(hone_db *db, exporter write) {
    static char *content;
    static size_t bytes;
    const export_request request = {db, .prefix = "tuned", .out = open_memstream(&content, &bytes)};
    assert_ok(write(&request));
    assert_int_equal(fclose(request.out), 0);
    return content;
}

/* The text export of what the content imports as, with | for tabs and without its first line.
 * Valid until the next call. */
static inline const char *records_of(const char *content) {
    static char records[4096];
    hone_db *db = fresh_db();
    assert_ok(import_string(db, content, true));
    char *exported = export_string(db, export_text);
    snprintf(records, sizeof records, "%s", strchr(exported, '\n') + 1);
    for (char *tab = records; (tab = strchr(tab, '\t'));) {
        *tab = '|';
    }
    free(exported);
    hone_db_release(db);
    return records;
}

/* Valid until the next call. */
static inline char *sample(const char *name) {
    static char content[4096];
    snprintf(content, sizeof content, "%s/%s", SAMPLES, name);
    char *whole = read_file(content);
    snprintf(content, sizeof content, "%s", whole);
    free(whole);
    return content;
}

#define assert_refused(content, words)                                                             \
    assert_fails(import_string(NULL, (content), true), HONE_ERROR_INPUT, (words))

#endif
