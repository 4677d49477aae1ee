#include "cli/db.h"

#include <stdio.h>

static hone_status run(const cli_arguments *arguments) {
    db_filter filter;
    TRY(cli_db_filter(arguments, &filter));
    const bool stale = cli_flag(arguments, "stale");
    const bool dry_run = cli_flag(arguments, "dry-run");
    if (!filter.kernel && !filter.device && !filter.architecture && !stale) {
        return FAIL(HONE_ERROR_ARGUMENT, "say what to remove: --device, --kernel or --stale");
    }
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    db_prune_counts counts;
    hone_status status = db_prune(db, &filter, stale, dry_run, &counts);
    if (status == HONE_OK && cli_flag(arguments, "json")) {
        status = cli_print_json(json_pack("{sIsIsb}", "removed", (json_int_t)counts.records,
                                          "series", (json_int_t)counts.series, "dry_run", dry_run));
    } else if (status == HONE_OK && counts.series == 0) {
        printf("%s: nothing matches; `hone db list` shows what it holds\n", db_path(db));
    } else if (status == HONE_OK) {
        printf("%s: %s %zu record%s of %zu series\n", db_path(db),
               dry_run ? "would remove" : "removed", counts.records, counts.records == 1 ? "" : "s",
               counts.series);
    }
    hone_db_release(db);
    return status;
}

static const cli_option options[] = {
    CLI_DB_FILTER,
    {"stale", NULL, "only results of an older source or driver; imports stay"},
    {"dry-run", NULL, "count, but remove nothing"},
    CLI_DB,
    CLI_JSON,
    {0}};

const cli_command db_command_prune = {
    .name = "prune",
    .operands = "",
    .summary =
        "Removes results; the defaults follow.\nIt removes what meets all the options given.",
    .options = options,
    .run = run,
};
