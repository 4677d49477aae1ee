/* The JSON that CLBlast's tuners write. */
#include "formats/readers.h"

#include "base/array.h"
#include "formats/clblast_xdot.h"
#include "formats/json_results_shared.h"

#include <string.h>

typedef struct clblast_tuner_file {
    importer *in;
    result_row common;
    text kernel, precision, config;
    arena pool;
    size_t untimed;
} clblast_tuner_file;

bool clblast_tuner_recognise(const json_stream *file) {
    return file->list && *file->list == '[' && json_object_get(file->head, "kernel_family");
}

/* The headers call the family xgemm_direct_2 XgemmDirect. */
static void name_kernel(const char *family, text *kernel) {
    while (*family) {
        const size_t length = strcspn(family, "_");
        if (strspn(family, "0123456789") < length) {
            const char initial = (char)(*family >= 'a' && *family <= 'z' ? *family - 32 : *family);
            text_append_bytes(kernel, &initial, 1);
            text_append_bytes(kernel, family + 1, length - 1);
        }
        family += length + (family[length] != '\0');
    }
}

static shape read_size(const json_t *head) {
    static const char *const extents[] = {
        "arg_m",     "arg_n",        "arg_k",        "arg_channels",    "arg_height",
        "arg_width", "arg_kernel_h", "arg_kernel_w", "arg_num_kernels", "arg_batch_count"};
    shape size = {0};
    for (size_t i = 0; i < COUNT_OF(extents) && size.rank < SHAPE_MAX_RANK; i++) {
        const shape one = result_size(json_object_get(head, extents[i]));
        if (one.rank == 1) {
            size.extent[size.rank++] = one.extent[0];
        }
    }
    return size;
}

/* Without the spaces that drivers pad names with. NULL without memory. */
static const char *read_name(clblast_tuner_file *from, const json_t *head, const char *name,
                             const char *older_name) {
    const char *string = result_string(head, json_object_get(head, name) ? name : older_name);
    string += strspn(string, " ");
    size_t length = strlen(string);
    while (length > 0 && string[length - 1] == ' ') {
        length--;
    }
    return arena_substring(&from->pool, string, length);
}

static hone_status read_device(clblast_tuner_file *from, const json_t *head,
                               device_identity *device) {
    const char *whole_name = read_name(from, head, "device", "");
    device->name = read_name(from, head, "clblast_device_name", "device");
    device->vendor = read_name(from, head, "clblast_device_vendor", "device_vendor");
    device->type = read_name(from, head, "clblast_device_type", "device_type");
    device->architecture = read_name(from, head, "clblast_device_architecture", "");
    REQUIRE_MEMORY(whole_name && device->name && device->vendor && device->type &&
                   device->architecture);
    /* CLBlast drops a part of PoCL's prefix, and the rest is not known as one without it. */
    if (strncmp(whole_name, "pthread-", strlen("pthread-")) == 0) {
        device->name = whole_name;
    }
    return HONE_OK;
}

static hone_status read_result(json_t *item, void *context) {
    clblast_tuner_file *from = context;
    result_row result = from->common;
    json_t *settings = json_object_get(item, "parameters");
    double time = 0;
    if (!json_is_object(settings) || !result_number(json_object_get(item, "time"), &time)) {
        return FAIL(HONE_ERROR_INPUT, "a result needs \"parameters\" and a number as its \"time\"");
    }
    TRY(figure_validate("time", time));
    if (time == 0) {
        from->untimed++;
        return HONE_OK;
    }
    text_clear(&from->config);
    const char *name = NULL;
    json_t *setting = NULL;
    json_object_foreach(settings, name, setting) {
        if (strcmp(name, "PRECISION") != 0) {
            result_parameter(&from->config, name, setting);
        }
    }
    TRY(text_status(&from->config));
    result.record.config = text_string(&from->config);
    result.record.measured.time_ms.median = time;
    return xdot_is_half(&result) ? xdot_hold(from->in, result) : importer_add(from->in, result);
}

static hone_status read_file(clblast_tuner_file *from, const json_stream *file) {
    db_series *series = &from->common.series;
    const json_t *precision = json_object_get(file->head, "precision");
    if (json_is_integer(precision)) {
        text_format(&from->precision, "%" JSON_INTEGER_FORMAT, json_integer_value(precision));
    }
    text_append(&from->precision, result_string(file->head, "precision"));
    name_kernel(result_string(file->head, "kernel_family"), &from->kernel);
    TRY(text_status(&from->precision));
    TRY(text_status(&from->kernel));
    series->kernel = text_string(&from->kernel);
    series->variant = text_string(&from->precision);
    series->size = read_size(file->head);
    TRY(read_device(from, file->head, &series->device));
    return json_stream_each(file, NULL, read_result, from);
}

hone_status clblast_tuner_read(importer *in, const json_stream *file) {
    clblast_tuner_file from = {.in = in, .common = result_row_blank()};
    const hone_status status = read_file(&from, file);
    importer_note_zero_times(in, from.untimed);
    text_free(&from.kernel);
    text_free(&from.precision);
    text_free(&from.config);
    arena_free(&from.pool);
    return status;
}
