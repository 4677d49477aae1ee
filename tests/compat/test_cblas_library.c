/* libhone-cblas.so as a program meets it: its symbols, cblas_xerbla, and a device that fails
 * where there is no other BLAS. */
#include "support/support.h"

#include "compat/cblas/entries.h"

/* A signature that differs from Netlib's does not compile. */
#if __has_include(<cblas-netlib.h>) && !defined(__clang_analyzer__)
#include <cblas-netlib.h>
#endif

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY BUILD_DIR "/libhone-cblas.so"

/* Numbers, so that they suit the parameters with Netlib's header and without. */
#define ROWS 101
#define COLUMNS 102
#define PLAIN 111
#define TRANSPOSED 112
#define CONJUGATED 113
#define UPPER 121

static void *find(const char *name) {
    void *library = dlopen(LIBRARY, RTLD_NOW);
    assert_non_null(library);
    void *symbol = dlsym(library, name);
    assert_non_null(symbol);
    return symbol;
}

#define ITS(name) ((__typeof__(&(name)))find(#name))

static char reported[256];

void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    const int used = snprintf(reported, sizeof reported, "%s %d: ", routine, position);
    va_list values;
    va_start(values, format);
    vsnprintf(reported + used, sizeof reported - (size_t)used, format, values);
    va_end(values);
}

static void it_exports_what_the_reference_does(void **state) {
    (void)state;
    const char *symbols = "nm -D --defined-only --format=just-symbols";
    assert_string_equal(run_shell("%s " LIBRARY " | grep -v 'cblas_\\|asan\\|_$'", symbols).out,
                        "RowMajorStrg\n");
    write_file("ours", run_shell("%s " LIBRARY " | grep '^cblas_\\|_$'", symbols).out);
    const command_output theirs =
        run_shell("%s /usr/lib/$(uname -m)-linux-gnu/blas/libblas.so.3 | "
                  "grep -E '^cblas_|^[sdcz]((ge|sy|he|tr)mm|trsm|(sy|he)r2?k)_$'",
                  symbols);
    if (theirs.status != 0) {
        skip();
    }
    write_file("theirs", theirs.out);
    assert_string_equal(run_shell("grep -vxFf ours theirs").out, "");
}

/* The operands are NULL, so going on after the error would crash. */
static void the_programs_handler_gets_its_own_positions(void **state) {
    (void)state;
    *ITS(RowMajorStrg) = 1;
    ITS(cblas_dgemm)(ROWS, PLAIN, PLAIN, 2, 2, 3, 1, NULL, 2, NULL, 2, 0, NULL, 2);
    assert_string_equal(reported,
                        "cblas_dgemm 9: the leading dimension of a is 2, and must be at least 3\n");
    assert_int_equal(*ITS(RowMajorStrg), 0);
    ITS(cblas_sgemv)(ROWS, PLAIN, -1, 2, 1, NULL, 2, NULL, 1, 0, NULL, 1);
    assert_string_equal(reported, "cblas_sgemv 3: m cannot be -1\n");
    ITS(cblas_dspmv)(COLUMNS, UPPER, 2, 1, NULL, NULL, 1, 0, NULL, 0);
    assert_string_equal(reported, "cblas_dspmv 10: the increment of y is 0\n");
    ITS(cblas_zherk)(COLUMNS, UPPER, TRANSPOSED, 2, 2, 1, NULL, 2, 0, NULL, 2);
    assert_contains(reported, "cblas_zherk 3:");
    const float one[] = {1, 0};
    ITS(cblas_csyrk)(COLUMNS, UPPER, CONJUGATED, 2, 2, one, NULL, 2, one, NULL, 2);
    assert_contains(reported, "cblas_csyrk 3:");
}

static int status_of_child(void (*act)(void)) {
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        if (freopen("stderr.txt", "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0) {
            act();
        }
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void assert_ends(void (*act)(void), int status, const char *words) {
    assert_int_equal(status_of_child(act), status);
    char *said = read_file("stderr.txt");
    assert_contains(said, words);
    free(said);
}

static void call_default_handler(void) {
    ITS(cblas_xerbla)(4, "cblas_sgemm", "m cannot be %d\n", -1);
}

static void add(void) {
    double y = 2;
    ITS(cblas_daxpy)(1, 3, &(double){4}, 1, &y, 1);
    assert_true(y == 14);
}

static void add_on_no_device(void) {
    setenv("HONE_CBLAS_DEVICE", "opencl:99", 1);
    add();
}

static void add_with_a_damaged_database(void) {
    write_file("damaged.db", "not a database");
    setenv("HONE_DB", "damaged.db", 1);
    add();
}

static void a_damaged_database_ends_nothing(void **state) {
    (void)state;
    assert_int_equal(status_of_child(add_with_a_damaged_database), 0);
}

static void failures_end_the_program_with_their_cause(void **state) {
    (void)state;
    assert_ends(call_default_handler, 255, "cblas_sgemm: argument 4 is invalid\nm cannot be -1\n");
    assert_ends(add_on_no_device, 128 + SIGABRT, "opencl:99");
    add();
    assert_ends(
        add, 128 + SIGABRT,
        "cblas_daxpy failed, and there is no other BLAS: the device was opened before a fork");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_exports_what_the_reference_does),
        cmocka_unit_test(the_programs_handler_gets_its_own_positions),
        cmocka_unit_test(a_damaged_database_ends_nothing),
        cmocka_unit_test(failures_end_the_program_with_their_cause)};
    setenv("HONE_CBLAS_LIBRARY", "absent.so", 1);
    return RUN_TESTS(tests);
}
