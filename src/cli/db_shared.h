/* What the subcommands of `hone db` share. */
#ifndef CLI_DB_SHARED_H
#define CLI_DB_SHARED_H

#include "cli/cli.h"
#include "db/bulk.h"
#include "db/prune.h"
#include "formats/open_as_db.h"

extern const cli_command db_command_list, db_command_merge, db_command_prune, db_command_diff;
extern const cli_command db_command_import, db_command_export, db_command_salvage;

#define CLI_DB_FILTER                                                                              \
    {"kernel", "NAME", "only this kernel"}, {"variant", "NAME", "only this variant"},              \
        {"device", "NAME", "only this device: its name, or an id from `hone devices`"}, {          \
        "architecture", "NAME", "only this architecture"                                           \
    }

hone_status cli_db_filter(const cli_arguments *arguments, db_filter *filter);

/* Commits to --db, heeding --replace, and prints the counts. */
hone_status cli_db_commit(const cli_arguments *arguments, db_import *import);

/* {"kernel", "variant", "size", "device", "vendor", "type", "architecture", "backend"}. */
json_t *cli_db_json_subject(const char *kernel, const char *variant, const shape *size,
                            const device_identity *device);

/* cli_json_params of a configuration's text, or null for NULL. */
json_t *cli_db_json_params(const char *config);

/* "KERNEL/VARIANT SIZE", without what is empty. */
void cli_db_print_subject(const char *kernel, const char *variant, const shape *size);

#endif
