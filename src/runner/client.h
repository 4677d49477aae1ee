/* A remote runner's record of one server: the jobs that it has, and what has been sent to it. */
#ifndef RUNNER_CLIENT_H
#define RUNNER_CLIENT_H

#include "runner/remote.h"

typedef enum abandonment {
    ABANDON_NOT,
    ABANDON_DUE,
    ABANDON_SENT,
    ABANDON_DONE
} abandonment;

typedef struct client {
    device_slot *place;
    runner *owner;
    rank_dialer dial;
    server_connection peer;
    bool lost;
    job *jobs; /* JOB_WAITING until sent */
    size_t load;
    admission admitted;
    abandonment abandoning;

    bool admission_sent;
    double best_sent;
    size_t inputs_sent, outputs_sent; /* as wire_next_data counts */
} client;

void client_assign(client *server, job *work);
void client_admit(client *server, admission admitted);

/* Sends what the server lacks, as far as the socket takes it. Connects at the first job. */
hone_status client_update(client *server);

/* Handles one message. `finished` is a job that has come back, or NULL. */
hone_status client_receive(client *server, job **finished);

/* Removes all of its jobs, and returns them as a list. */
job *client_take_jobs(client *server);

#endif
