#include "inspect/argument_types.h"

#include "base/array.h"

enum {
    MAX_FIELDS = 1024, /* of one argument, through all its nested structs */
    IMAGE_KINDS = 12
};

typedef struct type_reader {
    arena *pool;
    size_t fields_left;
} type_reader;

typedef struct field_list {
    cx_cursor *items;
    size_t count;
} field_list;

static hone_status read_type(type_reader *reader, cx_type native, kernel_type *type);

/* Through all dimensions; multiplies `count` by their lengths. */
static cx_type array_element(cx_type native, size_t *count) {
    while (native.kind == CX_TYPE_ARRAY || native.kind == CX_TYPE_OPEN_ARRAY) {
        *count *= native.kind == CX_TYPE_ARRAY ? (size_t)clang.getNumElements(native) : 0;
        native = clang.getElementType(native);
    }
    return native;
}

static int list_field(cx_cursor field, void *state) {
    field_list *list = state;
    if (list->items) {
        list->items[list->count] = field;
    }
    list->count++;
    return CX_VISIT_CONTINUE;
}

/* Leaves the type as bytes if its fields would not describe it: with a bit field, or where the
 * first one follows a base class. */
static hone_status read_fields(type_reader *reader, cx_type native, kernel_type *type) {
    field_list list = {0};
    clang.Type_visitFields(native, list_field, &list);
    if (list.count == 0 || list.count > reader->fields_left) {
        return HONE_OK;
    }
    reader->fields_left -= list.count;
    kernel_field *fields = arena_allocate(reader->pool, list.count, sizeof *fields);
    list = (field_list){arena_allocate(reader->pool, list.count, sizeof *list.items), 0};
    REQUIRE_MEMORY(fields && list.items);
    clang.Type_visitFields(native, list_field, &list);
    bool plain = clang.getTypeDeclaration(native).kind != CX_UNION &&
                 clang.Cursor_getOffsetOfField(list.items[0]) == 0;
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        const cx_cursor cursor = list.items[i];
        kernel_field *field = &fields[count];
        *field = (kernel_field){libclang_string(clang.getCursorSpelling(cursor), reader->pool),
                                (size_t)clang.Cursor_getOffsetOfField(cursor) / 8,
                                1,
                                {0}};
        REQUIRE_MEMORY(field->name);
        const cx_type whole = clang.getCanonicalType(clang.getCursorType(cursor));
        TRY(read_type(reader, array_element(whole, &field->count), &field->type));
        plain &= !clang.Cursor_isBitField(cursor);
        count += field->count > 0;
    }
    if (plain && count > 0) {
        type->kind = TYPE_STRUCT;
        type->fields = fields;
        type->field_count = count;
    }
    return HONE_OK;
}

static hone_status read_record(type_reader *reader, cx_type native, kernel_type *type) {
    const cx_cursor declaration = clang.getTypeDeclaration(native);
    const char *undefined = libclang_annotation(declaration, "hone undefined ", reader->pool);
    if (undefined) {
        return FAIL(HONE_ERROR_INPUT, "nothing defines %s; the program's -D or -I options may",
                    undefined);
    }
    TRY(read_fields(reader, native, type));
    if (type->fields && libclang_annotation(declaration, "hone vector", reader->pool)) {
        element_type number = type->fields[0].type.number;
        number.lanes = type->field_count;
        *type = (kernel_type){TYPE_NUMBER, type->spelling, type->bytes, .number = number};
    }
    return HONE_OK;
}

static void read_number(int kind, kernel_type *type) {
    const bool real = kind == CX_TYPE_FLOAT || kind == CX_TYPE_DOUBLE || kind == CX_TYPE_HALF ||
                      kind == CX_TYPE_FLOAT16;
    const bool is_signed = kind >= CX_TYPE_FIRST_SIGNED && kind <= CX_TYPE_LAST_SIGNED;
    if (real || is_signed || (kind >= CX_TYPE_BOOL && kind <= CX_TYPE_LAST_UNSIGNED)) {
        const element_kind others = kind == CX_TYPE_BOOL ? ELEMENT_BOOL : ELEMENT_UNSIGNED;
        type->kind = TYPE_NUMBER;
        type->number = (element_type){real        ? ELEMENT_REAL
                                      : is_signed ? ELEMENT_SIGNED
                                                  : others,
                                      type->bytes, 1};
    }
}

static hone_status read_type(type_reader *reader, cx_type native, kernel_type *type) {
    const char *spelling = libclang_string(clang.getTypeSpelling(native), reader->pool);
    REQUIRE_MEMORY(spelling);
    const long long bytes = native.kind == CX_TYPE_VOID ? 1 : clang.Type_getSizeOf(native);
    const bool record = native.kind == CX_TYPE_RECORD;
    if (bytes <= 0 || (record && clang.isInvalidDeclaration(clang.getTypeDeclaration(native)))) {
        return FAIL(HONE_ERROR_INPUT, "%s has no size", spelling);
    }
    *type = (kernel_type){TYPE_BYTES, spelling, .bytes = (size_t)bytes};
    switch (native.kind) {
    case CX_TYPE_RECORD:
        return read_record(reader, native, type);
    case CX_TYPE_ENUM:
        native = clang.getEnumDeclIntegerType(clang.getTypeDeclaration(native));
        return read_type(reader, clang.getCanonicalType(native), type);
    case CX_TYPE_ATOMIC:
        return read_type(reader, clang.Type_getValueType(native), type);
    case CX_TYPE_VECTOR:
    case CX_TYPE_OPENCL_VECTOR:
        TRY(read_type(reader, clang.getElementType(native), type));
        type->bytes = (size_t)bytes;
        type->number.lanes = (size_t)clang.getNumElements(native);
        return HONE_OK;
    default:
        read_number(native.kind, type);
        return HONE_OK;
    }
}

static hone_status read_image(int position, kernel_argument *argument) {
    static const char *const kinds[IMAGE_KINDS] = {"1D", "1D_ARRAY", "1D_BUFFER", "2D", "2D_ARRAY",
                                                   "2D", "2D_ARRAY", [11] = "3D"};
    const int kind = position % IMAGE_KINDS;
    const bool depth = kind == 5 || kind == 6;
    argument->passing = PASS_BUFFER;
    argument->read_only = position / IMAGE_KINDS == 0;
    argument->write_only = position / IMAGE_KINDS == 1;
    argument->type = (kernel_type){TYPE_IMAGE, "image", .number = {ELEMENT_REAL, 4, depth ? 1 : 4},
                                   .image_kind = kinds[kind], .depth = depth};
    return kinds[kind] ? HONE_OK : FAIL(HONE_ERROR_INPUT, "Hone has no multi-sample images");
}

/* libclang numbers the address spaces differently from version to version, but prints them alike.
 */
static hone_status read_pointer(type_reader *reader, cx_type native, kernel_argument *argument) {
    /* An array parameter is a pointer too, and its qualifiers are on the whole array. */
    const bool array = native.kind != CX_TYPE_POINTER;
    const cx_type target = array ? clang.getElementType(native) : clang.getPointeeType(native);
    const char *spelling = libclang_string(clang.getTypeSpelling(native), reader->pool);
    REQUIRE_MEMORY(spelling);
    argument->passing = strstr(spelling, "__local ") ? PASS_LOCAL : PASS_BUFFER;
    argument->read_only =
        clang.isConstQualifiedType(array ? native : target) || strstr(spelling, "__constant ");
    return read_type(reader, array_element(target, &argument->count), &argument->type);
}

hone_status argument_read(cx_cursor declaration, arena *pool, kernel_argument *argument) {
    type_reader reader = {pool, MAX_FIELDS};
    const cx_type native = clang.getCanonicalType(clang.getCursorType(declaration));
    *argument = (kernel_argument){libclang_string(clang.getCursorSpelling(declaration), pool),
                                  PASS_VALUE, .count = 1};
    REQUIRE_MEMORY(argument->name);
    if (clang.isInvalidDeclaration(declaration)) {
        return FAIL(HONE_ERROR_INPUT, "its declaration does not compile");
    }
    if (declaration.kind == CX_VARIABLE) {
        argument->passing = PASS_SYMBOL;
        return read_type(&reader, array_element(native, &argument->count), &argument->type);
    }
    if (native.kind == CX_TYPE_POINTER || native.kind == CX_TYPE_ARRAY ||
        native.kind == CX_TYPE_OPEN_ARRAY) {
        return read_pointer(&reader, native, argument);
    }
    if (native.kind >= CX_TYPE_FIRST_IMAGE && native.kind < CX_TYPE_SAMPLER) {
        return read_image(native.kind - CX_TYPE_FIRST_IMAGE, argument);
    }
    if (native.kind == CX_TYPE_SAMPLER) {
        argument->type = (kernel_type){TYPE_SAMPLER, .spelling = "sampler_t"};
        return HONE_OK;
    }
    const char *texture =
        libclang_annotation(clang.getTypeDeclaration(native), "hone texture ", pool);
    if (texture) {
        /* As a 2D image that is read, or one that is also written. */
        return read_image(3 + (strcmp(texture, "read") == 0 ? 0 : 2 * IMAGE_KINDS), argument);
    }
    TRY(read_type(&reader, native, &argument->type));
    return argument->type.kind == TYPE_BYTES && native.kind != CX_TYPE_RECORD
               ? FAIL(HONE_ERROR_INPUT, "Hone cannot pass a %s", argument->type.spelling)
               : HONE_OK;
}

static bool type_same(const kernel_type *a, const kernel_type *b) {
    bool same = a->kind == b->kind && a->bytes == b->bytes && a->number.kind == b->number.kind &&
                a->number.lanes == b->number.lanes && a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++) {
        same = a->fields[i].offset == b->fields[i].offset &&
               a->fields[i].count == b->fields[i].count &&
               type_same(&a->fields[i].type, &b->fields[i].type);
    }
    return same;
}

bool argument_same(const kernel_argument *a, const kernel_argument *b) {
    return a->passing == b->passing && a->count == b->count && type_same(&a->type, &b->type);
}
