#include "problem/npy_header.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MAX_HEADER_BYTES = 1 << 20
};

static hone_status refuse_header(void) {
    return FAIL(HONE_ERROR_INPUT, "its .npy header is damaged");
}

/* The header is a Python dictionary. A field's name is followed by a comma, and a key is not. */
static const char *entry(const char *header, const char *quoted_key) {
    const char *at = strstr(header, quoted_key);
    return at ? at + strlen(quoted_key) + strspn(at + strlen(quoted_key), " ") : "";
}

static hone_status count_items(const char *header, size_t *items) {
    const char *at = entry(header, "'shape':");
    size_t long_axes = 0;
    if (*at++ != '(') {
        return refuse_header();
    }
    for (*items = 1; isdigit((unsigned char)*at); at += strspn(at, "L, ")) {
        const size_t extent = strtoull(at, (char **)&at, 10);
        long_axes += extent > 1;
        if (__builtin_mul_overflow(*items, extent, items)) {
            return refuse_header();
        }
    }
    if (long_axes > 1 && *entry(header, "'fortran_order':") == 'T') {
        return FAIL(HONE_ERROR_INPUT, "it is in Fortran order; save numpy.ascontiguousarray(a) for "
                                      "rows, or a.T for columns");
    }
    return *at == ')' ? HONE_OK : refuse_header();
}

static hone_status check_dtype(const char *dtype, element_type type, bool record,
                               size_t *item_bytes) {
    if (strstr(dtype, "'>") || strstr(dtype, "'|O")) {
        return FAIL(HONE_ERROR_INPUT, "it holds big-endian numbers or Python objects");
    }
    if (*dtype == '[') {
        *item_bytes = type.lanes;
        return record ? HONE_OK
                      : FAIL(HONE_ERROR_INPUT, "it holds structs, but the argument is %s",
                             element_name(type));
    }
    if (*dtype != '\'' || !dtype[1] || !dtype[2]) {
        return refuse_header();
    }
    const char kind = dtype[2];
    *item_bytes = strtoull(dtype + 3, NULL, 10);
    const bool suits = strchr(type.kind == ELEMENT_REAL ? "fc" : "iub", kind) &&
                       *item_bytes == type.bytes * (kind == 'c' ? 2 : 1);
    return record || suits ? HONE_OK
                           : FAIL(HONE_ERROR_INPUT, "its dtype is %c%zu, but the argument is %s",
                                  kind, *item_bytes, element_name(type));
}

static hone_status check_header(const char *header, size_t data_bytes, element_type type,
                                bool record) {
    size_t items = 0;
    size_t item_bytes = 0;
    size_t wanted = 0;
    TRY(count_items(header, &items));
    TRY(check_dtype(entry(header, "'descr':"), type, record, &item_bytes));
    return !__builtin_mul_overflow(items, item_bytes, &wanted) && wanted == data_bytes
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "it has %zu bytes of data, not %zu items of %zu bytes",
                      data_bytes, items, item_bytes);
}

hone_status npy_find_data(const void *file, size_t bytes, element_type type, bool record,
                          size_t *start) {
    const uint8_t *at = file;
    if (bytes < 12 || memcmp(file, "\x93NUMPY", 6) != 0 || at[6] < 1 || at[6] > 3) {
        return FAIL(HONE_ERROR_INPUT, "it is not a .npy file of version 1 to 3");
    }
    const size_t first = at[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = first; i > 8; i--) {
        length = length << 8U | at[i - 1];
    }
    if (length > bytes - first || length > MAX_HEADER_BYTES) {
        return refuse_header();
    }
    *start = first + length;
    char *header = strndup((const char *)at + first, length);
    REQUIRE_MEMORY(header);
    const hone_status status = check_header(header, bytes - *start, type, record);
    free(header);
    return status;
}
