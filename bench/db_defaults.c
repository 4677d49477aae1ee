/* How good a default is on a device that had no say in it: leaves out each device of each folder of
 * recorded spaces in turn, imports the others, and asks the lookup chain.
 *
 * Usage: db_defaults SPACES_FOLDER */
#include "base/array.h"
#include "base/number.h"
#include "db/bulk.h"
#include "formats/csv.h"
#include "formats/read_results_file.h"
#include "lookup/fallback_levels.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct space_file {
    const char *path;
    size_t folder_length;
    db_record *records;
    size_t count, capacity;
    double best_ms;
    arena pool;
} space_file;

static hone_status add_row(space_file *file, const csv_reader *row, const char *const *names,
                           size_t parameters) {
    text spelling = {0};
    for (size_t i = 0; i < parameters; i++) {
        text_format(&spelling, "%s=%s,", names[i], csv_field(row, i));
    }
    hone_config *config = NULL;
    const hone_status status = hone_config_parse(text_string(&spelling), &config);
    text_free(&spelling);
    TRY(status);
    db_record record = {arena_string(&file->pool, hone_config_text(config)), .log = "",
                        .sketch = ""};
    hone_config_release(config);
    if (number_parse_real(csv_field(row, parameters), &record.measured.time_ms.median)) {
        file->best_ms = fmin(file->best_ms, record.measured.time_ms.median);
    } else {
        record.outcome = HONE_OUTCOME_LAUNCH;
        record.measured.time_ms.median = 0;
    }
    TRY(ARRAY_RESERVE(file->records, file->capacity, file->count + 1));
    file->records[file->count++] = record;
    return record.config ? HONE_OK : FAIL_MEMORY();
}

static hone_status read_rows(space_file *file, csv_reader *row) {
    bool found = false;
    TRY(csv_next(row, &found));
    const char *names[64];
    const int parameters = csv_find_title(row, "time_ms");
    if (parameters < 0 || parameters > (int)COUNT_OF(names)) {
        return FAIL(HONE_ERROR_INPUT, "%s has no time_ms after its parameters", file->path);
    }
    for (int i = 0; i < parameters; i++) {
        names[i] = arena_string(&file->pool, csv_field(row, (size_t)i));
    }
    TRY(csv_next(row, &found));
    while (found) {
        TRY(add_row(file, row, names, (size_t)parameters));
        TRY(csv_next(row, &found));
    }
    return HONE_OK;
}

static hone_status read_space(const char *path, space_file *file) {
    *file = (space_file){path, (size_t)(strrchr(path, '/') - path), .best_ms = INFINITY};
    text content = {0};
    hone_status status = input_read(path, INPUT_LIMIT, &content);
    if (status == HONE_OK) {
        csv_reader row;
        csv_open(&row, text_string(&content));
        status = read_rows(file, &row);
        csv_close(&row);
    }
    text_free(&content);
    return status;
}

static device_identity describe(const space_file *file, bool with_vendor) {
    const char *name = file->path + file->folder_length + 1;
    const char *vendor = *name == 'M' || *name == 'W' ? "AMD" : "NVIDIA"; /* MI250X, W6600 */
    return (device_identity){name, with_vendor ? vendor : "", "gpu", "", "", ""};
}

static hone_status import_others(const space_file *files, size_t count, const space_file *left_out,
                                 db_import *import) {
    for (const space_file *file = files; file < files + count; file++) {
        if (file == left_out ||
            strncmp(file->path, left_out->path, left_out->folder_length + 1) != 0) {
            continue;
        }
        const db_series series = {"kernel", "", "", .device = describe(file, true), .check = ""};
        for (size_t i = 0; i < file->count; i++) {
            TRY(db_import_add(&series, &file->records[i], import));
        }
    }
    return HONE_OK;
}

static hone_status score(hone_db *db, const space_file *file, bool with_vendor, double *share) {
    const lookup_query query = {"kernel", "", "", .device = describe(file, with_vendor)};
    lookup_answer answer;
    TRY(lookup_resolve(db, &query, &answer));
    *share = 0;
    for (const db_record *record = file->records; record < file->records + file->count; record++) {
        if (record->measured.time_ms.median > 0 &&
            strcmp(record->config, hone_config_text(answer.config)) == 0) {
            *share = file->best_ms / record->measured.time_ms.median;
        }
    }
    hone_config_release(answer.config);
    return HONE_OK;
}

static hone_status leave_out(const space_file *files, size_t count, const space_file *file,
                             const char *path, double shares[2]) {
    hone_db *db = NULL;
    db_import *import = NULL;
    TRY(hone_db_open(path, &db));
    hone_status status = db_import_create(&import);
    status = status == HONE_OK ? import_others(files, count, file, import) : status;
    status =
        status == HONE_OK ? db_import_commit(import, db, false, &(db_import_counts){0}) : status;
    for (int i = 0; status == HONE_OK && i < 2; i++) {
        status = score(db, file, i, &shares[i]);
    }
    db_import_release(import);
    hone_db_release(db);
    unlink(path);
    return status;
}

static hone_status run(const glob_t *paths, space_file *files, const char *database) {
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        TRY(read_space(paths->gl_pathv[i], &files[i]));
    }
    double sums[2] = {0};
    puts("Share of the optimum, with the vendor unknown and known:");
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        double shares[2] = {0};
        TRY(leave_out(files, paths->gl_pathc, &files[i], database, shares));
        printf("%.3f %.3f %s\n", shares[0], shares[1], files[i].path);
        sums[0] += shares[0] / (double)paths->gl_pathc;
        sums[1] += shares[1] / (double)paths->gl_pathc;
    }
    printf("%.3f %.3f mean\n", sums[0], sums[1]);
    return HONE_OK;
}

int main(int count, char **words) {
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*/*.csv*", count == 2 ? words[1] : "");
    glob_t paths;
    char folder[] = "/tmp/hone-bench-XXXXXX";
    if (count != 2 || glob(pattern, 0, NULL, &paths) != 0 || !mkdtemp(folder)) {
        fputs("usage: db_defaults FOLDER, which holds KERNEL/DEVICE.csv.gz\n", stderr);
        return 2;
    }
    char database[64];
    snprintf(database, sizeof database, "%s/bench.db", folder);
    space_file *files = calloc(paths.gl_pathc, sizeof *files);
    const hone_status status = files ? run(&paths, files, database) : FAIL_MEMORY();
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
    }
    for (size_t i = 0; files && i < paths.gl_pathc; i++) {
        free(files[i].records);
        arena_free(&files[i].pool);
    }
    free(files);
    globfree(&paths);
    rmdir(folder);
    return status != HONE_OK;
}
