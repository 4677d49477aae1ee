/* Parsing a command line, and printing help. */
#include "cli/cli.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES = 64
};

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* No word after "--" is an option. */
static void append_usage(text *usage, const cli_command *command, const char *path) {
    const char *operands = command->operands;
    if (string_starts(operands, "--")) {
        text_format(usage, "%s [OPTIONS] %s", path, operands);
    } else {
        text_format(usage, "%s%s%s [OPTIONS]", path, *operands ? " " : "", operands);
    }
}

static void print_help(const cli_command *command, const char *path) {
    text line = {0};
    append_usage(&line, command, path);
    printf("Usage: %s\n\n%s\n\n", text_string(&line), command->summary);
    text_free(&line);
    if (command->subcommands) {
        puts("Commands:");
        for (const cli_command *const *child = command->subcommands; *child; child++) {
            printf("  %-10s%.*s\n", (*child)->name, (int)strcspn((*child)->summary, "\n"),
                   (*child)->summary);
        }
        printf("\n`%s COMMAND --help` lists a command's options.\n", path);
        return;
    }
    puts("Options:");
    for (const cli_option *option = command->options; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s%s %s", option->name[1] ? "--" : "-", option->name,
                 option->value ? option->value : "");
        printf("  %-27s%s\n", usage, option->help);
    }
}

static hone_status refuse_word(const char *kind, const char *word, const char *const *names,
                               size_t count, const char *path) {
    const char *meant = string_nearest(word + strspn(word, "-"), names, count);
    if (meant) {
        return FAIL(HONE_ERROR_ARGUMENT, "unknown %s %s; did you mean %s%s?", kind, word,
                    *word == '-' ? "--" : "", meant);
    }
    return FAIL(HONE_ERROR_ARGUMENT, "unknown %s %s; see `%s --help`", kind, word, path);
}

/* As compilers have it: -DNAME=1, -Ifolder. */
static bool is_attached(const char *word) {
    return (word[1] == 'D' || word[1] == 'I') && word[2];
}

static hone_status find_option(const cli_command *command, const char *path, const char *word,
                               const cli_option **found) {
    /* Scripts pass these to every command. */
    static const cli_option shared[] = {CLI_JSON, CLI_DB, CLI_DEVICE, {0}};
    const cli_option *const tables[] = {command->options, shared};
    const char *name = word + (word[1] == '-' ? 2 : 1);
    const size_t length = is_attached(word) ? 1 : strcspn(name, "=");
    const char *names[MAX_NAMES];
    size_t count = 0;
    for (size_t table = 0; table < 2; table++) {
        for (const cli_option *option = tables[table]; option->name && count < MAX_NAMES;
             option++) {
            if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) {
                *found = option;
                return HONE_OK;
            }
            names[count++] = option->name;
        }
    }
    refuse_word("option", word, names, count, path);
    return HONE_ERROR_ARGUMENT;
}

static hone_status parse(const cli_command *command, const char *path, int count, char **words,
                         cli_arguments *arguments) {
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            arguments->operands[arguments->operand_count++] = word;
            continue;
        }
        if (strcmp(word, "--") == 0) {
            options_ended = true;
            continue;
        }
        const cli_option *option = NULL;
        TRY(find_option(command, path, word, &option));
        const char *equals = is_attached(word) ? word + 1 : strchr(word, '=');
        if (equals && !option->value) {
            return FAIL(HONE_ERROR_ARGUMENT, "--%s takes no value", option->name);
        }
        if (option->value && !equals && i + 1 == count) {
            return FAIL(HONE_ERROR_ARGUMENT, "%s needs a value: %s", word, option->value);
        }
        const char *value = equals ? equals + 1 : option->value ? words[++i] : "";
        arguments->options[arguments->option_count++] = (cli_option_value){option->name, value};
        TRY(option->value && !strstr(option->value, "...") ? cli_once(arguments, option->name)
                                                           : HONE_OK);
    }
    if (arguments->operand_count < command->min_operands) {
        text usage = {0};
        append_usage(&usage, command, path);
        const hone_status status = FAIL(HONE_ERROR_ARGUMENT, "usage: %s", text_string(&usage));
        text_free(&usage);
        return status;
    }
    if (arguments->operand_count > command->max_operands) {
        return FAIL(HONE_ERROR_ARGUMENT, "unexpected argument %s; see `%s --help`",
                    arguments->operands[command->max_operands], path);
    }
    return HONE_OK;
}

/* The shared options may come before the command's name. */
static int find_command_word(int count, char **words) {
    int at = 0;
    while (at < count && words[at][0] == '-') {
        at += strcmp(words[at], "--db") == 0 || strcmp(words[at], "--device") == 0 ? 2 : 1;
    }
    return at;
}

const char *cli_command_word(int count, char **words) {
    const int at = find_command_word(count, words);
    return at < count ? words[at] : NULL;
}

static hone_status dispatch_child(const cli_command *command, const char *path, int count,
                                  char **words) {
    const int at = find_command_word(count, words);
    if (count > 0 && (is_help(words[0]) || strcmp(words[0], "help") == 0)) {
        print_help(command, path);
        return HONE_OK;
    }
    if (at >= count) {
        return FAIL(HONE_ERROR_ARGUMENT, "a command is needed; see `%s --help`", path);
    }
    char *name = words[at];
    memmove(words + 1, words, (size_t)at * sizeof *words);
    const char *names[MAX_NAMES];
    size_t known = 0;
    for (; command->subcommands[known] && known < MAX_NAMES; known++) {
        const cli_command *child = command->subcommands[known];
        if (strcmp(child->name, name) == 0) {
            char child_path[64];
            snprintf(child_path, sizeof child_path, "%s %s", path, name);
            return cli_dispatch(child, child_path, count - 1, words + 1);
        }
        names[known] = child->name;
    }
    return refuse_word("command", name, names, known, path);
}

hone_status cli_dispatch(const cli_command *command, const char *path, int count, char **words) {
    if (command->subcommands) {
        return dispatch_child(command, path, count, words);
    }
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (is_help(words[i])) {
            print_help(command, path);
            return HONE_OK;
        }
    }
    cli_arguments arguments = {.operands = calloc((size_t)count + 1, sizeof(const char *)),
                               .options = calloc((size_t)count + 1, sizeof(cli_option_value))};
    hone_status status = arguments.operands && arguments.options
                             ? parse(command, path, count, words, &arguments)
                             : FAIL_MEMORY();
    if (status == HONE_OK) {
        status = command->run(&arguments);
    }
    free(arguments.operands);
    free(arguments.options);
    return status;
}

const char *cli_text_at(const cli_arguments *arguments, const char *name, size_t index) {
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (strcmp(arguments->options[i].name, name) == 0 && index-- == 0) {
            return arguments->options[i].value;
        }
    }
    return NULL;
}

const char *cli_text(const cli_arguments *arguments, const char *name) {
    return cli_text_at(arguments, name, 0);
}

hone_status cli_once(const cli_arguments *arguments, const char *name) {
    const char *first = cli_text(arguments, name);
    const char *other = NULL;
    for (size_t i = 1; (other = cli_text_at(arguments, name, i)); i++) {
        if (strcmp(first, other) != 0) {
            return FAIL(HONE_ERROR_ARGUMENT,
                        "%s%s is given twice, as \"%s\" and \"%s\"; give it once",
                        name[1] ? "--" : "-", name, first, other);
        }
    }
    return HONE_OK;
}

bool cli_flag(const cli_arguments *arguments, const char *name) {
    return cli_text(arguments, name) != NULL;
}

hone_status cli_integer(const cli_arguments *arguments, const char *name, int64_t least,
                        int64_t most, int64_t *integer) {
    const char *given = cli_text(arguments, name);
    if (!given || (number_parse_integer(given, integer) && *integer >= least && *integer <= most)) {
        return HONE_OK;
    }
    if (most == INT64_MAX) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "--%s needs a whole number of at least %" PRId64 ", not \"%s\"", name, least,
                    given);
    }
    return FAIL(HONE_ERROR_ARGUMENT,
                "--%s needs a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", name,
                least, most, given);
}

hone_status cli_positive(const cli_arguments *arguments, const char *name, double *real) {
    const char *given = cli_text(arguments, name);
    if (given && (!number_parse_real(given, real) || *real <= 0)) {
        return FAIL(HONE_ERROR_ARGUMENT, "--%s needs a number above 0, not \"%s\"", name, given);
    }
    return HONE_OK;
}

hone_status cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
                       int *position) {
    const char *given = cli_text(arguments, name);
    if (!given) {
        return HONE_OK;
    }
    text listed = {0};
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], given) == 0) {
            *position = i;
            text_free(&listed);
            return HONE_OK;
        }
        text_format(&listed, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    hone_set_error_message("--%s needs %s, not \"%s\"", name, text_string(&listed), given);
    text_free(&listed);
    return HONE_ERROR_ARGUMENT;
}
