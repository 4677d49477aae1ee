#include "cluster/assign_devices.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

/* A device as one rank sees it. */
typedef struct rank_device {
    const hone_device *device;
    const rank_info *from;
    int rank;
    size_t first_alike; /* the first entry for this same device */
    size_t users;       /* kept by that first one */
    size_t wave;        /* from 1 */
    bool assigned, listed;
} rank_device;

typedef struct rank_device_list {
    rank_device *devices; /* by rank */
    size_t count;
    size_t *held; /* each rank's slots in the current wave */
    size_t ranks;
} rank_device_list;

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

static bool same_device(const rank_device *a, const rank_device *b) {
    return same(a->from->host, b->from->host) && same_driver(a->device, b->device) &&
           same(device_place(a->device), device_place(b->device));
}

static void gather(const cluster *ranks, const device_choice *choice, rank_device_list *all) {
    for (size_t rank = 0; rank < ranks->count; rank++) {
        const rank_info *from = &ranks->infos[rank];
        for (size_t i = 0; i < from->device_count; i++) {
            if (!choice_admits(choice, from->devices[i])) {
                continue;
            }
            rank_device *added = &all->devices[all->count++];
            *added = (rank_device){.device = from->devices[i], .from = from, .rank = (int)rank};
            while (!same_device(added, &all->devices[added->first_alike])) {
                added->first_alike++;
            }
        }
    }
}

static bool open_wave(rank_device_list *all, size_t wave, bool every) {
    const hone_device *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const rank_device *next = &all->devices[i];
        if (next->wave == 0 && (!best || device_is_better(next->device, best))) {
            best = next->device;
        }
    }
    for (size_t i = 0; best && i < all->count; i++) {
        rank_device *next = &all->devices[i];
        const bool alongside = every && same_driver(next->device, best) &&
                               device_is_cpu(next->device) == device_is_cpu(best);
        if (next->wave == 0 && (alongside || devices_are_identical(next->device, best))) {
            next->wave = wave;
        }
    }
    return best != NULL;
}

static size_t users_of(const rank_device_list *all, const rank_device *which) {
    return all->devices[which->first_alike].users;
}

static void take(rank_device_list *all, rank_device *taken) {
    taken->assigned = true;
    all->devices[taken->first_alike].users++;
    all->held[taken->rank]++;
}

static void assign_one_to_each_rank(rank_device_list *all, size_t wave) {
    rank_device *least_used = NULL;
    for (size_t i = 0; i < all->count; i++) {
        rank_device *next = &all->devices[i];
        if (next->wave == wave &&
            (!least_used || users_of(all, next) < users_of(all, least_used))) {
            least_used = next;
        }
        if (least_used && (i + 1 == all->count || next[1].rank != next->rank)) {
            take(all, least_used);
            least_used = NULL;
        }
    }
}

static void assign_the_rest(rank_device_list *all, size_t wave) {
    for (size_t i = 0; i < all->count; i++) {
        rank_device *chosen = &all->devices[i];
        if (chosen->wave != wave || users_of(all, chosen) > 0) {
            continue;
        }
        for (rank_device *other = chosen + 1; other < all->devices + all->count; other++) {
            if (other->first_alike == chosen->first_alike && other->wave == wave &&
                all->held[other->rank] < all->held[chosen->rank]) {
                chosen = other;
            }
        }
        take(all, chosen);
    }
}

/* However many CPU devices a host shows, they run on the same cores. */
static const char *hardware_of(const rank_device *which) {
    return device_is_cpu(which->device) ? "cpu" : device_place(which->device);
}

static device_slot slot_of(const rank_device_list *all, const rank_device *taken, size_t jobs,
                           uint64_t salt) {
    const rank_info *from = taken->from;
    const char *hardware = hardware_of(taken);
    device_slot made = {.device = taken->device,
                        .rank = taken->rank,
                        .sharers = 1,
                        .device_lock_key = hash_key(hardware, strlen(hardware)) ^ salt};
    memcpy(made.host, from->host, sizeof made.host);
    size_t on_these_cores = 1;
    for (const rank_device *other = all->devices; other < all->devices + all->count; other++) {
        if (other != taken && other->assigned && other->wave == taken->wave &&
            same(other->from->host, from->host)) {
            made.sharers += same(hardware_of(other), hardware);
            on_these_cores += CPU_EQUAL(&other->from->cores, &from->cores) != 0;
        }
    }
    const size_t cores = (size_t)CPU_COUNT(&from->cores);
    made.jobs = jobs > 0 ? jobs : (cores + on_these_cores - 1) / on_these_cores;
    return made;
}

static const hone_device *best_unlisted(const rank_device_list *all) {
    const hone_device *best = NULL;
    for (const rank_device *next = all->devices; next < all->devices + all->count; next++) {
        if (next->assigned && !next->listed && (!best || device_is_better(next->device, best))) {
            best = next->device;
        }
    }
    return best;
}

static void form_groups(rank_device_list *all, size_t jobs, uint64_t salt, rank_dialer dial,
                        schedule *planned) {
    for (const hone_device *best = NULL; (best = best_unlisted(all));) {
        device_group *formed = &planned->device_groups[planned->count++];
        *formed =
            (device_group){{&planned->slots[planned->slot_count], 0, dial}, planned->wave_count};
        for (rank_device *next = all->devices; next < all->devices + all->count; next++) {
            if (next->assigned && !next->listed && devices_are_identical(next->device, best)) {
                next->listed = true;
                planned->slots[planned->slot_count++] = slot_of(all, next, jobs, salt);
                formed->slots.count++;
            }
        }
    }
}

hone_status schedule_make(const cluster *ranks, const device_choice *choice, size_t jobs,
                          uint64_t salt, schedule *planned) {
    size_t most = 1;
    for (size_t rank = 0; rank < ranks->count; rank++) {
        most += ranks->infos[rank].device_count;
    }
    *planned = (schedule){.device_groups = calloc(most, sizeof(device_group)),
                          .slots = calloc(most, sizeof(device_slot))};
    rank_device_list all = {calloc(most, sizeof(rank_device)), 0,
                            calloc(ranks->count + 1, sizeof(size_t)), ranks->count};
    const bool made = planned->device_groups && planned->slots && all.devices && all.held;
    if (made) {
        gather(ranks, choice, &all);
    }
    for (size_t wave = 1;
         made && (wave == 1 || choice->every) && open_wave(&all, wave, choice->every); wave++) {
        memset(all.held, 0, all.ranks * sizeof *all.held);
        assign_one_to_each_rank(&all, wave);
        if (choice->every) {
            assign_the_rest(&all, wave);
        }
        form_groups(&all, jobs, salt, ranks->dial, planned);
        planned->wave_count++;
    }
    free(all.devices);
    free(all.held);
    return made ? HONE_OK : FAIL_MEMORY();
}

void schedule_free(schedule *planned) {
    free(planned->device_groups);
    free(planned->slots);
    *planned = (schedule){0};
}
