/* `hone db import`: adds results from files. */
#include "cli/db_shared.h"

#include "base/array.h"
#include "base/log.h"
#include "formats/import.h"

#include <string.h>

static hone_status read_supplied(const cli_arguments *arguments, result_row *supplied) {
    static const char *const flags[] = {"kernel", "variant", "size",        "device-name",
                                        "vendor", "type",    "architecture"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *given = cli_text(arguments, flags[i]);
        const char *field = strcmp(flags[i], "device-name") == 0 ? "device" : flags[i];
        if (given) {
            TRY(result_row_set(supplied, result_row_field_named(field), given));
        }
    }
    return HONE_OK;
}

static hone_status import_all(const cli_arguments *arguments, importer *in) {
    TRY(read_supplied(arguments, &in->supplied));
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        const hone_status status = import_path(in, strcmp(path, "-") == 0 ? "/dev/stdin" : path);
        if (status != HONE_OK) {
            return FAIL(status, "%s%s", hone_error_message(),
                        in->records > 0 ? "; nothing was imported" : "");
        }
    }
    if (in->records == 0) {
        log_warning("there are no results to import");
    }
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    const hone_status status = import_finish(in, db);
    hone_db_release(db);
    return status == HONE_OK ? cli_db_commit(arguments, in->import) : status;
}

static hone_status run(const cli_arguments *arguments) {
    importer in;
    hone_status status = import_open(&in);
    status = status == HONE_OK ? import_all(arguments, &in) : status;
    import_close(&in);
    return status;
}

static const cli_option options[] = {
    {"replace", NULL, "remove a device's older results for the same kernel and size"},
    {"kernel", "NAME", "the kernel, where a file names none"},
    {"variant", "NAME", "likewise the variant, such as a precision"},
    {"size", "AxBxC", "likewise the problem size"},
    {"device-name", "NAME", "likewise the device, as its driver spells it"},
    {"vendor", "NAME", "its vendor (default: from its name)"},
    {"type", "TYPE", "gpu (the default), cpu or accelerator"},
    {"architecture", "NAME", "its architecture, such as SM9.0 or gfx90a"},
    CLI_DB,
    CLI_JSON,
    {0}};

const cli_command db_command_import = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Adds the results in files or folders: all of them, or if one is bad none.\n"
               "It reads Hone's text, CSV, T4, Kernel Tuner's caches, KTT's JSON, and CLBlast's\n"
               "database headers and tuner JSON, also gzipped. A FILE of - is the standard input.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .run = run,
};
