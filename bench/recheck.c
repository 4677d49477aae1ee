/* Checks every configuration in a file of shipped results at awkward sizes, on a device here of the
 * architecture and back end that it was tuned on. Those that pass get their size_step and the
 * present code's hash, and those that fail lose the step. A portfolio gets the hash if every member
 * passes with the step that it had. Times and rules stay as they were.
 *
 *     recheck THREADS tunings/blas/FILE.txt [KERNEL] > NEW.txt */
#include "addon/addon.h"
#include "base/array.h"
#include "base/file.h"
#include "base/string_set.h"
#include "db/portfolios.h"
#include "db/text_format.h"
#include "problem/fingerprint.h"
#include "problem/problem.h"
#include "runner/idle_workers.h"
#include "tune/check_awkward_sizes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 64,
    MOST_CASES = 8192,
    LAUNCHES = 30
};

/* A configuration on a device, at the first size that has these categorical extents. */
typedef struct test_case {
    const hone_device *device;
    instance *sized;
    hone_config *config;
    char step[SHAPE_TEXT_BYTES]; /* "" unless it passed */
    bool conditional;
} test_case;

/* A line of the file. It has no cases if it is not for this machine. */
typedef struct shipped_record {
    size_t cases[PORTFOLIO_MAX_MEMBERS], count;
    stored_portfolio stored;
    char had[HASH_TEXT_BYTES], present[HASH_TEXT_BYTES];
} shipped_record;

static struct {
    string_set keys;
    test_case cases[MOST_CASES];
    shipped_record *records;
    size_t record_count, record_capacity, failed_lines;
    const char *only;
    atomic_size_t next, failures;
} work;

static const hone_device *find_device(const device_identity *wanted) {
    for (size_t i = 0; i < hone_device_count(); i++) {
        const device_identity here = device_identify(hone_device_at(i));
        if (strcmp(here.backend, wanted->backend) == 0 && strcmp(here.type, wanted->type) == 0 &&
            strcmp(here.architecture, wanted->architecture) == 0) {
            return hone_device_at(i);
        }
    }
    return NULL;
}

static hone_status load_problem(const char *kernel, const char *variant, hone_problem **problem) {
    const bool is_blas = string_starts(kernel, "blas_");
    char path[128];
    snprintf(path, sizeof path, "hone/%s/%s.json", is_blas ? "blas" : "kdf",
             kernel + (is_blas ? strlen("blas_") : 0));
    return hone_problem_load(path, variant, problem);
}

static hone_status add_case(const db_series *series, const char *config, const shape *size,
                            const hone_problem *problem, shipped_record *record) {
    text key = {0};
    text_format(&key, "%s %s %s %s", problem->name, series->variant, series->device.backend,
                config);
    for (size_t axis = 0; axis < size->rank; axis++) {
        text_format(&key, " %lld", problem->categorical[axis] ? (long long)size->extent[axis] : 0);
    }
    size_t *index = &record->cases[record->count++];
    const hone_status status = string_set_add(&work.keys, text_string(&key), index);
    text_free(&key);
    TRY(status);
    if (*index == MOST_CASES) {
        return FAIL(HONE_ERROR_INPUT, "more than %d configurations", MOST_CASES);
    }
    test_case *added = &work.cases[*index];
    if (added->device) {
        return HONE_OK;
    }
    added->device = find_device(&series->device);
    TRY(instance_create(problem, size, added->device, NULL, 0, &added->sized));
    return hone_config_parse(config, &added->config);
}

static hone_status add_cases(const db_series *series, const db_record *given,
                             const hone_problem *problem, shipped_record *record) {
    snprintf(record->had, sizeof record->had, "%s", series->fingerprint);
    fingerprint_code(problem, record->present);
    if (!series_is_portfolio(series)) {
        return add_case(series, given->config, &series->size, problem, record);
    }
    TRY(portfolio_record_read(given, &record->stored));
    for (size_t i = 0; i < record->stored.folio->count; i++) {
        TRY(add_case(series, hone_config_text(record->stored.folio->members[i].config),
                     &record->stored.checks[i].size, problem, record));
    }
    return HONE_OK;
}

static hone_status add_record(const db_series *series, const db_record *given, void *context) {
    (void)context;
    TRY(ARRAY_RESERVE(work.records, work.record_capacity, work.record_count + 1));
    shipped_record *record = &work.records[work.record_count++];
    *record = (shipped_record){0};
    char kernel[64];
    snprintf(kernel, sizeof kernel, "%.*s", (int)strcspn(series->kernel, ":"), series->kernel);
    if (!find_device(&series->device) || strstr(series->kernel, DB_BATCH_SUFFIX) ||
        given->outcome != HONE_OUTCOME_OK || (work.only && strcmp(work.only, kernel) != 0)) {
        return HONE_OK;
    }
    hone_problem *problem = NULL;
    TRY(load_problem(kernel, series->variant, &problem));
    const hone_status status = add_cases(series, given, problem, record);
    hone_problem_release(problem);
    return status;
}

static hone_status check(test_case *tested, awkward_case *awkward) {
    awkward->sizes = awkward_sizes_find(tested->sized, tested->config, NULL);
    hone_config *usual = NULL;
    TRY(instance_default(tested->sized, tested->device, NULL, &usual));
    size_checker checker = {.sized = tested->sized,
                            .anchor = tested->sized,
                            .usual = usual,
                            .workers = {tested->device, NULL, 1, 60, 300, NULL, 1}};
    const hone_status status = awkward_check(&checker, awkward, 1, 1, 1);
    hone_config_release(usual);
    TRY(status);
    if (awkward->report.outcome != SIZE_PASSED) {
        char size[SHAPE_TEXT_BYTES];
        shape_format(&awkward->sizes.sizes[awkward->first], size);
        return FAIL(HONE_ERROR_NO_RESULT, "at %s, %s", size, text_string(&awkward->report.reason));
    }
    shape_format(&awkward->sizes.step, tested->step);
    tested->conditional =
        awkward_is_conditional(tested->sized, tested->config, &awkward->sizes.step);
    return HONE_OK;
}

static void *check_cases(void *unused) {
    idle_workers_open();
    for (size_t i = 0; (i = work.next++) < work.keys.count;) {
        awkward_case awkward = {work.cases[i].config, .launches = LAUNCHES};
        const bool passed = check(&work.cases[i], &awkward) == HONE_OK;
        work.failures += !passed;
        fprintf(stderr, "%s: %s %s\n", work.keys.strings[i], passed ? "passed, step" : "FAILED",
                passed ? work.cases[i].step : hone_error_message());
        text_free(&awkward.report.reason);
    }
    idle_workers_close();
    return unused;
}

static void remove_field(char *line, const char *start) {
    char *old = strstr(line, start);
    if (old) {
        const char *rest = old + 1 + strcspn(old + 1, "\t");
        memmove(old, rest, strlen(rest) + 1);
    }
}

static bool has_passed(const shipped_record *record) {
    bool passed = record->count > 0;
    for (size_t i = 0; passed && i < record->count; i++) {
        char stored[SHAPE_TEXT_BYTES];
        shape_format(&record->stored.checks[i].step, stored);
        const char *step = work.cases[record->cases[i]].step;
        passed = *step && (!record->stored.folio || strcmp(step, stored) == 0);
    }
    return passed;
}

static void print_record(char *line, const shipped_record *record) {
    const bool passed = has_passed(record);
    work.failed_lines += record->count > 0 && !passed;
    if (passed && strlen(record->had) == strlen(record->present)) {
        memcpy(strstr(line, record->had), record->present, strlen(record->present));
    }
    if (record->count == 0 || record->stored.folio) {
        puts(line);
        return;
    }
    const test_case *tested = &work.cases[record->cases[0]];
    remove_field(line, "\tsize_step=");
    remove_field(line, "\tconditional=");
    printf("%s%s%s%s\n", line, passed ? "\tsize_step=" : "", tested->step,
           passed && tested->conditional ? "\tconditional=1" : "");
}

static hone_status recheck(const char *path, size_t thread_count, text *content) {
    TRY(addon_register(blas_files));
    TRY(addon_register(kdf_files));
    TRY(file_read(path, SIZE_MAX, content));
    TRY(tunings_read(path, content->data, content->length, NULL, add_record, NULL));
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < thread_count && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, check_cases, NULL) == 0) {
        started++;
    }
    check_cases(NULL);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    size_t record = 0;
    for (char *rest = NULL, *line = strtok_r(content->data, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        print_record(line, *line == '#' ? &(shipped_record){0} : &work.records[record++]);
    }
    fprintf(stderr, "%zu of %zu configurations failed, and %zu lines\n", (size_t)work.failures,
            work.keys.count, work.failed_lines);
    return HONE_OK;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fputs("usage: recheck THREADS FILE [KERNEL]\n", stderr);
        return 2;
    }
    work.only = argv[3];
    text content = {0};
    const hone_status status = recheck(argv[2], strtoul(argv[1], NULL, 10), &content);
    text_free(&content);
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
    }
    return status != HONE_OK || work.failed_lines > 0;
}
