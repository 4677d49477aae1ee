#include "space/count_points.h"

#include "base/array.h"

#include <stdlib.h>

enum {
    MOST_ENTRIES = 1 << 19,
    STEPS_PER_LOOKUP = 20
};

typedef struct subtree_count {
    uint64_t key;
    double count;
} subtree_count;

/* Lists the parameters that key each depth. False if no count would be reused, or keys overflow. */
static bool find_live(count_table *counts, const hone_space *space) {
    const variable_order *order = counts->order;
    bool read_later[SPACE_MAX_PARAMETERS] = {0};
    bool shares = false;
    for (size_t depth = order->sequence.count; depth-- > 0;) {
        for (size_t i = order->due[depth + 1]; i < order->due[depth + 2]; i++) {
            for (size_t j = 0; j < order->clauses[i].reads.count; j++) {
                read_later[order->clauses[i].reads.at[j]] = true;
            }
        }
        parameter_list *live = &counts->live[depth];
        double keys = 1;
        for (size_t i = 0; i < depth; i++) {
            if (read_later[order->sequence.at[i]]) {
                live->at[live->count++] = order->sequence.at[i];
                keys *= (double)space->parameters[order->sequence.at[i]].count;
            }
        }
        if (keys > 0x1p55) {
            return false;
        }
        shares = shares || live->count < depth;
    }
    return shares;
}

static uint64_t key_of(const count_table *counts, size_t depth, const assignment *current) {
    uint64_t key = 0;
    for (size_t i = 0; i < counts->live[depth].count; i++) {
        const size_t parameter = counts->live[depth].at[i];
        key = key * current->space->parameters[parameter].count + current->point[parameter];
    }
    return key << 8U | (depth + 1);
}

static bool has_key(const void *entries, size_t index, const void *key) {
    return ((const subtree_count *)entries)[index].key == *(const uint64_t *)key;
}

static const subtree_count *find(const count_table *counts, uint64_t key) {
    const size_t at =
        hash_table_find(&counts->table, random_mix(key), has_key, counts->entries, &key);
    return at == HASH_TABLE_ABSENT ? NULL : &counts->entries[at];
}

/* Gives up with HONE_ERROR_NO_RESULT, also on an error in a clause: backtracking reports that. */
static hone_status count_from(count_table *counts, size_t depth, uint64_t work, assignment *current,
                              double *sum) {
    const variable_order *order = counts->order;
    if (current->work > work || current->faulted || counts->table.count >= MOST_ENTRIES) {
        return HONE_ERROR_NO_RESULT;
    }
    if (!variable_order_passes(order, depth, current)) {
        return HONE_OK;
    }
    if (depth == order->sequence.count) {
        *sum += 1;
        return current->faulted ? HONE_ERROR_NO_RESULT : HONE_OK;
    }
    current->work += STEPS_PER_LOOKUP;
    subtree_count known = {key_of(counts, depth, current), 0};
    const subtree_count *found = find(counts, known.key);
    if (found) {
        *sum += found->count;
        return HONE_OK;
    }
    const size_t parameter = order->sequence.at[depth];
    for (size_t index = 0; index < current->space->parameters[parameter].count; index++) {
        assignment_set(current, parameter, index);
        TRY(count_from(counts, depth + 1, work, current, &known.count));
    }
    TRY(ARRAY_RESERVE(counts->entries, counts->capacity, counts->table.count + 1));
    counts->entries[counts->table.count] = known;
    TRY(hash_table_add(&counts->table, random_mix(known.key)));
    *sum += known.count;
    return HONE_OK;
}

hone_status count_table_create(const hone_space *space, const variable_order *order, uint64_t work,
                               uint64_t *spent, count_table **made) {
    *made = NULL;
    count_table *counts = calloc(1, sizeof *counts);
    REQUIRE_MEMORY(counts);
    counts->order = order;
    assignment current;
    assignment_start(&current, space, NULL);
    const hone_status status = find_live(counts, space)
                                   ? count_from(counts, 0, work, &current, &counts->total)
                                   : HONE_ERROR_NO_RESULT;
    *spent += current.work;
    if (status == HONE_OK && !current.faulted && counts->total < 1e300) {
        *made = counts;
    } else {
        count_table_release(counts);
    }
    return status == HONE_ERROR_NO_RESULT ? HONE_OK : status;
}

void count_table_release(count_table *counts) {
    if (counts) {
        hash_table_free(&counts->table);
        free(counts->entries);
        free(counts);
    }
}

/* Chooses a value at this depth, and says how many points lie beyond it. */
static double choose(const count_table *counts, size_t depth, size_t index, assignment *current) {
    assignment_set(current, counts->order->sequence.at[depth], index);
    if (!variable_order_passes(counts->order, depth + 1, current)) {
        return 0;
    }
    if (depth + 1 == counts->order->sequence.count) {
        return 1;
    }
    const subtree_count *found = find(counts, key_of(counts, depth + 1, current));
    return found ? found->count : 0;
}

static hone_status list_from(const count_table *counts, size_t depth, assignment *current,
                             point_table *points) {
    const variable_order *order = counts->order;
    if (depth == order->sequence.count) {
        return variable_order_record(order, current, points);
    }
    for (size_t index = 0; index < variable_order_choices(order, depth, current); index++) {
        if (choose(counts, depth, index, current) > 0) {
            TRY(list_from(counts, depth + 1, current, points));
        }
    }
    return HONE_OK;
}

hone_status count_table_list(const count_table *counts, assignment *current, point_table *points) {
    return counts->total > 0 ? list_from(counts, 0, current, points) : HONE_OK;
}

void count_table_sample(const count_table *counts, random_state *random, assignment *current) {
    const variable_order *order = counts->order;
    double beyond = counts->total;
    for (size_t depth = 0; depth < order->sequence.count; depth++) {
        double ticket = random_unit(random) * beyond;
        size_t chosen = 0;
        for (size_t index = 0; index < variable_order_choices(order, depth, current) && ticket >= 0;
             index++) {
            const double count = choose(counts, depth, index, current);
            if (count > 0) {
                chosen = index;
                beyond = count;
                ticket -= count;
            }
        }
        assignment_set(current, order->sequence.at[depth], chosen);
    }
}
