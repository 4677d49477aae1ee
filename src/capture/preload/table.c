#include "capture/preload/table.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALWAYS_TIMED = 8,  /* a shape's first launches */
    TIMED_ONE_IN = 61, /* later ones, if they are short; a prime, to keep out of step with loops */
    SHAPE_TRIES = 5,
    KERNEL_TRIES = 32
};

/* Beside a launch this long, timing it costs nothing. */
static const double LONG_MS = 0.5;

static recording *table;

static void open_table(void) {
    const char *path = getenv(RECORDING_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) {
        return;
    }
    if (lseek(file, 0, SEEK_END) == sizeof *table) {
        void *mapped = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        table = mapped == MAP_FAILED ? NULL : mapped;
    }
    close(file);
}

recording *table_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_table);
    return table;
}

/* A process that died with the lock spoiled one count at worst. */
static void lock(void) {
    if (pthread_mutex_lock(&table->lock) == EOWNERDEAD) {
        pthread_mutex_consistent(&table->lock);
    }
}

static void unlock(void) {
    pthread_mutex_unlock(&table->lock);
}

typedef struct handle_entry {
    uintptr_t handle;
    void *meaning;
} handle_entry;

static int compare_handles(const void *left, const void *right) {
    const handle_entry *a = left, *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

/* Adds the entry if it is missing. */
static handle_entry *entry_of(handle_map *map, uintptr_t handle) {
    handle_entry **found = tfind(&(handle_entry){.handle = handle}, &map->root, compare_handles);
    handle_entry *entry = found ? *found : malloc(sizeof *entry);
    if (entry && !found) {
        *entry = (handle_entry){.handle = handle};
        if (!tsearch(entry, &map->root, compare_handles)) {
            free(entry);
            return NULL;
        }
    }
    return entry;
}

static atomic_ulong handle_changes;

/* A launch and each of its arguments ask for one handle, so the last answer is kept. */
void *handle_find(handle_map *map, const void *handle) {
    static _Thread_local struct {
        const handle_map *map;
        const void *handle;
        unsigned long changes;
        void *meaning;
    } last __attribute__((tls_model("initial-exec")));
    if (last.map != map || last.handle != handle || last.changes != handle_changes) {
        lock();
        const handle_entry *entry = entry_of(map, (uintptr_t)handle);
        last.map = map;
        last.handle = handle;
        last.changes = handle_changes;
        last.meaning = entry ? entry->meaning : NULL;
        unlock();
    }
    return last.meaning;
}

void *handle_set(handle_map *map, const void *handle, void *meaning) {
    lock();
    handle_entry *entry = entry_of(map, (uintptr_t)handle);
    void *before = entry ? entry->meaning : NULL;
    if (entry) {
        entry->meaning = meaning;
        handle_changes++;
    }
    unlock();
    return before;
}

const traced_program *table_program(const char *source, const char *options, const char *headers,
                                    size_t header_bytes) {
    static handle_map programs;
    char place[PATH_MAX];
    const char *folder = getcwd(place, sizeof place) ? place : "/";
    const size_t bytes = strlen(source) + strlen(options) + strlen(folder) + 3 + header_bytes;
    traced_program *made = malloc(sizeof *made + bytes);
    if (!made) {
        return NULL;
    }
    char *end = stpcpy(stpcpy(stpcpy(made->content, source) + 1, options) + 1, folder) + 1;
    memcpy(end, headers, header_bytes);
    made->bytes = bytes;
    made->key = hash_key(made->content, bytes);
    lock();
    handle_entry *entry = entry_of(&programs, made->key);
    if (entry && !entry->meaning) {
        entry->meaning = made;
    } else {
        free(made);
    }
    const traced_program *shared = entry ? entry->meaning : NULL;
    unlock();
    return shared;
}

static uint64_t join_keys(uint64_t first, uint64_t second) {
    const uint64_t key = hash_key((uint64_t[]){first, second}, 2 * sizeof first);
    return key ? key : 1;
}

/* Both tables probe linearly, start each slot with its key, and stay a quarter empty. */
static void *claim_slot(void *slots, size_t slot_bytes, size_t capacity, uint32_t *count,
                        uint64_t key) {
    for (size_t at = key % capacity;; at = (at + 1) % capacity) {
        uint64_t *slot = (uint64_t *)((char *)slots + at * slot_bytes);
        if (*slot == 0 && *count < capacity / 4 * 3) {
            *slot = key;
            ++*count;
        }
        if (*slot == key || *slot == 0) {
            return *slot ? slot : NULL;
        }
    }
}

recorded_kernel *table_kernel(const traced_program *program, const char *name,
                              hone_backend language) {
    const uint64_t key = join_keys(program ? program->key : 0, hash_key(name, strlen(name)));
    lock();
    recorded_kernel *kernel =
        claim_slot(table->kernels, sizeof *kernel, RECORDING_KERNELS, &table->kernel_count, key);
    if (kernel && !*kernel->name) {
        snprintf(kernel->name, sizeof kernel->name, "%s", name);
        kernel->language = language;
        kernel->obstacle = program ? OBSTACLE_NONE : OBSTACLE_NO_SOURCE;
    }
    unlock();
    return kernel;
}

static double sample_heat(const recorded_sample *sample) {
    return sample->ms < 0 ? 0 : shape_total_ms(&table->shapes[sample->shape]);
}

/* The samples that are kept, as one shape sees them. */
typedef struct rivals {
    recorded_sample *own, *coldest, *coldest_of_kernel;
    size_t of_kernel;
    uint64_t much_colder_bytes; /* with its own */
} rivals;

static rivals find_rivals(const recorded_shape *shape) {
    rivals found = {0};
    for (uint32_t i = 0; i < table->sample_count; i++) {
        recorded_sample *sample = &table->samples[i];
        const recorded_shape *other = &table->shapes[sample->shape];
        if (!sample->kept) {
            continue;
        }
        const double heat = sample_heat(sample);
        if (other == shape || 2 * heat < shape_total_ms(shape)) {
            found.much_colder_bytes += sample->bytes;
        }
        if (other == shape) {
            found.own = sample;
            continue;
        }
        if (!found.coldest || heat < sample_heat(found.coldest)) {
            found.coldest = sample;
        }
        if (other->kernel == shape->kernel &&
            (found.of_kernel++ == 0 || heat < sample_heat(found.coldest_of_kernel))) {
            found.coldest_of_kernel = sample;
        }
    }
    return found;
}

static bool has_room(const rivals *others, uint64_t bytes) {
    return table->used_bytes - others->much_colder_bytes + bytes <= table->limit_bytes;
}

/* Asked at a shape's launches 1, 2, 4, 8 and so on. */
static bool wants_sample(const recorded_kernel *kernel, const recorded_shape *shape,
                         uint64_t bytes) {
    if (kernel->obstacle >= OBSTACLE_NO_SOURCE || shape->sampling || shape->tries >= SHAPE_TRIES ||
        kernel->tries >= KERNEL_TRIES) {
        return false;
    }
    const rivals others = find_rivals(shape);
    if (others.own) {
        /* The first step of a search, for one, does next to nothing. */
        return shape_mean_ms(shape) > 2 * others.own->ms;
    }
    if (!has_room(&others, shape->sample_bytes)) {
        return false;
    }
    return others.of_kernel < RECORDING_SIZES || shape->items >= 2 * kernel->most_items ||
           bytes > 2 * kernel->most_bytes ||
           shape_total_ms(shape) > 2 * sample_heat(others.coldest_of_kernel);
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

counted_launch table_count(recorded_kernel *kernel, uint64_t shape_key, uint64_t items,
                           uint64_t bytes) {
    const uint64_t key = kernel ? join_keys(kernel->key, shape_key) : 0;
    lock();
    recorded_shape *shape = kernel ? claim_slot(table->shapes, sizeof *shape, RECORDING_SHAPES,
                                                &table->shape_count, key)
                                   : NULL;
    counted_launch launch = {.kernel = kernel, .shape = shape};
    table->uncounted += !shape;
    if (shape) {
        const uint64_t count = ++shape->launches;
        shape->kernel = (uint32_t)(kernel - table->kernels);
        shape->items = items;
        launch.sample = (count & (count - 1)) == 0 && wants_sample(kernel, shape, bytes);
        if (launch.sample || count <= ALWAYS_TIMED || count >= shape->last_timed + TIMED_ONE_IN ||
            shape_mean_ms(shape) >= LONG_MS) {
            launch.weight = (double)(larger(count, shape->last_timed + 1) - shape->last_timed);
            shape->last_timed = count;
        }
    }
    if (launch.sample) {
        shape->sampling = true;
        kernel->most_items = larger(kernel->most_items, items);
        kernel->most_bytes = larger(kernel->most_bytes, bytes);
    }
    unlock();
    return launch;
}

void table_uncount(const counted_launch *launch) {
    if (launch->shape) {
        lock();
        launch->shape->launches--;
        unlock();
    }
}

void table_add_time(const counted_launch *launch, double ms) {
    lock();
    launch->shape->weight += launch->weight;
    launch->shape->weighted_ms += launch->weight * ms;
    unlock();
}

static void drop(recorded_sample *sample) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%td", table->folder, sample - table->samples);
    sample->kept = false;
    table->used_bytes -= sample->bytes;
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *file = NULL; (file = readdir(folder));) {
            unlinkat(dirfd(folder), file->d_name, 0);
        }
        closedir(folder);
    }
}

bool table_begin_saving(const counted_launch *launch, uint64_t bytes, double ms, uint32_t *number) {
    lock();
    rivals others = find_rivals(launch->shape);
    launch->shape->sample_bytes = bytes;
    /* One that changed nothing is a last resort, and displaces none. */
    const bool wanted = ms < 0 ? !others.own && others.of_kernel == 0 &&
                                     table->used_bytes + bytes <= table->limit_bytes
                               : !others.own || ms > others.own->ms;
    const bool room = wanted && has_room(&others, bytes) && table->sample_count < RECORDING_SAMPLES;
    while (room && table->used_bytes + bytes > table->limit_bytes) {
        drop(others.own ? others.own : others.coldest);
        others = find_rivals(launch->shape);
    }
    if (room) {
        *number = table->sample_count++;
        table->samples[*number] =
            (recorded_sample){(uint32_t)(launch->shape - table->shapes), false, bytes, ms};
        table->used_bytes += bytes;
    }
    unlock();
    return room;
}

void table_end_saving(uint32_t number, int error) {
    lock();
    recorded_sample *sample = &table->samples[number];
    const rivals others = find_rivals(&table->shapes[sample->shape]);
    sample->kept = true;
    if (error) {
        table->disk_error = table->disk_error ? table->disk_error : error;
        drop(sample);
    } else if (others.own || others.of_kernel >= RECORDING_SIZES) {
        drop(others.own ? others.own : others.coldest_of_kernel);
    }
    unlock();
}

void table_end_sample(const counted_launch *launch, obstacle met) {
    lock();
    launch->shape->sampling = false;
    if (met != OBSTACLE_USER_EVENT) {
        launch->shape->tries++;
        launch->kernel->tries++;
    }
    launch->kernel->obstacle = met;
    unlock();
}
