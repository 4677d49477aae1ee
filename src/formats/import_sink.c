#include "formats/import_sink.h"

#include "base/log.h"

#include <jansson.h>
#include <string.h>

/* The first of result_row_fields: kernel, variant and size, and then the device. */
enum {
    SUBJECT_FIELDS = 3,
    SUPPLIED_FIELDS = 7
};

static bool is_default(const result_row *result) {
    const char *name = result->series.device.name;
    return record_is_untimed_winner(&result->record) && (!*name || strcmp(name, "default") == 0);
}

static hone_status supply(importer *in, size_t index, result_row *result) {
    const result_row_field *field = &result_row_fields[index];
    char buffers[2][ROW_TEXT_BYTES];
    const char *supplied = result_row_get(&in->supplied, field, buffers[0]);
    const char *own = *supplied ? result_row_get(result, field, buffers[1]) : "";
    /* What Hone measured itself is complete, also where a field is empty. */
    if (*supplied && !*own && !*result->series.fingerprint) {
        return result_row_set(result, field, supplied);
    }
    if (strcasecmp(own, supplied) != 0 && !(in->overruled >> index & 1U)) {
        in->overruled |= 1U << index;
        log_warning("%s names its own %s, \"%s\", so \"%s\" is not used for it", in->path,
                    field->name, own, supplied);
    }
    return HONE_OK;
}

hone_status importer_complete(importer *in, result_row *result) {
    record_unpack(&result->record);
    const bool for_no_device = is_default(result);
    for (size_t i = 0; i < (for_no_device ? SUBJECT_FIELDS : SUPPLIED_FIELDS); i++) {
        TRY(supply(in, i, result));
    }
    const bool kernel = *result->series.kernel;
    const bool device = for_no_device || *result->series.device.name;
    if (!kernel && !device) {
        return FAIL(HONE_ERROR_INPUT,
                    "no kernel or device is named; give --kernel and --device-name");
    }
    if (!kernel || !device) {
        return FAIL(HONE_ERROR_INPUT, "no %s is named; give %s", kernel ? "device" : "kernel",
                    kernel ? "--device-name" : "--kernel");
    }
    return HONE_OK;
}

hone_status importer_add(importer *in, result_row result) {
    TRY(importer_complete(in, &result));
    in->records++;
    return db_import_add(&result.series, &result.record, in->import);
}

void importer_note_zero_times(const importer *in, size_t count) {
    if (count > 0) {
        log_warning("%s: leaving out %zu result%s with a time of 0", in->path, count,
                    count == 1 ? "" : "s");
    }
}

static void append_escaped(text *config, const char *string) {
    while (*string) {
        const size_t plain = strcspn(string, ",=% \t");
        text_append_bytes(config, string, plain);
        string += plain;
        if (*string) {
            text_format(config, "%%%02X", (unsigned)*string++);
        }
    }
}

void params_append(text *config, const char *name, const char *value) {
    text_append(config, config->length > 0 ? "," : "");
    append_escaped(config, name);
    text_append(config, "=");
    append_escaped(config, value);
}

bool string_is_utf8(const char *string) {
    while (*string && (unsigned char)*string < 128) {
        string++;
    }
    json_t *checked = *string ? json_string(string) : json_null();
    const bool valid = checked != NULL;
    json_decref(checked);
    return valid;
}
