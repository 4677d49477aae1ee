#include "db/shipped_results.h"

#include "base/fork_safe_lock.h"
#include "base/settings.h"
#include "base/string_set.h"
#include "db/import.h"
#include "db/text_format.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The list only grows, at its head, so it is read without the lock. */
typedef struct registered_text {
    const char *data;
    size_t bytes;
    const struct registered_text *older;
} registered_text;

static const char registered_name[] = "registered tunings";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(const registered_text *) newest;
static connection memory = {.in_memory = true};
static string_set loaded;

static hone_status add_text(const char *data, size_t bytes) {
    for (const registered_text *known = newest; known; known = known->older) {
        if (known->data == data && known->bytes == bytes) {
            return HONE_OK;
        }
    }
    registered_text *added = malloc(sizeof *added);
    REQUIRE_MEMORY(added);
    *added = (registered_text){data, bytes, newest};
    newest = added;
    connection_close(&memory);
    string_set_free(&loaded);
    return HONE_OK;
}

hone_status hone_register_tunings(const char *tunings, size_t bytes) {
    REQUIRE(tunings != NULL);
    bytes = strnlen(tunings, bytes); /* the size of a string literal counts its terminator */
    TRY(tunings_read(registered_name, tunings, bytes, NULL, db_import_check, NULL));
    if (!settings_use_shipped()) {
        return HONE_OK;
    }
    fork_safe_lock(&lock);
    const hone_status status = add_text(tunings, bytes);
    fork_safe_unlock(&lock);
    return status;
}

uint64_t shipped_revision(void) {
    return (uintptr_t)newest;
}

hone_status shipped_visit(const char *kernel, db_visitor visit, void *context) {
    for (const registered_text *known = newest; known; known = known->older) {
        TRY(tunings_read(registered_name, known->data, known->bytes, kernel, visit, context));
    }
    return HONE_OK;
}

typedef struct variant_import {
    const char *variant;
    db_import *import;
} variant_import;

static hone_status add_of_variant(const db_series *series, const db_record *record, void *context) {
    const variant_import *load = context;
    return strcmp(series->variant, load->variant) == 0 ? db_import_add(series, record, load->import)
                                                       : HONE_OK;
}

static hone_status fill(const char *kernel, variant_import *load) {
    TRY(db_import_create(&load->import));
    TRY(shipped_visit(kernel, add_of_variant, load));
    if (load->import->keys.count == 0) {
        return HONE_OK;
    }
    TRY(connection_write(&memory));
    return connection_end(&memory, import_write(load->import, &memory));
}

static hone_status load_once(const char *kernel, const char *variant) {
    char *key = string_format("%zu:%s%s", strlen(kernel), kernel, variant);
    hone_status status = key ? HONE_OK : FAIL_MEMORY();
    if (key && !string_set_has(&loaded, key)) {
        variant_import load = {.variant = variant};
        status = fill(kernel, &load);
        db_import_release(load.import);
        status = status == HONE_OK ? string_set_add(&loaded, key, NULL) : status;
    }
    free(key);
    return status;
}

hone_status shipped_begin(const char *kernel, const char *variant, connection **link) {
    fork_safe_lock(&lock);
    hone_status status = load_once(kernel, variant);
    status = status == HONE_OK ? connection_read(&memory) : status;
    if (status != HONE_OK) {
        fork_safe_unlock(&lock);
        return status;
    }
    *link = &memory;
    return HONE_OK;
}

hone_status shipped_end(hone_status status) {
    status = connection_end(&memory, status);
    fork_safe_unlock(&lock);
    return status;
}
