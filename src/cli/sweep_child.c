#include "cli/sweep_child.h"

#include "base/clock.h"

#include <string.h>

/* The first message to a child names the device and the configuration. Requests follow. */
typedef struct child_setup {
    const char *device_id, *device_name, *config;
} child_setup;

typedef struct stage_request {
    bool prepares; /* for the call's items; else it runs the call */
    hone_stage_call call;
    timer_kind timer;
} stage_request;

typedef struct stage_reply {
    hone_status status;
    const char *error;
    double milliseconds;
    timer_kind timer;
    double busy_seconds; /* the child's, with the request */
} stage_reply;

static void wire_setup(wire *message, child_setup *setup) {
    wire_string(message, &setup->device_id);
    wire_string(message, &setup->device_name);
    wire_string(message, &setup->config);
}

static void wire_reply(wire *message, stage_reply *reply) {
    WIRE(message, reply->status);
    wire_string(message, &reply->error);
    WIRE(message, reply->milliseconds);
    WIRE(message, reply->timer);
    WIRE(message, reply->busy_seconds);
}

static void send_reply(batch_child *child, stage_reply reply) {
    wire message = {0};
    reply.error = reply.status == HONE_OK ? "" : hone_error_message();
    isolation_announce(ACTIVITY_HOUSEKEEPING, 0, &child->process);
    wire_reply(&message, &reply);
    isolation_send(&child->process, &message);
}

static hone_status open_in_child(batch_child *child, wire *message, batch_settings *settings,
                                 pipeline *line) {
    child_setup setup = {0};
    hone_config *config = NULL;
    TRY(wire_receive(child->process.socket, message));
    wire_setup(message, &setup);
    TRY(hone_device_find(setup.device_id, &settings->device));

    /* Ids count the drivers that load, so one that fails here passes its id to another device. */
    if (strcmp(hone_device_name(settings->device), setup.device_name) != 0) {
        return FAIL(HONE_ERROR_NO_DEVICE,
                    "in a new process %s is %s, not %s; a driver did not load", setup.device_id,
                    hone_device_name(settings->device), setup.device_name);
    }
    TRY(hone_config_parse(setup.config, &config));
    child->process.on_cpu = device_is_cpu(settings->device);
    settings->announce = isolation_announce;
    settings->announce_context = &child->process;
    return pipeline_open(line, settings, config);
}

/* The process's end frees what it holds. */
static void serve(void *context) {
    batch_child *child = context;
    batch_settings settings = sweep_settings(child->sweep);
    pipeline line;
    wire message;
    const hone_status opened = open_in_child(child, &message, &settings, &line);
    wire_free(&message);
    send_reply(child, (stage_reply){.status = opened});
    while (opened == HONE_OK && wire_receive(child->process.socket, &message) == HONE_OK) {
        stage_request request;
        WIRE(&message, request);
        wire_free(&message);
        double ms = 0;
        const double began = clock_seconds();
        line.timer = request.timer;
        const hone_status status = request.prepares
                                       ? line.job.prepare(request.call.items, &ms, &line)
                                       : line.job.run(&request.call, &ms, &line);
        send_reply(child,
                   (stage_reply){status, .milliseconds = ms, line.timer, clock_seconds() - began});
    }
}

static batch_child *child_of(const pipeline *line) {
    return line->settings->proxy->context;
}

/* Takes the message. The answer's error becomes the thread's. */
static hone_status exchange(pipeline *line, wire *message, stage_reply *reply) {
    isolation *process = &child_of(line)->process;
    *reply = (stage_reply){.timer = line->timer};
    line->job.fault = SWEEP_FAULT_NONE;
    isolation_send(process, message);
    hone_status status = isolation_receive(process, message);
    if (status == HONE_OK) {
        wire_reply(message, reply);
        status = reply->status == HONE_OK ? HONE_OK : FAIL(reply->status, "%s", reply->error);
    } else if (status == HONE_ERROR_DEVICE) {
        line->job.fault =
            process->lost_by == HONE_OUTCOME_TIMEOUT ? SWEEP_FAULT_TIMEOUT : SWEEP_FAULT_CRASH;
    }
    wire_free(message);

    /* The context may be spoiled, so the next size gets a new process. */
    if (status == HONE_ERROR_DEVICE) {
        isolation_stop(process);
    }
    return status;
}

static hone_status start(pipeline *line) {
    const hone_device *device = line->settings->device;
    wire message = {0};
    stage_reply reply;
    TRY(isolation_start(&child_of(line)->process));
    wire_setup(&message, &(child_setup){hone_device_id(device), hone_device_name(device),
                                        hone_config_text(line->config)});
    return exchange(line, &message, &reply);
}

static hone_status send_request(pipeline *line, stage_request request, double *milliseconds) {
    wire message = {0};
    stage_reply reply;
    request.timer = line->timer;
    WIRE(&message, request);
    const double began = clock_seconds();
    const hone_status status = exchange(line, &message, &reply);
    line->job.overhead_ms = (clock_seconds() - began - reply.busy_seconds) * 1e3;
    line->timer = reply.timer;
    *milliseconds = reply.milliseconds;
    return status;
}

static hone_status prepare(uint64_t items, double *milliseconds, void *context) {
    pipeline *line = context;
    *milliseconds = 0;
    const hone_status status = child_of(line)->process.running ? HONE_OK : start(line);
    if (status != HONE_OK) {
        isolation_stop(&child_of(line)->process);
        return status;
    }
    return send_request(line, (stage_request){true, .call.items = items}, milliseconds);
}

static hone_status run(const hone_stage_call *call, double *milliseconds, void *context) {
    pipeline *line = context;
    if (line->settings->interrupt && *line->settings->interrupt) {
        return FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
    }
    const hone_status status =
        send_request(line, (stage_request){false, .call = *call}, milliseconds);
    if (status == HONE_ERROR_DEVICE) {
        /* On a GPU a fault ends the context and not the process. */
        line->job.fault = line->job.fault ? line->job.fault : SWEEP_FAULT_CRASH;
        error_prefix("%s", line->job.stages[call->stage].name);
    }
    return status;
}

static hone_status open_proxy(pipeline *line) {
    line->job.prepare = prepare;
    line->job.run = run;
    return start(line);
}

static void close_proxy(pipeline *line) {
    isolation_stop(&child_of(line)->process);
}

hone_status batch_child_open(batch_child *child, const cli_arguments *arguments,
                             hone_sweep *sweep) {
    child->sweep = sweep;
    child->proxy = (pipeline_proxy){open_proxy, close_proxy, child};
    TRY(isolation_open(&child->process, arguments, sweep_settings(sweep).problem, serve, child));

    /* After the fork, so that children run their pipelines themselves. */
    sweep_set_proxy(sweep, &child->proxy);
    return HONE_OK;
}

void batch_child_close(batch_child *child) {
    isolation_close(&child->process);
}
