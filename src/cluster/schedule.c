#include "cluster/schedule.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

/* A device as one rank sees it. */
typedef struct offer {
    const hone_device *device;
    const site *from;
    int rank;
    size_t first_alike; /* the first offer of this same device */
    size_t users;       /* kept by that first one */
    size_t wave;        /* from 1 */
    bool seated, listed;
} offer;

typedef struct market {
    offer *offers; /* by rank */
    size_t count;
    size_t *held; /* each rank's slots in the current wave */
    size_t ranks;
} market;

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool choice_admits(const device_choice *choice, const hone_device *device) {
    const bool named = !choice->id || same(choice->id, hone_device_id(device)) ||
                       same(choice->id, device_identify(device).backend);
    return named && !device_obstacle(device) &&
           (!choice->admits || choice->admits(device, choice->context));
}

bool devices_are_identical(const hone_device *a, const hone_device *b) {
    const device_identity x = device_identify(a), y = device_identify(b);
    return same(x.name, y.name) && same(x.vendor, y.vendor) && same(x.type, y.type) &&
           same(x.architecture, y.architecture) && same(x.backend, y.backend) &&
           same(x.driver, y.driver);
}

static bool same_driver(const hone_device *a, const hone_device *b) {
    return hone_device_backend(a) == hone_device_backend(b) &&
           same(device_platform(a), device_platform(b));
}

static bool same_device(const offer *a, const offer *b) {
    return same(a->from->host, b->from->host) && same_driver(a->device, b->device) &&
           same(device_place(a->device), device_place(b->device));
}

static void gather(const cluster *ranks, const device_choice *choice, market *all) {
    for (size_t rank = 0; rank < ranks->count; rank++) {
        const site *from = &ranks->sites[rank];
        for (size_t i = 0; i < from->device_count; i++) {
            if (!choice_admits(choice, from->devices[i])) {
                continue;
            }
            offer *added = &all->offers[all->count++];
            *added = (offer){.device = from->devices[i], .from = from, .rank = (int)rank};
            while (!same_device(added, &all->offers[added->first_alike])) {
                added->first_alike++;
            }
        }
    }
}

static bool open_wave(market *all, size_t wave, bool every) {
    const hone_device *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const offer *next = &all->offers[i];
        if (next->wave == 0 && (!best || device_is_better(next->device, best))) {
            best = next->device;
        }
    }
    for (size_t i = 0; best && i < all->count; i++) {
        offer *next = &all->offers[i];
        const bool alongside = every && same_driver(next->device, best) &&
                               device_is_cpu(next->device) == device_is_cpu(best);
        if (next->wave == 0 && (alongside || devices_are_identical(next->device, best))) {
            next->wave = wave;
        }
    }
    return best != NULL;
}

static size_t users_of(const market *all, const offer *which) {
    return all->offers[which->first_alike].users;
}

static void take(market *all, offer *taken) {
    taken->seated = true;
    all->offers[taken->first_alike].users++;
    all->held[taken->rank]++;
}

static void give_each_rank_one(market *all, size_t wave) {
    offer *freest = NULL;
    for (size_t i = 0; i < all->count; i++) {
        offer *next = &all->offers[i];
        if (next->wave == wave && (!freest || users_of(all, next) < users_of(all, freest))) {
            freest = next;
        }
        if (freest && (i + 1 == all->count || next[1].rank != next->rank)) {
            take(all, freest);
            freest = NULL;
        }
    }
}

static void give_out_the_rest(market *all, size_t wave) {
    for (size_t i = 0; i < all->count; i++) {
        offer *taker = &all->offers[i];
        if (taker->wave != wave || users_of(all, taker) > 0) {
            continue;
        }
        for (offer *other = taker + 1; other < all->offers + all->count; other++) {
            if (other->first_alike == taker->first_alike && other->wave == wave &&
                all->held[other->rank] < all->held[taker->rank]) {
                taker = other;
            }
        }
        take(all, taker);
    }
}

/* However many CPU devices a host shows, they run on the same cores. */
static const char *hardware_of(const offer *which) {
    return device_is_cpu(which->device) ? "cpu" : device_place(which->device);
}

static slot slot_of(const market *all, const offer *taken, size_t jobs, uint64_t salt) {
    const site *from = taken->from;
    const char *hardware = hardware_of(taken);
    slot made = {.device = taken->device,
                 .rank = taken->rank,
                 .sharers = 1,
                 .device_lock_key = hash_key(hardware, strlen(hardware)) ^ salt};
    memcpy(made.host, from->host, sizeof made.host);
    size_t on_these_cores = 1;
    for (const offer *other = all->offers; other < all->offers + all->count; other++) {
        if (other != taken && other->seated && other->wave == taken->wave &&
            same(other->from->host, from->host)) {
            made.sharers += same(hardware_of(other), hardware);
            on_these_cores += CPU_EQUAL(&other->from->cores, &from->cores) != 0;
        }
    }
    const size_t cores = (size_t)CPU_COUNT(&from->cores);
    made.jobs = jobs > 0 ? jobs : (cores + on_these_cores - 1) / on_these_cores;
    return made;
}

static const hone_device *best_unlisted(const market *all) {
    const hone_device *best = NULL;
    for (const offer *next = all->offers; next < all->offers + all->count; next++) {
        if (next->seated && !next->listed && (!best || device_is_better(next->device, best))) {
            best = next->device;
        }
    }
    return best;
}

static void form_parties(market *all, size_t jobs, uint64_t salt, rank_dialer dial,
                         schedule *drawn) {
    for (const hone_device *best = NULL; (best = best_unlisted(all));) {
        device_group *formed = &drawn->device_groups[drawn->count++];
        *formed = (device_group){{&drawn->slots[drawn->slot_count], 0, dial}, drawn->wave_count};
        for (offer *next = all->offers; next < all->offers + all->count; next++) {
            if (next->seated && !next->listed && devices_are_identical(next->device, best)) {
                next->listed = true;
                drawn->slots[drawn->slot_count++] = slot_of(all, next, jobs, salt);
                formed->slots.count++;
            }
        }
    }
}

hone_status schedule_make(const cluster *ranks, const device_choice *choice, size_t jobs,
                          uint64_t salt, schedule *drawn) {
    size_t most = 1;
    for (size_t rank = 0; rank < ranks->count; rank++) {
        most += ranks->sites[rank].device_count;
    }
    *drawn = (schedule){.device_groups = calloc(most, sizeof(device_group)),
                        .slots = calloc(most, sizeof(slot))};
    market all = {calloc(most, sizeof(offer)), 0, calloc(ranks->count + 1, sizeof(size_t)),
                  ranks->count};
    const bool made = drawn->device_groups && drawn->slots && all.offers && all.held;
    if (made) {
        gather(ranks, choice, &all);
    }
    for (size_t wave = 1;
         made && (wave == 1 || choice->every) && open_wave(&all, wave, choice->every); wave++) {
        memset(all.held, 0, all.ranks * sizeof *all.held);
        give_each_rank_one(&all, wave);
        if (choice->every) {
            give_out_the_rest(&all, wave);
        }
        form_parties(&all, jobs, salt, ranks->dial, drawn);
        drawn->wave_count++;
    }
    free(all.offers);
    free(all.held);
    return made ? HONE_OK : FAIL_MEMORY();
}

void schedule_free(schedule *drawn) {
    free(drawn->device_groups);
    free(drawn->slots);
    *drawn = (schedule){0};
}
