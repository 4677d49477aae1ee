#include "inspect/libclang.h"

#include "base/array.h"
#include "base/settings.h"
#include "base/text.h"
#include "device/load_library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OLDEST_VERSION = 13, /* also the soname's number in LLVM's own builds of later ones */
    NEWEST_VERSION = 40
};

libclang_api clang;
static bool loaded;
static char refusal[512];

static bool load_file(const char *file) {
#define ENTRY(result, name, ...) {"clang_" #name, offsetof(libclang_api, name), false},
    static const driver_entry entries[] = {LIBCLANG_FUNCTIONS(ENTRY)};
    return driver_load(file, entries, COUNT_OF(entries), &clang) == HONE_OK;
}

static void load(void) {
    /* Debian's name, then those of other distributions and of conda-forge. */
    static const char *const names[][2] = {
        {"libclang-", ".so.1"}, {"libclang.so.", ".1"}, {"libclang.so.", ""}};
    char *named = settings_libclang_path();
    if (named) {
        loaded = load_file(named);
        snprintf(refusal, sizeof refusal, "HONE_LIBCLANG: %s", loaded ? "" : hone_error_message());
        free(named);
        return;
    }
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION && !loaded; version--) {
        for (size_t i = 0; i < COUNT_OF(names) && !loaded; i++) {
            char file[32];
            snprintf(file, sizeof file, "%s%d%s", names[i][0], version, names[i][1]);
            loaded = load_file(file);
        }
    }
}

hone_status libclang_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? HONE_OK
                  : FAIL(HONE_ERROR_SYSTEM,
                         "reading a kernel needs libclang 14 or later (%s); install Debian's or "
                         "Ubuntu's libclang1, or set HONE_LIBCLANG to the library's path",
                         *refusal ? refusal : "none was found");
}

const char *libclang_string(cx_string string, arena *pool) {
    const char *content = clang.getCString(string);
    const char *copy = arena_string(pool, content ? content : "");
    clang.disposeString(string);
    return copy;
}

typedef struct annotation_search {
    const char *start, *rest;
    arena *pool;
} annotation_search;

static int visit_annotation(cx_cursor child, cx_cursor parent, void *state) {
    (void)parent;
    annotation_search *search = state;
    const char *note = child.kind == CX_ANNOTATION
                           ? libclang_string(clang.getCursorSpelling(child), search->pool)
                           : NULL;
    if (note && string_starts(note, search->start)) {
        search->rest = note + strlen(search->start);
    }
    return search->rest ? CX_VISIT_BREAK : CX_VISIT_CONTINUE;
}

const char *libclang_annotation(cx_cursor declaration, const char *start, arena *pool) {
    annotation_search search = {start, NULL, pool};
    clang.visitChildren(declaration, visit_annotation, &search);
    return search.rest;
}

/* For a struct without one, Clang shows a call of its default constructor. */
bool libclang_has_initial_value(cx_cursor variable) {
    const cx_cursor initial = clang.Cursor_getVarDeclInitializer(variable);
    return !clang.Cursor_isNull(initial) &&
           (initial.kind != CX_CALL || clang.Cursor_getNumArguments(initial) > 0);
}
