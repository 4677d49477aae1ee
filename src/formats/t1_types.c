/* Reading an argument's Type, and laying out a struct's Fields as the compiler would. */
#include "formats/t1_reader.h"

#include <stdio.h>

enum {
    MAX_DEPTH = 8
};

typedef struct footprint {
    size_t bytes, alignment;
} footprint;

/* Where the fields that are being read go, and what they inherit. */
typedef struct struct_reader {
    const t1_reader *reader;
    problem_argument *argument;
    size_t depth;
    struct_field field;
    problem_fill fill;
} struct_reader;

static size_t round_up(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

static hone_status read_bytes(const json_field *at, int64_t least, size_t *bytes) {
    int64_t given = (int64_t)*bytes;
    TRY(field_integer(at, least, &given));
    *bytes = (size_t)given;
    return given <= PROBLEM_MAX_STRUCT_BYTES
               ? HONE_OK
               : FAIL_AT(at, "it is past a struct's limit of %d bytes", PROBLEM_MAX_STRUCT_BYTES);
}

static hone_status read_type_name(const t1_reader *reader, const json_field *at,
                                  const char **name) {
    const hone_problem *problem = reader->problem;
    const json_field named = field_member(at, "Type");
    const json_field fields = field_member(at, "Fields");
    TRY(field_required_string(&named, name));
    const size_t constant = string_index(*name, problem->variable_names, problem->constant_count);
    if (constant < problem->constant_count && problem->constants[constant].kind == VALUE_STRING) {
        *name = problem->constants[constant].string;
    }
    return !fields.json || strcmp(*name, "custom") == 0
               ? HONE_OK
               : FAIL_AT(&named, "with Fields it must be custom");
}

/* A number, a vector, or bytes of which nothing is known. */
static hone_status read_numbers(const t1_reader *reader, const json_field *at, const char *name,
                                element_type *type, footprint *room) {
    const json_field named = field_member(at, "Type");
    const json_field size = field_member(at, "TypeSize");
    if (strcmp(name, "custom") == 0) {
        int64_t bytes = 0;
        TRY(field_require(&size));
        TRY(field_integer(&size, 1, &bytes));
        *type = (element_type){ELEMENT_UNSIGNED, 1, (size_t)bytes};
        *room = (footprint){type->lanes, 1};
        return HONE_OK;
    }
    char stem[16];
    const size_t length = strlen(name);
    snprintf(stem, sizeof stem, "%.*s", length > 0 ? (int)length - 1 : 0, name);
    if (length > 0 && name[length - 1] == '3' && element_parse(stem, type) == HONE_OK &&
        type->lanes == 1) {
        type->lanes = 3;
    } else {
        TRY_AT(&named, element_parse(name, type));
    }
    const size_t bytes = type->bytes * (type->lanes == 3 ? 4 : type->lanes);
    *room = (footprint){bytes, bytes};
    if (backend_at(reader->problem->language)->packs_vectors) {
        *room = type->lanes == 3 ? (footprint){3 * type->bytes, type->bytes}
                                 : (footprint){bytes, bytes < 16 ? bytes : 16};
    }
    return HONE_OK;
}

static hone_status read_struct(const struct_reader *outer, const json_field *at, footprint *room);

/* The name, tolerance and fill, each in place of what a struct around the field has. */
static hone_status read_traits(struct_reader *own, const json_field *at) {
    static const char *const fill_keys[] = {"FillType",   "FillValue",  "FillExpression",
                                            "DataSource", "RandomSeed", "Distribution"};
    const json_field name = field_member(at, "Name");
    const json_field limit = field_member(at, "Tolerance");
    const char *word = "";
    TRY(field_required_string(&name, &word));
    const size_t length = strlen(own->field.name);
    snprintf(own->field.name + length, sizeof own->field.name - length, "%s%s", length ? "." : "",
             word);
    TRY(field_real(&limit, &own->field.allowed.limit));
    own->field.has_own_tolerance |= limit.json != NULL;
    if (own->field.allowed.limit < 0) {
        return FAIL_AT(&limit, "a tolerance cannot be negative");
    }
    for (size_t i = 0; i < sizeof fill_keys / sizeof *fill_keys; i++) {
        if (field_member(at, fill_keys[i]).json) {
            own->fill = (problem_fill){0};
            TRY(t1_read_fill(own->reader, at, own->field.type, &own->fill));
            break;
        }
    }
    return own->fill.kind != FILL_FILE ? HONE_OK : FAIL_AT(at, "a file fills whole structs only");
}

static hone_status add_field(const struct_reader *own) {
    struct_field field = own->field;
    field.allowed.method = TOLERANCE_SCALED;
    field.allowed = field.has_own_tolerance ? field.allowed : builder_default_tolerance(field.type);
    return builder_add_field(own->reader->builder, own->argument, &field, &own->fill);
}

/* Adds one item of the field, or all of them if they are numbers without gaps, at offset 0. */
static hone_status read_item(struct_reader *own, const json_field *at, size_t *count,
                             footprint *room) {
    const char *name = "";
    const bool nested = field_member(at, "Fields").json;
    TRY(read_type_name(own->reader, at, &name));
    own->field.type = (element_type){ELEMENT_REAL, 1, 1};
    TRY(nested ? HONE_OK : read_numbers(own->reader, at, name, &own->field.type, room));
    TRY(read_traits(own, at));
    if (nested) {
        return read_struct(own, at, room);
    }
    if (field_bytes(&own->field) == room->bytes && room->bytes <= PROBLEM_MAX_STRUCT_BYTES) {
        own->field.type.lanes *= *count;
        room->bytes *= *count;
        *count = 1;
    }
    TRY_AT(at, add_field(own));
    return HONE_OK;
}

/* `end` is where the field before it ended, and then where this one does. */
static hone_status read_field(struct_reader own, const json_field *at, size_t *end,
                              size_t *alignment) {
    const json_field counted = field_member(at, "Count");
    const json_field placed = field_member(at, "Offset");
    problem_argument *argument = own.argument;
    const size_t first = argument->field_count;
    size_t count = 1;
    footprint room = {1, 1};
    TRY(field_object(at));
    TRY(read_bytes(&counted, 1, &count));
    TRY(read_item(&own, at, &count, &room));
    size_t offset = round_up(*end, room.alignment);
    TRY(read_bytes(&placed, 0, &offset));
    if (room.bytes > (PROBLEM_MAX_STRUCT_BYTES - offset) / count) {
        return FAIL_AT(at, "it ends past a struct's limit of %d bytes", PROBLEM_MAX_STRUCT_BYTES);
    }
    const size_t added = argument->field_count - first;
    for (size_t i = first; i < first + added; i++) {
        argument->fields[i].offset += offset;
    }
    for (size_t i = first; i < first + added * (count - 1); i++) {
        struct_field next = argument->fields[i];
        next.offset += room.bytes;
        TRY_AT(at,
               builder_add_field(own.reader->builder, argument, &next, &argument->field_fills[i]));
    }
    *end = offset + room.bytes * count;
    *alignment = room.alignment > *alignment ? room.alignment : *alignment;
    return HONE_OK;
}

static hone_status read_struct(const struct_reader *outer, const json_field *at, footprint *room) {
    const json_field structs = field_member(&outer->reader->hone, "Structs");
    const json_field size = field_member(at, "TypeSize");
    json_field list = field_member(at, "Fields");
    struct_reader inner = *outer;
    if (++inner.depth > MAX_DEPTH) {
        return FAIL_AT(&list, "structs are nested past the limit of %d", MAX_DEPTH);
    }
    list = json_is_string(list.json) ? field_member(&structs, json_string_value(list.json)) : list;
    size_t count = 0;
    TRY(field_require(&list));
    TRY(field_list(&list, PROBLEM_MAX_FIELDS, &count));
    *room = (footprint){0, 1};
    for (size_t i = 0, end = 0; i < count; i++) {
        const json_field entry = field_item(&list, i);
        TRY(read_field(inner, &entry, &end, &room->alignment));
        room->bytes = end > room->bytes ? end : room->bytes;
    }
    room->bytes = round_up(room->bytes, room->alignment);
    TRY(read_bytes(&size, 1, &room->bytes));
    return count > 0 ? HONE_OK : FAIL_AT(&list, "a struct needs a field");
}

hone_status t1_read_type(const t1_reader *reader, const json_field *at,
                         problem_argument *argument) {
    struct_reader whole = {reader, argument, .fill.kind = FILL_NONE};
    const char *name = "";
    footprint room = {sizeof(void *), 1};
    TRY(read_type_name(reader, at, &name));
    if (field_member(at, "Fields").json) {
        TRY(read_struct(&whole, at, &room));
    } else if (strcmp(name, "custom") != 0 || !field_member(at, "Sampler").json) {
        TRY(read_numbers(reader, at, name, &whole.field.type, &room));
        if (strcmp(name, "custom") != 0 && field_bytes(&whole.field) == room.bytes) {
            builder_set_type(argument, whole.field.type);
            return HONE_OK;
        }
        /* A padded vector is a struct of one field. */
        TRY(strcmp(name, "custom") != 0 ? add_field(&whole) : HONE_OK);
    }
    TRY_AT(at, builder_end_fields(argument, room.bytes));
    return HONE_OK;
}
