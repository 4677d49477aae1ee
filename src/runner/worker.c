#include "runner/worker.h"

#include "base/clock.h"
#include "runner/idle_workers.h"

#include <math.h>

/* Many processes that open one GPU at once wait for each other. */
static const double START_LIMIT_SECONDS = 120;

/* A worker repeats an announcement only every 10 ms. */
static const double SLACK_SECONDS = 0.02;

void worker_stop(worker *hand) {
    process_end(&hand->running, NULL);
    if (hand->work) {
        hand->work->state = JOB_WAITING;
    }
    hand->work = NULL;
    hand->state = WORKER_ABSENT;
}

static const hone_device *opened_device(const worker *hand) {
    return hand->has_device ? hand->shared->owner->settings.device : NULL;
}

/* A launch may never end, and on a CPU other work would disturb the timing. */
void worker_dismiss(worker *hand) {
    const bool busy = worker_is_busy(hand);
    const bool harmless = !busy || (hand->state != WORKER_MEASURING && !hand->shared->on_cpu);
    hand->running.owed += busy;
    if (!hand->running.id || !harmless || hand->shared->short_of_memory ||
        !idle_workers_keep(opened_device(hand), &hand->running)) {
        process_kill(&hand->running);
    }
}

/* One from the reserve may fail for its earlier run, so a new one gets the chance. */
static hone_status retire(worker *hand, hone_status cause) {
    worker_stop(hand);
    if (hand->reused) {
        return HONE_OK;
    }
    hand->state = WORKER_RETIRED;
    return cause;
}

hone_status worker_start(worker *hand) {
    const runner_settings *settings = &hand->shared->owner->settings;
    const int memory = settings->data->descriptor;
    hand->reused = idle_workers_take(opened_device(hand), &hand->running);
    const hone_status status =
        hand->reused ? HONE_OK : process_start(hand->shared->program, memory, &hand->running);
    if (status != HONE_OK) {
        return retire(hand, status);
    }
    hand->state = WORKER_STARTING;
    hand->seconds_left = START_LIMIT_SECONDS;
    setup_message setup = {hone_device_id(settings->device), hone_device_name(settings->device),
                           hand->has_device ? "" : hone_device_architecture(settings->device),
                           *settings->data};
    wire message = {0};
    wire_kind(&message, MESSAGE_SETUP);
    wire_setup(&message, &setup);
    /* If it has died already, listening finds that out. */
    const hone_status sent = wire_send(hand->running.socket, &message);
    wire_free(&message);
    if (hand->reused && wire_send_descriptor(hand->running.socket, memory) != HONE_OK) {
        process_kill(&hand->running);
    }
    return sent == HONE_ERROR_MEMORY ? retire(hand, sent) : HONE_OK;
}

static double limit_for(const worker *hand) {
    const runner_settings *settings = &hand->shared->owner->settings;
    const activity doing = hand->latest.doing;
    if (doing == ACTIVITY_BUILD) {
        return settings->build_limit_s;
    }
    if (doing == ACTIVITY_HOUSEKEEPING) {
        return fmax(START_LIMIT_SECONDS, settings->launch_limit_s);
    }
    /* A plain reference kernel is expected to be slow. */
    if (hand->work->kind == TRIAL_REFERENCE || doing == ACTIVITY_PROBE) {
        return fmax(4 * settings->launch_limit_s, 10);
    }
    return settings->launch_limit_s;
}

static void begin_activity(worker *hand, activity_message next) {
    const double now = clock_seconds();
    if (hand->latest.doing == ACTIVITY_BUILD) {
        hand->build_seconds = now - hand->build_started;
    }
    hand->build_started = now;
    hand->latest = next;
    hand->seconds_left = limit_for(hand) + SLACK_SECONDS;
    /* Drivers finish compiling at the first launch; PoCL does most of it there. */
    if (next.doing == ACTIVITY_FIRST_LAUNCH) {
        hand->seconds_left += hand->shared->on_cpu ? 2 + 2 * hand->build_seconds : 1;
    }
}

hone_status worker_order(worker *hand, message_kind kind, job *work) {
    const crew *shared = hand->shared;
    const bool compiled_elsewhere = kind == MESSAGE_MEASURE && work->binary.length > 0;
    work->entries[0].binary = compiled_elsewhere ? work->binary.data : NULL;
    work->entries[0].binary_bytes = compiled_elsewhere ? work->binary.length : 0;
    order_message order = {work->kind,
                           shared->owner->findings,
                           shared->owner->best_ms,
                           work->final_seconds,
                           work->launches,
                           shared->on_cpu && work->kind != TRIAL_REFERENCE,
                           work->entries,
                           work->count};
    wire message = {0};
    wire_kind(&message, kind);
    wire_order(&message, &order);
    process_forget_output(&hand->running);
    const hone_status sent = wire_send(hand->running.socket, &message);
    wire_free(&message);
    if (sent != HONE_OK) {
        /* It died before it saw the job. */
        worker_stop(hand);
        return sent == HONE_ERROR_MEMORY ? sent : HONE_OK;
    }
    hand->work = work;
    hand->state = kind == MESSAGE_BUILD ? WORKER_BUILDING : WORKER_MEASURING;
    work->state = kind == MESSAGE_BUILD ? JOB_BUILDING : JOB_MEASURING;
    begin_activity(hand, (activity_message){ACTIVITY_HOUSEKEEPING, 0});
    return HONE_OK;
}

/* Blames the candidate that the worker was busy with, for the thread's error message. */
static void condemn(worker *hand, hone_outcome outcome) {
    job *work = hand->work;
    /* The kernel never promised to take such inputs, so the job goes again without them. */
    if (hand->latest.doing == ACTIVITY_PROBE && !hand->shared->owner->findings.probes_fail) {
        hand->shared->owner->findings.probes_fail = true;
        worker_stop(hand);
        return;
    }
    measurement *result = &work->measurements[hand->latest.entry];
    measurement_fail(result, outcome);
    result->in_compiler = hand->latest.doing == ACTIVITY_BUILD;
    result->limit_s = outcome == HONE_OUTCOME_TIMEOUT ? limit_for(hand) : 0;
    worker_stop(hand);
    work->state = JOB_DONE;
}

static hone_status bury(worker *hand) {
    text account = {0};
    const bool from_outside = process_end(&hand->running, &account);
    hone_status status = HONE_OK;
    if (hand->state == WORKER_STARTING) {
        status = retire(hand, FAIL(HONE_ERROR_SYSTEM, "%s ended before it was ready, with %s",
                                   hand->shared->program, text_string(&account)));
    } else if (!worker_is_busy(hand)) {
        worker_stop(hand);
    } else if (from_outside && !hand->work->retried) {
        /* A user or the out-of-memory killer may have done it, so the candidate gets another go. */
        hand->work->retried = true;
        worker_stop(hand);
    } else {
        hone_set_error_message("%s crashed with %s",
                               hand->latest.doing == ACTIVITY_BUILD ? "the compiler" : "it",
                               text_string(&account));
        condemn(hand, HONE_OUTCOME_CRASH);
    }
    text_free(&account);
    return status;
}

static hone_status finish_order(worker *hand, const done_message *done) {
    job *work = hand->work;
    if (hand->latest.doing == ACTIVITY_PROBE && !hand->shared->owner->findings.probes_fail) {
        condemn(hand, HONE_OUTCOME_CRASH); /* a probe that ends well announces that */
        return HONE_OK;
    }
    const bool spoiled = job_take_measurements(work, done->measurements);
    const bool built =
        hand->state == WORKER_BUILDING && work->measurements[0].outcome == HONE_OUTCOME_OK;
    if (hand->state == WORKER_MEASURING && !spoiled) {
        hand->shared->owner->findings = done->findings;
    }
    work->state = built ? JOB_BUILT : JOB_DONE;
    if (built && hand->has_device) {
        hand->state = WORKER_HOLDING;
        return HONE_OK;
    }
    hand->work = NULL;
    hand->state = WORKER_IDLE;
    if (spoiled) {
        worker_stop(hand);
    }
    text_clear(&work->binary);
    if (built) {
        text_append_bytes(&work->binary, done->binary, done->binary_bytes);
    }
    return text_status(&work->binary);
}

static hone_status handle(worker *hand, wire *message) {
    const message_kind kind = wire_kind(message, 0);
    if (hand->running.owed > 0) {
        hand->running.owed -= kind != MESSAGE_ACTIVITY;
        return HONE_OK;
    }
    if (kind == MESSAGE_READY) {
        ready_message ready = {0};
        wire_ready(message, &ready);
        hand->state = WORKER_IDLE;
        return ready.status == HONE_OK ? HONE_OK
                                       : retire(hand, FAIL(ready.status, "%s", ready.error));
    }
    if (kind == MESSAGE_ACTIVITY && hand->work) {
        activity_message next;
        WIRE(message, next);
        if (next.entry < hand->work->count) {
            begin_activity(hand, next);
            return HONE_OK;
        }
    }
    if (kind == MESSAGE_DONE && hand->work) {
        done_message done = {0};
        wire_done(message, &done);
        if (!message->damaged && done.count == hand->work->count) {
            return finish_order(hand, &done);
        }
    }
    return bury(hand);
}

hone_status worker_listen(worker *hand) {
    wire message;
    const hone_status status = wire_receive(hand->running.socket, &message) == HONE_OK
                                   ? handle(hand, &message)
                                   : bury(hand);
    wire_free(&message);
    return status;
}

hone_status worker_charge(worker *hand, double seconds) {
    if (!worker_is_busy(hand) || (hand->seconds_left -= seconds) > 0) {
        return HONE_OK;
    }
    if (hand->state == WORKER_STARTING) {
        return retire(hand, FAIL(HONE_ERROR_DEVICE, "a worker could not open %s within %g s",
                                 hone_device_id(hand->shared->owner->settings.device),
                                 START_LIMIT_SECONDS));
    }
    hone_set_error_message("%s took more than %g s",
                           hand->latest.doing == ACTIVITY_BUILD ? "compiling" : "a launch",
                           limit_for(hand));
    condemn(hand, HONE_OUTCOME_TIMEOUT);
    return HONE_OK;
}
