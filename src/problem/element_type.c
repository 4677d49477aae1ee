#include "problem/element_type.h"

#include "base/array.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    element_kind kind;
    size_t bytes;
} scalar_types[] = {
    {"bool", ELEMENT_BOOL, 1},       {"int8", ELEMENT_SIGNED, 1},
    {"uint8", ELEMENT_UNSIGNED, 1},  {"int16", ELEMENT_SIGNED, 2},
    {"uint16", ELEMENT_UNSIGNED, 2}, {"int32", ELEMENT_SIGNED, 4},
    {"uint32", ELEMENT_UNSIGNED, 4}, {"int64", ELEMENT_SIGNED, 8},
    {"uint64", ELEMENT_UNSIGNED, 8}, {"char", ELEMENT_SIGNED, 1},
    {"uchar", ELEMENT_UNSIGNED, 1},  {"short", ELEMENT_SIGNED, 2},
    {"ushort", ELEMENT_UNSIGNED, 2}, {"int", ELEMENT_SIGNED, 4},
    {"uint", ELEMENT_UNSIGNED, 4},   {"long", ELEMENT_SIGNED, 8},
    {"ulong", ELEMENT_UNSIGNED, 8},  {"half", ELEMENT_REAL, 2},
    {"float", ELEMENT_REAL, 4},      {"float32", ELEMENT_REAL, 4},
    {"double", ELEMENT_REAL, 8},     {"float64", ELEMENT_REAL, 8},
};

/* T1's int8 and int16 are scalars, so plain names win over vectors. */
hone_status element_parse(const char *name, element_type *type) {
    static const char *const suffixes[] = {"", "2", "4", "8", "16"};
    const char *names[COUNT_OF(scalar_types)];
    for (size_t width = 0; width < COUNT_OF(suffixes); width++) {
        for (size_t i = 0; i < COUNT_OF(scalar_types); i++) {
            names[i] = scalar_types[i].name;
            const size_t length = strlen(names[i]);
            if (strncmp(name, names[i], length) == 0 &&
                strcmp(name + length, suffixes[width]) == 0) {
                *type =
                    (element_type){scalar_types[i].kind, scalar_types[i].bytes, (size_t)1 << width};
                return HONE_OK;
            }
        }
    }
    const char *meant = string_nearest(name, names, COUNT_OF(names));
    return FAIL(HONE_ERROR_INPUT, "\"%s\" is not a type; use one such as %s", name,
                meant ? meant : "float, int32 or double2");
}

const char *element_name(element_type type) {
    size_t i = 0;
    while (scalar_types[i].kind != type.kind || scalar_types[i].bytes != type.bytes) {
        i++;
    }
    return scalar_types[i].name;
}

static double half_to_real(uint16_t bits) {
    const int exponent = bits >> 10U & 31;
    const int fraction = bits & 1023;
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent < 31) {
        magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);
    }
    return bits & 0x8000U ? -magnitude : magnitude;
}

static uint16_t real_to_half(double real) {
    const int sign = signbit(real) ? 0x8000 : 0;
    const double magnitude = fabs(real);
    if (!(magnitude < 65520)) {
        return (uint16_t)(sign | (isnan(real) ? 0x7e00 : 0x7c00));
    }
    const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* A significand that rounds up to 2048 carries into the exponent. */
    return (uint16_t)(sign |
                      (((exponent + 14) << 10) + (int)rint(ldexp(magnitude, 10 - exponent))));
}

double element_load(element_type type, const void *data, size_t index) {
    const bool is_signed = type.kind == ELEMENT_SIGNED;
    const bool is_real = type.kind == ELEMENT_REAL;
    switch (type.bytes) {
    case 1:
        return is_signed ? ((const int8_t *)data)[index] : ((const uint8_t *)data)[index];
    case 2:
        if (is_real) {
            return half_to_real(((const uint16_t *)data)[index]);
        }
        return is_signed ? ((const int16_t *)data)[index] : ((const uint16_t *)data)[index];
    case 4:
        if (is_real) {
            return ((const float *)data)[index];
        }
        return is_signed ? (double)((const int32_t *)data)[index] : ((const uint32_t *)data)[index];
    default:
        if (is_real) {
            return ((const double *)data)[index];
        }
        return is_signed ? (double)((const int64_t *)data)[index]
                         : (double)((const uint64_t *)data)[index];
    }
}

static void store_bits(size_t bytes, void *data, size_t index, uint64_t bits) {
    switch (bytes) {
    case 1:
        ((uint8_t *)data)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)data)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)data)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)data)[index] = bits;
    }
}

void element_store_real(element_type type, void *data, size_t index, double real) {
    if (type.kind != ELEMENT_REAL) {
        store_bits(type.bytes, data, index, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real);
    } else if (type.bytes == 2) {
        store_bits(2, data, index, real_to_half(real));
    } else if (type.bytes == 4) {
        ((float *)data)[index] = (float)real;
    } else {
        ((double *)data)[index] = real;
    }
}

double element_largest(element_type type) {
    if (type.kind == ELEMENT_BOOL) {
        return 1;
    }
    return floor(nextafter(ldexp(1, (int)type.bytes * 8 - (type.kind == ELEMENT_SIGNED)), 0));
}

hone_status element_store(element_type type, void *data, size_t index, const value *item,
                          bool truncate) {
    if (type.kind == ELEMENT_REAL) {
        double real = 0;
        TRY(value_to_real(item, &real));
        element_store_real(type, data, index, real);
        return HONE_OK;
    }
    value whole = *item;
    if (truncate && item->kind == VALUE_REAL) {
        whole.real = trunc(item->real);
    }
    int64_t integer = 0;
    TRY(value_to_integer(&whole, &integer));
    const int64_t most = type.bytes == 8 ? INT64_MAX : (int64_t)element_largest(type);
    if (integer > most || integer < (type.kind == ELEMENT_SIGNED ? -most - 1 : 0)) {
        return FAIL(HONE_ERROR_INPUT, "%" PRId64 " does not fit the argument's type", integer);
    }
    store_bits(type.bytes, data, index, (uint64_t)integer);
    return HONE_OK;
}
