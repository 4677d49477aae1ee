/* A fleet's side of one station: what it has been told, and what it owes. */
#ifndef MEASURE_MEMBER_H
#define MEASURE_MEMBER_H

#include "measure/fleet.h"

/* What every station of a fleet must come to know. */
typedef struct bulletin {
    pool_settings settings;
    rank_dialer dial;
    trial_findings findings;
    double best_ms;
} bulletin;

typedef enum abandonment {
    ABANDON_NOT,
    ABANDON_DUE,
    ABANDON_SENT,
    ABANDON_DONE
} abandonment;

typedef struct member {
    seat *place;
    bulletin *shared;
    station_link line;
    bool lost;
    job *jobs; /* JOB_WAITING until sent */
    size_t load;
    admission admitted;
    abandonment abandoning;

    bool admission_told;
    double best_told;
    size_t inputs_told, outputs_told; /* as wire_next_data counts */
} member;

void member_assign(member *station, job *work);
void member_admit(member *station, admission admitted);

/* Tells the station what it does not know yet, as far as that takes no waiting. It is first
 * called upon when it has a job. */
hone_status member_brief(member *station);

/* Handles one message. `finished` is a job that has come back, or NULL. */
hone_status member_listen(member *station, job **finished);

/* Hands over the list of its jobs. */
job *member_recall(member *station);

#endif
