/* CLBlast's database as a table: a winner for each kernel, precision and device, with no size. */
#include "formats/export.h"

#include "base/array.h"
#include "db/bulk.h"
#include "db/size_distance.h"
#include "formats/csv_cell.h"
#include "lookup/snapshot.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_COLUMNS = 6
};

/* The snapshot has normalised and computed defaults; these are the source's, as spelled. */
static hone_status add_default(const db_series *series, const db_record *records, size_t count,
                               void *context) {
    lookup_snapshot *table = context;
    const db_record *winner = db_winner(records, count);
    if (!device_is_nameless(&series->device) || !winner) {
        return HONE_OK;
    }
    db_series kept;
    TRY(series_copy(series, &table->pool, &kept));
    const char *config = arena_string(&table->pool, winner->config);
    TRY(config ? ARRAY_RESERVE(table->rows, table->capacity, table->count + 1) : FAIL_MEMORY());
    table->rows[table->count] = (snapshot_row){.kernel = kept.kernel,
                                               .variant = kept.variant,
                                               .device = kept.device,
                                               .size = kept.size,
                                               .level = HONE_MATCH_DEVICE,
                                               .config = config,
                                               .precedence = table->count};
    table->count++;
    return HONE_OK;
}

static int compare_defaults_last(const char *a, const char *b) {
    const int order = (strcmp(a, "default") == 0) - (strcmp(b, "default") == 0);
    return order ? order : strcmp(a, b);
}

static int compare_keys(const snapshot_row *a, const snapshot_row *b) {
    int order = strcmp(a->kernel, b->kernel);
    order = order ? order : strcmp(a->variant, b->variant);
    order = order ? order : compare_defaults_last(a->device.vendor, b->device.vendor);
    order = order ? order : strcmp(a->device.type, b->device.type);
    order = order ? order : strcmp(a->device.architecture, b->device.architecture);
    return order ? order : compare_defaults_last(a->device.name, b->device.name);
}

/* Of a device's rows, the first is what a lookup without a size gives. */
static int compare_rows(const void *first, const void *second) {
    const snapshot_row *a = first;
    const snapshot_row *b = second;
    const shape none = {0};
    int order = compare_keys(a, b);
    order = order ? order
                  : COMPARE(size_distance(&none, &a->size, a->stale),
                            size_distance(&none, &b->size, b->stale));
    order = order ? order : a->stale - b->stale;
    return order ? order : COMPARE(a->precedence, b->precedence);
}

/* The digit that ends the name of NAME=VALUE; one above all digits without it. */
static int stage_of(const char *setting) {
    const char *equals = strchr(setting, '=');
    return equals && equals > setting && equals[-1] >= '0' && equals[-1] <= '9' ? equals[-1] : 'A';
}

/* CLBlast numbers the parameters of kernels that share an entry, and lists them kernel by kernel:
 * WGS1, WPT1, VW2, WGS2. */
static void append_params(text *row, const char *config) {
    text ordered = {0};
    for (const char *stage = "0123456789A"; *stage; stage++) {
        for (const char *at = config; *at; at += *at == ',') {
            const size_t length = strcspn(at, ",");
            if (stage_of(at) == *stage) {
                text_append(&ordered, ordered.length > 0 ? "," : "");
                text_append_bytes(&ordered, at, length);
            }
            at += length;
        }
    }
    cell_write_params(row, text_string(&ordered));
    row->failed = row->failed || ordered.failed;
    text_free(&ordered);
}

static hone_status write_row(const snapshot_row *row, FILE *out) {
    const device_identity *device = &row->device;
    const char *const cells[KEY_COLUMNS] = {
        row->kernel,    row->variant,         device->type,
        device->vendor, device->architecture, *device->name ? device->name : "default"};
    text line = {0};
    for (size_t i = 0; i < KEY_COLUMNS; i++) {
        cell_write(&line, cells[i]);
        text_append(&line, ",");
    }
    append_params(&line, row->config);
    const hone_status status = text_status(&line);
    fprintf(out, "%s\n", text_string(&line));
    text_free(&line);
    return status;
}

static hone_status write_table(const export_request *request, lookup_snapshot *table) {
    TRY(snapshot_take(request->db, request->filter.kernel, false, table));
    TRY(db_visit_all(request->db, request->filter.kernel, add_default, table));
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        const snapshot_row *row = &table->rows[i];
        const db_series series = {row->kernel, row->variant, .device = row->device};
        if (row->level == HONE_MATCH_DEVICE && !(row->exact_only && row->size.rank > 0) &&
            db_filter_passes(&request->filter, &series)) {
            table->rows[count++] = *row;
        }
    }
    SORT(table->rows, count, compare_rows);
    fputs("kernel,precision,device_type,vendor,architecture,device,params\n", request->out);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_keys(&table->rows[i - 1], &table->rows[i]) != 0) {
            TRY(write_row(&table->rows[i], request->out));
        }
    }
    return HONE_OK;
}

hone_status export_clblast_csv(const export_request *request) {
    lookup_snapshot table = {0};
    const hone_status status = write_table(request, &table);
    snapshot_free(&table);
    return status;
}
