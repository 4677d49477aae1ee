#include "cli/cli.h"

#include "measure/single.h"
#include "problem/fingerprint.h"
#include "space/config.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct request {
    hone_problem *problem;
    instance *sized;
    hone_config *given, *config, *default_config;
    const hone_device *device;
    arena pool;
} request;

/* A value that the file does not list may be tried too. It joins the list, or, as in `tune --set`,
 * replaces a lone value. */
static hone_status widen(request *asked, const shape *size) {
    value_override overrides[SPACE_MAX_PARAMETERS];
    size_t count = 0;
    for (size_t i = 0; i < hone_config_count(asked->given); i++) {
        const char *name = hone_config_name(asked->given, i);
        const char *spelling = config_value_at(asked->given, i);
        size_t index = 0;
        TRY(problem_parameter_index(asked->problem, name, &index));
        const space_parameter *parameter = space_parameter_at(instance_space(asked->sized), index);
        if (space_value_index(parameter, spelling) >= 0) {
            continue;
        }
        const char *quote = parameter->values[0].kind == VALUE_STRING ? "\"" : "";
        text list = {0};
        for (size_t at = parameter->count == 1; at <= parameter->count; at++) {
            text_format(&list, "%s%s%s,", quote,
                        at < parameter->count ? parameter->texts[at] : spelling, quote);
        }
        overrides[count] = (value_override){
            name, list.failed ? NULL : arena_string(&asked->pool, text_string(&list))};
        text_free(&list);
        if (!overrides[count++].values) {
            return FAIL_MEMORY();
        }
    }
    instance_release(asked->sized);
    return instance_create(asked->problem, size, asked->device, overrides, count, &asked->sized);
}

static hone_status complete(request *asked) {
    hone_space *space = instance_space(asked->sized);
    value_index point[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const space_parameter *parameter = space_parameter_at(space, i);
        const char *spelling = hone_config_value(asked->given, parameter->name);
        const int index = space_value_index(
            parameter,
            spelling ? spelling : hone_config_value(asked->default_config, parameter->name));
        if (index < 0) {
            return FAIL(HONE_ERROR_ARGUMENT, "--params: %s cannot be %s", parameter->name,
                        spelling ? spelling : "its default");
        }
        point[i] = (value_index)index;
    }
    bool valid = false;
    const char *broken = "";
    TRY(space_check(space, point, &valid, &broken));
    TRY(space_config(space, point, &asked->config));
    return valid ? HONE_OK
                 : FAIL(HONE_ERROR_ARGUMENT, "--params: %s breaks the condition %s",
                        hone_config_text(asked->config), broken);
}

static hone_status read_request(const cli_arguments *arguments, request *asked) {
    shape size = {0};
    text params = {0};
    for (size_t i = 0; cli_text_at(arguments, "params", i); i++) {
        text_format(&params, "%s,", cli_text_at(arguments, "params", i));
    }
    const hone_status status = hone_config_parse(text_string(&params), &asked->given);
    text_free(&params);
    if (status != HONE_OK) {
        return FAIL_WITHIN(status, "--params");
    }
    TRY(hone_problem_load(arguments->operands[0], cli_text(arguments, "variant"), &asked->problem));
    TRY(cli_flag(arguments, "size")
            ? problem_parse_size(asked->problem, cli_text(arguments, "size"), &size)
            : HONE_OK);
    TRY(problem_find_device(asked->problem, cli_text(arguments, "device"), &asked->device));
    TRY(instance_create(asked->problem, &size, asked->device, NULL, 0, &asked->sized));

    TRY(widen(asked, &size));
    TRY(instance_default(asked->sized, asked->device, NULL, &asked->default_config));
    return complete(asked);
}

static json_t *known(int64_t number) {
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *triple(const size_t extents[3]) {
    return json_pack("[III]", (json_int_t)extents[0], (json_int_t)extents[1],
                     (json_int_t)extents[2]);
}

static hone_status print_json(const request *asked, const single_report *report,
                              const char *reference) {
    const verdict *result = &report->work->verdicts[0];
    const layout *laid = &report->work->entries[0].laid;
    const bool correct = result->outcome == HONE_OUTCOME_OK;
    json_t *kernels = json_array();
    for (size_t i = 0; report->built && i < laid->stage_count; i++) {
        const kernel_resources *used = &report->resources[i];
        const hone_geometry *geometry = &laid->stages[i].geometry;
        json_array_append_new(
            kernels, json_pack("{so so so so so so}", "name",
                               cli_json_string(laid->stages[i].kernel_name), "groups",
                               triple(geometry->groups), "group_size", triple(geometry->group_size),
                               "registers", known(used->registers), "spill_bytes",
                               known(used->spill_bytes), "local_bytes", known(used->local_bytes)));
    }
    return cli_print_json(json_pack(
        "{so so ss so so sI sf ss so so so}", "device",
        cli_json_string(hone_device_name(asked->device)), "params", cli_json_params(asked->config),
        "status", outcome_name(result->outcome), "time_ms",
        correct ? json_real(result->time_ms) : json_null(), "spread_ms",
        correct ? json_real(result->spread_ms) : json_null(), "samples",
        (json_int_t)result->samples, "compile_ms", result->compile_ms, "reference", reference,
        "error", correct ? json_null() : cli_json_string(text_string(&result->log)), "compiler_log",
        cli_json_string(text_string(&report->compiler_log)), "kernels", kernels));
}

static void print_known(int64_t number, const char *what) {
    if (number >= 0) {
        printf(", %" PRId64 " %s", number, what);
    }
}

static void print_text(const request *asked, const single_report *report, const char *reference) {
    const verdict *result = &report->work->verdicts[0];
    const layout *laid = &report->work->entries[0].laid;
    printf("%s on %s (%s)\n  params   %s\n  status   %s (reference: %s)\n",
           hone_problem_name(asked->problem), hone_device_name(asked->device),
           hone_device_id(asked->device), hone_config_text(asked->config),
           outcome_name(result->outcome), reference);
    if (result->outcome == HONE_OUTCOME_OK) {
        printf("  time     %.4g ms +- %.2g (median of %" PRId64 ")\n", result->time_ms,
               result->spread_ms, result->samples);
    }
    for (size_t i = 0; report->built && i < laid->stage_count; i++) {
        const size_t *groups = laid->stages[i].geometry.groups;
        const size_t *items = laid->stages[i].geometry.group_size;
        printf("  kernel   %s: %zux%zux%zu groups of %zux%zux%zu", laid->stages[i].kernel_name,
               groups[0], groups[1], groups[2], items[0], items[1], items[2]);
        print_known(report->resources[i].registers, "registers");
        print_known(report->resources[i].spill_bytes, "bytes spilled");
        print_known(report->resources[i].local_bytes, "bytes of local memory");
        putchar('\n');
    }
    const char *log = text_string(&report->compiler_log);
    if (report->built) {
        printf("  compiled in %.0f ms\n", result->compile_ms);
    }
    if (report->built && log[strspn(log, " \n")]) {
        printf("\n%s\n", log);
    }
}

static hone_status run_request(const cli_arguments *arguments, const request *asked,
                               single_report *report) {
    const single_settings settings = {asked->sized,
                                      asked->device,
                                      asked->config,
                                      asked->default_config,
                                      !cli_flag(arguments, "no-check"),
                                      cli_flag(arguments, "cold-cache")};
    const char *reference = settings.check ? problem_reference_kind(asked->problem) : "none";
    TRY(single_run(&settings, report));
    if (cli_flag(arguments, "json")) {
        TRY(print_json(asked, report, reference));
    } else {
        print_text(asked, report, reference);
    }
    const verdict *result = &report->work->verdicts[0];
    return result->outcome == HONE_OUTCOME_OK
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "%s: %s", outcome_name(result->outcome),
                      text_string(&result->log));
}

static hone_status run(const cli_arguments *arguments) {
    request asked = {0};
    single_report report = {0};
    hone_status status = read_request(arguments, &asked);
    if (status == HONE_OK) {
        status = run_request(arguments, &asked, &report);
    }
    single_report_free(&report);
    hone_config_release(asked.given);
    hone_config_release(asked.config);
    hone_config_release(asked.default_config);
    instance_release(asked.sized);
    hone_problem_release(asked.problem);
    arena_free(&asked.pool);
    return status;
}

static const cli_option options[] = {
    {"params", "NAME=V,...", "the configuration; other parameters take their defaults"},
    CLI_SIZE,
    CLI_VARIANT,
    {"no-check", NULL, "do not run the reference or compare outputs"},
    {"cold-cache", NULL, "evict the device's cache before each timed launch"},
    CLI_DEVICE,
    CLI_JSON,
    {0},
};

const cli_command command_run = {
    .name = "run",
    .operands = "PROBLEM",
    .summary =
        "Checks and times one configuration.\nIt runs in this process, so that a profiler or "
        "debugger sees it, and nothing is stored.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
