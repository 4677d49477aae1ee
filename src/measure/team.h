/* What measures for a search: a pool on the search's own thread, or a fleet. */
#ifndef MEASURE_TEAM_H
#define MEASURE_TEAM_H

#include "measure/fleet.h"

typedef struct team team;

/* These are as in pool.h. Without `seats` it is a pool on the settings' device. */
hone_status team_create(const pool_settings *settings, const seating *seats, team **created);
void team_release(team *workers);
void team_submit(team *workers, job *work);
bool team_wants_work(const team *workers);
size_t team_pending(const team *workers);
void team_set_admission(team *workers, admission admitted);
void team_set_best(team *workers, double best_ms);
const trial_findings *team_findings(const team *workers);
hone_status team_wait(team *workers, double seconds, job **finished);
job *team_take_finished(team *workers);
void team_abandon(team *workers);

#endif
