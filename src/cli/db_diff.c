#include "cli/db.h"

#include "lookup/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum change {
    ADDED,
    REMOVED,
    CHANGED,
    CHANGE_COUNT
} change;

typedef struct difference {
    json_t *rows; /* NULL for plain text */
    json_int_t counts[CHANGE_COUNT];
} difference;

static void print_row(const snapshot_row *row, change kind, const char *before, const char *after) {
    const device_identity *device = &row->device;
    printf("%c ", "+-~"[kind]);
    cli_db_print_subject(row->kernel, row->variant, &row->size);
    printf("  %s%s", row->level == HONE_MATCH_GLOBAL ? "global" : "", device->name);
    const bool own = row->level == HONE_MATCH_DEVICE;
    const char *const parts[] = {own ? "" : device->vendor, own ? "" : device->type,
                                 device->architecture, own ? device->backend : "default"};
    const char *gap = own || row->level == HONE_MATCH_GLOBAL ? " " : "";
    for (size_t i = 0; i < 4; i++) {
        if (*parts[i] && (i != 2 || strcmp(parts[i], "default") != 0)) {
            printf("%s%s", gap, parts[i]);
            gap = " ";
        }
    }
    printf(": %s%s%s\n", before ? before : "", kind == CHANGED ? " -> " : "", after ? after : "");
}

static hone_status note(difference *found, const snapshot_row *row, const char *before,
                        const char *after) {
    static const char *const names[CHANGE_COUNT] = {"added", "removed", "changed"};
    if (before && after && strcmp(before, after) == 0) {
        return HONE_OK;
    }
    const change kind = !before ? ADDED : !after ? REMOVED : CHANGED;
    found->counts[kind]++;
    if (!found->rows) {
        print_row(row, kind, before, after);
        return HONE_OK;
    }
    json_t *object = cli_db_json_subject(row->kernel, row->variant, &row->size, &row->device);
    const bool whole =
        json_object_set_new(object, "level", json_string(match_name(row->level))) == 0 &&
        json_object_set_new(object, "change", json_string(names[kind])) == 0 &&
        json_object_set_new(object, "before", cli_db_json_params(before)) == 0 &&
        json_object_set_new(object, "after", cli_db_json_params(after)) == 0;
    return json_array_append_new(found->rows, object) == 0 && whole ? HONE_OK : FAIL_MEMORY();
}

/* Only the spelling of a device's name matters to a lookup. */
static int compare_questions(const snapshot_row *a, const snapshot_row *b) {
    snapshot_row rows[] = {*a, *b};
    device_keys keys[2];
    for (size_t i = 0; i < 2; i++) {
        device_keys_make(&rows[i].device, &keys[i]);
        rows[i].device.vendor = keys[i].vendor;
        rows[i].device.type = keys[i].type;
        rows[i].device.architecture = keys[i].architecture;
        rows[i].exact_only = false;
    }
    return snapshot_row_compare(&rows[0], &rows[1]);
}

static int compare_rows(const void *first, const void *second) {
    const snapshot_row *a = first;
    const snapshot_row *b = second;
    const int order = compare_questions(a, b);
    return order ? order : COMPARE(a->precedence, b->precedence);
}

/* Leaves one row for each question: what a lookup at that very size gets. */
static void keep_exact_answers(lookup_snapshot *table) {
    if (table->count > 1) {
        qsort(table->rows, table->count, sizeof *table->rows, compare_rows);
    }
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (kept == 0 || compare_questions(&table->rows[kept - 1], &table->rows[i]) != 0) {
            table->rows[kept++] = table->rows[i];
        }
    }
    table->count = kept;
}

static hone_status read_answers(const char *path, const char *kernel, lookup_snapshot *table) {
    hone_db *db = NULL;
    TRY(cli_db_open_operand(path, &db));
    const hone_status status = snapshot_take(db, kernel, false, table);
    hone_db_release(db);
    keep_exact_answers(table);
    return status;
}

static hone_status compare(const lookup_snapshot *first, const lookup_snapshot *second,
                           difference *found) {
    for (size_t a = 0, b = 0; a < first->count || b < second->count;) {
        const int order = a == first->count ? 1
                          : b == second->count
                              ? -1
                              : compare_questions(&first->rows[a], &second->rows[b]);
        const snapshot_row *row = order < 0 ? &first->rows[a] : &second->rows[b];
        const char *before = order <= 0 ? first->rows[a++].config : NULL;
        const char *after = order >= 0 ? second->rows[b++].config : NULL;
        TRY(note(found, row, before, after));
    }
    const json_int_t *counts = found->counts;
    if (found->rows) {
        return cli_print_json(json_pack("{sIsIsIsO}", "added", counts[ADDED], "removed",
                                        counts[REMOVED], "changed", counts[CHANGED], "rows",
                                        found->rows));
    }
    printf("%lld added, %lld removed, %lld changed\n", counts[ADDED], counts[REMOVED],
           counts[CHANGED]);
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    const bool json = cli_flag(arguments, "json");
    difference found = {.rows = json ? json_array() : NULL};
    lookup_snapshot tables[2] = {0};
    hone_status status = json && !found.rows ? FAIL_MEMORY() : HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < 2; i++) {
        status = read_answers(arguments->operands[i], cli_text(arguments, "kernel"), &tables[i]);
    }
    status = status == HONE_OK ? compare(&tables[0], &tables[1], &found) : status;
    snapshot_free(&tables[0]);
    snapshot_free(&tables[1]);
    json_decref(found.rows);
    return status;
}

static const cli_option options[] = {{"kernel", "NAME", "only this kernel"}, CLI_JSON, {0}};

const cli_command db_command_diff = {
    .name = "diff",
    .operands = "DB_A DB_B",
    .summary = "Shows where two databases would answer lookups differently.\n"
               "Either may be a file of Hone's text, or a folder of results files.",
    .min_operands = 2,
    .max_operands = 2,
    .options = options,
    .run = run,
};
