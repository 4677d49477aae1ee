/* Which rank times on which device, for which search, and when. Pure. */
#ifndef CLUSTER_ASSIGN_DEVICES_H
#define CLUSTER_ASSIGN_DEVICES_H

#include "cluster/list_rank_devices.h"
#include "runner/remote.h"

typedef struct device_choice {
    bool every;     /* else one for each rank, and only those identical to the best */
    const char *id; /* NULL, a back end, or one id for all ranks */

    /* May be NULL. */
    bool (*admits)(const hone_device *device, const void *context);
    const void *context;
} device_choice;

/* The slots of identical devices, which share a search. */
typedef struct device_group {
    device_slot_list slots;
    size_t wave;
} device_group;

/* Waves run one after another, and a wave's groups at once. A wave has one driver's devices, and
 * either only CPUs or none: two drivers may show the same GPU, and compilers need the CPU. */
typedef struct schedule {
    device_group *device_groups; /* the best device's first */
    size_t count, wave_count;
    device_slot *slots;
    size_t slot_count;
} schedule;

/* Whether the device is usable and chosen. */
bool choice_admits(const device_choice *choice, const hone_device *device);

/* Whether their measurements belong to one series. */
bool devices_are_identical(const hone_device *a, const hone_device *b);

/* It has no group if no device is admitted. `jobs` is for each slot; with 0 the slots divide their
 * cores. `salt` keeps this run's device locks apart from others'. Free it whatever the status. */
hone_status schedule_make(const cluster *ranks, const device_choice *choice, size_t jobs,
                          uint64_t salt, schedule *planned);
void schedule_free(schedule *planned);

#endif
