#include "space/counter.h"

#include "base/array.h"
#include "base/hash_table.h"

#include <stdlib.h>

enum {
    MOST_ENTRIES = 1 << 19,
    STEPS_PER_LOOKUP = 20
};

typedef struct entry {
    uint64_t key;
    double count;
} entry;

struct counter {
    const variable_order *path;
    parameter_list live[SPACE_MAX_PARAMETERS]; /* at each depth: chosen, and read later */
    entry *entries;
    size_t capacity;
    hash_table table;
    double total;
};

/* False if no depth has anything to share, or a key would not fit. */
static bool find_live(counter *counts, const hone_space *space) {
    const variable_order *path = counts->path;
    bool read_later[SPACE_MAX_PARAMETERS] = {0};
    bool shares = false;
    for (size_t depth = path->order.count; depth-- > 0;) {
        for (size_t i = path->due[depth + 1]; i < path->due[depth + 2]; i++) {
            for (size_t j = 0; j < path->clauses[i].reads.count; j++) {
                read_later[path->clauses[i].reads.at[j]] = true;
            }
        }
        parameter_list *live = &counts->live[depth];
        double keys = 1;
        for (size_t i = 0; i < depth; i++) {
            if (read_later[path->order.at[i]]) {
                live->at[live->count++] = path->order.at[i];
                keys *= (double)space->parameters[path->order.at[i]].count;
            }
        }
        if (keys > 0x1p55) {
            return false;
        }
        shares = shares || live->count < depth;
    }
    return shares;
}

static uint64_t key_of(const counter *counts, size_t depth, const point_test *attempt) {
    uint64_t key = 0;
    for (size_t i = 0; i < counts->live[depth].count; i++) {
        const size_t parameter = counts->live[depth].at[i];
        key = key * attempt->space->parameters[parameter].count + attempt->point[parameter];
    }
    return key << 8U | (depth + 1);
}

static bool has_key(const void *entries, size_t index, const void *key) {
    return ((const entry *)entries)[index].key == *(const uint64_t *)key;
}

static const entry *find(const counter *counts, uint64_t key) {
    const size_t at =
        hash_table_find(&counts->table, random_mix(key), has_key, counts->entries, &key);
    return at == HASH_TABLE_ABSENT ? NULL : &counts->entries[at];
}

/* HONE_ERROR_NO_RESULT gives up. A fault does too, and is left for a walk to judge. */
static hone_status count_from(counter *counts, size_t depth, uint64_t work, point_test *attempt,
                              double *sum) {
    const variable_order *path = counts->path;
    if (attempt->work > work || attempt->faulted || counts->table.count >= MOST_ENTRIES) {
        return HONE_ERROR_NO_RESULT;
    }
    if (!variable_order_passes(path, depth, attempt)) {
        return HONE_OK;
    }
    if (depth == path->order.count) {
        *sum += 1;
        return attempt->faulted ? HONE_ERROR_NO_RESULT : HONE_OK;
    }
    attempt->work += STEPS_PER_LOOKUP;
    entry known = {key_of(counts, depth, attempt), 0};
    const entry *found = find(counts, known.key);
    if (found) {
        *sum += found->count;
        return HONE_OK;
    }
    const size_t parameter = path->order.at[depth];
    for (size_t index = 0; index < attempt->space->parameters[parameter].count; index++) {
        point_test_set(attempt, parameter, index);
        TRY(count_from(counts, depth + 1, work, attempt, &known.count));
    }
    TRY(ARRAY_RESERVE(counts->entries, counts->capacity, counts->table.count + 1));
    counts->entries[counts->table.count] = known;
    TRY(hash_table_add(&counts->table, random_mix(known.key)));
    *sum += known.count;
    return HONE_OK;
}

hone_status counter_create(const hone_space *space, const variable_order *path, uint64_t work,
                           uint64_t *spent, counter **made) {
    *made = NULL;
    counter *counts = calloc(1, sizeof *counts);
    if (!counts) {
        return FAIL_MEMORY();
    }
    counts->path = path;
    point_test attempt;
    point_test_start(&attempt, space, NULL);
    const hone_status status = find_live(counts, space)
                                   ? count_from(counts, 0, work, &attempt, &counts->total)
                                   : HONE_ERROR_NO_RESULT;
    *spent += attempt.work;
    if (status == HONE_OK && !attempt.faulted && counts->total < 1e300) {
        *made = counts;
    } else {
        counter_release(counts);
    }
    return status == HONE_ERROR_NO_RESULT ? HONE_OK : status;
}

void counter_release(counter *counts) {
    if (counts) {
        hash_table_free(&counts->table);
        free(counts->entries);
        free(counts);
    }
}

double counter_total(const counter *counts) {
    return counts->total;
}

/* Chooses a value at this depth, and says how many points lie beyond it. */
static double choose(const counter *counts, size_t depth, size_t index, point_test *attempt) {
    point_test_set(attempt, counts->path->order.at[depth], index);
    if (!variable_order_passes(counts->path, depth + 1, attempt)) {
        return 0;
    }
    if (depth + 1 == counts->path->order.count) {
        return 1;
    }
    const entry *found = find(counts, key_of(counts, depth + 1, attempt));
    return found ? found->count : 0;
}

static hone_status list_from(const counter *counts, size_t depth, point_test *attempt,
                             rows *points) {
    const variable_order *path = counts->path;
    if (depth == path->order.count) {
        return variable_order_record(path, attempt, points);
    }
    for (size_t index = 0; index < variable_order_choices(path, depth, attempt); index++) {
        if (choose(counts, depth, index, attempt) > 0) {
            TRY(list_from(counts, depth + 1, attempt, points));
        }
    }
    return HONE_OK;
}

hone_status counter_list(const counter *counts, point_test *attempt, rows *points) {
    return counts->total > 0 ? list_from(counts, 0, attempt, points) : HONE_OK;
}

void counter_sample(const counter *counts, random_state *random, point_test *attempt) {
    const variable_order *path = counts->path;
    double beyond = counts->total;
    for (size_t depth = 0; depth < path->order.count; depth++) {
        double ticket = random_unit(random) * beyond;
        size_t chosen = 0;
        for (size_t index = 0; index < variable_order_choices(path, depth, attempt) && ticket >= 0;
             index++) {
            const double count = choose(counts, depth, index, attempt);
            if (count > 0) {
                chosen = index;
                beyond = count;
                ticket -= count;
            }
        }
        point_test_set(attempt, path->order.at[depth], chosen);
    }
}
