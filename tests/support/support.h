/* What every test program shares. */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include "base/error.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/types.h>

#include <cmocka.h>

/* cmocka does not declare that a failed assertion never returns. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

#define assert_ok(call) assert_true(check_status((call), HONE_OK, ""))
#define assert_fails(call, status, words) assert_true(check_status((call), (status), (words)))
#define assert_contains(string, words) assert_true(check_contains((string), (words)))
bool check_status(hone_status got, hone_status wanted, const char *words);
bool check_contains(const char *string, const char *words);

/* Group set-up and tear-down: the tests run in a fresh folder, which is also their home, database
 * and cache. */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, enter_scratch, leave_scratch)

/* The exit status that makes ctest show a whole program as skipped. */
enum {
    EXIT_SKIPPED = 77
};

/* Public data that is not part of the repository. */
#define SHARED_DATA SOURCE_DIR "/../shared/data"
bool have_shared_data(void);

void write_file(const char *path, const char *content);

/* The caller frees it. */
char *read_file(const char *path);

typedef struct command_output {
    int status; /* as a shell reports it */
    const char *out, *err;
    json_t *json; /* NULL unless stdout is one JSON value */
} command_output;

/* Runs build/hone with these shell words. The output is valid until the next call. */
command_output run_hone(const char *format, ...) PRINTF_LIKE(1);

/* The same for any one command. */
command_output run_shell(const char *format, ...) PRINTF_LIKE(1);

/* The value at a path such as "best.params.WG" or "runs.0.rows"; fails the test if absent. */
json_t *json_at(const json_t *document, const char *path);
#define integer_at(document, path) json_integer_value(json_at((document), (path)))
#define string_at(document, path) json_string_value(json_at((document), (path)))

#endif
