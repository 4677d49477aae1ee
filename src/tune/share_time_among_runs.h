/* A list of tuning runs that share one time limit. */
#ifndef TUNE_SHARE_TIME_AMONG_RUNS_H
#define TUNE_SHARE_TIME_AMONG_RUNS_H

#include "problem/problem.h"

#include <signal.h>

typedef struct listed_run {
    const char *path, *variant; /* not copied */
    bool on_cpu, needs_double;

    /* run_list_add sets these. */
    char size[SHAPE_TEXT_BYTES]; /* "" for a run over ranges */
    size_t parameters, order;
    double weight;
} listed_run;

/* Starts as {0}. The caller frees `runs`. */
typedef struct run_list {
    listed_run *runs;
    size_t count, capacity;
} run_list;

hone_status run_list_add(run_list *list, listed_run run, const hone_problem *problem,
                         const shape *size);

/* `weight` is that of all the classes. */
hone_status run_list_add_ranges(run_list *list, listed_run run, const hone_problem *problem,
                                double weight);

/* Whether a device can take the run, which is a listed_run. */
bool listed_run_admits(const hone_device *device, const void *run);

/* `seconds` is 0 for no limit. */
typedef hone_status (*run_tuner)(const listed_run *run, double seconds, void *context);

/* Calls `tune` for each run, the most promising first, with its share of the time that is left. A
 * run that fails is logged, and fails the whole only after the others have been made. */
hone_status run_list_tune(run_list *list, double seconds, const volatile sig_atomic_t *interrupted,
                          run_tuner tune, void *context);

#endif
