/* `hone db salvage`: adds what can be read in a damaged database. */
#include "cli/db_shared.h"

#include "base/log.h"
#include "cli/output_file.h"
#include "db/salvage.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static hone_status check_operand(const cli_arguments *arguments, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    if (!S_ISREG(facts.st_mode)) {
        return FAIL(HONE_ERROR_INPUT, "%s is not a file, so not a Hone database", path);
    }
    hone_db *db = NULL;
    TRY(db_open_unchecked(cli_text(arguments, "db"), &db));
    const bool same = cli_same_file(path, db_path(db));
    hone_db_release(db);
    return same ? FAIL(HONE_ERROR_ARGUMENT,
                       "%s cannot be salvaged into itself; rename it first, or name a new file "
                       "with --db",
                       path)
                : HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    const char *path = arguments->operands[0];
    TRY(check_operand(arguments, path));
    db_import *import = NULL;
    TRY(db_import_create(&import));
    db_salvage_counts counts;
    hone_status status = db_salvage(path, import, &counts);
    if (status == HONE_OK && counts.damaged_pages + counts.unusable > 0) {
        log_warning("%s: %zu records recovered, and others may be lost; damaged pages: %zu, "
                    "records read but unusable: %zu",
                    path, counts.recovered, counts.damaged_pages, counts.unusable);
    }
    status = status == HONE_OK ? cli_db_commit(arguments, import) : status;
    db_import_release(import);
    return status;
}

static const cli_option options[] = {CLI_DB, CLI_JSON, {0}};

const cli_command db_command_salvage = {
    .name = "salvage",
    .operands = "DAMAGED",
    .summary = "Adds the results that can still be read in a damaged database.\n"
               "The damaged file is left as it is.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
