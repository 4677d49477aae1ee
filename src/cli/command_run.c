#include "cli/cli.h"

#include "cli/run_child.h"
#include "cli/run_output.h"
#include "cli/tune_options.h"
#include "space/config.h"

typedef struct request {
    const cli_arguments *arguments;
    hone_problem *problem;
    shape size;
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

/* This loads no driver. */
static hone_status read_request(request *asked) {
    const cli_arguments *arguments = asked->arguments;
    if (cli_flag(arguments, "in-process") &&
        (cli_flag(arguments, "timeout") || cli_flag(arguments, "compile-timeout"))) {
        return FAIL(HONE_ERROR_ARGUMENT, "--in-process can have no time-out");
    }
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
    return cli_flag(arguments, "size")
               ? problem_parse_size(asked->problem, cli_text(arguments, "size"), &asked->size)
               : HONE_OK;
}

static hone_status resolve(void *context, single_settings *settings) {
    request *asked = context;
    const cli_arguments *arguments = asked->arguments;
    TRY(problem_find_device(asked->problem, cli_text(arguments, "device"), &asked->device));
    TRY(instance_create(asked->problem, &asked->size, asked->device, NULL, 0, &asked->sized));
    TRY(widen(asked, &asked->size));
    TRY(instance_default(asked->sized, asked->device, NULL, &asked->default_config));
    TRY(complete(asked));
    *settings = (single_settings){asked->sized,
                                  asked->device,
                                  asked->config,
                                  asked->default_config,
                                  .check = !cli_flag(arguments, "no-check"),
                                  .cold_cache = cli_flag(arguments, "cold-cache")};
    return HONE_OK;
}

static void request_free(request *asked) {
    hone_config_release(asked->given);
    hone_config_release(asked->config);
    hone_config_release(asked->default_config);
    instance_release(asked->sized);
    hone_problem_release(asked->problem);
    arena_free(&asked->pool);
}

static hone_status run_here(request *asked, json_t **result) {
    single_report report = {0};
    single_settings settings;
    TRY(resolve(asked, &settings));
    hone_status status = single_run(&settings, &report);
    if (status == HONE_OK) {
        *result = run_result_json(&settings, &report);
        status = *result ? HONE_OK : FAIL_MEMORY();
    }
    single_report_free(&report);
    return status;
}

static hone_status run(const cli_arguments *arguments) {
    request asked = {.arguments = arguments};
    json_t *result = NULL;
    hone_status status = read_request(&asked);
    if (status == HONE_OK) {
        status = cli_flag(arguments, "in-process")
                     ? run_here(&asked, &result)
                     : run_in_child(arguments, asked.problem, resolve, &asked, &result);
    }
    status = status == HONE_OK ? run_result_print(result, cli_flag(arguments, "json")) : status;
    json_decref(result);
    request_free(&asked);
    return status;
}

static const cli_option options[] = {
    {"params", "NAME=V,...", "the configuration; other parameters take their defaults"},
    CLI_SIZE,
    CLI_VARIANT,
    {"no-check", NULL, "do not run the reference or compare outputs"},
    {"cold-cache", NULL, "evict the device's cache before each timed launch"},
    CLI_TIMEOUTS,
    CLI_IN_PROCESS,
    CLI_DEVICE,
    CLI_JSON,
    {0},
};

const cli_command command_run = {
    .name = "run",
    .operands = "PROBLEM",
    .summary = "Checks and times one configuration.\nNothing is stored. A profiler or debugger "
               "needs --in-process.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
