/* From a recording to a problem for each hot kernel. */
#ifndef CAPTURE_WRITE_PROBLEMS_H
#define CAPTURE_WRITE_PROBLEMS_H

#include "capture/ranking.h"
#include "capture/run_program.h"
#include "device/prepare_source.h"

typedef struct kernel_outcome {
    const captured_kernel *kernel;
    double share;        /* of the program's device time */
    const char *problem; /* its path, or NULL */
    const hone_device *device;
    word_list tuned;     /* the parameters with more than one value */
    bool replays;        /* false too if that was not tried */
    const char *trouble; /* why it has no problem or does not replay, or NULL */
} kernel_outcome;

typedef struct capture_settings {
    double least_share;
    bool run_trials;
    void (*report)(const kernel_outcome *outcome, void *context);
    void *context;
} capture_settings;

/* Reports each kernel of the ranking in turn. One's failure is its outcome. Files of the same name
 * from before go into a new folder, earlier-N. */
void write_problems(const program_run *run, const kernel_ranking *ranking,
                    const capture_settings *settings, arena *pool);

#endif
