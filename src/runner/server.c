#include "runner/server.h"

#include "runner/local.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

static const double WAIT_SECONDS = 0.1;

typedef struct server {
    int socket;
    bool same_process;
    wire opening; /* holds the workload's description */
    workload data;
    device_lock lock;
    runner *workers;
} server;

static hone_status send_reply(const server *here, wire *message) {
    const hone_status status = wire_send(here->socket, message);
    wire_free(message);
    return status;
}

static hone_status describe(const server *here) {
    wire reply = {0};
    rank_info offered;
    const hone_status status = rank_info_describe(&reply.pool, &offered);
    if (status != HONE_OK) {
        wire_free(&reply);
        return status;
    }
    wire_server_kind(&reply, SERVER_DESCRIBE);
    wire_string(&reply, &(const char *){protocol_version()});
    wire_rank_info(&reply, &offered);
    return send_reply(here, &reply);
}

static hone_status open_runner(server *here) {
    open_request request = {0};
    const hone_device *device = NULL;
    wire_open(&here->opening, &request);
    TRY(wire_status(&here->opening));
    TRY(hone_device_find(request.setup.device_id, &device));
    TRY(workload_copy(&request.setup.data, here->same_process, &here->data));
    TRY(request.sharers > 1 ? device_lock_open(request.device_lock_key, &here->lock) : HONE_OK);
    const runner_settings settings = {device,
                                      &here->data,
                                      request.jobs,
                                      request.launch_limit_s,
                                      request.build_limit_s,
                                      request.sharers > 1 ? &here->lock : NULL,
                                      request.sharers};
    return local_runner_create(&settings, here->socket, &here->workers);
}

static hone_status take_job(server *here, wire *message) {
    uint64_t number = 0;
    order_message order = {0};
    WIRE(message, number);
    wire_order(message, &order);
    message->damaged |= order.count == 0 || order.count > MAX_FINALISTS;
    TRY(wire_status(message));
    job *work = NULL;
    TRY(job_create(order.kind, &work));
    work->number = number;
    work->count = order.count;
    work->final_seconds = order.final_seconds;
    work->launches = order.launches;
    memcpy(work->entries, order.entries, order.count * sizeof *order.entries);
    work->entries[0].spec.pool = message->pool;
    message->pool = (arena){0};
    runner_submit(here->workers, work);
    return HONE_OK;
}

static hone_status send_outputs(const server *here) {
    wire piece = {0};
    for (size_t at = 0; wire_next_data(&piece, &here->data, true, &at);) {
        TRY(send_reply(here, &piece));
    }
    return HONE_OK;
}

static hone_status send_result(const server *here, job *work) {
    const bool has_outputs = job_is_reference(work) && work->results[0].outcome == HONE_OUTCOME_OK;
    hone_status status = has_outputs && !here->same_process ? send_outputs(here) : HONE_OK;
    if (status == HONE_OK) {
        wire reply = {0};
        wire_server_kind(&reply, SERVER_DONE);
        WIRE(&reply, work->number);
        WIRE(&reply, work->kind);
        wire_done(&reply, &(done_message){here->workers->findings, work->results, work->count,
                                          .binary = NULL});
        status = send_reply(here, &reply);
    }
    job_free(work);
    return status;
}

static hone_status abandon(server *here) {
    runner_abandon(here->workers);
    for (job *work = NULL; (work = runner_take_finished(here->workers));) {
        TRY(send_result(here, work));
    }
    wire reply = {0};
    wire_server_kind(&reply, SERVER_ABANDON);
    return send_reply(here, &reply);
}

static hone_status handle_request(server *here, wire *message) {
    trial_findings findings;
    switch (wire_server_kind(message, 0)) {
    case SERVER_DATA:
        return wire_take_data(message, &here->data);
    case SERVER_JOB:
        return take_job(here, message);
    case SERVER_ABANDON:
        return abandon(here);
    case SERVER_ADMIT:
        WIRE(message, here->workers->admitted);
        WIRE(message, findings);
        memcpy(here->workers->findings.rewritten, findings.rewritten, sizeof findings.rewritten);
        break;
    case SERVER_BEST:
        WIRE(message, here->workers->best_ms);
        break;
    default:
        message->damaged = true;
    }
    return wire_status(message);
}

static hone_status serve(server *here) {
    TRY(wire_receive(here->socket, &here->opening));
    if (wire_server_kind(&here->opening, 0) == SERVER_DESCRIBE) {
        return describe(here);
    }
    TRY(open_runner(here));
    for (;;) {
        struct pollfd caller = {here->socket, POLLIN, 0};
        if (poll(&caller, 1, here->workers->pending > 0 ? 0 : -1) > 0) {
            wire message;
            hone_status status = wire_receive(here->socket, &message);
            status = status == HONE_OK ? handle_request(here, &message) : status;
            wire_free(&message);
            TRY(status);
        } else {
            job *work = NULL;
            TRY(runner_wait(here->workers, WAIT_SECONDS, &work));
            TRY(work ? send_result(here, work) : HONE_OK);
        }
    }
}

void server_run(int socket, bool same_process) {
    server here = {.socket = socket, .same_process = same_process, .lock.descriptor = -1};
    const hone_status status = serve(&here);
    /* This fails harmlessly if the client has disconnected. */
    if (status != HONE_OK) {
        wire failure = {0};
        wire_server_kind(&failure, SERVER_FAILED);
        wire_ready(&failure, &(ready_message){status, hone_error_message()});
        send_reply(&here, &failure);
    }
    runner_release(here.workers);
    device_lock_close(&here.lock);
    workload_free(&here.data);
    wire_free(&here.opening);
    close(socket);
}
