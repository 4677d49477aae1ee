/* Reading a recorded space: a CSV table with a column for each parameter, and time_ms. */
#ifndef FORMATS_RECORDED_SPACE_H
#define FORMATS_RECORDED_SPACE_H

#include "search/replay.h"

/* Keeps the path. Call recorded_space_free whatever the status. */
hone_status recorded_space_read(const char *path, recorded_space *recorded);

#endif
