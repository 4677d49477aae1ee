#include "cli/db.h"

#include "base/log.h"
#include "formats/export.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef hone_status (*exporter)(const export_request *request);

static const char *const format_names[] = {"hone",        "text",     "t4", "csv",
                                           "clblast-csv", "c-header", NULL};
static const exporter exporters[] = {export_text, export_text,        export_t4,
                                     export_csv,  export_clblast_csv, export_c_header};

static hone_status choose_format(const cli_arguments *arguments, exporter *write) {
    int position = -1;
    TRY(cli_choice(arguments, "format", format_names, &position));
    const char *path = cli_text(arguments, "o");
    const char *ending = path && strrchr(path, '.') ? strrchr(path, '.') : "";
    *write = position >= 0                      ? exporters[position]
             : strcasecmp(ending, ".csv") == 0  ? export_csv
             : strcasecmp(ending, ".json") == 0 ? export_t4
             : strcasecmp(ending, ".h") == 0 || strcasecmp(ending, ".hpp") == 0 ? export_c_header
                                                                                : export_text;
    return HONE_OK;
}

static hone_status cannot_write(const char *path) {
    return FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static hone_status write_file(export_request *request, exporter write, const char *path,
                              const char *shown) {
    request->out = fopen(path, "we");
    if (!request->out) {
        return cannot_write(shown);
    }
    hone_status status = write(request);
    const bool failed = ferror(request->out) != 0;
    if ((fclose(request->out) != 0 || failed) && status == HONE_OK) {
        status = cannot_write(shown);
    }
    return status;
}

/* A failed export leaves the former file as it was. */
static hone_status replace_file(export_request *request, exporter write, const char *path) {
    struct stat former;
    struct stat database;
    const bool exists = stat(path, &former) == 0;
    if (exists && stat(db_path(request->db), &database) == 0 && former.st_dev == database.st_dev &&
        former.st_ino == database.st_ino) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s is the database itself; export to another file", path);
    }
    if (exists && (!S_ISREG(former.st_mode) || strncmp(path, "/dev/", strlen("/dev/")) == 0)) {
        return write_file(request, write, path, path);
    }
    char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    char *partial = string_format("%s.%ld.part", target, (long)getpid());
    hone_status status = partial ? write_file(request, write, partial, path) : FAIL_MEMORY();
    if (status == HONE_OK && exists) {
        chmod(partial, former.st_mode & ALLPERMS);
    }
    if (status == HONE_OK && rename(partial, target) != 0) {
        status = cannot_write(path);
    }
    if (status != HONE_OK && partial) {
        unlink(partial);
    }
    free(partial);
    free(linked);
    return status;
}

/* Ends the visit at the first series that passes. */
static hone_status stop_at_match(const db_series *series, const db_record *records, size_t count,
                                 void *filter) {
    (void)records;
    (void)count;
    return db_filter_passes(filter, series) ? HONE_ERROR_INTERRUPTED : HONE_OK;
}

static hone_status export_to(export_request *request, exporter write, const char *path) {
    db_filter *filter = &request->filter;
    const hone_status searched = db_visit_all(request->db, filter->kernel, stop_at_match, filter);
    if (searched == HONE_OK) {
        log_warning("%s has no%s results", db_path(request->db),
                    filter->kernel || filter->variant || filter->device || filter->architecture
                        ? " such"
                        : "");
    } else if (searched != HONE_ERROR_INTERRUPTED) {
        return searched;
    }
    return path && strcmp(path, "-") != 0 ? replace_file(request, write, path) : write(request);
}

static hone_status run(const cli_arguments *arguments) {
    exporter write = NULL;
    TRY(choose_format(arguments, &write));
    const char *prefix = cli_text(arguments, "prefix");
    export_request request = {.winners_only = cli_flag(arguments, "winners"),
                              .prefix = prefix ? prefix : "hone_tuned",
                              .out = stdout};
    TRY(cli_db_filter(arguments, &request.filter));
    TRY(hone_db_open(cli_text(arguments, "db"), &request.db));
    const hone_status status = export_to(&request, write, cli_text(arguments, "o"));
    hone_db_release(request.db);
    return status;
}

static const cli_option options[] = {
    {"format", "F", "hone, t4, csv, clblast-csv or c-header (default: by -o's ending, else hone)"},
    {"o", "FILE", "write to this file rather than the standard output"},
    CLI_DB_FILTER,
    {"winners", NULL, "only what lookups need, for shipping: winners, defaults and wrong results"},
    {"prefix", "NAME", "what the C header's names start with (default: hone_tuned)"},
    CLI_DB,
    {0}};

const cli_command db_command_export = {
    .name = "export",
    .operands = "",
    .summary = "Writes the results as text, T4, CSV, or a C header that looks them up.\n"
               "Importing the text, the T4 or the CSV again loses nothing.",
    .options = options,
    .run = run,
};
