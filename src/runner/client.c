#include "runner/client.h"

#include <string.h>

void client_assign(client *server, job *work) {
    work->state = JOB_WAITING;
    job_append(&server->jobs, work);
    server->load++;
}

void client_admit(client *server, admission admitted) {
    server->admission_told &= server->admitted == admitted;
    server->admitted = admitted;
}

job *client_recall(client *server) {
    job *recalled = server->jobs;
    server->jobs = NULL;
    server->load = 0;
    return recalled;
}

static hone_status call(client *server) {
    const slot *place = server->place;
    const runner_settings *settings = &server->owner->settings;
    TRY(link_open(&server->line, place->rank, server->dial));
    open_request request = {
        {hone_device_id(place->device), hone_device_name(place->device), "", *settings->data},
        place->jobs,
        place->sharers,
        place->device_lock_key,
        settings->launch_limit_s,
        settings->build_limit_s};
    wire message = {0};
    wire_word(&message, SERVER_OPEN);
    wire_open(&message, &request);
    return link_post(&server->line, &message);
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
    wire_word(message, SERVER_JOB);
    WIRE(message, work->number);
    wire_order(message, &(order_message){.kind = work->kind,
                                         .final_seconds = work->final_seconds,
                                         .launches = work->launches,
                                         .entries = work->entries,
                                         .count = work->count});
    return true;
}

/* In this order a server has the data before a job, and the reference before leave to measure. */
static bool compose(client *server, wire *message) {
    runner *owner = server->owner;
    if (server->abandoning == ABANDON_DUE) {
        server->abandoning = ABANDON_SENT;
        wire_word(message, SERVER_ABANDON);
        return true;
    }
    if (server->abandoning == ABANDON_SENT) {
        return false;
    }
    if (server->place->rank > 0 &&
        (wire_next_data(message, owner->settings.data, false, &server->inputs_told) ||
         (server->admitted == ADMIT_ALL &&
          wire_next_data(message, owner->settings.data, true, &server->outputs_told)))) {
        return true;
    }
    if (!server->admission_told) {
        server->admission_told = true;
        wire_word(message, SERVER_ADMIT);
        WIRE(message, server->admitted);
        WIRE(message, owner->findings);
        return true;
    }
    if (server->best_told != owner->best_ms) {
        server->best_told = owner->best_ms;
        wire_word(message, SERVER_BEST);
        WIRE(message, server->best_told);
        return true;
    }
    return compose_job(server, message);
}

hone_status client_brief(client *server) {
    if (!server->line.open && !server->jobs) {
        return HONE_OK;
    }
    TRY(server->line.open ? HONE_OK : call(server));
    link_flush(&server->line);
    wire message = {0};
    while (link_is_clear(&server->line) && compose(server, &message)) {
        TRY(link_post(&server->line, &message));
    }
    return HONE_OK;
}

static hone_status take_back(client *server, wire *message, job **finished) {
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
    job_take_measurements(work, done.measurements);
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
    switch (wire_word(message, 0)) {
    case SERVER_DATA:
        return wire_take_data(message, server->owner->settings.data);
    case SERVER_DONE:
        return take_back(server, message, finished);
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

hone_status client_listen(client *server, job **finished) {
    *finished = NULL;
    wire message;
    hone_status status = wire_receive(server->line.socket, &message);
    status = status == HONE_OK ? handle(server, &message, finished) : status;
    wire_free(&message);
    return status;
}
