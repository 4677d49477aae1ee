/* The verdicts against a configuration, for every question at once. */
#ifndef DB_BARS_H
#define DB_BARS_H

#include "db/record.h"

typedef enum bar_kind {
    BAR_ALL_SIZES, /* but those of the exemptions just before it */
    BAR_ONE_SIZE,
    BAR_EXEMPTION
} bar_kind;

/* It concerns the questions, with an unknown driver, that name exactly its back end ("", "opencl"
 * or "cuda") and the same hardware. Without a device name that is any hardware. */
typedef struct db_bar {
    bar_kind kind;
    device_identity device;
    shape size;
} db_bar;

/* Starts as {0}. */
typedef struct db_bars {
    db_bar *items;
    size_t count, capacity;
    arena pool;
} db_bars;

#endif
