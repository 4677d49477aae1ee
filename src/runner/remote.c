#include "runner/remote.h"

#include "base/clock.h"
#include "base/log.h"
#include "runner/client.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

static const double ABANDON_SECONDS = 30;

typedef struct remote_runner {
    runner base;
    job *finished;
    uint64_t numbered;
    hone_status failure; /* of the last server */
    text cause;
    struct pollfd *sockets;
    size_t count;
    client clients[];
} remote_runner;

/* Its local runner's: beside those being built, one is timed and one waits for a builder. */
static size_t capacity_of(const client *server) {
    const hone_device *device = server->place->device;
    return server->place->jobs + !device_is_cpu(device) + (device_backend(device)->compile != NULL);
}

static void drop(remote_runner *servers, job *list) {
    servers->base.pending -= job_free_list(list);
}

static void release(runner *self) {
    remote_runner *servers = (remote_runner *)self;
    for (size_t i = 0; i < servers->count; i++) {
        server_connection_shut_down(&servers->clients[i].peer);
    }
    for (size_t i = 0; i < servers->count; i++) {
        server_connection_close(&servers->clients[i].peer);
        drop(servers, client_take_jobs(&servers->clients[i]));
    }
    drop(servers, servers->finished);
    text_free(&servers->cause);
    free(servers->sockets);
    free(servers);
}

static void assign(remote_runner *servers, job *work) {
    client *chosen = NULL;
    for (size_t i = 0; i < servers->count; i++) {
        client *server = &servers->clients[i];
        if (!server->lost &&
            (!chosen || server->load * capacity_of(chosen) < chosen->load * capacity_of(server))) {
            chosen = server;
        }
    }
    if (chosen) {
        client_assign(chosen, work);
    } else {
        work->next = NULL;
        drop(servers, work);
    }
}

static void end_abandonment(remote_runner *servers, client *server) {
    server->abandoning = ABANDON_NOT;
    drop(servers, client_take_jobs(server));
}

/* Gives the server's jobs to the others. The cause is in the thread's error message. */
static void drop_server(remote_runner *servers, client *server, hone_status status) {
    const device_slot *place = server->place;
    if (place->rank > 0) {
        error_prefix("rank %d on %s", place->rank, place->host);
    }
    server->lost = true;
    servers->base.capacity -= capacity_of(server);
    if (servers->base.capacity > 0) {
        log_warning("going on without %s: %s", hone_device_id(place->device), hone_error_message());
    } else {
        servers->failure = status;
        text_append(&servers->cause, hone_error_message());
    }
    server_connection_shut_down(&server->peer);
    if (server->abandoning != ABANDON_NOT) {
        end_abandonment(servers, server);
    }
    for (job *next = client_take_jobs(server); next;) {
        job *work = next;
        next = work->next;
        assign(servers, work);
    }
}

/* Only one server at a time may make a candidate the reference, and it must have one. */
static void share_admission(remote_runner *servers) {
    const client *chosen = NULL;
    for (size_t i = 0; servers->base.admitted == ADMIT_NEXT_AS_DEFAULT && i < servers->count; i++) {
        const client *server = &servers->clients[i];
        if (server->load > 0 && (!chosen || server->admitted == ADMIT_NEXT_AS_DEFAULT)) {
            chosen = server;
        }
    }
    for (size_t i = 0; i < servers->count; i++) {
        client *server = &servers->clients[i];
        const bool passed_over =
            servers->base.admitted == ADMIT_NEXT_AS_DEFAULT && server != chosen;
        client_admit(server, passed_over ? ADMIT_NONE : servers->base.admitted);
    }
}

static void update_servers(remote_runner *servers) {
    share_admission(servers);
    for (size_t i = 0; i < servers->count; i++) {
        client *server = &servers->clients[i];
        const hone_status status = server->lost ? HONE_OK : client_update(server);
        if (status != HONE_OK) {
            drop_server(servers, server, status);
        }
    }
}

static void submit(runner *self, job *work) {
    remote_runner *servers = (remote_runner *)self;
    work->number = servers->numbered++;
    if (work->state == JOB_DONE) {
        job_append(&servers->finished, work);
    } else {
        assign(servers, work);
        update_servers(servers);
    }
}

static void receive_from(remote_runner *servers, client *server) {
    job *work = NULL;
    const hone_status status = client_receive(server, &work);
    if (status != HONE_OK) {
        drop_server(servers, server, status);
    } else if (server->abandoning == ABANDON_DONE) {
        end_abandonment(servers, server);
    }
    if (!work) {
        return;
    }
    job_append(&servers->finished, work);
    if (job_is_reference(work)) {
        servers->base.admitted = ADMIT_NONE;
        client_admit(server, ADMIT_NONE);
        for (size_t i = 0; i < servers->count; i++) {
            client *other = &servers->clients[i];
            other->outputs_sent = other == server ? SIZE_MAX : 0;
        }
    }
}

static hone_status poll_servers(remote_runner *servers, double seconds) {
    update_servers(servers);
    for (size_t i = 0; i < servers->count; i++) {
        const client *server = &servers->clients[i];
        const server_connection *peer = &server->peer;
        servers->sockets[i] =
            (struct pollfd){peer->open && !server->lost ? peer->socket : -1,
                            server_connection_is_flushed(peer) ? POLLIN : POLLIN | POLLOUT, 0};
    }
    if (poll(servers->sockets, servers->count, (int)ceil(seconds * 1e3)) < 0 && errno != EINTR) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot wait for the devices: %s", strerror(errno));
    }
    for (size_t i = 0; i < servers->count; i++) {
        if (servers->sockets[i].revents & ~POLLOUT) {
            receive_from(servers, &servers->clients[i]);
        }
    }
    return HONE_OK;
}

static job *take_finished(runner *self) {
    remote_runner *servers = (remote_runner *)self;
    job *work = servers->finished;
    if (work) {
        servers->finished = work->next;
        servers->base.pending--;
    }
    return work;
}

static hone_status wait_for_job(runner *self, double seconds, job **finished) {
    remote_runner *servers = (remote_runner *)self;
    const double deadline = clock_seconds() + seconds;
    while (!servers->finished && servers->base.pending > 0 && clock_seconds() < deadline) {
        TRY(poll_servers(servers, fmax(deadline - clock_seconds(), 0)));
    }
    *finished = take_finished(self);
    return *finished || servers->base.capacity > 0
               ? HONE_OK
               : FAIL(servers->failure, "%s", text_string(&servers->cause));
}

static void abandon(runner *self) {
    remote_runner *servers = (remote_runner *)self;
    for (size_t i = 0; i < servers->count; i++) {
        client *server = &servers->clients[i];
        if (server->load > 0 && server->peer.open) {
            server->abandoning = ABANDON_DUE;
            server->admission_sent = false;
        } else {
            drop(servers, client_take_jobs(server));
        }
    }
    const double deadline = clock_seconds() + ABANDON_SECONDS;
    for (size_t i = 0; i < servers->count; i++) {
        client *server = &servers->clients[i];
        while (server->abandoning != ABANDON_NOT) {
            if (clock_seconds() > deadline || poll_servers(servers, 0.1) != HONE_OK) {
                drop_server(servers, server, FAIL(HONE_ERROR_SYSTEM, "it does not answer"));
            }
        }
    }
}

hone_status remote_runner_create(const runner_settings *settings, const device_slot_list *slots,
                                 runner **created) {
    static const runner_operations operations = {submit, wait_for_job, take_finished, abandon,
                                                 release};
    remote_runner *servers = calloc(1, sizeof *servers + slots->count * sizeof(client));
    struct pollfd *sockets = calloc(slots->count, sizeof *sockets);
    if (!servers || !sockets) {
        free(servers);
        free(sockets);
        return FAIL_MEMORY();
    }
    servers->base = (runner){.operations = &operations, .settings = *settings};
    servers->sockets = sockets;
    servers->count = slots->count;
    for (size_t i = 0; i < slots->count; i++) {
        servers->clients[i] = (client){&slots->slots[i], &servers->base, .dial = slots->dial};
        servers->base.capacity += capacity_of(&servers->clients[i]);
    }
    *created = &servers->base;
    return HONE_OK;
}
