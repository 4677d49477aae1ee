/* The rows of a damaged SQLite file, read page by page as sqlite.org/fileformat.html describes
 * them. SQLite stops at the first bad page, and its recovery extension is not part of its library.
 */
#ifndef DB_SALVAGE_PAGES_H
#define DB_SALVAGE_PAGES_H

#include "base/text.h"

enum {
    PAGE_ROW_MAX_VALUES = 64,
    SCHEMA_ROOT_PAGE = 1
};

typedef struct page_value {
    int type; /* SQLITE_NULL, SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
    int64_t integer;
    double real;
    const char *text; /* not terminated */
    size_t bytes;
} page_value;

typedef struct page_row {
    bool has_rowid; /* false in an index, or a table without them */
    bool doubtful;  /* another row of its page is damaged */
    int64_t rowid;
    size_t count;
    page_value values[PAGE_ROW_MAX_VALUES];
} page_row;

typedef struct page_file {
    uint8_t *data;
    size_t page_bytes, usable_bytes, page_count;
    bool has_header; /* without it, the next three are unknown */
    uint32_t application_id, version;
    bool knows_free_pages;
    uint8_t *marks; /* of each page */
    size_t damaged_pages;
    text payload;
} page_file;

/* Reads the whole file; what the disk cannot give counts as damaged. Free it whatever the status.
 */
hone_status pages_read(const char *path, page_file *file);
void pages_free(page_file *file);

/* The row is valid during the call. */
typedef hone_status (*page_row_visitor)(const page_row *row, void *context);

/* The readable rows of one b-tree. A page is visited once, until pages_rewind. */
hone_status pages_visit_tree(page_file *file, uint32_t root, page_row_visitor visit, void *context);

/* The rows of all pages not yet visited, which include those below a damaged one. Free pages still
 * hold deleted rows, so this visits nothing if it is not known which those are. */
hone_status pages_visit_rest(page_file *file, page_row_visitor visit, void *context);

void pages_rewind(page_file *file);

#endif
