#include "cli/tune_blas.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "base/log.h"
#include "cli/ranks.h"
#include "cli/tune_options.h"
#include "cli/tune_target.h"
#include "db/record.h"
#include "problem/problem.h"
#include "runner/idle_workers.h"

#include <stdlib.h>
#include <string.h>

#define QUICK_SECONDS 130.0

static const char folder[] = "hone/blas/";
static const char *const variants[] = {"32", "16", "64", "3232", "6464", NULL};

/* A routine has the problems whose names start with its own, and those that list it here. */
static const struct {
    const char *problem, *routines;
} services[] = {
    {"axpy", "scal copy swap"},
    {"dot", "dotu dotc"},
    {"elementwise", "scal_real rot rotm had axpy_batched"},
    {"reduce", "nrm2 asum sum amax amin max min"},
    {"gbmv", "sbmv hbmv tbmv"},
    {"ger", "geru gerc"},
    {"im2col", "col2im"},
    {"symv", "hemv spmv hpmv trmv tpmv"},
    {"syr", "her spr hpr syr2 her2 spr2 hpr2"},
    {"trsv", "tbsv tpsv"},
    {"gemm", "gemm_strided gemm_batched symm hemm syrk herk syr2k her2k trmm convgemm"}};

/* Their extents are neither a vector's nor a whole matrix's, so they take them only with --routine.
 * A vector's length would be far too much for the order of a square. */
static const char *const with_other_extents[] = {"gbmv",     "im2col", "symv", "syr",
                                                 "triangle", "trsm",   "trsv", "write_back"};

typedef struct errand {
    const char *path, *variant;
    char size[SHAPE_TEXT_BYTES];
    size_t parameters, order;
    double weight;
    bool on_cpu;
} errand;

typedef struct agenda {
    const cli_arguments *arguments;
    const hone_device *device; /* stands for those whose runs are being added */
    bool quick;
    errand *jobs;
    size_t count, capacity;
} agenda;

bool is_blas_problem(const char *path) {
    const char *extension = strrchr(path, '.');
    return strncmp(path, folder, strlen(folder)) == 0 && extension &&
           strcmp(extension, ".json") == 0;
}

/* Whether `whole` starts with `word`, and then ends or goes on with one of `separators`. */
static bool starts_with_word(const char *whole, const char *word, const char *separators) {
    return strncmp(whole, word, strlen(word)) == 0 && strchr(separators, whole[strlen(word)]);
}

static bool has_word(const char *words, const char *word) {
    const char *space = strchr(words, ' ');
    return starts_with_word(words, word, " ") || (space && has_word(space + 1, word));
}

static bool serves(const char *path, const char *routine) {
    if (!is_blas_problem(path)) {
        return false;
    }
    const char *name = path + strlen(folder);
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        if (starts_with_word(name, services[i].problem, ".") &&
            has_word(services[i].routines, routine)) {
            return true;
        }
    }
    return starts_with_word(name, routine, "_.");
}

static bool is_same(const char *variant, const char *given) {
    return strcmp(variant, given) == 0;
}

/* An option that is absent lets everything through. */
static bool is_chosen(const agenda *list, const char *option, const char *subject,
                      bool (*matches)(const char *subject, const char *given)) {
    const char *given = NULL;
    for (size_t i = 0; (given = cli_text_at(list->arguments, option, i)); i++) {
        if (matches(subject, given)) {
            return true;
        }
    }
    return !cli_text(list->arguments, option);
}

static hone_status check_choices(const cli_arguments *arguments) {
    const char *given = NULL;
    for (size_t i = 0; (given = cli_text_at(arguments, "routine", i)); i++) {
        const embedded_file *file = blas_files;
        while (file->path && !serves(file->path, given)) {
            file++;
        }
        if (!file->path) {
            return FAIL(HONE_ERROR_ARGUMENT,
                        "--routine %s is unknown or has nothing to tune; name it without its "
                        "precision, as in gemv",
                        given);
        }
    }
    for (size_t i = 0; (given = cli_text_at(arguments, "variant", i)); i++) {
        const char *const *known = variants;
        while (*known && !is_same(*known, given)) {
            known++;
        }
        if (!*known) {
            return FAIL(HONE_ERROR_ARGUMENT, "--variant %s is not 16, 32, 64, 3232 or 6464", given);
        }
    }
    return HONE_OK;
}

/* "large@32,64" is for those two variants, and "large" for all. */
static bool is_for_variant(const char *size_name, const char *variant) {
    const char *at = strchr(size_name, '@');
    for (const char *next = at; next; next = strchr(next + 1, ',')) {
        if (starts_with_word(next + 1, variant, ",")) {
            return true;
        }
    }
    return !at;
}

static bool is_for_device(const char *size_name, const hone_device *device) {
    return (strncmp(size_name, "cpu", strlen("cpu")) == 0) == device_is_cpu(device);
}

static double volume_of(const shape *size) {
    double volume = 1;
    for (size_t i = 0; i < size->rank; i++) {
        volume *= (double)size->extent[i];
    }
    return volume;
}

static bool is_large(const hone_problem *problem, const shape *size) {
    for (size_t i = 0; i < problem->size_count; i++) {
        if (volume_of(&problem->sizes[i].size) > 8 * volume_of(size)) {
            return false;
        }
    }
    return true;
}

/* More parameters need more tries. A variant's first size compiles what the later ones reuse, and
 * a large size is slow to fill, check and time. */
static hone_status add_job(agenda *list, const char *path, const char *variant,
                           const hone_problem *problem, const shape *size) {
    TRY(ARRAY_RESERVE(list->jobs, list->capacity, list->count + 1));
    errand *added = &list->jobs[list->count];
    const bool first = list->count == 0 || added[-1].path != path || added[-1].variant != variant;
    const double cost = 1 + 1.5 * (first + is_large(problem, size));
    *added = (errand){.path = path,
                      .variant = variant,
                      .parameters = problem->parameter_count,
                      .order = list->count,
                      .on_cpu = device_is_cpu(list->device),
                      .weight = cost * (double)problem->parameter_count};
    list->count++;
    shape_format(size, added->size);
    return HONE_OK;
}

/* Extents that a problem takes. GEMM's MxNxK is completed from its own size. */
static bool parse_extents(const hone_problem *problem, const char *given, shape *size) {
    if (problem_parse_size(problem, given, size) != HONE_OK) {
        return false;
    }
    for (; size->rank >= 3 && size->rank < problem->size.rank; size->rank++) {
        size->extent[size->rank] = problem->size.extent[size->rank];
    }
    return size->rank == problem->size.rank;
}

static bool takes_extents(const agenda *list, const char *path) {
    for (size_t i = 0; i < COUNT_OF(with_other_extents); i++) {
        if (starts_with_word(path + strlen(folder), with_other_extents[i], ".")) {
            return cli_text(list->arguments, "routine") != NULL;
        }
    }
    return true;
}

static hone_status add_sizes(agenda *list, const char *path, const char *variant,
                             const hone_problem *problem, const char *given) {
    bool is_name = !given;
    for (size_t i = 0; i < problem->size_count; i++) {
        const char *name = problem->sizes[i].name;
        const bool asked =
            given ? starts_with_word(name, given, "@") : is_for_device(name, list->device);
        is_name = is_name || asked;
        if (asked && is_for_variant(name, variant)) {
            TRY(add_job(list, path, variant, problem, &problem->sizes[i].size));
        }
    }
    shape size;
    return !is_name && takes_extents(list, path) && parse_extents(problem, given, &size)
               ? add_job(list, path, variant, problem, &size)
               : HONE_OK;
}

static hone_status add_variant(agenda *list, const char *path, const char *variant) {
    hone_problem *problem = NULL;
    TRY(problem_load_without_source(path, variant, &problem));
    hone_status status =
        add_sizes(list, path, variant, problem, cli_text_at(list->arguments, "size", 0));
    const char *given = NULL;
    for (size_t i = 1; status == HONE_OK && (given = cli_text_at(list->arguments, "size", i));
         i++) {
        status = add_sizes(list, path, variant, problem, given);
    }
    hone_problem_release(problem);
    return status;
}

/* Problems with more parameters have more to gain, so they go first. CPUs come last. */
static int by_promise(const void *left, const void *right) {
    const errand *a = left, *b = right;
    if (a->on_cpu != b->on_cpu) {
        return COMPARE(a->on_cpu, b->on_cpu);
    }
    return a->parameters != b->parameters ? COMPARE(b->parameters, a->parameters)
                                          : COMPARE(a->order, b->order);
}

/* Beside GEMM, the defaults come close to the best whatever the precision. */
static bool is_spared(const agenda *list, const char *path, const char *variant) {
    return list->quick && !cli_flag(list->arguments, "variant") && !is_same(variant, "32") &&
           !serves(path, "gemm");
}

static bool needs_double(const char *variant) {
    return strstr(variant, "64") != NULL;
}

static bool suits_job(const hone_device *device, const void *context) {
    const errand *next = context;
    return device_is_cpu(device) == next->on_cpu &&
           (!needs_double(next->variant) || device_has_double(device));
}

static hone_status add_device(agenda *list, const hone_device *device) {
    list->device = device;
    for (const char *const *variant = variants; *variant; variant++) {
        const bool possible = !needs_double(*variant) || device_has_double(list->device);
        if (!is_chosen(list, "variant", *variant, is_same)) {
            continue;
        }
        if (!possible) {
            log_info("%s has no double precision, so variant %s is left out",
                     hone_device_id(list->device), *variant);
        }
        for (const embedded_file *file = blas_files; possible && file->path; file++) {
            if (is_blas_problem(file->path) && is_chosen(list, "routine", file->path, serves) &&
                !is_spared(list, file->path, *variant)) {
                TRY(add_variant(list, file->path, *variant));
            }
        }
    }
    return HONE_OK;
}

/* CPUs have sizes of their own, so with all devices one of them and one other stand for the rest:
 * if possible, one with double precision. */
static hone_status choose_among_many(const char *id, const hone_device *chosen[2]) {
    const cluster *ranks = NULL;
    TRY(ranks_cluster(&ranks));
    const device_choice choice = choice_of_devices(id);
    for (const site *from = ranks->sites; from < ranks->sites + ranks->count; from++) {
        for (size_t i = 0; i < from->device_count; i++) {
            const hone_device *device = from->devices[i];
            const hone_device **best = &chosen[choice.every && device_is_cpu(device)];
            if (choice_admits(&choice, device) &&
                (!*best ||
                 (choice.every ? !device_has_double(*best) : device_is_better(device, *best)))) {
                *best = device;
            }
        }
    }
    return HONE_OK;
}

static hone_status draw_up(agenda *list) {
    const char *id = cli_text(list->arguments, "device");
    const hone_device *chosen[2] = {NULL, NULL};
    TRY(is_for_many(id) ? choose_among_many(id, chosen) : HONE_OK);
    if (!chosen[0] && !chosen[1]) {
        const hone_status found = hone_device_find(choice_of_devices(id).id, &chosen[0]);
        TRY(found == HONE_ERROR_NO_DEVICE && id && strchr(id, ':') ? HONE_ERROR_ARGUMENT : found);
    }
    for (size_t i = 0; i < COUNT_OF(chosen); i++) {
        TRY(chosen[i] ? add_device(list, chosen[i]) : HONE_OK);
    }
    if (list->count == 0) {
        return FAIL(
            HONE_ERROR_ARGUMENT, "nothing to tune: none of these routines and variants takes %s",
            cli_text(list->arguments, "size") ? "that --size" : "this device without a --size");
    }
    qsort(list->jobs, list->count, sizeof *list->jobs, by_promise);
    return HONE_OK;
}

/* Each run gets its share of the time that is left, so what one saves the later ones may use. */
static hone_status work_through(const agenda *list, double seconds, hone_db *db, json_t *reports) {
    const char *id = cli_text(list->arguments, "device");
    const double end = clock_seconds() + seconds;
    double weight_left = 0;
    size_t failed = 0;
    for (size_t i = 0; i < list->count; i++) {
        weight_left += list->jobs[i].weight;
    }
    for (size_t i = 0; i < list->count; i++) {
        const errand *next = &list->jobs[i];
        const double share = (end - clock_seconds()) * next->weight / weight_left;
        weight_left -= next->weight;
        if (cli_interrupted) {
            return FAIL(HONE_ERROR_INTERRUPTED, "interrupted; what was measured is stored");
        }
        if (seconds > 0 && share <= 0 && i > 0) {
            log_warning("the time is up, with %zu of %zu runs left out", list->count - i,
                        list->count);
            break;
        }
        log_info("%zu of %zu: %s, variant %s, size %s", i + 1, list->count, next->path,
                 next->variant, next->size);
        const target what = {next->path,
                             next->variant,
                             next->size,
                             is_for_many(id) ? id : hone_device_id(list->device),
                             seconds > 0 ? share : 0,
                             suits_job,
                             next};
        const hone_status status = tune_target(list->arguments, &what, db, reports);
        if (status == HONE_ERROR_INTERRUPTED || status == HONE_ERROR_DATABASE ||
            status == HONE_ERROR_ARGUMENT) {
            return status;
        }
        if (status != HONE_OK) {
            log_warning("%s was not tuned: %s", next->path, hone_error_message());
            failed++;
        }
    }
    return failed == 0 ? HONE_OK
                       : FAIL(HONE_ERROR_NO_RESULT, "%zu of %zu runs failed", failed, list->count);
}

hone_status tune_blas(const cli_arguments *arguments, hone_db *db, json_t *reports) {
    const char *effort = cli_text(arguments, "effort");
    agenda list = {.arguments = arguments, .quick = effort && strcmp(effort, "quick") == 0};
    double seconds = list.quick ? QUICK_SECONDS : 0;
    TRY(cli_positive(arguments, "time", &seconds));
    TRY(check_choices(arguments));

    hone_status status = draw_up(&list);
    idle_workers_open();
    status = status == HONE_OK ? work_through(&list, seconds, db, reports) : status;
    idle_workers_close();
    free(list.jobs);
    if (json_array_size(reports) > 0) {
        cli_print_json(json_incref(reports));
    }
    return status;
}
