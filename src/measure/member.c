#include "measure/member.h"

#include <string.h>

void member_assign(member *station, job *work) {
    work->state = JOB_WAITING;
    job_append(&station->jobs, work);
    station->load++;
}

void member_admit(member *station, admission admitted) {
    station->admission_told &= station->admitted == admitted;
    station->admitted = admitted;
}

job *member_recall(member *station) {
    job *recalled = station->jobs;
    station->jobs = NULL;
    station->load = 0;
    return recalled;
}

static hone_status call(member *station) {
    const seat *place = station->place;
    const pool_settings *settings = &station->shared->settings;
    TRY(link_open(&station->line, place->rank, station->shared->dial));
    open_request request = {
        {hone_device_id(place->device), hone_device_name(place->device), "", *settings->data},
        place->jobs,
        place->sharers,
        place->gate_key,
        settings->launch_limit_s,
        settings->build_limit_s};
    wire message = {0};
    wire_word(&message, STATION_OPEN);
    wire_open(&message, &request);
    return link_post(&station->line, &message);
}

static bool compose_job(member *station, wire *message) {
    job *work = station->jobs;
    while (work && work->state != JOB_WAITING) {
        work = work->next;
    }
    if (!work) {
        return false;
    }
    work->state = JOB_MEASURING;
    wire_word(message, STATION_JOB);
    WIRE(message, work->number);
    wire_order(message, &(order_message){.kind = work->kind,
                                         .final_seconds = work->final_seconds,
                                         .launches = work->launches,
                                         .entries = work->entries,
                                         .count = work->count});
    return true;
}

/* In this order a station has the data before a job, and the reference before leave to measure. */
static bool compose(member *station, wire *message) {
    bulletin *shared = station->shared;
    if (station->abandoning == ABANDON_DUE) {
        station->abandoning = ABANDON_SENT;
        wire_word(message, STATION_ABANDON);
        return true;
    }
    if (station->abandoning == ABANDON_SENT) {
        return false;
    }
    if (station->place->rank > 0 &&
        (wire_next_data(message, shared->settings.data, false, &station->inputs_told) ||
         (station->admitted == ADMIT_ALL &&
          wire_next_data(message, shared->settings.data, true, &station->outputs_told)))) {
        return true;
    }
    if (!station->admission_told) {
        station->admission_told = true;
        wire_word(message, STATION_ADMIT);
        WIRE(message, station->admitted);
        WIRE(message, shared->findings);
        return true;
    }
    if (station->best_told != shared->best_ms) {
        station->best_told = shared->best_ms;
        wire_word(message, STATION_BEST);
        WIRE(message, station->best_told);
        return true;
    }
    return compose_job(station, message);
}

hone_status member_brief(member *station) {
    if (!station->line.open && !station->jobs) {
        return HONE_OK;
    }
    TRY(station->line.open ? HONE_OK : call(station));
    link_flush(&station->line);
    wire message = {0};
    while (link_is_clear(&station->line) && compose(station, &message)) {
        TRY(link_post(&station->line, &message));
    }
    return HONE_OK;
}

static hone_status take_back(member *station, wire *message, job **finished) {
    uint64_t number = 0;
    trial_kind kind = TRIAL_CANDIDATE;
    done_message done = {0};
    WIRE(message, number);
    WIRE(message, kind);
    wire_done(message, &done);
    job **link = &station->jobs;
    while (*link && (*link)->number != number) {
        link = &(*link)->next;
    }
    job *work = *link;
    message->damaged |= !work || done.count != work->count;
    if (!work || message->damaged) {
        return wire_status(message);
    }
    *link = work->next;
    station->load--;
    work->kind = kind;
    work->state = JOB_DONE;
    job_take_verdicts(work, &done);
    trial_findings *findings = &station->shared->findings;
    if (job_is_reference(work)) {
        memcpy(findings->rewritten, done.findings.rewritten, sizeof findings->rewritten);
    }
    findings->probes_fail |= done.findings.probes_fail;
    if (done.findings.timer == TIMER_HOST) {
        findings->timer = TIMER_HOST;
    }
    station->place->measured += kind == TRIAL_CANDIDATE || kind == TRIAL_DEFAULT;
    *finished = work;
    return HONE_OK;
}

static hone_status handle(member *station, wire *message, job **finished) {
    switch (wire_word(message, 0)) {
    case STATION_DATA:
        return wire_take_data(message, station->shared->settings.data);
    case STATION_DONE:
        return take_back(station, message, finished);
    case STATION_ABANDON:
        station->abandoning = ABANDON_DONE;
        return HONE_OK;
    case STATION_FAILED:
        return wire_take_failure(message);
    default:
        message->damaged = true;
        return wire_status(message);
    }
}

hone_status member_listen(member *station, job **finished) {
    *finished = NULL;
    wire message;
    hone_status status = wire_receive(station->line.socket, &message);
    status = status == HONE_OK ? handle(station, &message, finished) : status;
    wire_free(&message);
    return status;
}
