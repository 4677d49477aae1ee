#include "measure/fleet.h"

#include "base/clock.h"
#include "base/log.h"
#include "measure/member.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

static const double ABANDON_SECONDS = 30;

struct fleet {
    bulletin shared;
    admission admitted;
    job *finished;
    size_t pending, capacity;
    uint64_t numbered;
    hone_status failure; /* of the last station */
    text cause;
    struct pollfd *sockets;
    size_t count;
    member members[];
};

/* As a pool counts: beside those being built, one is timed and one waits for a builder. */
static size_t capacity_of(const member *station) {
    const hone_device *device = station->place->device;
    return station->place->jobs + !device_is_cpu(device) +
           (hone_device_backend(device) == HONE_BACKEND_CUDA);
}

hone_status fleet_create(const pool_settings *settings, const seating *seats, fleet **created) {
    fleet *stations = calloc(1, sizeof *stations + seats->count * sizeof(member));
    struct pollfd *sockets = calloc(seats->count, sizeof *sockets);
    if (!stations || !sockets) {
        free(stations);
        free(sockets);
        return FAIL_MEMORY();
    }
    stations->shared = (bulletin){.settings = *settings, .dial = seats->dial};
    stations->sockets = sockets;
    stations->count = seats->count;
    for (size_t i = 0; i < seats->count; i++) {
        stations->members[i] = (member){.place = &seats->seats[i], .shared = &stations->shared};
        stations->capacity += capacity_of(&stations->members[i]);
    }
    *created = stations;
    return HONE_OK;
}

static void drop(fleet *stations, job *list) {
    while (list) {
        job *work = list;
        list = work->next;
        job_free(work);
        stations->pending--;
    }
}

void fleet_release(fleet *stations) {
    if (!stations) {
        return;
    }
    for (size_t i = 0; i < stations->count; i++) {
        link_hang_up(&stations->members[i].line);
    }
    for (size_t i = 0; i < stations->count; i++) {
        link_close(&stations->members[i].line);
        drop(stations, member_recall(&stations->members[i]));
    }
    drop(stations, stations->finished);
    text_free(&stations->cause);
    free(stations->sockets);
    free(stations);
}

static void deal(fleet *stations, job *work) {
    member *chosen = NULL;
    for (size_t i = 0; i < stations->count; i++) {
        member *station = &stations->members[i];
        if (!station->lost && (!chosen || station->load * capacity_of(chosen) <
                                              chosen->load * capacity_of(station))) {
            chosen = station;
        }
    }
    if (chosen) {
        member_assign(chosen, work);
    } else {
        work->next = NULL;
        drop(stations, work);
    }
}

static void end_abandonment(fleet *stations, member *station) {
    station->abandoning = ABANDON_NOT;
    drop(stations, member_recall(station));
}

/* For the thread's error message. */
static void lose(fleet *stations, member *station, hone_status status) {
    const seat *place = station->place;
    if (place->rank > 0) {
        error_prefix("rank %d on %s", place->rank, place->host);
    }
    station->lost = true;
    stations->capacity -= capacity_of(station);
    if (stations->capacity > 0) {
        log_warning("going on without %s: %s", hone_device_id(place->device), hone_error_message());
    } else {
        stations->failure = status;
        text_append(&stations->cause, hone_error_message());
    }
    link_hang_up(&station->line);
    if (station->abandoning != ABANDON_NOT) {
        end_abandonment(stations, station);
    }
    for (job *next = member_recall(station); next;) {
        job *work = next;
        next = work->next;
        deal(stations, work);
    }
}

/* Only one station at a time may make a candidate the reference, and it must have one. */
static void share_admission(fleet *stations) {
    const member *chosen = NULL;
    for (size_t i = 0; stations->admitted == ADMIT_NEXT_AS_DEFAULT && i < stations->count; i++) {
        const member *station = &stations->members[i];
        if (station->load > 0 && (!chosen || station->admitted == ADMIT_NEXT_AS_DEFAULT)) {
            chosen = station;
        }
    }
    for (size_t i = 0; i < stations->count; i++) {
        member *station = &stations->members[i];
        const bool passed_over = stations->admitted == ADMIT_NEXT_AS_DEFAULT && station != chosen;
        member_admit(station, passed_over ? ADMIT_NONE : stations->admitted);
    }
}

static void brief(fleet *stations) {
    share_admission(stations);
    for (size_t i = 0; i < stations->count; i++) {
        member *station = &stations->members[i];
        const hone_status status = station->lost ? HONE_OK : member_brief(station);
        if (status != HONE_OK) {
            lose(stations, station, status);
        }
    }
}

void fleet_submit(fleet *stations, job *work) {
    stations->pending++;
    work->number = stations->numbered++;
    if (work->state == JOB_DONE) {
        job_append(&stations->finished, work);
    } else {
        deal(stations, work);
        brief(stations);
    }
}

bool fleet_wants_work(const fleet *stations) {
    return stations->pending < stations->capacity;
}

size_t fleet_pending(const fleet *stations) {
    return stations->pending;
}

void fleet_set_admission(fleet *stations, admission admitted) {
    stations->admitted = admitted;
}

void fleet_set_best(fleet *stations, double best_ms) {
    stations->shared.best_ms = best_ms;
}

const trial_findings *fleet_findings(const fleet *stations) {
    return &stations->shared.findings;
}

static void hear(fleet *stations, member *station) {
    job *work = NULL;
    const hone_status status = member_listen(station, &work);
    if (status != HONE_OK) {
        lose(stations, station, status);
    } else if (station->abandoning == ABANDON_DONE) {
        end_abandonment(stations, station);
    }
    if (!work) {
        return;
    }
    job_append(&stations->finished, work);
    if (job_is_reference(work)) {
        stations->admitted = ADMIT_NONE;
        member_admit(station, ADMIT_NONE);
        for (size_t i = 0; i < stations->count; i++) {
            member *other = &stations->members[i];
            other->outputs_told = other == station ? SIZE_MAX : 0;
        }
    }
}

static hone_status converse(fleet *stations, double seconds) {
    brief(stations);
    for (size_t i = 0; i < stations->count; i++) {
        const member *station = &stations->members[i];
        const station_link *line = &station->line;
        stations->sockets[i] = (struct pollfd){line->open && !station->lost ? line->socket : -1,
                                               link_is_clear(line) ? POLLIN : POLLIN | POLLOUT, 0};
    }
    if (poll(stations->sockets, stations->count, (int)ceil(seconds * 1e3)) < 0 && errno != EINTR) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot wait for the devices: %s", strerror(errno));
    }
    for (size_t i = 0; i < stations->count; i++) {
        if (stations->sockets[i].revents & ~POLLOUT) {
            hear(stations, &stations->members[i]);
        }
    }
    return HONE_OK;
}

job *fleet_take_finished(fleet *stations) {
    job *work = stations->finished;
    if (work) {
        stations->finished = work->next;
        stations->pending--;
    }
    return work;
}

hone_status fleet_wait(fleet *stations, double seconds, job **finished) {
    const double deadline = clock_seconds() + seconds;
    while (!stations->finished && stations->pending > 0 && clock_seconds() < deadline) {
        TRY(converse(stations, fmax(deadline - clock_seconds(), 0)));
    }
    *finished = fleet_take_finished(stations);
    return *finished || stations->capacity > 0
               ? HONE_OK
               : FAIL(stations->failure, "%s", text_string(&stations->cause));
}

void fleet_abandon(fleet *stations) {
    for (size_t i = 0; i < stations->count; i++) {
        member *station = &stations->members[i];
        if (station->load > 0 && station->line.open) {
            station->abandoning = ABANDON_DUE;
            station->admission_told = false;
        } else {
            drop(stations, member_recall(station));
        }
    }
    const double deadline = clock_seconds() + ABANDON_SECONDS;
    for (size_t i = 0; i < stations->count; i++) {
        member *station = &stations->members[i];
        while (station->abandoning != ABANDON_NOT) {
            if (clock_seconds() > deadline || converse(stations, 0.1) != HONE_OK) {
                lose(stations, station, FAIL(HONE_ERROR_SYSTEM, "it does not answer"));
            }
        }
    }
}
