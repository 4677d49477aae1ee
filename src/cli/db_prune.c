/* `hone db prune`: removes results, or wanted sizes. */
#include "cli/db_shared.h"

#include "db/wanted_sizes.h"
#include "problem/instance.h"

#include <stdio.h>

typedef struct wanted_pruning {
    hone_db *db;
    const db_filter *filter;
    bool dry_run;
    size_t count;
} wanted_pruning;

static hone_status forget_wanted(const db_wanted *wanted, void *context) {
    wanted_pruning *job = context;
    const db_series subject = {wanted->kernel, wanted->variant, .device = wanted->device};
    if (!db_filter_passes(job->filter, &subject)) {
        return HONE_OK;
    }
    job->count++;
    return job->dry_run ? HONE_OK : db_clear_wanted(job->db, wanted);
}

static hone_status prune_wanted(const cli_arguments *arguments, const db_filter *filter) {
    if (cli_flag(arguments, "stale") || arguments->operand_count > 0) {
        return FAIL(HONE_ERROR_ARGUMENT, "--wanted goes without --stale or a problem file");
    }
    wanted_pruning job = {.filter = filter, .dry_run = cli_flag(arguments, "dry-run")};
    TRY(hone_db_open(cli_text(arguments, "db"), &job.db));
    hone_status status = db_visit_wanted(job.db, forget_wanted, &job);
    if (status == HONE_OK && cli_flag(arguments, "json")) {
        status = cli_print_json(
            json_pack("{sIsb}", "removed", (json_int_t)job.count, "dry_run", job.dry_run));
    } else if (status == HONE_OK) {
        printf("%s: %s %zu wanted size%s\n", db_path(job.db),
               job.dry_run ? "would remove" : "removed", job.count, job.count == 1 ? "" : "s");
    }
    hone_db_release(job.db);
    return status;
}

static hone_status prune(const cli_arguments *arguments, const db_filter *filter) {
    const bool stale = cli_flag(arguments, "stale");
    const bool dry_run = cli_flag(arguments, "dry-run");
    if (!filter->kernel && !filter->device && !filter->architecture && !stale) {
        return FAIL(HONE_ERROR_ARGUMENT, "say what to remove: --device, --kernel or --stale");
    }
    hone_db *db = NULL;
    TRY(hone_db_open(cli_text(arguments, "db"), &db));
    db_prune_counts counts;
    hone_status status = db_prune(db, filter, stale, dry_run, &counts);
    if (status == HONE_OK && cli_flag(arguments, "json")) {
        status = cli_print_json(json_pack("{sIsIsb}", "removed", (json_int_t)counts.records,
                                          "series", (json_int_t)counts.series, "dry_run", dry_run));
    } else if (status == HONE_OK && counts.series == 0) {
        printf("%s: nothing matches; `hone db list` shows what it holds\n", db_path(db));
    } else if (status == HONE_OK) {
        printf("%s: %s %zu record%s of %zu series\n", db_path(db),
               dry_run ? "would remove" : "removed", counts.records, counts.records == 1 ? "" : "s",
               counts.series);
    }
    hone_db_release(db);
    return status;
}

static hone_status run(const cli_arguments *arguments) {
    db_filter filter;
    TRY(cli_db_filter(arguments, &filter));
    if (cli_flag(arguments, "wanted")) {
        return prune_wanted(arguments, &filter);
    }
    hone_problem *problem = NULL;
    if (arguments->operand_count > 0) {
        if (!cli_flag(arguments, "stale") || filter.kernel) {
            return FAIL(HONE_ERROR_ARGUMENT, "a problem file goes with --stale, without --kernel");
        }
        TRY(hone_problem_load(arguments->operands[0], filter.variant, &problem));
        filter.kernel = hone_problem_name(problem);
        filter.variant = hone_problem_variant(problem);
        filter.source = problem_fingerprint(problem);
    }
    const hone_status status = prune(arguments, &filter);
    hone_problem_release(problem);
    return status;
}

static const cli_option options[] = {
    CLI_DB_FILTER,
    {"stale", NULL, "only results of an older source or driver; imports stay"},
    {"wanted", NULL, "remove wanted sizes, and no results"},
    {"dry-run", NULL, "count, but remove nothing"},
    CLI_DB,
    CLI_JSON,
    {0}};

const cli_command db_command_prune = {
    .name = "prune",
    .operands = "[PROBLEM]",
    .summary = "Removes results; the defaults follow.\n"
               "It removes what meets all the options given. With --stale, a problem file says\n"
               "which source is current; without one, a device keeps its latest.",
    .max_operands = 1,
    .options = options,
    .run = run,
};
