#include "measure/team.h"

#include <stdlib.h>

struct team {
    pool *own;
    fleet *stations;
};

#define FORWARD(action, workers, ...)                                                              \
    ((workers)->own ? pool_##action((workers)->own, __VA_ARGS__)                                   \
                    : fleet_##action((workers)->stations, __VA_ARGS__))
#define ASK(action, workers)                                                                       \
    ((workers)->own ? pool_##action((workers)->own) : fleet_##action((workers)->stations))

hone_status team_create(const pool_settings *settings, const seating *seats, team **created) {
    team *workers = calloc(1, sizeof *workers);
    if (!workers) {
        return FAIL_MEMORY();
    }
    const hone_status status = seats ? fleet_create(settings, seats, &workers->stations)
                                     : pool_create(settings, &workers->own);
    if (status != HONE_OK) {
        free(workers);
        return status;
    }
    *created = workers;
    return HONE_OK;
}

void team_release(team *workers) {
    if (workers) {
        ASK(release, workers);
        free(workers);
    }
}

void team_submit(team *workers, job *work) {
    FORWARD(submit, workers, work);
}

bool team_wants_work(const team *workers) {
    return ASK(wants_work, workers);
}

size_t team_pending(const team *workers) {
    return ASK(pending, workers);
}

void team_set_admission(team *workers, admission admitted) {
    FORWARD(set_admission, workers, admitted);
}

void team_set_best(team *workers, double best_ms) {
    FORWARD(set_best, workers, best_ms);
}

const trial_findings *team_findings(const team *workers) {
    return ASK(findings, workers);
}

hone_status team_wait(team *workers, double seconds, job **finished) {
    return FORWARD(wait, workers, seconds, finished);
}

job *team_take_finished(team *workers) {
    return ASK(take_finished, workers);
}

void team_abandon(team *workers) {
    ASK(abandon, workers);
}
