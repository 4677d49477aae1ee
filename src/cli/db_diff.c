/* `hone db diff`: prints where two databases answer differently. */
#include "cli/db_shared.h"

#include "lookup/diff_databases.h"

#include <stdio.h>
#include <string.h>

typedef enum diff_change {
    ADDED,
    REMOVED,
    CHANGED,
    CHANGE_COUNT
} diff_change;

typedef struct diff_report {
    json_t *rows; /* NULL for plain text */
    json_int_t counts[CHANGE_COUNT];
} diff_report;

static void print_row(const snapshot_row *row, diff_change kind, const char *before,
                      const char *after) {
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

static hone_status report_change(const snapshot_row *row, const char *before, const char *after,
                                 void *context) {
    static const char *const names[CHANGE_COUNT] = {"added", "removed", "changed"};
    diff_report *found = context;
    const diff_change kind = !before ? ADDED : !after ? REMOVED : CHANGED;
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

static hone_status read_snapshot(const char *path, const char *kernel, lookup_snapshot *table) {
    hone_db *db = NULL;
    TRY(open_as_db(path, &db));
    const hone_status status = diff_take_snapshot(db, kernel, table);
    hone_db_release(db);
    return status;
}

static hone_status compare(const lookup_snapshot *first, const lookup_snapshot *second,
                           diff_report *found) {
    TRY(diff_snapshots(first, second, report_change, found));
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
    diff_report found = {.rows = json ? json_array() : NULL};
    lookup_snapshot tables[2] = {0};
    hone_status status = json && !found.rows ? FAIL_MEMORY() : HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < 2; i++) {
        status = read_snapshot(arguments->operands[i], cli_text(arguments, "kernel"), &tables[i]);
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
