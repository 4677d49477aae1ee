/* Guessing a kernel's signature and tuning macros from its source. */
#ifndef FORMATS_GUESS_KERNEL_SIGNATURE_H
#define FORMATS_GUESS_KERNEL_SIGNATURE_H

#include "base/arena.h"
#include "base/error.h"

enum {
    SCAN_MAX_ITEMS = 64
};

typedef struct scanned_argument {
    const char *name, *type;
    bool pointer, read_only, local;
} scanned_argument;

typedef struct scanned_macro {
    const char *name;
    const char *fallback; /* from #ifndef NAME / #define NAME VALUE, or NULL */
    bool is_switch;       /* only ever tested by #if */
} scanned_macro;

typedef struct kernel_scan {
    const char *name;
    bool cuda;
    size_t dimensions;
    const char *required_group[3]; /* each a macro or number, if the kernel says */
    scanned_argument arguments[SCAN_MAX_ITEMS];
    size_t argument_count;
    scanned_macro macros[SCAN_MAX_ITEMS];
    size_t macro_count;
} kernel_scan;

/* Reads the kernel named `wanted`, or with NULL the first. Strings belong to the pool. */
hone_status kernel_scan_source(const char *code, const char *wanted, arena *pool,
                               kernel_scan *scan);

#endif
