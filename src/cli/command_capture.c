/* `hone capture`: runs a program, and writes a problem for each of its hot kernels. */
#include "cli/cli.h"

#include "base/log.h"
#include "capture/write_problems.h"
#include "cli/escape_control_characters.h"
#include "cli/find_module.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

typedef struct capture_report {
    json_t *kernels; /* NULL for text */
    bool checked;
    size_t cold;
    double cold_share;
    kernel_outcome best; /* the hottest that has something to tune */
} capture_report;

static json_t *outcome_json(const kernel_outcome *outcome, bool checked) {
    const captured_kernel *kernel = outcome->kernel;
    json_t *sizes = json_array(), *tuned = json_array();
    for (size_t i = 0; outcome->problem && i < kernel->size_count; i++) {
        char size[SHAPE_TEXT_BYTES];
        shape_format(&kernel->sizes[i].size, size);
        json_array_append_new(sizes, json_string(size));
    }
    for (size_t i = 0; i < outcome->tuned.count; i++) {
        json_array_append_new(tuned, json_string_lenient(outcome->tuned.words[i]));
    }
    return json_pack(
        "{so sI sf sf so so so so so}", "kernel", json_string_lenient(kernel->recorded->name),
        "launches", (json_int_t)kernel->launches, "time_ms", kernel->ms, "share", outcome->share,
        "problem", outcome->problem ? json_string_lenient(outcome->problem) : json_null(), "sizes",
        sizes, "parameters", tuned, "replays",
        outcome->problem && checked ? json_boolean(outcome->replays) : json_null(), "error",
        outcome->trouble ? json_string_lenient(outcome->trouble) : json_null());
}

/* The standard output is the program's. */
static void print_outcome(const kernel_outcome *outcome) {
    const captured_kernel *kernel = outcome->kernel;
    fprintf(stderr, "  %5.1f%%  %s, launched %" PRIu64 " time%s\n", 100 * outcome->share,
            kernel->recorded->name, kernel->launches, kernel->launches == 1 ? "" : "s");
    if (outcome->problem) {
        fprintf(stderr, "          %s: size", outcome->problem);
        for (size_t i = 0; i < kernel->size_count; i++) {
            char size[SHAPE_TEXT_BYTES];
            shape_format(&kernel->sizes[i].size, size);
            fprintf(stderr, "%s %s", i ? "," : kernel->size_count > 1 ? "s" : "", size);
        }
        fputs(outcome->replays ? "; replays" : "", stderr);
        for (size_t i = 0; i < outcome->tuned.count; i++) {
            fprintf(stderr, "%s %s", i ? "," : "; tunes", outcome->tuned.words[i]);
        }
        fputs(outcome->tuned.count || outcome->trouble ? "\n" : "; nothing found to tune\n",
              stderr);
    }
    if (outcome->trouble) {
        fprintf(stderr, "          %s%s\n",
                outcome->problem ? "" : "not captured: ", outcome->trouble);
    }
}

static void report_outcome(const kernel_outcome *outcome, void *context) {
    capture_report *report = context;
    if (report->kernels) {
        json_array_append_new(report->kernels, outcome_json(outcome, report->checked));
    } else if (outcome->problem || outcome->trouble) {
        print_outcome(outcome);
    } else {
        report->cold++;
        report->cold_share += outcome->share;
    }
    if (!report->best.problem && outcome->tuned.count > 0) {
        report->best = *outcome;
    }
}

static void print_ending(const capture_report *report) {
    if (report->cold > 0) {
        fprintf(stderr, "  %5.1f%%  %zu more, below --threshold\n", 100 * report->cold_share,
                report->cold);
    }
    const hone_device *device = report->best.device, *usual = NULL;
    if (report->best.problem) {
        const bool other = device && hone_device_find(NULL, &usual) == HONE_OK && usual != device;
        fprintf(stderr, "Next: hone tune %s%s%s\n", report->best.problem, other ? " --device " : "",
                other ? hone_device_id(device) : "");
    }
}

static hone_status write_and_report(const cli_arguments *arguments, const program_run *run,
                                    int64_t percent, arena *pool) {
    kernel_ranking ranking;
    TRY(ranking_create(run->table, pool, &ranking));
    if (WIFSIGNALED(run->wait_status)) {
        log_warning("%s was killed (%s); this is what it had run", run->words[0],
                    strsignal(WTERMSIG(run->wait_status)));
    }
    if (run->table->disk_error) {
        log_warning("some launches could not be saved in %s: %s", run->folder,
                    strerror(run->table->disk_error));
    }
    if (run->table->uncounted > 0) {
        log_warning("%" PRIu64 " launches are left out, as there were too many kernels or sizes",
                    run->table->uncounted);
    }
    capture_report report = {.kernels = cli_flag(arguments, "json") ? json_array() : NULL,
                             .checked = !cli_flag(arguments, "no-check")};
    if (ranking.count == 0) {
        log_warning("%s launched no kernel through the OpenCL loader or CUDA's driver",
                    run->words[0]);
    } else if (!report.kernels) {
        log_info("the kernels of %s took %.4g ms on the device", run->words[0], ranking.ms);
    }
    const capture_settings settings = {(double)percent / 100, report.checked, report_outcome,
                                       &report};
    write_problems(run, &ranking, &settings, pool);
    if (report.kernels) {
        return cli_print_json(
            json_pack("{sf so}", "device_time_ms", ranking.ms, "kernels", report.kernels));
    }
    print_ending(&report);
    return HONE_OK;
}

static void exit_like(int wait_status) {
    terminal_flush();
    fflush(stderr);
    if (WIFSIGNALED(wait_status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(wait_status), SIG_DFL);
        raise(WTERMSIG(wait_status));
    }
    exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

static hone_status run(const cli_arguments *arguments) {
    int64_t megabytes = 1024, percent = 1;
    TRY(cli_integer(arguments, "max-mb", 1, INT32_MAX, &megabytes));
    TRY(cli_integer(arguments, "threshold", 0, 100, &percent));
    const char *folder = cli_flag(arguments, "o") ? cli_text(arguments, "o") : "captured";
    if (!*folder) {
        return FAIL(HONE_ERROR_ARGUMENT, "-o needs a folder's name");
    }
    char *library = find_module("hone-capture.so");
    if (!library) {
        return FAIL(HONE_ERROR_SYSTEM, "hone-capture.so is missing from this installation");
    }
    program_run program = {.words = arguments->operands,
                           .library = library,
                           .folder = folder,
                           .limit_bytes = (uint64_t)megabytes << 20,
                           .output_to_stderr = cli_flag(arguments, "json")};
    arena pool = {0};
    hone_status status = program_run_and_record(&program);
    status = status == HONE_OK ? write_and_report(arguments, &program, percent, &pool) : status;
    program_run_free(&program);
    arena_free(&pool);
    free(library);
    if (status == HONE_OK && program.wait_status != 0) {
        exit_like(program.wait_status);
    }
    return status;
}

static const cli_option options[] = {
    {"o", "DIR", "where to write (default: captured)"},
    {"threshold", "PERCENT", "leave out kernels with less of the device time (default: 1)"},
    {"max-mb", "N", "the most disk that the data may take (default: 1024)"},
    {"no-check", NULL, "do not replay the problems or try their parameters"},
    CLI_JSON,
    {0},
};

const cli_command command_capture = {
    .name = "capture",
    .operands = "-- PROGRAM [ARGS]",
    .summary = "Runs a program, and writes a problem for each of its hot kernels.\n"
               "The program needs no change. It uses OpenCL, or CUDA through NVRTC.\n"
               "The exit status is the program's.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = options,
    .run = run,
};
