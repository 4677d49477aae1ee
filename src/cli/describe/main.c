/* A tool of the build: copies a template from stdin to stdout, and fills in from the command tables
 * the lines @MANUAL@ (the man page's commands) and @COMPLETION@ (cases of a bash function). */
#include "cli/cli.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*describer)(const cli_command *command, const char *path);

static const char *dashes(const cli_option *option) {
    return option->name[1] ? "--" : "-";
}

/* Text in backquotes becomes bold. */
static void print_roff(const char *words) {
    bool bold = false;
    for (const char *at = words; *at; at++) {
        if ((*at == '.' || *at == '\'') && (at == words || at[-1] == '\n')) {
            fputs("\\&", stdout);
        }
        if (*at == '`') {
            bold = !bold;
            fputs(bold ? "\\fB" : "\\fR", stdout);
        } else if (*at == '\\' || *at == '-') {
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        } else {
            putchar(*at);
        }
    }
}

static void describe_in_manual(const cli_command *command, const char *path) {
    if (command->subcommands) {
        return;
    }
    printf(".SS \"%s%s", path, *command->operands ? " " : "");
    print_roff(command->operands);
    puts("\"");
    print_roff(command->summary);
    for (const cli_option *option = command->options; option->name; option++) {
        fputs("\n.TP\n\\fB", stdout);
        print_roff(dashes(option));
        print_roff(option->name);
        if (option->value) {
            fputs("\\fR \\fI", stdout);
            print_roff(option->value);
        }
        puts("\\fR");
        print_roff(option->help);
    }
    putchar('\n');
}

static void describe_for_completion(const cli_command *command, const char *path) {
    printf("    '%s') commands='", path);
    for (const cli_command *const *child = command->subcommands; child && *child; child++) {
        printf(" %s", (*child)->name);
    }
    for (int valued = 0; valued < 2; valued++) {
        printf("' %s='", valued ? "valued" : "switches");
        for (const cli_option *option = command->options; option && option->name; option++) {
            if ((option->value != NULL) == valued) {
                printf(" %s%s", dashes(option), option->name);
            }
        }
    }
    puts("' ;;");
}

static void describe_all(describer describe, const cli_command *command, const char *path) {
    describe(command, path);
    for (const cli_command *const *child = command->subcommands; child && *child; child++) {
        char *child_path = string_format("%s %s", path, (*child)->name);
        if (!child_path) {
            exit(EXIT_FAILURE);
        }
        describe_all(describe, *child, child_path);
        free(child_path);
    }
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (strcmp(line, "@MANUAL@\n") == 0) {
            describe_all(describe_in_manual, &cli_root, cli_root.name);
        } else if (strcmp(line, "@COMPLETION@\n") == 0) {
            describe_all(describe_for_completion, &cli_root, cli_root.name);
        } else {
            fputs(line, stdout);
        }
    }
    free(line);
    return ferror(stdin) || fflush(stdout) != 0 || ferror(stdout);
}
