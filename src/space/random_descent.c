/* Random descents of the backtracking tree, to estimate its size and to sample a valid point. */
#include "space/variable_order.h"

enum {
    MOST_PROBED = 64, /* values of one parameter */
    CROWD_CELLS = 4096,
    MOST_OVERRUN = 16,
    STEPS_PER_MEMBER = 100000,
    REJECTION_STEPS = 50000
};

static bool coprime(size_t a, size_t b) {
    return b == 0 ? a == 1 : coprime(b, a % b);
}

/* Goes through `count` values in a random order. */
typedef struct shuffle {
    size_t count, index, stride;
} shuffle;

static shuffle shuffle_start(size_t count, random_state *random) {
    shuffle order = {count, random_below(random, count), 0};
    do {
        order.stride = 1 + random_below(random, count);
    } while (!coprime(count, order.stride));
    return order;
}

static size_t shuffle_next(shuffle *order) {
    order->index += order->stride;
    order->index -= order->index < order->count ? 0 : order->count;
    return order->index;
}

/* A random choice among the partial points that pass at one depth, each in the route's order. */
typedef struct crowd {
    size_t count, capacity;
    value_index cells[CROWD_CELLS];
} crowd;

/* Extends the crowd by one parameter. Returns the share of the extensions that pass. */
static double extend(const variable_order *path, size_t depth, const crowd *from, crowd *to,
                     random_state *random, uint64_t limit, point_test *attempt) {
    const size_t width = path->order.count;
    size_t tried = 0;
    size_t passed = 0;
    /* As the limit nears, one member goes on alone, so that the last depth is still reached. */
    for (size_t member = 0; member < from->count && (member == 0 || attempt->work < limit / 8);
         member++) {
        const value_index *prefix = from->cells + member * width;
        for (size_t i = 0; i < depth; i++) {
            point_test_set(attempt, path->order.at[i], prefix[i]);
        }
        attempt->work += depth;
        shuffle order = shuffle_start(variable_order_choices(path, depth, attempt), random);
        for (size_t i = 0; i < order.count && i < MOST_PROBED && attempt->work < limit; i++) {
            point_test_set(attempt, path->order.at[depth], shuffle_next(&order));
            tried++;
            if (!variable_order_passes(path, depth + 1, attempt)) {
                continue;
            }
            const size_t slot = passed < to->capacity ? passed : random_below(random, passed + 1);
            passed++;
            if (slot < to->capacity) {
                memcpy(to->cells + slot * width, prefix, depth * sizeof *prefix);
                to->cells[slot * width + depth] = (value_index)order.index;
            }
        }
    }
    to->count = passed < to->capacity ? passed : to->capacity;
    return passed > 0 ? (double)passed / (double)tried : 0;
}

/* Knuth's estimate of a search tree follows one branch and takes its siblings to be like it. On a
 * lopsided tree that is far too low, so this follows a crowd of branches. */
variable_order_size variable_order_estimate(const variable_order *path, const hone_space *space,
                                            uint64_t work) {
    const size_t fitting = CROWD_CELLS / (path->order.count + 1);
    crowd crowds[2] = {0};
    crowds[0].capacity = crowds[1].capacity =
        work / STEPS_PER_MEMBER < fitting ? work / STEPS_PER_MEMBER + 1 : fitting;
    random_state random = {0};
    point_test attempt;
    point_test_start(&attempt, space, NULL);
    variable_order_size sum = {0};
    double probes = 0;
    do {
        double branches = variable_order_passes(path, 0, &attempt);
        crowds[0].count = 1;
        for (size_t depth = 0; depth < path->order.count && branches > 0; depth++) {
            branches *= (double)variable_order_choices(path, depth, &attempt);
            sum.visits += branches;
            const double share = extend(path, depth, &crowds[depth % 2], &crowds[(depth + 1) % 2],
                                        &random, work * MOST_OVERRUN, &attempt);
            branches = share > 0 ? branches * share : 0;
        }
        sum.points += branches;
        probes++;
    } while (attempt.work < work);
    return (variable_order_size){sum.points / probes, sum.visits / probes};
}

static bool draw(const variable_order *path, random_state *random, point_test *attempt) {
    for (size_t depth = 0; depth < path->order.count; depth++) {
        point_test_set(attempt, path->order.at[depth],
                       random_below(random, variable_order_choices(path, depth, attempt)));
        if (!variable_order_passes(path, depth + 1, attempt)) {
            return false;
        }
    }
    return true;
}

/* Backtracks through the values in a random order, until the work reaches `limit`. */
static bool descend(const variable_order *path, size_t depth, random_state *random, uint64_t limit,
                    point_test *attempt) {
    if (depth == path->order.count) {
        return true;
    }
    shuffle order = shuffle_start(variable_order_choices(path, depth, attempt), random);
    for (size_t tried = 0; tried < order.count && attempt->work < limit; tried++) {
        point_test_set(attempt, path->order.at[depth], shuffle_next(&order));
        if (variable_order_passes(path, depth + 1, attempt) &&
            descend(path, depth + 1, random, limit, attempt)) {
            return true;
        }
    }
    return false;
}

bool variable_order_sample(const variable_order *path, random_state *random, uint64_t work,
                           point_test *attempt) {
    const uint64_t start = attempt->work;
    if (!variable_order_passes(path, 0, attempt)) {
        return false;
    }
    /* Plain draws are uniform, so they get the first chance. */
    while (attempt->work < start + REJECTION_STEPS) {
        if (draw(path, random, attempt)) {
            return true;
        }
    }
    /* Mostly short searches, so that a bad first choice costs little, and now and then a long one.
     */
    for (uint64_t restart = 1; attempt->work < start + work; restart++) {
        const uint64_t length = (restart & (0 - restart)) * REJECTION_STEPS / 4;
        if (descend(path, 0, random, attempt->work + length, attempt)) {
            return true;
        }
    }
    return false;
}
