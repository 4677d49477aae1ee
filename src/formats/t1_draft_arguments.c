/* A draft's arguments. Their types are the compiler's; their sizes and values are guesses. */
#include "formats/t1_draft.h"

#include "base/array.h"

#include <stdio.h>

const char *const draft_size_names[3] = {"nx", "ny", "nz"};

hone_status draft_note(string_set *notes, const char *start, text *list, const char *end) {
    hone_status status = text_status(list);
    if (status == HONE_OK && list->length > 0) {
        char *note = string_format("%s%s%s", start, text_string(list), end);
        status = note ? string_set_add(notes, note, NULL) : FAIL_MEMORY();
        free(note);
    }
    text_free(list);
    return status;
}

static void set_string(json_t *object, const char *key, const char *string) {
    json_object_set_new(object, key, json_string_lenient(string));
}

static void set_integer(json_t *object, const char *key, size_t integer) {
    json_object_set_new(object, key, json_integer((json_int_t)integer));
}

/* For the reader's sake. */
static json_t *with_fields_last(json_t *entry) {
    json_t *fields = json_incref(json_object_get(entry, "Fields"));
    json_object_del(entry, "Fields");
    json_object_set_new(entry, "Fields", fields);
    return entry;
}

/* T1 names vectors of reals only, and none of three. */
static bool has_t1_name(element_type number) {
    return number.lanes == 1 || (number.kind == ELEMENT_REAL && number.lanes % 2 == 0);
}

static json_t *describe_field(const kernel_field *field, size_t index) {
    json_t *entry = json_object();
    kernel_type type = field->type;
    size_t count = field->count;
    if (type.kind == TYPE_NUMBER && !has_t1_name(type.number) &&
        (count == 1 || type.bytes == type.number.bytes * type.number.lanes)) {
        count *= type.number.lanes;
        type.number.lanes = 1;
    }
    json_object_set_new(entry, "Name",
                        *field->name ? json_string_lenient(field->name)
                                     : json_sprintf("field%zu", index));
    t1_describe_type(entry, &type);
    if (count > 1) {
        set_integer(entry, "Count", count);
    }
    set_integer(entry, "Offset", field->offset);
    return with_fields_last(entry);
}

void t1_describe_type(json_t *argument, const kernel_type *type) {
    const element_type number = type->number;
    if (type->kind == TYPE_NUMBER && has_t1_name(number)) {
        json_object_set_new(argument, "Type",
                            number.lanes > 1
                                ? json_sprintf("%s%zu", element_name(number), number.lanes)
                                : json_string(element_name(number)));
        return;
    }
    set_string(argument, "Type", "custom");
    set_integer(argument, "TypeSize", type->bytes);
    json_t *fields = json_array();
    if (type->kind == TYPE_NUMBER) {
        json_array_append_new(fields, describe_field(&(kernel_field){"s", 0, 1, *type}, 0));
    }
    for (size_t i = 0; i < type->field_count; i++) {
        json_array_append_new(fields, describe_field(&type->fields[i], i));
    }
    if (type->kind != TYPE_BYTES) {
        json_object_set(argument, "Fields", fields);
    }
    json_decref(fields);
}

static const char *guess_integer(const char *name, size_t dimensions) {
    static const char *const heights[] = {"ny", "h", "height", "rows"};
    static const char *const depths[] = {"nz", "d", "depth"};
    if (strcasestr(name, "offset")) {
        return NULL;
    }
    const bool deep = string_index(name, depths, COUNT_OF(depths)) < COUNT_OF(depths);
    const bool high = string_index(name, heights, COUNT_OF(heights)) < COUNT_OF(heights);
    return draft_size_names[deep && dimensions > 2 ? 2 : high && dimensions > 1];
}

/* T1's schema does not reach into Fields, so there a FillValue may be an expression. */
static void guess_value(json_t *entry, const char *size_key, const draft_sizes *sizes) {
    const json_t *fields = json_object_get(entry, "Fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        guess_value(json_array_get(fields, i), "FillValue", sizes);
    }
    const char *type = json_string_value(json_object_get(entry, "Type"));
    const char *name = json_string_value(json_object_get(entry, "Name"));
    element_type number = {0};
    if (fields || !type) {
        return;
    }
    if (strcmp(type, "custom") == 0 || element_parse(type, &number) != HONE_OK) {
        set_integer(entry, "FillValue", 0);
    } else if (number.kind == ELEMENT_REAL) {
        json_object_set_new(entry, "FillValue", json_real(1.5));
    } else {
        const char *size = guess_integer(name ? name : "", sizes->dimensions);
        if (size && number.bytes >= 4) {
            set_string(entry, size_key, size);
        } else {
            set_integer(entry, "FillValue", size != NULL);
        }
    }
}

static void fill_at_random(json_t *entry, const kernel_argument *argument) {
    const kernel_type *type = &argument->type;
    const bool numbers = type->kind == TYPE_NUMBER || type->kind == TYPE_IMAGE;
    const bool whole = type->number.kind == ELEMENT_SIGNED || type->number.kind == ELEMENT_UNSIGNED;
    if (argument->passing != PASS_SYMBOL) {
        set_string(entry, "AccessType",
                   argument->read_only    ? "ReadOnly"
                   : argument->write_only ? "WriteOnly"
                                          : "ReadWrite");
    }
    if (!argument->write_only) {
        set_string(entry, "FillType", "Random");
        set_integer(entry, "FillValue", numbers && whole ? 100 : 1);
    }
}

static void describe_image(json_t *entry, const kernel_argument *argument,
                           const draft_sizes *sizes) {
    const kernel_type *type = &argument->type;
    const size_t axes =
        (size_t)(*type->image_kind - '0') + (strstr(type->image_kind, "ARRAY") != NULL);
    json_t *extents = json_array();
    for (size_t axis = 0; axis < axes && axis < COUNT_OF(draft_size_names); axis++) {
        json_array_append_new(extents,
                              strstr(type->image_kind, "BUFFER") ? json_string(sizes->items)
                              : axis < sizes->dimensions ? json_string(draft_size_names[axis])
                                                         : json_integer(16));
    }
    const char *order = type->depth               ? "DEPTH"
                        : type->number.lanes == 1 ? "R"
                        : type->number.lanes == 2 ? "RG"
                                                  : "RGBA";
    set_string(entry, "Type", element_name(type->number));
    set_string(entry, "MemoryType", "Vector");
    json_object_set_new(
        entry, "Image",
        json_pack("{ss so ss}", "Kind", type->image_kind, "Size", extents, "ChannelOrder", order));
    fill_at_random(entry, argument);
}

static void describe_data(json_t *entry, const kernel_argument *argument,
                          const draft_sizes *sizes) {
    static const char *const memories[] = {[PASS_VALUE] = "Scalar",
                                           [PASS_BUFFER] = "Vector",
                                           [PASS_LOCAL] = "Local",
                                           [PASS_SYMBOL] = "Symbol"};
    const char *elements = argument->passing == PASS_LOCAL ? sizes->group : sizes->items;
    t1_describe_type(entry, &argument->type);
    set_string(entry, "MemoryType", memories[argument->passing]);
    if (argument->passing == PASS_VALUE) {
        guess_value(entry, "FillExpression", sizes);
        return;
    }
    if (argument->passing == PASS_SYMBOL) {
        set_integer(entry, "Size", argument->count);
    } else {
        json_object_set_new(entry, "SizeExpression",
                            argument->count > 1
                                ? json_sprintf("%s * %zu", elements, argument->count)
                                : json_string(elements));
    }
    if (argument->passing != PASS_LOCAL) {
        fill_at_random(entry, argument);
    }
}

static bool holds_bytes(const kernel_type *type) {
    bool found = type->kind == TYPE_BYTES;
    for (size_t i = 0; i < type->field_count; i++) {
        found |= holds_bytes(&type->fields[i].type);
    }
    return found;
}

hone_status t1_draft_arguments(const kernel_facts *facts, const draft_sizes *sizes, json_t *list,
                               string_set *notes) {
    text images = {0};
    text samplers = {0};
    text opaque = {0};
    bool added = true;
    for (size_t i = 0; i < facts->argument_count; i++) {
        const kernel_argument *argument = &facts->arguments[i];
        json_t *entry = json_object();
        text *noted = holds_bytes(&argument->type) ? &opaque : NULL;
        if (*argument->name) {
            set_string(entry, "Name", argument->name);
        }
        if (argument->type.kind == TYPE_IMAGE) {
            describe_image(entry, argument, sizes);
            noted = &images;
        } else if (argument->type.kind == TYPE_SAMPLER) {
            json_object_update_new(entry,
                                   json_pack("{ss ss s{sb ss ss}}", "Type", "custom", "MemoryType",
                                             "Scalar", "Sampler", "Normalized", false, "Addressing",
                                             "CLAMP_TO_EDGE", "Filter", "NEAREST"));
            noted = &samplers;
        } else {
            describe_data(entry, argument, sizes);
        }
        if (noted) {
            text_format(noted, "%s%s", noted->length ? ", " : "", argument->name);
        }
        added &= json_array_append_new(list, with_fields_last(entry)) == 0;
    }
    added &= draft_note(notes, "The size and pixel format of these images are guesses: ", &images,
                        ".") == HONE_OK;
    added &= draft_note(notes, "The settings of these samplers are guesses: ", &samplers, ".") ==
             HONE_OK;
    added &=
        draft_note(notes,
                   "These hold void, a union, a bit field, a pointer or a number that Hone lacks, "
                   "which is filled and compared as bytes: ",
                   &opaque, ".") == HONE_OK;
    return added ? HONE_OK : FAIL_MEMORY();
}
