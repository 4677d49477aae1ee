/* `hone db list`: prints the stored series, or the wanted sizes. */
#include "cli/db_shared.h"

#include "db/device_key.h"
#include "db/portfolios.h"
#include "db/wanted_sizes.h"

#include <stdio.h>
#include <string.h>

typedef struct db_listing {
    db_filter filter;
    json_t *rows; /* NULL for plain text */
    size_t count;
} db_listing;

static hone_status add_row(db_listing *list, const db_series *series, json_t *details) {
    json_t *row =
        cli_db_json_subject(series->kernel, series->variant, &series->size, &series->device);
    const bool whole = json_object_update(row, details) == 0;
    json_decref(details);
    return json_array_append_new(list->rows, row) == 0 && whole ? HONE_OK : FAIL_MEMORY();
}

static void print_series(const db_series *series, hone_match level, size_t count, size_t failures,
                         const db_record *winner) {
    const device_identity *device = &series->device;
    cli_db_print_subject(series->kernel, series->variant, &series->size);
    printf("  %s", level == HONE_MATCH_DEVICE ? device->name : "default");
    if (level == HONE_MATCH_DEVICE && *device->architecture &&
        strcmp(device->architecture, "default") != 0) {
        printf(" %s", device->architecture);
    } else if (level == HONE_MATCH_ARCHITECTURE || level == HONE_MATCH_VENDOR) {
        printf(" for %s %s", device->vendor,
               level == HONE_MATCH_VENDOR ? device->type : device->architecture);
    }
    if (*series->fingerprint) {
        printf(" (%s %s, source %.8s%s%s)", device->backend, device->driver, series->fingerprint,
               *series->check ? "" : ", unchecked", series->cold_cache ? ", cold" : "");
    } else {
        printf(" (imported)");
    }
    if (count > 1 || failures > 0) {
        printf("  %zu tried, %zu failed", count, failures);
    }
    if (record_is_timed(winner)) {
        printf("  %.4g ms", record_time_ms(winner));
    }
    printf("  %s\n", winner ? winner->config : "no winner");
}

static hone_status list_series(const db_series *series, const db_record *records, size_t count,
                               void *context) {
    db_listing *list = context;
    if (!db_filter_passes(&list->filter, series)) {
        return HONE_OK;
    }
    list->count++;
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        failures += records[i].outcome != HONE_OUTCOME_OK;
    }
    const db_record *winner = db_winner(records, count);
    char summary[PORTFOLIO_SUMMARY_BYTES];
    const db_record summarised = {.config = summary};
    if (winner && series_is_portfolio(series)) {
        portfolio_record_summarise(winner, summary);
        winner = &summarised;
    }
    device_keys keys;
    device_keys_make(&series->device, &keys);
    if (!list->rows) {
        print_series(series, device_keys_level(&keys), count, failures, winner);
        return HONE_OK;
    }
    return add_row(
        list, series,
        json_pack("{sssososbsbsIsIsoso}", "level", match_name(device_keys_level(&keys)), "driver",
                  json_string_lenient(series->device.driver), "fingerprint",
                  json_string_lenient(series->fingerprint), "checked", *series->check != 0,
                  "cold_cache", series->cold_cache, "records", (json_int_t)count, "failures",
                  (json_int_t)failures, "params",
                  cli_db_json_params(winner ? winner->config : NULL), "time_ms",
                  record_is_timed(winner) ? json_real(record_time_ms(winner)) : json_null()));
}

static hone_status list_wanted(const db_wanted *wanted, void *context) {
    db_listing *list = context;
    const db_series series = {wanted->kernel, wanted->variant, "",
                              wanted->size,   wanted->device,  .check = ""};
    if (!db_filter_passes(&list->filter, &series)) {
        return HONE_OK;
    }
    list->count++;
    if (list->rows) {
        return add_row(list, &series,
                       json_pack("{so}", "problem", json_string_lenient(wanted->problem)));
    }
    cli_db_print_subject(wanted->kernel, wanted->variant, &wanted->size);
    printf("  %s (%s)  %s\n", wanted->device.name, wanted->device.backend, wanted->problem);
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    db_listing list = {0};
    TRY(cli_db_filter(arguments, &list.filter));
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    const bool json = cli_flag(arguments, "json");
    list.rows = json ? json_array() : NULL;
    hone_status status = json && !list.rows ? FAIL_MEMORY() : HONE_OK;
    if (status == HONE_OK) {
        status = cli_flag(arguments, "wanted")
                     ? db_visit_wanted(db, list_wanted, &list)
                     : db_visit_all(db, list.filter.kernel, list_series, &list);
    }
    if (status == HONE_OK && json) {
        status = cli_print_json(json_incref(list.rows));
    } else if (status == HONE_OK && list.count == 0) {
        fprintf(stderr, "hone: nothing to list in %s\n", db_path(db));
    }
    json_decref(list.rows);
    hone_db_release(db);
    return status;
}

static const cli_option options[] = {
    CLI_DB_FILTER,
    {"wanted", NULL, "list the sizes that lookups have recorded instead"},
    CLI_DB,
    CLI_JSON,
    {0}};

const cli_command db_command_list = {
    .name = "list",
    .operands = "",
    .summary = "Lists what was measured where, with each winner.",
    .options = options,
    .run = run,
};
