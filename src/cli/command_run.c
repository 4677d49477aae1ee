/* `hone run`: checks and times one configuration. */
#include "cli/cli.h"

#include "cli/run_child.h"
#include "cli/run_output.h"
#include "cli/tune_options.h"
#include "space/config.h"

typedef struct run_command {
    const cli_arguments *arguments;
    hone_problem *problem;
    shape size;
    instance *sized;
    hone_config *given, *config, *default_config;
    const hone_device *device;
    arena pool;
} run_command;

/* A value that the file does not list may be tried too. It joins the list, or, as in `tune --set`,
 * replaces a lone value. */
static hone_status add_given_values(run_command *command, const shape *size) {
    value_override overrides[SPACE_MAX_PARAMETERS];
    size_t count = 0;
    for (size_t i = 0; i < hone_config_count(command->given); i++) {
        const char *name = hone_config_name(command->given, i);
        const char *spelling = config_value_at(command->given, i);
        size_t index = 0;
        TRY(problem_parameter_index(command->problem, name, &index));
        const space_parameter *parameter =
            space_parameter_at(instance_space(command->sized), index);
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
            name, list.failed ? NULL : arena_string(&command->pool, text_string(&list))};
        text_free(&list);
        REQUIRE_MEMORY(overrides[count++].values);
    }
    instance_release(command->sized);
    return instance_create(command->problem, size, command->device, overrides, count,
                           &command->sized);
}

static hone_status complete_config(run_command *command) {
    hone_space *space = instance_space(command->sized);
    value_index point[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const space_parameter *parameter = space_parameter_at(space, i);
        const char *spelling = hone_config_value(command->given, parameter->name);
        const int index = space_value_index(
            parameter,
            spelling ? spelling : hone_config_value(command->default_config, parameter->name));
        if (index < 0) {
            return FAIL(HONE_ERROR_ARGUMENT, "--params: %s cannot be %s", parameter->name,
                        spelling ? spelling : "its default");
        }
        point[i] = (value_index)index;
    }
    bool valid = false;
    const char *broken = "";
    TRY(space_check(space, point, &valid, &broken));
    TRY(space_config(space, point, &command->config));
    return valid ? HONE_OK
                 : FAIL(HONE_ERROR_ARGUMENT, "--params: %s breaks the condition %s",
                        hone_config_text(command->config), broken);
}

/* This loads no driver. */
static hone_status read_arguments(run_command *command) {
    const cli_arguments *arguments = command->arguments;
    if (cli_flag(arguments, "in-process") &&
        (cli_flag(arguments, "timeout") || cli_flag(arguments, "compile-timeout"))) {
        return FAIL(HONE_ERROR_ARGUMENT, "--in-process can have no time-out");
    }
    text params = {0};
    for (size_t i = 0; cli_text_at(arguments, "params", i); i++) {
        text_format(&params, "%s,", cli_text_at(arguments, "params", i));
    }
    const hone_status status = hone_config_parse(text_string(&params), &command->given);
    text_free(&params);
    if (status != HONE_OK) {
        return FAIL_WITHIN(status, "--params");
    }
    TRY(hone_problem_load(arguments->operands[0], cli_text(arguments, "variant"),
                          &command->problem));
    return cli_flag(arguments, "size")
               ? problem_parse_size(command->problem, cli_text(arguments, "size"), &command->size)
               : HONE_OK;
}

static hone_status resolve(void *context, run_once_settings *settings) {
    run_command *command = context;
    const cli_arguments *arguments = command->arguments;
    TRY(problem_find_device(command->problem, cli_text(arguments, "device"), &command->device));
    TRY(instance_create(command->problem, &command->size, command->device, NULL, 0,
                        &command->sized));
    TRY(add_given_values(command, &command->size));
    TRY(instance_default(command->sized, command->device, NULL, &command->default_config));
    TRY(complete_config(command));
    *settings = (run_once_settings){command->sized,
                                    command->device,
                                    command->config,
                                    command->default_config,
                                    .check = !cli_flag(arguments, "no-check"),
                                    .cold_cache = cli_flag(arguments, "cold-cache")};
    return HONE_OK;
}

static void run_command_free(run_command *command) {
    hone_config_release(command->given);
    hone_config_release(command->config);
    hone_config_release(command->default_config);
    instance_release(command->sized);
    hone_problem_release(command->problem);
    arena_free(&command->pool);
}

static hone_status run_here(run_command *command, json_t **result) {
    run_once_report report = {0};
    run_once_settings settings;
    TRY(resolve(command, &settings));
    hone_status status = run_once(&settings, &report);
    if (status == HONE_OK) {
        *result = run_result_json(&settings, &report);
        status = *result ? HONE_OK : FAIL_MEMORY();
    }
    run_once_report_free(&report);
    return status;
}

static hone_status run(const cli_arguments *arguments) {
    run_command command = {.arguments = arguments};
    json_t *result = NULL;
    hone_status status = read_arguments(&command);
    if (status == HONE_OK) {
        status = cli_flag(arguments, "in-process")
                     ? run_here(&command, &result)
                     : run_in_child(arguments, command.problem, resolve, &command, &result);
    }
    status = status == HONE_OK ? run_result_print(result, cli_flag(arguments, "json")) : status;
    json_decref(result);
    run_command_free(&command);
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
