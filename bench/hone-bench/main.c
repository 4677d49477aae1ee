/* Times Hone's libraries beside their peers, on one device and in one run. */
#include "bench.h"

#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

typedef struct suite {
    const char *name;
    hone_status (*run)(bench_run *run);
} suite;

static const suite suites[] = {
    {"kdf", suite_kdf},
    {0},
};

static hone_status run_suite(const suite *chosen, bench_run *run) {
    const char *database = cli_text(run->arguments, "db");
    TRY(run->rows ? HONE_OK : FAIL_MEMORY());
    TRY(hone_device_find(cli_text(run->arguments, "device"), &run->device));
    TRY(database ? hone_db_open(database, &run->db) : HONE_OK);
    TRY(chosen->run(run));
    if (json_array_size(run->rows) == 0) {
        return FAIL(HONE_ERROR_ARGUMENT, "no case of the suite %s matches --case", chosen->name);
    }
    if (!cli_flag(run->arguments, "json")) {
        return HONE_OK;
    }
    return cli_print_json(json_pack("{s:o, s:s, s:O}", "device",
                                    cli_json_string(hone_device_name(run->device)), "device_id",
                                    hone_device_id(run->device), "rows", run->rows));
}

static hone_status run_command(const cli_arguments *arguments) {
    const suite *chosen = suites;
    while (chosen->name && strcmp(chosen->name, arguments->operands[0]) != 0) {
        chosen++;
    }
    if (!chosen->name) {
        return FAIL(HONE_ERROR_ARGUMENT, "unknown suite %s; see `hone-bench --help`",
                    arguments->operands[0]);
    }
    bench_run run = {.with_peers = !cli_flag(arguments, "no-peers"),
                     .arguments = arguments,
                     .rows = json_array()};
    const hone_status status = run_suite(chosen, &run);
    hone_db_release(run.db);
    json_decref(run.rows);
    return status;
}

static const cli_command command = {
    .name = "hone-bench",
    .operands = "kdf",
    .summary = "Times one of Hone's libraries beside those of its peers that are installed.",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const cli_option[]){{"case", "TEXT", "only cases whose name holds this; may be repeated"},
                             {"no-peers", NULL, "time Hone alone"},
                             CLI_DEVICE,
                             CLI_DB,
                             CLI_JSON,
                             {0}},
    .run = run_command,
};

int main(int count, char **words) {
    return cli_main(&command, count, words);
}
