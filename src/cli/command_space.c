/* `hone space`: lists a problem's parameters and counts its configurations. */
#include "cli/cli.h"

#include "base/log.h"
#include "cli/set_option.h"
#include "formats/t1_read.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_VALUES_SHOWN = 12
};

typedef struct config_count {
    double real;
    int64_t integer; /* -1 if it is an estimate or does not fit */
} config_count;

typedef struct space_counts {
    config_count cartesian, valid;
    bool is_exact; /* as opposed to estimated */
} space_counts;

static json_t *count_json(config_count amount) {
    if (amount.integer >= 0) {
        return json_integer(amount.integer);
    }
    if (amount.real < 0x1p63) {
        return json_integer((json_int_t)amount.real);
    }
    /* JSON has no infinity. */
    return json_real(amount.real < 1e308 ? amount.real : 1e308);
}

static void print_count(config_count amount) {
    if (amount.integer >= 0) {
        printf("%" PRId64, amount.integer);
    } else {
        printf("about %.2g", amount.real);
    }
}

static void print_parameter(const space_parameter *parameter, int width) {
    const bool all = parameter->count <= MOST_VALUES_SHOWN;
    printf("%-*s", width, parameter->name);
    for (size_t i = 0; i < (all ? parameter->count : MOST_VALUES_SHOWN / 2); i++) {
        printf("%s%s", i == 0 ? "  " : ", ", parameter->texts[i]);
    }
    if (!all) {
        printf(", ..., %s (%zu values)", parameter->texts[parameter->count - 1], parameter->count);
    }
    putchar('\n');
}

static void print_space(const hone_space *space, const space_counts *found) {
    int width = 0;
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const int length = (int)strlen(space_parameter_at(space, i)->name);
        width = length > width ? length : width;
    }
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        print_parameter(space_parameter_at(space, i), width);
    }
    printf("%svalid configurations: ", width > 0 ? "\n" : "");
    print_count(found->valid);
    printf(" of ");
    print_count(found->cartesian);
    puts(found->is_exact ? "" : " (estimated from a sample)");
}

static hone_status report(hone_space *space, bool as_json) {
    space_counts found;
    TRY(hone_space_count(space, &found.cartesian.real, &found.valid.real, &found.is_exact));
    TRY(space_count_exactly(space, &found.cartesian.integer, &found.valid.integer));
    value_index point[SPACE_MAX_PARAMETERS];
    if (found.valid.real == 0 && space_sample(space, &(random_state){0}, point) != HONE_OK) {
        log_warning("%s", hone_error_message());
    }
    if (as_json) {
        return cli_print_json(json_pack("{so so sb}", "cartesian", count_json(found.cartesian),
                                        "valid", count_json(found.valid), "exact",
                                        found.valid.integer >= 0));
    }
    print_space(space, &found);
    return HONE_OK;
}

static hone_status create_instance(const cli_arguments *arguments, const hone_problem *problem,
                                   arena *pool, instance **sized) {
    value_override *overrides = NULL;
    size_t taken = 0;
    TRY(cli_overrides(arguments, pool, &overrides, &taken));
    shape size = {0};
    if (cli_text(arguments, "size")) {
        TRY(problem_parse_size(problem, cli_text(arguments, "size"), &size));
    }
    const char *id = cli_text(arguments, "device");
    const hone_device *device = NULL;
    TRY(id ? problem_find_device(problem, id, &device) : HONE_OK);
    return instance_create(problem, &size, device, overrides, taken, sized);
}

static hone_status run(const cli_arguments *arguments) {
    const char *path = arguments->operands[0];
    hone_problem *problem = NULL;
    TRY(problem_load_without_source(path, cli_text(arguments, "variant"), &problem));
    arena pool = {0};
    instance *sized = NULL;
    hone_status status = create_instance(arguments, problem, &pool, &sized);
    if (status == HONE_OK) {
        status = report(instance_space(sized), cli_flag(arguments, "json"));
        status = status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", path);
    }
    instance_release(sized);
    arena_free(&pool);
    hone_problem_release(problem);
    return status;
}

static const cli_option options[] = {
    CLI_SIZE,
    CLI_VARIANT,
    CLI_SET,
    {"device", "ID", "for conditions that ask about the device (default: an unknown GPU)"},
    CLI_JSON,
    {0},
};

const cli_command command_space = {
    .name = "space",
    .operands = "PROBLEM",
    .summary = "Lists a problem's parameters and counts its configurations.\nIt needs neither a "
               "device nor the kernel file.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
