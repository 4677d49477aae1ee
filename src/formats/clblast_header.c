/* The C++ headers of CLBlast's database. An entry is one of
 *
 *   {"Xdot", kSingle, {{kDeviceTypeGPU, "AMD", {{"Tahiti", {{"WGS1", 128}, {"WGS2", 32}}}}}}}
 *   {"Xdot", kSingle, {"WGS1", "WGS2"},
 *    {{kDeviceTypeGPU, "AMD", {{"Fiji", {{Name{"R9 Fury"}, Params{128, 32, 0, 0}}}}}}}}
 */
#include "formats/readers.h"

#include "base/number.h"
#include "formats/cpp_initializer.h"

#include <string.h>

static const char ROW_TYPE[] = "DatabaseEntry";

typedef struct clblast_constant {
    const char *name, *meaning;
} clblast_constant;

static const clblast_constant precisions[] = {{"kHalf", "16"},
                                              {"kSingle", "32"},
                                              {"kDouble", "64"},
                                              {"kComplexSingle", "3232"},
                                              {"kComplexDouble", "6464"},
                                              {"kAny", ""},
                                              {0}};
static const clblast_constant types[] = {{"kDeviceTypeGPU", "GPU"},
                                         {"kDeviceTypeCPU", "CPU"},
                                         {"kDeviceTypeAccelerator", "accelerator"},
                                         {"kDeviceTypeAll", "default"},
                                         {0}};
static const clblast_constant defaults[] = {
    {"kDeviceNameDefault", "default"}, {"kDeviceVendorAll", "default"}, {0}};

typedef struct clblast_header {
    importer *in;
    result_row row;
    const initializer *parameter_names; /* NULL where each value has its name beside it */
    text config;
    arena pool;
} clblast_header;

bool clblast_header_recognise(const char *content) {
    static const char *const openings[] = {"//",        "/*",    "#include", "#pragma", "#if",
                                           "namespace", "const", "extern",   ROW_TYPE,  NULL};
    const char *start = content + strspn(content, " \t\n");
    const char *const *opening = openings;
    while (*opening && strncmp(start, *opening, strlen(*opening)) != 0) {
        opening++;
    }
    return *opening && (strstr(start, ROW_TYPE) || strstr(start, "#include \"database/kernels/"));
}

static hone_status refuse(const clblast_header *from, const initializer *item, const char *wanted) {
    from->in->line = item->line;
    return FAIL(HONE_ERROR_INPUT, "expected %s%s%.60s", wanted, *item->spelling ? ", not " : "",
                item->spelling);
}

/* A count of 0 is any. */
static hone_status need_list(const clblast_header *from, const initializer *item, size_t count,
                             const char *wanted) {
    return item->kind == INITIALIZER_LIST && (count == 0 || item->count == count)
               ? HONE_OK
               : refuse(from, item, wanted);
}

/* A string without its padding, or one of the constants. */
static hone_status read_name(clblast_header *from, const initializer *item,
                             const clblast_constant *constants, const char *wanted,
                             const char **name) {
    item = item->count == 1 ? item->first : item;
    for (; item->kind == INITIALIZER_WORD && constants->name; constants++) {
        if (strcmp(constants->name, item->spelling) == 0) {
            *name = constants->meaning;
            return HONE_OK;
        }
    }
    if (item->kind != INITIALIZER_STRING) {
        return refuse(from, item, wanted);
    }
    const char *start = item->spelling + strspn(item->spelling, " ");
    size_t length = strlen(start);
    while (length > 0 && start[length - 1] == ' ') {
        length--;
    }
    *name = arena_substring(&from->pool, start, length);
    return *name ? HONE_OK : FAIL_MEMORY();
}

/* Without a name the value is padding. */
static hone_status read_setting(clblast_header *from, const initializer *name,
                                const initializer *value) {
    int64_t integer = 0;
    if (name && name->kind != INITIALIZER_STRING) {
        return refuse(from, name, "the name of a parameter");
    }
    if (value->kind != INITIALIZER_WORD || !number_parse_integer(value->spelling, &integer)) {
        return refuse(from, value, "a whole number");
    }
    if (!name) {
        return integer == 0 ? HONE_OK : refuse(from, value, "0 after the last parameter");
    }
    params_append(&from->config, name->spelling, value->spelling);
    return HONE_OK;
}

static hone_status read_settings(clblast_header *from, const initializer *settings) {
    const initializer *names = from->parameter_names;
    TRY(need_list(from, settings, 0, "a list of parameters"));
    if (settings->count == 0 || (names && settings->count < names->count)) {
        return refuse(from, settings, "a value for each parameter");
    }
    text_clear(&from->config);
    const initializer *name = names ? names->first : NULL;
    for (const initializer *item = settings->first; item; item = item->next) {
        if (names) {
            TRY(read_setting(from, name, item));
            name = name ? name->next : NULL;
        } else {
            TRY(need_list(from, item, 2, "{\"NAME\", value}"));
            TRY(read_setting(from, item->first, item->first->next));
        }
    }
    return text_status(&from->config);
}

static hone_status read_device(clblast_header *from, const initializer *device) {
    TRY(need_list(from, device, 2, "{device, parameters}"));
    TRY(read_name(from, device->first, defaults, "a device's name", &from->row.series.device.name));
    TRY(read_settings(from, device->first->next));
    from->row.record.config = text_string(&from->config);
    from->in->line = device->line;
    return importer_add(from->in, from->row);
}

/* For a while in 2017, values were by position but there were no architectures yet. */
static hone_status read_architecture(clblast_header *from, const initializer *group) {
    TRY(need_list(from, group, 2, "a name and a list in braces"));
    const initializer *devices = group->first->next;
    from->row.series.device.architecture = "";
    if (!from->parameter_names || devices->kind != INITIALIZER_LIST ||
        (devices->first && devices->first->kind != INITIALIZER_LIST)) {
        return read_device(from, group);
    }
    TRY(read_name(from, group->first, defaults, "an architecture's name",
                  &from->row.series.device.architecture));
    for (const initializer *device = devices->first; device; device = device->next) {
        TRY(read_device(from, device));
    }
    return HONE_OK;
}

static hone_status read_vendor(clblast_header *from, const initializer *vendor) {
    device_identity *device = &from->row.series.device;
    TRY(need_list(from, vendor, 3, "{type, vendor, devices}"));
    TRY(read_name(from, vendor->first, types, "a type such as kDeviceTypeGPU", &device->type));
    TRY(read_name(from, vendor->first->next, defaults, "a vendor's name", &device->vendor));
    const initializer *groups = vendor->first->next->next;
    TRY(need_list(from, groups, 0, "a list of devices"));
    for (const initializer *group = groups->first; group; group = group->next) {
        TRY(read_architecture(from, group));
    }
    return HONE_OK;
}

static hone_status read_entry(const initializer *tree, void *context) {
    clblast_header *from = context;
    db_series *series = &from->row.series;
    arena_free(&from->pool);
    TRY(need_list(from, tree, tree->count == 4 ? 4 : 3, "{kernel, precision, vendors}"));
    const initializer *precision = tree->first->next;
    TRY(read_name(from, tree->first, &(clblast_constant){0}, "a kernel's name", &series->kernel));
    TRY(read_name(from, precision, precisions, "a precision such as kSingle", &series->variant));
    const initializer *vendors = precision->next;
    from->parameter_names = NULL;
    if (vendors->next) {
        TRY(need_list(from, vendors, 0, "the names of the parameters"));
        from->parameter_names = vendors;
        vendors = vendors->next;
    }
    TRY(need_list(from, vendors, 0, "a list of vendors"));
    for (const initializer *vendor = vendors->first; vendor; vendor = vendor->next) {
        TRY(read_vendor(from, vendor));
    }
    return HONE_OK;
}

hone_status clblast_header_read(importer *in, const char *content) {
    clblast_header from = {.in = in, .row = result_row_blank()};
    const hone_status status = initializer_each(content, ROW_TYPE, &in->line, read_entry, &from);
    text_free(&from.config);
    arena_free(&from.pool);
    return status;
}
