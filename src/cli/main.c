#include "cli/ranks.h"

#define COMMAND(name) extern const cli_command command_##name;
#include "commands.inc"
#undef COMMAND

static const cli_command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
    NULL};

static const cli_command root = {
    .name = "hone",
    .operands = "COMMAND",
    .summary = "Finds the fastest correct configuration of an OpenCL or CUDA kernel.",
    .subcommands = commands,
};

int main(int count, char **words) {
    return ranks_main(&root, count, words);
}
