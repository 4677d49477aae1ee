/* Where a configuration must not answer, as data for the generated C header. */
#ifndef LOOKUP_EXCLUSIONS_H
#define LOOKUP_EXCLUSIONS_H

#include "db/record.h"

typedef enum exclusion_kind {
    EXCLUSION_ALL_SIZES, /* but those of the exemptions just before it */
    EXCLUSION_ONE_SIZE,
    EXCLUSION_EXEMPTION
} exclusion_kind;

/* It concerns the queries, with an unknown driver, that name exactly its back end ("", "opencl"
 * or "cuda") and the same hardware. Without a device name that is any hardware. */
typedef struct exclusion {
    exclusion_kind kind;
    device_identity device;
    shape size;
} exclusion;

/* Starts as {0}. */
typedef struct exclusion_list {
    exclusion *items;
    size_t count, capacity;
    arena pool;
} exclusion_list;

#endif
