#include "db/salvage_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 100,
    USUAL_PAGE_BYTES = 4096,
    LARGEST_PAGE_BYTES = 65536,
    DEEPEST_TREE = 20,

    INDEX_INTERIOR = 2,
    TABLE_INTERIOR = 5,
    INDEX_LEAF = 10,
    TABLE_LEAF = 13,

    MARK_FREE = 1,
    MARK_VISITED = 2,
    MARK_DAMAGED = 4
};

static uint64_t big_endian(const uint8_t *at, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++) {
        value = value << 8U | at[i];
    }
    return value;
}

/* Reading past the end gives zeros, and sets `overrun`. */
typedef struct byte_cursor {
    const uint8_t *at, *end;
    bool overrun;
} byte_cursor;

static const uint8_t *take_bytes(byte_cursor *from, uint64_t bytes) {
    from->overrun |= bytes > (uint64_t)(from->end - from->at);
    const uint8_t *start = from->at;
    from->at = from->overrun ? from->end : start + bytes;
    return from->overrun ? NULL : start;
}

static uint64_t take_number(byte_cursor *from, size_t bytes) {
    const uint8_t *start = take_bytes(from, bytes);
    return start ? big_endian(start, bytes) : 0;
}

static uint64_t take_varint(byte_cursor *from) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        const uint64_t byte = take_number(from, 1);
        value = value << 7U | (byte & 0x7fU);
        if (byte < 0x80) {
            return value;
        }
    }
    return value << 8U | take_number(from, 1);
}

static const uint8_t *page_at(const page_file *file, uint64_t number) {
    return number >= 1 && number <= file->page_count ? file->data + (number - 1) * file->page_bytes
                                                     : NULL;
}

static bool mark_free(page_file *file, uint64_t number) {
    const bool fresh = page_at(file, number) && !file->marks[number];
    file->marks[fresh ? number : 0] = MARK_FREE;
    return fresh;
}

static bool find_free_pages(page_file *file) {
    uint64_t found = 0;
    for (uint64_t trunk = big_endian(file->data + 32, 4); mark_free(file, trunk); found++) {
        byte_cursor list = {page_at(file, trunk), page_at(file, trunk) + file->usable_bytes, false};
        trunk = take_number(&list, 4);
        for (uint64_t leaves = take_number(&list, 4); leaves > 0 && !list.overrun; leaves--) {
            const uint64_t leaf = take_number(&list, 4);
            found += leaf > file->page_count || mark_free(file, leaf); /* the file may be cut */
        }
    }
    return found == big_endian(file->data + 36, 4);
}

static void read_header(page_file *file) {
    static const char magic[] = "SQLite format 3";
    const size_t stated = big_endian(file->data + 16, 2);
    const size_t page_bytes = stated == 1 ? LARGEST_PAGE_BYTES : stated;
    file->has_header = memcmp(file->data, magic, sizeof magic) == 0 && page_bytes >= 512 &&
                       (page_bytes & (page_bytes - 1)) == 0;
    file->page_bytes = file->has_header ? page_bytes : USUAL_PAGE_BYTES;
    file->usable_bytes = file->page_bytes - (file->has_header ? file->data[20] : 0);
    file->version = (uint32_t)big_endian(file->data + 60, 4);
    file->application_id = (uint32_t)big_endian(file->data + 68, 4);
}

hone_status pages_read(const char *path, page_file *file) {
    *file = (page_file){0};
    const int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    struct stat facts = {0};
    const size_t bytes = fstat(source, &facts) == 0 ? (size_t)facts.st_size : 0;
    file->data = calloc(bytes + LARGEST_PAGE_BYTES, 1);
    for (size_t at = 0; file->data && at < bytes; at += USUAL_PAGE_BYTES) {
        if (pread(source, file->data + at, USUAL_PAGE_BYTES, (off_t)at) < 0) {
            memset(file->data + at, 0, USUAL_PAGE_BYTES);
        }
    }
    close(source);
    REQUIRE_MEMORY(file->data);
    read_header(file);
    file->page_count = (bytes + file->page_bytes - 1) / file->page_bytes;
    file->marks = calloc(file->page_count + 1, 1);
    REQUIRE_MEMORY(file->marks);
    file->knows_free_pages = file->has_header && find_free_pages(file);
    return HONE_OK;
}

void pages_free(page_file *file) {
    free(file->data);
    free(file->marks);
    text_free(&file->payload);
}

/* SQLite stores the integer 0 in no bytes, and Hone stores no blob and no NUL. So this notices most
 * stretches of zeros, which would otherwise turn a failure's outcome into `ok`. */
static bool decode_value(uint64_t serial_type, byte_cursor *body, page_value *value) {
    static const size_t widths[] = {0, 1, 2, 3, 4, 6, 8};
    *value = (page_value){.type = serial_type == 0 ? SQLITE_NULL : SQLITE_INTEGER};
    if (serial_type >= 1 && serial_type <= 6) {
        const uint64_t sign = 1ULL << (8 * widths[serial_type] - 1);
        value->integer = (int64_t)((take_number(body, widths[serial_type]) ^ sign) - sign);
        return value->integer != 0;
    }
    if (serial_type == 7) {
        const uint64_t bits = take_number(body, sizeof bits);
        value->type = SQLITE_FLOAT;
        memcpy(&value->real, &bits, sizeof bits);
        return true;
    }
    if (serial_type >= 13 && serial_type % 2 == 1) {
        value->type = SQLITE_TEXT;
        value->bytes = (serial_type - 13) / 2;
        value->text = (const char *)take_bytes(body, value->bytes);
        return value->text && !memchr(value->text, '\0', value->bytes);
    }
    value->integer = serial_type == 9;
    return serial_type <= 9;
}

static bool decode_record(const text *payload, page_row *row) {
    const uint8_t *start = (const uint8_t *)text_string(payload);
    byte_cursor header = {start, start + payload->length, false};
    const uint64_t header_bytes = take_varint(&header);
    if (header_bytes > payload->length || start + header_bytes <= header.at) {
        return false;
    }
    byte_cursor body = {start + header_bytes, header.end, false};
    header.end = body.at;
    for (row->count = 0; header.at < header.end; row->count++) {
        if (row->count == PAGE_ROW_MAX_VALUES ||
            !decode_value(take_varint(&header), &body, &row->values[row->count])) {
            return false;
        }
    }
    return !header.overrun && !body.overrun && body.at == body.end;
}

/* How much of a payload is on the cell's own page. */
static uint64_t local_bytes(const page_file *file, bool in_table, uint64_t bytes) {
    const uint64_t usable = file->usable_bytes;
    const uint64_t most = in_table ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    const uint64_t least = (usable - 12) * 32 / 255 - 23;
    if (bytes <= most) {
        return bytes;
    }
    const uint64_t fitted = least + (bytes - least) % (usable - 4);
    return fitted <= most ? fitted : least;
}

static bool decode_cell(page_file *file, bool in_table, byte_cursor cell, page_row *row) {
    const uint64_t bytes = take_varint(&cell);
    row->has_rowid = in_table;
    row->rowid = in_table ? (int64_t)take_varint(&cell) : 0;
    const uint64_t local = local_bytes(file, in_table, bytes);
    const uint8_t *start = take_bytes(&cell, local);
    if (!start || bytes > file->page_count * file->page_bytes) {
        return false;
    }
    text *payload = &file->payload;
    text_clear(payload);
    text_append_bytes(payload, start, local);
    for (uint64_t next = take_number(&cell, 4); payload->length < bytes;) {
        const uint8_t *overflow = page_at(file, next);
        if (!overflow || payload->failed) {
            return false;
        }
        const size_t left = bytes - payload->length;
        const size_t room = file->usable_bytes - 4;
        text_append_bytes(payload, overflow + 4, left < room ? left : room);
        next = big_endian(overflow, 4);
    }
    return decode_record(payload, row);
}

typedef struct tree_page {
    const uint8_t *start, *end, *offsets;
    bool interior, in_table;
    size_t cell_count;
    uint64_t last_child;
} tree_page;

static bool open_page(const page_file *file, uint64_t number, tree_page *page) {
    const uint8_t *start = page_at(file, number);
    if (!start) {
        return false;
    }
    const uint8_t *header = start + (number == SCHEMA_ROOT_PAGE ? HEADER_BYTES : 0);
    const uint8_t kind = header[0];
    const bool interior = kind == INDEX_INTERIOR || kind == TABLE_INTERIOR;
    *page = (tree_page){.start = start,
                        .end = start + file->usable_bytes,
                        .offsets = header + (interior ? 12 : 8),
                        .interior = interior,
                        .in_table = kind == TABLE_INTERIOR || kind == TABLE_LEAF,
                        .cell_count = big_endian(header + 3, 2),
                        .last_child = big_endian(header + 8, 4)};
    return (interior || kind == INDEX_LEAF || kind == TABLE_LEAF) &&
           2 * page->cell_count <= (size_t)(page->end - page->offsets);
}

static byte_cursor cell_at(const tree_page *page, size_t index) {
    byte_cursor cell = {page->start, page->end, false};
    take_bytes(&cell, big_endian(page->offsets + 2 * index, 2));
    return cell;
}

static bool decode_row(page_file *file, const tree_page *page, size_t index, page_row *row) {
    byte_cursor cell = cell_at(page, index);
    take_bytes(&cell, page->interior ? 4 : 0);
    return decode_cell(file, page->in_table, cell, row);
}

static void mark_damaged(page_file *file, uint64_t number) {
    uint8_t *mark = &file->marks[page_at(file, number) ? number : 0];
    file->damaged_pages += !(*mark & MARK_DAMAGED);
    *mark |= MARK_DAMAGED;
}

/* An index has rows in its interior pages too. */
static hone_status visit_rows(page_file *file, uint64_t number, const tree_page *page,
                              page_row_visitor visit, void *context) {
    const size_t count = page->interior && page->in_table ? 0 : page->cell_count;
    page_row row = {0};
    for (size_t i = 0; i < count && !row.doubtful; i++) {
        row.doubtful = !decode_row(file, page, i, &row);
    }
    if (row.doubtful) {
        mark_damaged(file, number);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(decode_row(file, page, i, &row) ? visit(&row, context) : text_status(&file->payload));
    }
    return HONE_OK;
}

static bool claim(page_file *file, uint64_t number) {
    const bool fresh = !(file->marks[number] & (MARK_FREE | MARK_VISITED));
    file->marks[number] |= MARK_VISITED;
    return fresh;
}

static hone_status descend(page_file *file, uint64_t number, int depth, page_row_visitor visit,
                           void *context) {
    tree_page page;
    if (depth > DEEPEST_TREE || !open_page(file, number, &page) || !claim(file, number)) {
        mark_damaged(file, number);
        return HONE_OK;
    }
    TRY(visit_rows(file, number, &page, visit, context));
    for (size_t i = 0; page.interior && i < page.cell_count; i++) {
        byte_cursor cell = cell_at(&page, i);
        TRY(descend(file, take_number(&cell, 4), depth + 1, visit, context));
    }
    return page.interior ? descend(file, page.last_child, depth + 1, visit, context) : HONE_OK;
}

hone_status pages_visit_tree(page_file *file, uint32_t root, page_row_visitor visit,
                             void *context) {
    return descend(file, root, 0, visit, context);
}

hone_status pages_visit_rest(page_file *file, page_row_visitor visit, void *context) {
    for (uint64_t number = 1; file->knows_free_pages && number <= file->page_count; number++) {
        tree_page page;
        if (claim(file, number) && open_page(file, number, &page)) {
            TRY(visit_rows(file, number, &page, visit, context));
        }
    }
    return HONE_OK;
}

void pages_rewind(page_file *file) {
    for (size_t number = 1; number <= file->page_count; number++) {
        file->marks[number] &= (uint8_t)~MARK_VISITED;
    }
}
