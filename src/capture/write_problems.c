#include "capture/write_problems.h"

#include "base/log.h"
#include "base/string_set.h"
#include "capture/arguments.h"
#include "capture/default_group.h"
#include "capture/parameters.h"
#include "capture/problem_file.h"
#include "capture/source.h"
#include "capture/trials.h"
#include "device/backend.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct problem_writer {
    const program_run *run;
    const capture_settings *settings;
    string_set stems;
    const char *earlier; /* the folder, once it is made */
    bool warned_of_compiler;
} problem_writer;

#define NO_CHANGE "the launches that were sampled changed none of its buffers"

static hone_status refuse_unsampled(const program_run *run, const recorded_kernel *kernel) {
    static const char *const reasons[] = {
        [OBSTACLE_NONE] = "the program ended before one of its launches was saved",
        [OBSTACLE_OVER_LIMIT] = "its data do not fit; raise --max-mb",
        [OBSTACLE_NO_CHANGE] = NO_CHANGE,
        [OBSTACLE_USER_EVENT] = "its launches were queued while a user event was pending",
        [OBSTACLE_UNREADABLE] = "its memory could not be read",
        [OBSTACLE_NO_SOURCE] = "it was loaded from a binary or linked, so its source is unknown",
        [OBSTACLE_ARGUMENT] = "it takes shared virtual memory, a pipe or too many arguments",
        [OBSTACLE_HIDDEN_POINTER] = "it takes a struct that holds an address on the device",
        [OBSTACLE_OLD_DRIVER] = "its arguments need a driver for CUDA 12.4 or later"};
    if (kernel->obstacle == OBSTACLE_DISK) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot write its data in %s: %s", run->folder,
                    strerror(run->table->disk_error));
    }
    /* A sample that was saved and is gone has made room for a hotter one. */
    const obstacle met = kernel->obstacle == OBSTACLE_NONE && kernel->tries > 0
                             ? OBSTACLE_OVER_LIMIT
                             : kernel->obstacle;
    if (met == OBSTACLE_OVER_LIMIT && run->disk_is_limit) {
        return FAIL(HONE_ERROR_SYSTEM, "the disk of %s has no space for its data", run->folder);
    }
    return FAIL(HONE_ERROR_NO_RESULT, "%s", reasons[met <= OBSTACLE_OLD_DRIVER ? met : 0]);
}

/* foo for _Z3fooPf. Other mangled names are known only if the program asked NVRTC for them. */
static const char *plain_name(const problem_draft *draft, const char *name) {
    char *start = NULL;
    const unsigned long length = string_starts(name, "_Z") ? strtoul(name + 2, &start, 10) : 0;
    return length > 0 && length < strlen(start) ? draft_format(draft, "%.*s", (int)length, start)
                                                : name;
}

/* One name may be built from several sources, or with several sets of options. */
static hone_status choose_stem(problem_writer *writer, problem_draft *draft) {
    const char *name = draft_file_name(draft->pool, draft->kernel_name);
    draft->stem = name;
    for (int number = 2; string_set_has(&writer->stems, draft->stem); number++) {
        draft->stem = draft_format(draft, "%s-%d", name, number);
    }
    return string_set_add(&writer->stems, draft->stem, NULL);
}

static hone_status move_aside(problem_writer *writer, const problem_draft *draft,
                              const char *ending) {
    const char *path = draft_format(draft, "%s/%s.%s", draft->folder, draft->stem, ending);
    if (lstat(path, &(struct stat){0}) != 0) {
        return HONE_OK;
    }
    for (int number = 1; !writer->earlier; number++) {
        const char *folder = draft_format(draft, "%s/earlier-%d", draft->folder, number);
        if (mkdir(folder, 0777) == 0) {
            writer->earlier = folder;
            log_info("files of an earlier capture move to %s", folder);
        } else if (errno != EEXIST) {
            return FAIL(HONE_ERROR_SYSTEM, "cannot make %s: %s", folder, strerror(errno));
        }
    }
    return rename(path, draft_format(draft, "%s/%s.%s", writer->earlier, draft->stem, ending)) == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_SYSTEM, "cannot move %s: %s", path, strerror(errno));
}

/* The one that the program used, else the best for the language. */
static hone_status find_device(problem_draft *draft) {
    const hone_backend language = draft->kernel->recorded->language;
    for (size_t i = 0; i < hone_device_count(); i++) {
        draft->device = hone_device_at(i);
        if (hone_device_backend(draft->device) == language &&
            strstr(draft_launch(draft, 0)->device, hone_device_name(draft->device))) {
            return HONE_OK;
        }
    }
    draft->device = NULL;
    return hone_device_find(backend_at(language)->name, &draft->device);
}

static void inspect(problem_writer *writer, problem_draft *draft) {
    const char *options = "";
    for (size_t i = 0; i < draft->options.count; i++) {
        options = draft_format(draft, "%s %s", options,
                               draft_quote_option(draft, draft->options.words[i]));
    }
    const kernel_request request = {.path = draft_is_cuda(draft) ? "kernel.cu" : "kernel.cl",
                                    .code = draft->code,
                                    .options = options,
                                    .name = draft->kernel_name,
                                    .cuda = draft_is_cuda(draft)};
    const hone_status status = kernel_inspect(&request, draft->pool, &draft->facts);
    if (status != HONE_OK) {
        draft->facts = (kernel_facts){0};
        if (!writer->warned_of_compiler) {
            log_warning("%s; data of unknown types are compared byte for byte",
                        hone_error_message());
        }
        writer->warned_of_compiler = status == HONE_ERROR_SYSTEM;
    }
}

static bool runs_trials(const problem_writer *writer) {
    return writer->settings->run_trials && !program_run_is_interrupted();
}

static hone_status write_files(problem_writer *writer, problem_draft *draft) {
    TRY(ranking_read_samples(writer->run->table, draft->pool, draft->kernel));
    if (draft->kernel->size_count == 0) {
        return refuse_unsampled(writer->run, draft->kernel->recorded);
    }
    if (draft->kernel->changes_nothing && !runs_trials(writer)) {
        return FAIL(HONE_ERROR_NO_RESULT, NO_CHANGE);
    }
    draft->kernel_name = plain_name(draft, draft->kernel->recorded->name);
    TRY(choose_stem(writer, draft));
    TRY(draft_prepare_source(draft));
    inspect(writer, draft);
    draft->driver_chose_group = draft_launch(draft, 0)->group[0] == 0;
    if (draft->driver_chose_group || runs_trials(writer)) {
        TRY(find_device(draft));
    }
    TRY(draft->driver_chose_group ? default_group_find(draft->device, draft->kernel) : HONE_OK);
    draft_propose(draft, runs_trials(writer));
    TRY(move_aside(writer, draft, "json"));
    TRY(move_aside(writer, draft, "data"));
    TRY(draft_describe_arguments(draft));
    TRY(draft_write_source(draft));
    return draft_write_problem(draft);
}

static hone_status write_problem(problem_writer *writer, problem_draft *draft,
                                 kernel_outcome *outcome) {
    TRY(write_files(writer, draft));
    if (draft->kernel->changes_nothing) {
        draft_find_pure_outputs(draft);
        if (json_array_size(draft->expected) == 0) {
            remove_tree(draft_problem_path(draft));
            remove_tree(draft_format(draft, "%s/%s.data", draft->folder, draft->stem));
            return FAIL(HONE_ERROR_NO_RESULT, NO_CHANGE);
        }
    }
    outcome->problem = draft_problem_path(draft);
    outcome->device = draft->device;
    if (runs_trials(writer)) {
        const hone_status replayed = draft_replay(draft);
        if (replayed != HONE_OK) {
            return replayed == HONE_ERROR_NO_RESULT ? FAIL_WITHIN(replayed, "it does not replay")
                                                    : replayed;
        }
        outcome->replays = true;
        if (!draft->kernel->changes_nothing) {
            draft_find_pure_outputs(draft);
        }
        draft_try_proposals(draft);
        TRY(draft_write_problem(draft));
    }
    word_list *tuned = &outcome->tuned;
    tuned->words = arena_allocate(draft->pool, MAX_PROPOSALS, sizeof *tuned->words);
    REQUIRE_MEMORY(tuned->words);
    for (size_t i = 0; i < draft->proposal_count; i++) {
        if (draft->proposals[i].least < draft->proposals[i].most) {
            tuned->words[tuned->count++] = draft->proposals[i].name;
        }
    }
    return HONE_OK;
}

void write_problems(const program_run *run, const kernel_ranking *ranking,
                    const capture_settings *settings, arena *pool) {
    problem_writer writer = {.run = run, .settings = settings};
    text command = {0};
    for (const char *const *word = run->words; *word; word++) {
        text_format(&command, "%s%s", word == run->words ? "" : " ", *word);
    }
    for (size_t i = 0; i < ranking->count; i++) {
        captured_kernel *kernel = &ranking->kernels[i];
        kernel_outcome outcome = {.kernel = kernel,
                                  .share = ranking->ms > 0 ? kernel->ms / ranking->ms : 0};
        problem_draft draft = {.kernel = kernel,
                               .folder = run->folder,
                               .command = text_string(&command),
                               .program_ms = ranking->ms,
                               .pool = pool,
                               .arguments = json_array(),
                               .expected = json_array()};
        if ((i == 0 || outcome.share >= settings->least_share) &&
            write_problem(&writer, &draft, &outcome) != HONE_OK) {
            outcome.trouble = draft_format(&draft, "%s", hone_error_message());
        }
        json_decref(draft.arguments);
        json_decref(draft.expected);
        settings->report(&outcome, settings->context);
    }
    text_free(&command);
    string_set_free(&writer.stems);
}
