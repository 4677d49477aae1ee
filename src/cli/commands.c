#include "cli/cli.h"

#define COMMAND(name) extern const cli_command command_##name;
#include "commands.inc"
#undef COMMAND

static const cli_command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
    NULL};

const cli_command cli_root = {
    .name = "hone",
    .operands = "COMMAND",
    .summary = "Finds the fastest correct configuration of an OpenCL or CUDA kernel.",
    .subcommands = commands,
};
