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

static hone_status join_options(const cli_arguments *arguments, arena *pool, const char **options) {
    text joined = {0};
    for (size_t i = 0; i < arguments->option_count; i++) {
        const cli_option_value *option = &arguments->options[i];
        if (strcmp(option->name, "options") == 0) {
            text_format(&joined, " %s", option->value);
        } else if (strcmp(option->name, "D") == 0 || strcmp(option->name, "I") == 0) {
            text_format(&joined, " -%s", option->name);
            t1_append_option_value(&joined, option->value);
        }
    }
    return text_move_to_arena(&joined, pool, options);
}

static hone_status report(const cli_arguments *arguments, const char *output,
                          const kernel_facts *facts, const string_set *notes) {
    if (cli_flag(arguments, "json")) {
        return cli_print_json(json_pack("{so so so so}", "problem", json_string_lenient(output),
                                        "kernel", json_string_lenient(facts->name), "kernels",
                                        json_strings(facts->kernels.words, facts->kernels.count),
                                        "notes", json_strings(notes->strings, notes->count)));
    }
    printf("Wrote %s for the kernel %s.\n", output, facts->name);
    for (size_t i = 0; i < notes->count; i++) {
        printf("- %s\n", notes->strings[i]);
    }
    printf("Check these, then run `hone tune %s`.\n", output);
    return HONE_OK;
}

static hone_status init(const cli_arguments *arguments, const char *output, arena *pool,
                        text *draft, string_set *notes) {
    kernel_request request = {arguments->operands[0], .name = cli_text(arguments, "kernel")};
    kernel_facts facts;
    TRY(join_options(arguments, pool, &request.options));
    TRY(kernel_inspect(&request, pool, &facts));
    TRY(t1_draft(&request, &facts, output, draft, notes));
    if (strcmp(output, "-") == 0) {
        fputs(text_string(draft), terminal_data_stream());
        fflush(terminal_data_stream());
        for (size_t i = 0; i < notes->count; i++) {
            fprintf(stderr, "- %s\n", notes->strings[i]);
        }
        return HONE_OK;
    }
    TRY(create_file(output, draft));
    return report(arguments, output, &facts, notes);
}

static hone_status run(const cli_arguments *arguments) {
    const char *kernel = arguments->operands[0];
    const char *dot = strrchr(kernel, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - kernel) : strlen(kernel);
    char *beside = string_format("%.*s.json", (int)stem, kernel);
    const char *output = cli_flag(arguments, "o") ? cli_text(arguments, "o") : beside;
    arena pool = {0};
    text draft = {0};
    string_set notes = {0};
    const hone_status status =
        output ? init(arguments, output, &pool, &draft, &notes) : FAIL_MEMORY();
    string_set_free(&notes);
    text_free(&draft);
    arena_free(&pool);
    free(beside);
    return status;
}

static const cli_option options[] = {
    {"o", "FILE", "where to write, or - for stdout (default: beside the kernel, ending in .json)"},
    {"kernel", "NAME",
     "which kernel, or which instance, as in 'scale<float>' (default: the first)"},
    {"D", "NAME[=VALUE]...", "define a macro, as your program does"},
    {"I", "FOLDER...", "seek included files there too"},
    {"options", "WORDS", "your program's build options, all in one"},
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
