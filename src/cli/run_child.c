#include "cli/run_child.h"

#include "cli/run_output.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct run_child {
    isolation process;
    run_resolver resolve;
    void *context;
    run_once_settings settings;
    bool probing;
} run_child;

/* The child sends its whole result after each step, since the next step may crash it. */
typedef struct run_update {
    bool last;
    hone_status status;
    const char *error, *reference, *result; /* each may be "" */
} run_update;

static void wire_update(wire *message, run_update *update) {
    WIRE(message, update->last);
    WIRE(message, update->status);
    wire_string(message, &update->error);
    wire_string(message, &update->reference);
    wire_string(message, &update->result);
}

static void send_update(const run_child *child, const run_once_report *report, run_update update) {
    json_t *result = report->work ? run_result_json(&child->settings, report) : NULL;
    char *json = json_dumps(result, JSON_COMPACT);
    wire message = {0};
    update.reference = report->reference;
    update.result = json;
    wire_update(&message, &update);
    isolation_send(&child->process, &message);
    free(json);
    json_decref(result);
}

static void on_progress(const run_once_report *so_far, void *context) {
    run_child *child = context;
    /* A probe that succeeds announces its end, so this one has faulted. On a GPU that does not
     * kill the process. */
    if (child->probing) {
        _exit(1);
    }
    child->process.in_reference = so_far->reference != NULL;
    send_update(child, so_far, (run_update){0});
}

static void on_activity(activity doing, size_t candidate, void *context) {
    run_child *child = context;
    child->probing = doing == ACTIVITY_PROBE;
    isolation_announce(doing, candidate, &child->process);
}

static void serve(void *context) {
    run_child *child = context;
    run_once_report report = {0};
    wire request;
    hone_status status = wire_receive(child->process.socket, &request);
    status = status == HONE_OK ? child->resolve(child->context, &child->settings) : status;
    if (status == HONE_OK) {
        WIRE(&request, child->settings.probes_fail);
        child->process.on_cpu = device_is_cpu(child->settings.device);
        child->settings.announce = on_activity;
        child->settings.progress = on_progress;
        child->settings.context = child;
        status = run_once(&child->settings, &report);
    }
    send_update(child, &report, (run_update){true, status, .error = hone_error_message()});
    run_once_report_free(&report);
    wire_free(&request);
}

static hone_status report_lost_child(const isolation *process, const char *reference,
                                     json_t *result) {
    if (*reference) {
        return run_once_fail_reference(reference);
    }
    if (!result) {
        return FAIL_WITHIN(HONE_ERROR_DEVICE, "setting up the device");
    }
    /* A failure found before the crash, such as a buffer overrun, is the better explanation. */
    return run_result_is_ok(result) ? run_result_fail(result, process->lost_by) : HONE_OK;
}

static hone_status run_and_receive(isolation *process, bool probes_fail, json_t **result) {
    TRY(isolation_start(process));
    wire request = {0};
    WIRE(&request, probes_fail);
    isolation_send(process, &request);

    wire latest = {0};
    run_update update = {.reference = ""};
    hone_status status = HONE_OK;
    while (status == HONE_OK && !update.last) {
        wire message;
        status = isolation_receive(process, &message);
        if (status != HONE_OK) {
            wire_free(&message);
            status = status == HONE_ERROR_DEVICE
                         ? report_lost_child(process, update.reference, *result)
                         : status;
            break;
        }
        wire_free(&latest);
        latest = message;
        wire_update(&latest, &update);
        json_decref(*result);
        *result = json_loads(update.result, 0, NULL);
        status = update.status == HONE_OK ? HONE_OK : FAIL(update.status, "%s", update.error);
    }
    wire_free(&latest);
    return status == HONE_OK && !*result ? FAIL_MEMORY() : status;
}

hone_status run_in_child(const cli_arguments *arguments, const hone_problem *problem,
                         run_resolver resolve, void *context, json_t **result) {
    run_child child = {.resolve = resolve, .context = context};
    hone_status status = isolation_open(&child.process, arguments, problem, serve, &child);
    status = status == HONE_OK ? run_and_receive(&child.process, false, result) : status;

    /* A kernel need not accept a probe's inputs, so it is run again without probes. */
    if (child.process.lost_in == ACTIVITY_PROBE) {
        json_decref(*result);
        *result = NULL;
        status = run_and_receive(&child.process, true, result);
    }
    isolation_close(&child.process);
    return status;
}
