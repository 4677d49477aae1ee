/* A captured kernel on its way to a problem file. */
#ifndef CAPTURE_DRAFT_H
#define CAPTURE_DRAFT_H

#include "capture/ranking.h"
#include "inspect/inspect.h"

#include <jansson.h>

enum {
    MAX_PROPOSALS = 48
};

/* A macro, or one axis of the work-group. */
typedef struct proposal {
    const char *name;
    int64_t captured, least, most;
    bool is_macro;
    bool sounds_tunable; /* by its name */
    bool in_source;      /* the program's source defines it, and no option can */
    bool sets_group[3];
    int scales_global[3]; /* 1 if the global size grows with it, -1 if it shrinks */
} proposal;

static inline bool proposal_sets_group(const proposal *each) {
    return each->sets_group[0] || each->sets_group[1] || each->sets_group[2];
}

typedef struct problem_draft {
    captured_kernel *kernel;
    const hone_device *device;
    const char *folder, *stem; /* its files are FOLDER/STEM.json and FOLDER/STEM.data/ */
    const char *kernel_name;   /* as the source has it */
    const char *command;
    double program_ms;
    arena *pool;

    const char *code;
    word_list options;
    word_list freed_macros; /* those whose #define was put under an #ifndef */
    kernel_facts facts;     /* empty if no compiler could say */

    json_t *arguments, *expected;

    bool driver_chose_group;
    const char *group[3]; /* expressions */
    proposal proposals[MAX_PROPOSALS];
    size_t proposal_count;

    /* For trials. */
    int halved_axis; /* from 1; else 0 */
    bool exact;
} problem_draft;

static inline const recorded_launch *draft_launch(const problem_draft *draft, size_t size) {
    return draft->kernel->sizes[size].launch;
}

static inline bool draft_is_cuda(const problem_draft *draft) {
    return draft->kernel->recorded->language == HONE_BACKEND_CUDA;
}

/* A string in the pool; "" without memory, which makes a problem that is refused. */
const char *draft_format(const problem_draft *draft, const char *format, ...) PRINTF_LIKE(2);

/* An expression that gives each size's own value. */
const char *draft_by_size(const problem_draft *draft, const char *const values[RECORDING_SIZES]);
const char *draft_count_by_size(const problem_draft *draft, const uint64_t counts[RECORDING_SIZES]);

/* The name of an extent of the problem's size. */
const char *draft_size_name(const problem_draft *draft, size_t axis);

/* An expression for the work-items of one group. */
const char *draft_group_items(const problem_draft *draft);

/* An expression for local memory that grows with the work-group, and never shrinks. */
const char *draft_local_count(const problem_draft *draft, const uint64_t counts[RECORDING_SIZES]);

/* A name that is safe as a file's. */
const char *draft_file_name(arena *pool, const char *name);

#endif
