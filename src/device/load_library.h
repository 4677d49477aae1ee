/* Libraries that are loaded at run time, and stay loaded. */
#ifndef DEVICE_LOAD_LIBRARY_H
#define DEVICE_LOAD_LIBRARY_H

#include "base/error.h"

typedef struct driver_entry {
    const char *symbol;
    size_t offset; /* of its function pointer in the table */
    bool optional;
} driver_entry;

/* Opens `file` and fills `table`. Fails with HONE_ERROR_NO_DEVICE and the loader's words. */
hone_status driver_load(const char *file, const driver_entry *entries, size_t count, void *table);

/* The real path of the library whose function is stored at `slot`, as a new string, or NULL. */
char *driver_path(const void *slot);

#endif
