#include "space/variable_order.h"

enum {
    VISIT_STEPS = 4,
    WORTH_BOUNDING = 16
};

/* The parameter that completes the most clauses, or failing that brings them closest. */
static size_t most_urgent(const variable_order *order, const uint8_t *depths) {
    uint64_t urgency[SPACE_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < order->clause_count; i++) {
        const parameter_list *reads = &order->clauses[i].reads;
        uint64_t open = 0;
        for (size_t j = 0; j < reads->count; j++) {
            open += depths[reads->at[j]] == 0;
        }
        /* Partly chosen clauses count for more, so that they are completed first. */
        const uint64_t weight =
            open == 0 ? 0 : ((reads->count - open + 1) << 32U) / (open * open * open);
        for (size_t j = 0; j < reads->count; j++) {
            urgency[reads->at[j]] += weight;
        }
    }
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < order->parameters.count; i++) {
        const size_t parameter = order->parameters.at[i];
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
static void mark_early_depths(variable_order *order, const hone_space *space, size_t position) {
    clause *part = &order->clauses[position];
    memset(part->early_depths, 0, sizeof part->early_depths);
    for (size_t i = 0; part->boundable && i < part->reads.count; i++) {
        const size_t depth = order->depths[part->reads.at[i]];
        size_t open = 1;
        for (size_t j = 0; j < part->reads.count && open < WORTH_BOUNDING; j++) {
            const size_t other = part->reads.at[j];
            open *= order->depths[other] > depth ? space->parameters[other].count : 1;
        }
        if (open >= WORTH_BOUNDING) {
            part->early_depths[depth / 64] |= (uint64_t)1 << (depth % 64);
            order->horizon[depth] = position + 1;
        }
    }
}

void variable_order_arrange(variable_order *order, const hone_space *space) {
    uint8_t *depths = memset(order->depths, 0, sizeof order->depths);
    order->sequence.count = 0;
    while (order->sequence.count < order->parameters.count) {
        const size_t parameter = most_urgent(order, depths);
        order->sequence.at[order->sequence.count++] = (uint8_t)parameter;
        depths[parameter] = (uint8_t)order->sequence.count;
    }
    size_t placed = 0;
    for (size_t depth = 0; depth <= order->sequence.count; depth++) {
        order->due[depth] = placed;
        for (size_t i = placed; i < order->clause_count; i++) {
            if (due_depth(&order->clauses[i], depths) == depth) {
                const clause part = order->clauses[i];
                order->clauses[i] = order->clauses[placed];
                order->clauses[placed++] = part;
            }
        }
        order->horizon[depth] = placed;
    }
    order->due[order->sequence.count + 1] = placed;
    for (size_t i = 0; i < order->clause_count; i++) {
        mark_early_depths(order, space, i);
    }
}

bool variable_order_passes(const variable_order *order, size_t depth, assignment *current) {
    current->work += VISIT_STEPS;
    for (size_t i = order->due[depth]; i < order->horizon[depth]; i++) {
        current->work++;
        if (variable_order_is_tested(order, depth, i) &&
            !variable_order_test(order, depth, i, current)) {
            return false;
        }
    }
    return true;
}

hone_status variable_order_record(const variable_order *order, const assignment *current,
                                  point_table *points) {
    value_index *row = NULL;
    TRY(point_table_add(points, &row));
    for (size_t i = 0; i < order->parameters.count; i++) {
        row[i] = current->point[order->parameters.at[i]];
    }
    return HONE_OK;
}
