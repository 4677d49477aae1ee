/* What every command shares: options, JSON output and common flags. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/error.h"
#include "formats/json_text.h"
#include <hone/config.h>

typedef struct cli_option {
    const char *name;  /* without dashes; one letter is a short option */
    const char *value; /* such as "FILE", or "FILE..." if it may be repeated; NULL for a switch */
    const char *help;
} cli_option;

#define CLI_JSON                                                                                   \
    { "json", NULL, "print one JSON value" }
#define CLI_DB                                                                                     \
    { "db", "FILE", "the database (default: $HONE_DB, else the XDG data folder)" }
#define CLI_DEVICE                                                                                 \
    { "device", "ID", "an id from `hone devices` (default: the best one)" }
#define CLI_SIZE                                                                                   \
    { "size", "AxBxC", "the problem size; also M=64,N=32 or a size's name" }
#define CLI_VARIANT                                                                                \
    { "variant", "NAME", "one of the problem's variants" }

typedef struct cli_option_value {
    const char *name, *value;
} cli_option_value;

typedef struct cli_arguments {
    const char **operands;
    size_t operand_count;
    cli_option_value *options;
    size_t option_count;
} cli_arguments;

/* command_NAME.c defines `const cli_command command_NAME`, and commands.c lists it. */
typedef struct cli_command {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    size_t min_operands, max_operands;
    const cli_option *options; /* ends with {0} */

    /* On failure main prints the thread's message and turns the status into the exit status. */
    hone_status (*run)(const cli_arguments *arguments);
    const struct cli_command *const *subcommands; /* instead of run; ends with NULL */
} cli_command;

/* `hone`, with every command beneath it. */
extern const cli_command cli_root;

/* All of a program's main: runs the command, reports its failure and gives the exit status. */
int cli_main(const cli_command *root, int count, char **words);

/* Prints help, or parses and runs. `words` follow the command's name. */
hone_status cli_dispatch(const cli_command *command, const char *path, int count, char **words);

/* The command's name among the words that follow the program's, or NULL. */
const char *cli_command_word(int count, char **words);

bool cli_flag(const cli_arguments *arguments, const char *name);

/* The value given, or NULL. */
const char *cli_text(const cli_arguments *arguments, const char *name);

/* The values of a repeated option; NULL past the last. */
const char *cli_text_at(const cli_arguments *arguments, const char *name, size_t index);

/* Refuses two values for an option. Parsing has done so for all that cannot be repeated. */
hone_status cli_once(const cli_arguments *arguments, const char *name);

/* These leave the value alone if the option is absent. */
hone_status cli_integer(const cli_arguments *arguments, const char *name, int64_t least,
                        int64_t most, int64_t *integer);
hone_status cli_positive(const cli_arguments *arguments, const char *name, double *real);

/* The position of the option's value among `choices`, which end with NULL. */
hone_status cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
                       int *position);

/* {"NAME": value}, with numbers as numbers. */
json_t *cli_json_params(const hone_config *config);

/* Prints and releases the value. NULL means that building it ran out of memory. */
hone_status cli_print_json(json_t *document);

#endif
