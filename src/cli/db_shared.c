#include "cli/db_shared.h"

#include <stdio.h>
#include <string.h>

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
    for (size_t i = 0; id && backend_at(i); i++) {
        const size_t length = strlen(backend_at(i)->name);
        if (strncmp(id, backend_at(i)->name, length) == 0 && id[length] == ':') {
            const hone_device *device = NULL;
            TRY(hone_device_find(id, &device));
            filter->device = hone_device_name(device);
        }
    }
    return HONE_OK;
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
    return json_pack("{sososssososososo}", "kernel", json_string_lenient(kernel), "variant",
                     json_string_lenient(variant), "size", spelling, "device",
                     json_string_lenient(device->name), "vendor",
                     json_string_lenient(device->vendor), "type", json_string_lenient(device->type),
                     "architecture", json_string_lenient(device->architecture), "backend",
                     json_string_lenient(device->backend));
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
