/* Running a program with hone-capture.so loaded into it. */
#ifndef CAPTURE_RUN_PROGRAM_H
#define CAPTURE_RUN_PROGRAM_H

#include "base/error.h"
#include "capture/recording.h"

typedef struct program_run {
    const char *const *words; /* the program and its arguments; ends with NULL */
    const char *library;
    const char *folder; /* made if it is missing; the samples go into a new one within it */
    uint64_t limit_bytes;
    bool output_to_stderr;

    recording *table;
    bool disk_is_limit; /* the limit was lowered, to leave room for the program's own files */
    int wait_status;
} program_run;

/* Succeeds if the program started, however it ended. */
hone_status program_run_and_record(program_run *run);

/* Removes the samples. */
void program_run_free(program_run *run);

#endif
