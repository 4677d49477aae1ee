/* Which rank times on which device, for which search, and when. Pure. */
#ifndef TUNE_ROSTER_H
#define TUNE_ROSTER_H

#include "measure/fleet.h"
#include "tune/cluster.h"

typedef struct device_choice {
    bool every;     /* else one for each rank, and only those identical to the best */
    const char *id; /* NULL, a back end, or one id for all ranks */

    /* May be NULL. */
    bool (*admits)(const hone_device *device, const void *context);
    const void *context;
} device_choice;

/* The seats of identical devices, which share a search. */
typedef struct party {
    seating seats;
    size_t wave;
} party;

/* Waves run one after another, and a wave's parties at once. A wave has one driver's devices, and
 * either only CPUs or none: two drivers may show the same GPU, and a GPU's compilers need the CPU.
 */
typedef struct roster {
    party *parties; /* the best device's first */
    size_t count, wave_count;
    seat *seats;
    size_t seat_count;
} roster;

/* Whether the device is usable and chosen. */
bool choice_admits(const device_choice *choice, const hone_device *device);

/* Whether their measurements belong to one series. */
bool devices_are_identical(const hone_device *a, const hone_device *b);

/* It has no party if no device is admitted. `jobs` is for each seat; with 0 the seats divide their
 * cores. `salt` keeps this run's gates apart from others'. Free it whatever the status. */
hone_status roster_draw_up(const cluster *ranks, const device_choice *choice, size_t jobs,
                           uint64_t salt, roster *drawn);
void roster_free(roster *drawn);

#endif
