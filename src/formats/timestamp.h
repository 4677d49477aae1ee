/* Dates as ISO 8601 text, and as milliseconds since 1970. */
#ifndef FORMATS_TIMESTAMP_H
#define FORMATS_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TIMESTAMP_BYTES = 32
};

/* A date and a time, with a T or a space between them. Without an offset it is UTC. */
bool timestamp_parse(const char *string, int64_t *unix_ms);

/* As in 2025-03-11T22:08:00.237Z. */
void timestamp_format(int64_t unix_ms, char string[TIMESTAMP_BYTES]);

#endif
