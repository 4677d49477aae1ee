#include "runner/client.h"

#include <string.h>

void client_assign(client *server, job *work) {
    work->state = JOB_WAITING;
    job_append(&server->jobs, work);
    server->load++;
}

void client_admit(client *server, admission admitted) {
    server->admission_sent &= server->admitted == admitted;
    server->admitted = admitted;
}

job *client_take_jobs(client *server) {
    job *taken = server->jobs;
    server->jobs = NULL;
    server->load = 0;
    return taken;
}

static hone_status connect_to_server(client *server) {
    const device_slot *place = server->place;
    const runner_settings *settings = &server->owner->settings;
    TRY(server_connection_open(&server->peer, place->rank, server->dial));
    open_request request = {{hone_device_id(place->device), hone_device_name(place->device), "",
                             *settings->data, hone_device_backend(place->device)},
                            place->jobs,
                            place->sharers,
                            place->device_lock_key,
                            settings->launch_limit_s,
                            settings->build_limit_s};
    wire message = {0};
    wire_server_kind(&message, SERVER_OPEN);
    wire_open(&message, &request);
    return server_connection_send(&server->peer, &message);
}

static bool compose_job(client *server, wire *message) {
    job *work = server->jobs;
    while (work && work->state != JOB_WAITING) {
        work = work->next;
    }
    if (!work) {
        return false;
    }
    work->state = JOB_MEASURING;
    wire_server_kind(message, SERVER_JOB);
    WIRE(message, work->number);
    wire_order(message, &(order_message){.kind = work->kind,
                                         .final_seconds = work->final_seconds,
                                         .launches = work->launches,
                                         .entries = work->entries,
                                         .count = work->count});
    return true;
}

/* The order matters: a server needs the inputs before a job, and the reference before ADMIT_ALL. */
static bool compose(client *server, wire *message) {
    runner *owner = server->owner;
    if (server->abandoning == ABANDON_DUE) {
        server->abandoning = ABANDON_SENT;
        wire_server_kind(message, SERVER_ABANDON);
        return true;
    }
    if (server->abandoning == ABANDON_SENT) {
        return false;
    }
    if (server->place->rank > 0 &&
        (wire_next_data(message, owner->settings.data, false, &server->inputs_sent) ||
         (server->admitted == ADMIT_ALL &&
          wire_next_data(message, owner->settings.data, true, &server->outputs_sent)))) {
        return true;
    }
    if (!server->admission_sent) {
        server->admission_sent = true;
        wire_server_kind(message, SERVER_ADMIT);
        WIRE(message, server->admitted);
        WIRE(message, owner->findings);
        return true;
    }
    if (server->best_sent != owner->best_ms) {
        server->best_sent = owner->best_ms;
        wire_server_kind(message, SERVER_BEST);
        WIRE(message, server->best_sent);
        return true;
    }
    return compose_job(server, message);
}

hone_status client_update(client *server) {
    if (!server->peer.open && !server->jobs) {
        return HONE_OK;
    }
    TRY(server->peer.open ? HONE_OK : connect_to_server(server));
    server_connection_flush(&server->peer);
    wire message = {0};
    while (server_connection_is_flushed(&server->peer) && compose(server, &message)) {
        TRY(server_connection_send(&server->peer, &message));
    }
    return HONE_OK;
}

static hone_status receive_result(client *server, wire *message, job **finished) {
    uint64_t number = 0;
    trial_kind kind = TRIAL_CANDIDATE;
    done_message done = {0};
    WIRE(message, number);
    WIRE(message, kind);
    wire_done(message, &done);
    job **link = &server->jobs;
    while (*link && (*link)->number != number) {
        link = &(*link)->next;
    }
    job *work = *link;
    message->damaged |= !work || done.count != work->count;
    if (!work || message->damaged) {
        return wire_status(message);
    }
    *link = work->next;
    server->load--;
    work->kind = kind;
    work->state = JOB_DONE;
    job_take_results(work, done.results);
    trial_findings *findings = &server->owner->findings;
    if (job_is_reference(work)) {
        memcpy(findings->rewritten, done.findings.rewritten, sizeof findings->rewritten);
    }
    findings->probes_fail |= done.findings.probes_fail;
    if (done.findings.timer == TIMER_HOST) {
        findings->timer = TIMER_HOST;
    }
    server->place->measured += kind == TRIAL_CANDIDATE || kind == TRIAL_DEFAULT;
    *finished = work;
    return HONE_OK;
}

static hone_status handle(client *server, wire *message, job **finished) {
    switch (wire_server_kind(message, 0)) {
    case SERVER_DATA:
        return wire_take_data(message, server->owner->settings.data);
    case SERVER_DONE:
        return receive_result(server, message, finished);
    case SERVER_ABANDON:
        server->abandoning = ABANDON_DONE;
        return HONE_OK;
    case SERVER_FAILED:
        return wire_take_failure(message);
    default:
        message->damaged = true;
        return wire_status(message);
    }
}

hone_status client_receive(client *server, job **finished) {
    *finished = NULL;
    wire message;
    hone_status status = wire_receive(server->peer.socket, &message);
    status = status == HONE_OK ? handle(server, &message, finished) : status;
    wire_free(&message);
    return status;
}
