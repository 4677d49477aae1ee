/* Runs a command, prints its messages and turns its status into an exit status. */
#include "cli/cli.h"

#include "addon/addon.h"
#include "cli/escape_control_characters.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* On a terminal a message first wipes the progress line. */
static void print_message(const char *label, const char *message) {
    if (isatty(STDERR_FILENO)) {
        terminal_erase_line();
    }
    fprintf(stderr, "hone: %s%s\n", label, message);
}

static void print_log(hone_log_level level, const char *message, void *context) {
    (void)context;
    print_message(level == HONE_LOG_WARNING ? "warning: " : "", message);
}

static int exit_status(hone_status status) {
    switch (status) {
    case HONE_OK:
        return 0;
    case HONE_ERROR_ARGUMENT:
    case HONE_ERROR_INPUT:
        return 2;
    case HONE_ERROR_INTERRUPTED:
        return 130;
    default:
        return 1;
    }
}

static hone_status run(const cli_command *root, int count, char **words) {
    TRY(terminal_protect());
    TRY(addon_register(blas_files));
    TRY(addon_register(kdf_files));
    return cli_dispatch(root, root->name, count - 1, words + 1);
}

int cli_main(const cli_command *root, int count, char **words) {
    hone_set_log_handler(print_log, NULL);
    hone_status status = HONE_OK;
    if (count == 2 && strcmp(words[1], "--version") == 0) {
        printf("%s %s\n", root->name, hone_version());
    } else {
        status = run(root, count, words);
    }
    if (!terminal_flush() && status == HONE_OK) {
        status = FAIL(HONE_ERROR_SYSTEM, "cannot write the output: %s", strerror(errno));
    }
    if (status != HONE_OK) {
        print_message("", hone_error_message());
    }
    return exit_status(status);
}
