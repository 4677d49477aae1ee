/* Taking turns on one device, between the threads and processes of a host. Nothing here waits, and
 * a holder that dies lets go. */
#ifndef MEASURE_GATE_H
#define MEASURE_GATE_H

#include "base/error.h"

typedef struct gate {
    int descriptor;
    int64_t offset;
    bool inside;
    bool queued; /* it is the next to go in alone, and nobody may pass it */
} gate;

/* Gates with the same key are one. */
hone_status gate_open(uint64_t key, gate *opened);
void gate_close(gate *opened);

/* After a refusal to go in alone, ask again soon or give up the place in the queue. */
bool gate_enter(gate *turns, bool alone);
void gate_leave(gate *turns);
void gate_give_up(gate *turns);

#endif
