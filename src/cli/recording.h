/* A recorded space: a table with a column for each parameter, and time_ms. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "search/point_set.h"

typedef struct recording {
    const char *path;
    hone_space *space; /* its values are sorted, so the order of the rows leaves no trace */
    size_t row_count;
    value_index *rows; /* each row's point */
    double *times;     /* by row; INFINITY for a failure */
    double best_time;
    point_set points;
    size_t *row_of; /* by point number: the first row that has it */
} recording;

/* Keeps the path. Call recording_free whatever the status. */
hone_status recording_read(const char *path, recording *recorded);
void recording_free(recording *recorded);

/* The row of a valid member of the space. */
size_t recording_row(const recording *recorded, const hone_config *config);
hone_status recording_config(const recording *recorded, size_t row, hone_config **config);

#endif
