#include "cli/run_child.h"

#include "cli/run_output.h"

#include <stdlib.h>

typedef struct run_child {
    isolation process;
    run_resolver resolve;
    void *context;
    single_settings settings;
} run_child;

/* The child sends all that it knows after each step, as it may not live to the next. */
typedef struct update {
    bool last;
    hone_status status;
    const char *error, *reference, *result; /* each may be "" */
} update;

static void wire_update(wire *message, update *news) {
    WIRE(message, news->last);
    WIRE(message, news->status);
    wire_string(message, &news->error);
    wire_string(message, &news->reference);
    wire_string(message, &news->result);
}

static void send_update(const run_child *child, const single_report *report, update news) {
    json_t *result = report->work ? run_result_json(&child->settings, report) : NULL;
    char *spelled = json_dumps(result, JSON_COMPACT);
    wire message = {0};
    news.reference = report->reference;
    news.result = spelled;
    wire_update(&message, &news);
    isolation_send(&child->process, &message);
    free(spelled);
    json_decref(result);
}

static void on_progress(const single_report *so_far, void *context) {
    run_child *child = context;
    child->process.in_reference = so_far->reference != NULL;
    send_update(child, so_far, (update){0});
}

static void on_activity(activity doing, size_t candidate, void *context) {
    isolation_announce(doing, candidate, &((run_child *)context)->process);
}

static void serve(void *context) {
    run_child *child = context;
    single_report report = {0};
    hone_status status = child->resolve(child->context, &child->settings);
    if (status == HONE_OK) {
        child->process.on_cpu = device_is_cpu(child->settings.device);
        child->settings.announce = on_activity;
        child->settings.progress = on_progress;
        child->settings.context = child;
        status = single_run(&child->settings, &report);
    }
    send_update(child, &report, (update){true, status, .error = hone_error_message()});
    single_report_free(&report);
}

static hone_status blame(const isolation *process, const char *reference, json_t *result) {
    if (*reference) {
        return single_fail_reference(reference);
    }
    if (!result) {
        return FAIL_WITHIN(HONE_ERROR_DEVICE, "setting up the device");
    }
    /* An overrun that the guards have shown says more than the crash that it leads to. */
    return run_result_is_ok(result) ? run_result_fail(result, process->lost_by) : HONE_OK;
}

static hone_status follow(isolation *process, json_t **result) {
    wire latest = {0};
    update news = {.reference = ""};
    hone_status status = isolation_start(process);
    while (status == HONE_OK && !news.last) {
        wire message;
        status = isolation_receive(process, &message);
        if (status != HONE_OK) {
            wire_free(&message);
            status = status == HONE_ERROR_DEVICE ? blame(process, news.reference, *result) : status;
            break;
        }
        wire_free(&latest);
        latest = message;
        wire_update(&latest, &news);
        json_decref(*result);
        *result = json_loads(news.result, 0, NULL);
        status = news.status == HONE_OK ? HONE_OK : FAIL(news.status, "%s", news.error);
    }
    wire_free(&latest);
    return status == HONE_OK && !*result ? FAIL_MEMORY() : status;
}

hone_status run_in_child(const cli_arguments *arguments, const hone_problem *problem,
                         run_resolver resolve, void *context, json_t **result) {
    run_child child = {.resolve = resolve, .context = context};
    hone_status status = isolation_open(&child.process, arguments, problem, serve, &child);
    status = status == HONE_OK ? follow(&child.process, result) : status;
    isolation_close(&child.process);
    return status;
}
