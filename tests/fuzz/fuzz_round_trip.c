/* Whatever an import accepts must commit and export, and come back from CSV and T4 unchanged.
 * tests/formats/samples makes a good corpus. It is far quicker with TMPDIR in memory. */
#include "base/file.h"
#include "formats/export.h"
#include "formats/import.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef hone_status (*exporter)(const export_request *request);

static void require(bool truth) {
    if (!truth) {
        fprintf(stderr, "%s\n", hone_error_message());
        abort();
    }
}

static text export_as(hone_db *db, exporter write) {
    static char *content;
    static size_t bytes;
    const export_request request = {db, .prefix = "p", .out = open_memstream(&content, &bytes)};
    require(write(&request) == HONE_OK && fclose(request.out) == 0);
    return (text){content, bytes, bytes + 1, false};
}

/* Takes the content, and gives it in each format, or false if it was refused. */
static bool convert(text content, const exporter *writers, size_t count, text *exports) {
    importer in;
    require(import_open(&in) == HONE_OK);
    const bool accepted = file_normalise_text(&content) == HONE_OK &&
                          strlen(text_string(&content)) == content.length &&
                          import_content(&in, "f", &content) == HONE_OK && in.records > 0;
    if (accepted) {
        const char *folder = getenv("TMPDIR");
        char *path = string_format("%s/hone-fuzz-%ld.db", folder ? folder : "/tmp", (long)getpid());
        hone_db *db = NULL;
        db_import_counts counts;
        require(path && hone_db_open(path, &db) == HONE_OK && import_finish(&in, db) == HONE_OK &&
                db_import_commit(in.import, db, false, &counts) == HONE_OK);
        for (size_t i = 0; i < count; i++) {
            exports[i] = export_as(db, writers[i]);
        }
        hone_db_release(db);
        unlink(path);
        free(path);
    }
    import_close(&in);
    text_free(&content);
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    static const exporter writers[] = {export_text, export_csv, export_t4, export_clblast_csv,
                                       export_c_header};
    text content = {0};
    text_append_bytes(&content, data, bytes);
    text exports[5];
    if (convert(content, writers, 5, exports)) {
        for (size_t i = 1; i <= 2; i++) {
            text again;
            require(convert(exports[i], writers, 1, &again));
            require(strcmp(again.data, exports[0].data) == 0);
            text_free(&again);
        }
        text_free(&exports[0]);
        text_free(&exports[3]);
        text_free(&exports[4]);
    }
    return 0;
}
