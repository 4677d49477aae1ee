/* `hone init`: drafts a problem file for a kernel. */
#include "cli/cli.h"

#include "cli/escape_control_characters.h"
#include "formats/t1_draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static hone_status create_file(const char *path, const text *content) {
    FILE *file = fopen(path, "wx");
    if (!file) {
        return errno == EEXIST
                   ? FAIL(HONE_ERROR_ARGUMENT, "%s exists already; name another file with -o", path)
                   : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    }
    const bool written = fputs(text_string(content), file) >= 0;
    return fclose(file) == 0 && written
               ? HONE_OK
               : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static hone_status init(const cli_arguments *arguments, const char *output, arena *pool,
                        text *draft) {
    const char *kernel = cli_text(arguments, "kernel");
    TRY(t1_draft(arguments->operands[0], &kernel, output, pool, draft));
    if (strcmp(output, "-") == 0) {
        fputs(text_string(draft), terminal_data_stream());
        return HONE_OK;
    }
    TRY(create_file(output, draft));
    if (cli_flag(arguments, "json")) {
        return cli_print_json(
            json_pack("{so ss}", "problem", json_string_lenient(output), "kernel", kernel));
    }
    printf("Wrote %s for the kernel %s. Its values, sizes and geometry are guesses:\ncheck them, "
           "then run `hone tune %s`.\n",
           output, kernel, output);
    return HONE_OK;
}

static hone_status run(const cli_arguments *arguments) {
    const char *kernel = arguments->operands[0];
    const char *dot = strrchr(kernel, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - kernel) : strlen(kernel);
    char *beside = string_format("%.*s.json", (int)stem, kernel);
    const char *output = cli_flag(arguments, "o") ? cli_text(arguments, "o") : beside;
    arena pool = {0};
    text draft = {0};
    const hone_status status = output ? init(arguments, output, &pool, &draft) : FAIL_MEMORY();
    text_free(&draft);
    arena_free(&pool);
    free(beside);
    return status;
}

static const cli_option options[] = {
    {"o", "FILE", "where to write, or - for stdout (default: beside the kernel, ending in .json)"},
    {"kernel", "NAME", "which of the file's kernels (default: the first)"},
    CLI_JSON,
    {0},
};

const cli_command command_init = {
    .name = "init",
    .operands = "KERNEL_FILE",
    .summary = "Writes a problem file for a kernel, to edit.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .run = run,
};
