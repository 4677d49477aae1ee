#include "space/variable_order.h"

enum {
    VISIT_STEPS = 4,
    WORTH_BOUNDING = 16
};

/* The parameter that completes the most clauses, or failing that brings them closest. */
static size_t most_urgent(const variable_order *path, const uint8_t *depths) {
    uint64_t urgency[SPACE_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < path->clause_count; i++) {
        const parameter_list *reads = &path->clauses[i].reads;
        uint64_t open = 0;
        for (size_t j = 0; j < reads->count; j++) {
            open += depths[reads->at[j]] == 0;
        }
        /* Clauses that are under way count for more, so that the route stays with them. */
        const uint64_t weight =
            open == 0 ? 0 : ((reads->count - open + 1) << 32U) / (open * open * open);
        for (size_t j = 0; j < reads->count; j++) {
            urgency[reads->at[j]] += weight;
        }
    }
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < path->parameters.count; i++) {
        const size_t parameter = path->parameters.at[i];
        if (depths[parameter] == 0 && (best == SIZE_MAX || urgency[parameter] > urgency[best])) {
            best = parameter;
        }
    }
    return best;
}

static size_t due_depth(const clause *part, const uint8_t *depths) {
    size_t depth = 0;
    for (size_t i = 0; i < part->reads.count; i++) {
        depth = depths[part->reads.at[i]] > depth ? depths[part->reads.at[i]] : depth;
    }
    return depth;
}

/* Bounds cost more than a plain test, so they pay only where many combinations are still open. */
static void mark_early_depths(variable_order *path, const hone_space *space, size_t position) {
    clause *part = &path->clauses[position];
    memset(part->early_depths, 0, sizeof part->early_depths);
    for (size_t i = 0; part->boundable && i < part->reads.count; i++) {
        const size_t depth = path->depths[part->reads.at[i]];
        size_t open = 1;
        for (size_t j = 0; j < part->reads.count && open < WORTH_BOUNDING; j++) {
            const size_t other = part->reads.at[j];
            open *= path->depths[other] > depth ? space->parameters[other].count : 1;
        }
        if (open >= WORTH_BOUNDING) {
            part->early_depths[depth / 64] |= (uint64_t)1 << (depth % 64);
            path->horizon[depth] = position + 1;
        }
    }
}

void variable_order_arrange(variable_order *path, const hone_space *space) {
    uint8_t *depths = memset(path->depths, 0, sizeof path->depths);
    path->order.count = 0;
    while (path->order.count < path->parameters.count) {
        const size_t parameter = most_urgent(path, depths);
        path->order.at[path->order.count++] = (uint8_t)parameter;
        depths[parameter] = (uint8_t)path->order.count;
    }
    size_t placed = 0;
    for (size_t depth = 0; depth <= path->order.count; depth++) {
        path->due[depth] = placed;
        for (size_t i = placed; i < path->clause_count; i++) {
            if (due_depth(&path->clauses[i], depths) == depth) {
                const clause part = path->clauses[i];
                path->clauses[i] = path->clauses[placed];
                path->clauses[placed++] = part;
            }
        }
        path->horizon[depth] = placed;
    }
    path->due[path->order.count + 1] = placed;
    for (size_t i = 0; i < path->clause_count; i++) {
        mark_early_depths(path, space, i);
    }
}

bool variable_order_passes(const variable_order *path, size_t depth, point_test *attempt) {
    attempt->work += VISIT_STEPS;
    for (size_t i = path->due[depth]; i < path->horizon[depth]; i++) {
        attempt->work++;
        if (variable_order_tests(path, depth, i) && !variable_order_test(path, depth, i, attempt)) {
            return false;
        }
    }
    return true;
}

hone_status variable_order_record(const variable_order *path, const point_test *attempt,
                                  rows *points) {
    value_index *row = NULL;
    TRY(rows_add(points, &row));
    for (size_t i = 0; i < path->parameters.count; i++) {
        row[i] = attempt->point[path->parameters.at[i]];
    }
    return HONE_OK;
}
