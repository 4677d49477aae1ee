/* Running a program with hone-capture.so loaded into it. */
#ifndef CAPTURE_RUN_PROGRAM_H
#define CAPTURE_RUN_PROGRAM_H

#include "base/error.h"
#include "capture/recording.h"

#include <signal.h>

typedef struct program_run {
    const char *const *words; /* the program and its arguments; ends with NULL */
    const char *library;
    const char *folder; /* made if it is missing; the samples go into a new one within it */
    uint64_t limit_bytes;
    bool output_to_stderr;

    recording *table;
    bool disk_is_limit; /* the limit was lowered, to leave room for the program's own files */
    int wait_status;
    sigset_t unblocked; /* the signal mask from before */
} program_run;

/* Succeeds if the program started, however it ended. From then on, a signal that would end this
 * process waits for program_run_free, so that no problem is left half written. */
hone_status program_run_and_record(program_run *run);

bool program_run_is_interrupted(void);

/* A file, or a folder with all that it holds. */
void remove_tree(const char *path);

/* Removes the samples. */
void program_run_free(program_run *run);

#endif
