/* `hone db`: the table of its subcommands. */
#include "cli/db_shared.h"

static const cli_command *const subcommands[] = {
    &db_command_import, &db_command_export, &db_command_list,    &db_command_merge,
    &db_command_prune,  &db_command_diff,   &db_command_salvage, NULL};

const cli_command command_db = {
    .name = "db",
    .operands = "COMMAND",
    .summary = "Looks after the database of results.",
    .subcommands = subcommands,
};
