/* The stations of identical devices, which serve one search as a pool does. The jobs of a station
 * that fails go to the others. */
#ifndef MEASURE_FLEET_H
#define MEASURE_FLEET_H

#include "measure/link.h"
#include "measure/station.h"

/* One rank's use of one device. */
typedef struct seat {
    const hone_device *device;
    int rank;
    char host[HOST_BYTES];
    size_t jobs;
    size_t sharers;    /* the seats that take turns on this hardware, itself included */
    uint64_t gate_key; /* the same for all of those */
    uint64_t measured; /* candidates that it has handed back */
} seat;

typedef struct seating {
    seat *seats;
    size_t count;
    rank_dialer dial;
} seating;

typedef struct fleet fleet;

/* These are as in pool.h. The seats outlive the fleet, and finalists go to the first that works. */
hone_status fleet_create(const pool_settings *settings, const seating *seats, fleet **created);
void fleet_release(fleet *stations);
void fleet_submit(fleet *stations, job *work);
bool fleet_wants_work(const fleet *stations);
size_t fleet_pending(const fleet *stations);
void fleet_set_admission(fleet *stations, admission admitted);
void fleet_set_best(fleet *stations, double best_ms);
const trial_findings *fleet_findings(const fleet *stations);
hone_status fleet_wait(fleet *stations, double seconds, job **finished);
job *fleet_take_finished(fleet *stations);
void fleet_abandon(fleet *stations);

#endif
