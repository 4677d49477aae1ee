#include "cli/db.h"

#include "db/tunings.h"
#include "formats/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const cli_command *const subcommands[] = {
    &db_command_import, &db_command_export, &db_command_list,    &db_command_merge,
    &db_command_prune,  &db_command_diff,   &db_command_salvage, NULL};

const cli_command command_db = {
    .name = "db",
    .operands = "COMMAND",
    .summary = "Looks after the database of results.",
    .subcommands = subcommands,
};

static bool is_blank(const char *name) {
    return name[strspn(name, " \t")] == '\0';
}

hone_status cli_db_filter(const cli_arguments *arguments, db_filter *filter) {
    *filter = (db_filter){cli_text(arguments, "kernel"), cli_text(arguments, "variant"),
                          cli_text(arguments, "device"),
                          .architecture = cli_text(arguments, "architecture")};
    const char *id = filter->device;
    /* A blank name, as from an unset variable, would match every result whose own is unknown. */
    if (filter->architecture && is_blank(filter->architecture)) {
        return FAIL(HONE_ERROR_ARGUMENT, "--architecture needs a name");
    }
    if (id && is_blank(id)) {
        return FAIL(HONE_ERROR_ARGUMENT, "--device needs a name");
    }
    if (id && (strncmp(id, "opencl:", strlen("opencl:")) == 0 ||
               strncmp(id, "cuda:", strlen("cuda:")) == 0)) {
        const hone_device *device = NULL;
        TRY(hone_device_find(id, &device));
        filter->device = hone_device_name(device);
    }
    return HONE_OK;
}

static bool starts_as_text(const char *path) {
    char start[64];
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    const size_t bytes = fread(start, 1, sizeof start, file);
    fclose(file);
    return tunings_recognise(start, bytes);
}

static hone_status import_into(const char *path, hone_db *db) {
    importer in;
    db_import_counts counts;
    hone_status status = import_open(&in);
    status = status == HONE_OK ? import_path(&in, path) : status;
    status = status == HONE_OK ? import_finish(&in, db) : status;
    status = status == HONE_OK ? db_import_commit(in.import, db, false, &counts) : status;
    import_close(&in);
    return status;
}

hone_status cli_db_open_operand(const char *path, hone_db **db) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    /* A database is a plain file, so a folder or a pipe can only be results to import. */
    if (S_ISREG(facts.st_mode) && !starts_as_text(path)) {
        return hone_db_open(path, db);
    }
    TRY(db_open_in_memory(db));
    const hone_status status = import_into(path, *db);
    if (status != HONE_OK) {
        hone_db_release(*db);
        *db = NULL;
    }
    return status;
}

hone_status cli_db_commit(const cli_arguments *arguments, db_import *import) {
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    db_import_counts counts;
    hone_status status = db_import_commit(import, db, cli_flag(arguments, "replace"), &counts);
    if (status == HONE_OK && cli_flag(arguments, "json")) {
        status = cli_print_json(json_pack(
            "{sIsIsIsI}", "added", (json_int_t)counts.added, "updated", (json_int_t)counts.updated,
            "unchanged", (json_int_t)counts.unchanged, "removed", (json_int_t)counts.removed));
    } else if (status == HONE_OK) {
        printf("%s: %zu added, %zu updated, %zu unchanged, %zu removed\n", db_path(db),
               counts.added, counts.updated, counts.unchanged, counts.removed);
    }
    hone_db_release(db);
    return status;
}

json_t *cli_db_json_subject(const char *kernel, const char *variant, const shape *size,
                            const device_identity *device) {
    char spelling[SHAPE_TEXT_BYTES];
    shape_format(size, spelling);
    return json_pack("{sososssososososo}", "kernel", cli_json_string(kernel), "variant",
                     cli_json_string(variant), "size", spelling, "device",
                     cli_json_string(device->name), "vendor", cli_json_string(device->vendor),
                     "type", cli_json_string(device->type), "architecture",
                     cli_json_string(device->architecture), "backend",
                     cli_json_string(device->backend));
}

json_t *cli_db_json_params(const char *config) {
    if (!config) {
        return json_null();
    }
    hone_config *parsed = NULL;
    json_t *params = hone_config_parse(config, &parsed) == HONE_OK ? cli_json_params(parsed) : NULL;
    hone_config_release(parsed);
    return params;
}

void cli_db_print_subject(const char *kernel, const char *variant, const shape *size) {
    char spelling[SHAPE_TEXT_BYTES];
    shape_format(size, spelling);
    printf("%s%s%s%s%s", kernel, *variant ? "/" : "", variant, *spelling ? " " : "", spelling);
}
