/* Monotonic time and the time of day. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>

/* Monotonic, from an arbitrary start. */
double clock_seconds(void);

/* Since 1970, for stamping records. */
int64_t clock_unix_ms(void);

#endif
