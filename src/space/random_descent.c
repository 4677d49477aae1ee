/* Random descents of the backtracking tree, to estimate its size and to sample a valid point. */
#include "space/variable_order.h"

enum {
    MOST_PROBED = 64, /* values of one parameter */
    BEAM_CELLS = 4096,
    MOST_OVERRUN = 16,
    STEPS_PER_MEMBER = 100000,
    REJECTION_STEPS = 50000
};

static bool coprime(size_t a, size_t b) {
    return b == 0 ? a == 1 : coprime(b, a % b);
}

/* Goes through `count` values in a random order. */
typedef struct value_shuffle {
    size_t count, index, stride;
} value_shuffle;

static value_shuffle shuffle_start(size_t count, random_state *random) {
    value_shuffle values = {count, random_below(random, count), 0};
    do {
        values.stride = 1 + random_below(random, count);
    } while (!coprime(count, values.stride));
    return values;
}

static size_t shuffle_next(value_shuffle *values) {
    values->index += values->stride;
    values->index -= values->index < values->count ? 0 : values->count;
    return values->index;
}

/* A random sample of the partial points that pass at one depth, with values in the order chosen. */
typedef struct beam {
    size_t count, capacity;
    value_index cells[BEAM_CELLS];
} beam;

/* Extends the beam by one parameter. Returns the share of the extensions that pass. */
static double extend(const variable_order *order, size_t depth, const beam *from, beam *to,
                     random_state *random, uint64_t limit, assignment *current) {
    const size_t width = order->sequence.count;
    size_t tried = 0;
    size_t passed = 0;
    /* As the limit nears, one member goes on alone, so that the last depth is still reached. */
    for (size_t member = 0; member < from->count && (member == 0 || current->work < limit / 8);
         member++) {
        const value_index *prefix = from->cells + member * width;
        for (size_t i = 0; i < depth; i++) {
            assignment_set(current, order->sequence.at[i], prefix[i]);
        }
        current->work += depth;
        value_shuffle values = shuffle_start(variable_order_choices(order, depth, current), random);
        for (size_t i = 0; i < values.count && i < MOST_PROBED && current->work < limit; i++) {
            assignment_set(current, order->sequence.at[depth], shuffle_next(&values));
            tried++;
            if (!variable_order_passes(order, depth + 1, current)) {
                continue;
            }
            const size_t slot = passed < to->capacity ? passed : random_below(random, passed + 1);
            passed++;
            if (slot < to->capacity) {
                memcpy(to->cells + slot * width, prefix, depth * sizeof *prefix);
                to->cells[slot * width + depth] = (value_index)values.index;
            }
        }
    }
    to->count = passed < to->capacity ? passed : to->capacity;
    return passed > 0 ? (double)passed / (double)tried : 0;
}

/* Knuth's estimate of a search tree follows one branch and takes its siblings to be like it. On a
 * lopsided tree that is far too low, so this follows a beam of branches. */
search_tree_size variable_order_estimate(const variable_order *order, const hone_space *space,
                                         uint64_t work) {
    const size_t fitting = BEAM_CELLS / (order->sequence.count + 1);
    beam beams[2] = {0};
    beams[0].capacity = beams[1].capacity =
        work / STEPS_PER_MEMBER < fitting ? work / STEPS_PER_MEMBER + 1 : fitting;
    random_state random = {0};
    assignment current;
    assignment_start(&current, space, NULL);
    search_tree_size sum = {0};
    double probes = 0;
    do {
        double branches = variable_order_passes(order, 0, &current);
        beams[0].count = 1;
        for (size_t depth = 0; depth < order->sequence.count && branches > 0; depth++) {
            branches *= (double)variable_order_choices(order, depth, &current);
            sum.visits += branches;
            const double share = extend(order, depth, &beams[depth % 2], &beams[(depth + 1) % 2],
                                        &random, work * MOST_OVERRUN, &current);
            branches = share > 0 ? branches * share : 0;
        }
        sum.points += branches;
        probes++;
    } while (current.work < work);
    return (search_tree_size){sum.points / probes, sum.visits / probes};
}

static bool draw(const variable_order *order, random_state *random, assignment *current) {
    for (size_t depth = 0; depth < order->sequence.count; depth++) {
        assignment_set(current, order->sequence.at[depth],
                       random_below(random, variable_order_choices(order, depth, current)));
        if (!variable_order_passes(order, depth + 1, current)) {
            return false;
        }
    }
    return true;
}

/* Backtracks through the values in a random order, until the work reaches `limit`. */
static bool descend(const variable_order *order, size_t depth, random_state *random, uint64_t limit,
                    assignment *current) {
    if (depth == order->sequence.count) {
        return true;
    }
    value_shuffle values = shuffle_start(variable_order_choices(order, depth, current), random);
    for (size_t tried = 0; tried < values.count && current->work < limit; tried++) {
        assignment_set(current, order->sequence.at[depth], shuffle_next(&values));
        if (variable_order_passes(order, depth + 1, current) &&
            descend(order, depth + 1, random, limit, current)) {
            return true;
        }
    }
    return false;
}

bool variable_order_sample(const variable_order *order, random_state *random, uint64_t work,
                           assignment *current) {
    const uint64_t start = current->work;
    if (!variable_order_passes(order, 0, current)) {
        return false;
    }
    /* Plain draws are uniform, so they get the first chance. */
    while (current->work < start + REJECTION_STEPS) {
        if (draw(order, random, current)) {
            return true;
        }
    }
    /* Restarts are mostly short, so that a bad first choice costs little, and sometimes long. */
    for (uint64_t restart = 1; current->work < start + work; restart++) {
        const uint64_t length = (restart & (0 - restart)) * REJECTION_STEPS / 4;
        if (descend(order, 0, random, current->work + length, current)) {
            return true;
        }
    }
    return false;
}
