/* What `hone tune` prints. */
#ifndef CLI_TUNE_OUTPUT_H
#define CLI_TUNE_OUTPUT_H

#include "cli/cli.h"
#include <hone/tune.h>

typedef struct progress_line {
    bool terminal;
    bool names_device;
    double shown_at;
    const hone_device *shown;
    double shown_since;
} progress_line;

/* On a terminal one line that is redrawn; elsewhere a line now and then, for logs. */
void progress_show(progress_line *line, const hone_result *so_far);
void progress_clear(const progress_line *line);

json_t *tune_result_json(const hone_problem *problem, const hone_result *result);
void tune_result_print(const hone_problem *problem, const hone_result *result,
                       const char *database);

#endif
