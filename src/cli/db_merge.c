/* `hone db merge`: adds the results of other databases. */
#include "cli/db_shared.h"

static hone_status add_database(const char *path, db_import *import) {
    hone_db *source = NULL;
    TRY(open_as_db(path, &source));
    const hone_status status = db_import_database(import, source);
    hone_db_release(source);
    return status;
}

static hone_status run(const cli_arguments *arguments) {
    db_import *import = NULL;
    hone_status status = db_import_create(&import);
    for (size_t i = 0; status == HONE_OK && i < arguments->operand_count; i++) {
        status = add_database(arguments->operands[i], import);
    }
    status = status == HONE_OK ? cli_db_commit(arguments, import) : status;
    db_import_release(import);
    return status;
}

static const cli_option options[] = {CLI_DB, CLI_JSON, {0}};

const cli_command db_command_merge = {
    .name = "merge",
    .operands = "DB...",
    .summary = "Adds the results of other databases.\n"
               "Neither their order nor merging one again makes a difference.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .run = run,
};
