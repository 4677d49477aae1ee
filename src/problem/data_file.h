/* The files that hold an argument's data, or its expected output. */
#ifndef PROBLEM_DATA_FILE_H
#define PROBLEM_DATA_FILE_H

#include "problem/formula_scope.h"

typedef struct data_file {
    const char *path; /* lives as long as the scope */
    const void *data; /* after any header */
    size_t bytes;
    void *mapping;
    size_t mapped_bytes;
} data_file;

static inline bool fill_has_file_for_each_size(const problem_fill *fill) {
    return fill->kind == FILL_FILE && fill->amount.compiled;
}

/* `names` may be NULL unless there is a file for each size. */
hone_status data_file_open(scope *names, const problem_argument *argument, const problem_fill *fill,
                           data_file *file);
void data_file_close(const data_file *file);

#endif
