#include "search/domain.h"

#include <string.h>

enum {
    NEIGHBOUR_ATTEMPTS = 12,
    DRAW_ATTEMPTS = 64,
    SLOW_SAMPLE_STEPS = 10000000,
    MOVES_PER_PARAMETER = 8
};

static hone_status make_axis(const space_parameter *parameter, arena *pool, domain_axis *axis) {
    const size_t count = parameter->count;
    const bool numeric = space_is_numeric(parameter);
    double *numbers = arena_allocate(pool, numeric ? count : 0, sizeof *numbers);
    value_index *rank = arena_allocate(pool, count, sizeof *rank);
    REQUIRE_MEMORY(numbers && rank);
    /* Without an order, each value's rank is its index, and the two tables are one. */
    for (size_t i = 0; i < count; i++) {
        rank[numeric ? parameter->order[i] : i] = (value_index)i;
        if (numeric) {
            numbers[i] = value_real(&parameter->values[i]);
        }
    }
    *axis = (domain_axis){count, numeric ? numbers : NULL, rank, numeric ? parameter->order : rank};
    return HONE_OK;
}

static hone_status add_axis(search_domain *domain, size_t index) {
    const space_parameter *parameter = space_parameter_at(domain->space, index);
    for (size_t i = 0; i < index; i++) {
        if (space_parameter_at(domain->space, i)->values == parameter->values) {
            domain->axes[index] = domain->axes[i];
            return HONE_OK;
        }
    }
    return make_axis(parameter, &domain->pool, &domain->axes[index]);
}

hone_status domain_open(search_domain *domain, hone_space *space) {
    *domain = (search_domain){.space = space_retain(space)};
    TRY(space_enumerate(space, &domain->points, &domain->count));
    domain->width = space_parameter_count(space);
    for (size_t i = 0; i < domain->width; i++) {
        TRY(add_axis(domain, i));
        if (domain->axes[i].count > 1) {
            domain->varying[domain->varying_count++] = i;
        }
    }
    uint64_t work = 0;
    TRY(domain->points ? HONE_OK
                       : space_sample_counting(space, &(random_state){0}, domain->latest, &work));
    domain->sampling_is_slow = work > SLOW_SAMPLE_STEPS;
    return HONE_OK;
}

void domain_close(search_domain *domain) {
    hone_space_release(domain->space);
    arena_free(&domain->pool);
}

void domain_copy(const search_domain *domain, value_index *to, const value_index *from) {
    memcpy(to, from, domain->width * sizeof *to);
}

bool domain_valid(const search_domain *domain, const value_index *point) {
    bool valid = false;
    return space_check(domain->space, point, &valid, NULL) == HONE_OK && valid;
}

/* Gives one random parameter another value, often an adjacent one. Ignores the conditions. */
static void mutate(search_domain *domain, value_index *point) {
    if (domain->varying_count == 0) {
        return;
    }
    const size_t parameter = domain->varying[random_below(&domain->random, domain->varying_count)];
    const domain_axis *axis = &domain->axes[parameter];
    size_t rank = axis->rank[point[parameter]];
    const uint64_t move = random_below(&domain->random, 6);
    if (axis->numbers && move < 2) {
        /* Long axes need strides of every order of magnitude. */
        const size_t stride = (size_t)pow((double)axis->count / 4, random_unit(&domain->random));
        const size_t step = stride > 1 ? stride : 1;
        const bool up = rank < step || (move == 0 && rank + step < axis->count);
        rank = up ? rank + step : rank - step;
    } else {
        rank = (rank + 1 + random_below(&domain->random, axis->count - 1)) % axis->count;
    }
    point[parameter] = axis->by_rank[rank];
}

static bool sample_afresh(search_domain *domain, value_index *point) {
    uint64_t work = 0;
    if (space_sample_counting(domain->space, &domain->random, point, &work) != HONE_OK) {
        return false;
    }
    domain->sampling_is_slow |= work > SLOW_SAMPLE_STEPS;
    domain_copy(domain, domain->latest, point);
    return true;
}

/* False if no single change is valid. */
static bool walk_from_latest(search_domain *domain, value_index *point) {
    bool moved = false;
    for (size_t move = 0; move < MOVES_PER_PARAMETER * domain->varying_count; move++) {
        domain_copy(domain, point, domain->latest);
        mutate(domain, point);
        if (domain_valid(domain, point)) {
            domain_copy(domain, domain->latest, point);
            moved = true;
        }
    }
    domain_copy(domain, point, domain->latest);
    return moved;
}

bool domain_sample(search_domain *domain, value_index *point) {
    if (!domain->points) {
        return (domain->sampling_is_slow && walk_from_latest(domain, point)) ||
               sample_afresh(domain, point);
    }
    domain_copy(domain, point,
                domain->points + random_below(&domain->random, domain->count) * domain->width);
    return true;
}

bool domain_neighbour(search_domain *domain, const observations *past, value_index *point) {
    value_index start[SPACE_MAX_PARAMETERS];
    domain_copy(domain, start, point);
    for (size_t attempt = 0; attempt < NEIGHBOUR_ATTEMPTS; attempt++) {
        domain_copy(domain, point, start);
        for (size_t change = 0; change <= (attempt + 2) / 4; change++) {
            mutate(domain, point);
        }
        while (random_below(&domain->random, 4) == 0) {
            mutate(domain, point);
        }
        if (!observations_has(past, point) && domain_valid(domain, point)) {
            return true;
        }
    }
    return false;
}

hone_status domain_next(search_domain *domain, const observations *past, value_index *point,
                        bool *found) {
    *found = false;
    while (!domain->cursor_ended) {
        if (domain->cursor_steps > 0 && !observations_has(past, domain->cursor)) {
            domain_copy(domain, point, domain->cursor);
            *found = true;
            break;
        }
        bool more = domain->cursor_steps < domain->count;
        if (!domain->points) {
            TRY(space_next(domain->space, domain->cursor_steps == 0, domain->cursor, &more));
        } else if (more) {
            domain_copy(domain, domain->cursor,
                        domain->points + domain->cursor_steps * domain->width);
        }
        domain->cursor_steps++;
        domain->cursor_ended = !more;
    }
    return HONE_OK;
}

static hone_status draw_remaining(search_domain *domain, const observations *past,
                                  value_index *point, bool *found) {
    if (!domain->remaining) {
        domain->remaining = arena_allocate(&domain->pool, domain->count, sizeof *domain->remaining);
        REQUIRE_MEMORY(domain->remaining);
        for (size_t i = 0; i < domain->count; i++) {
            domain->remaining[i] = (uint32_t)i;
        }
    }
    while (!*found && domain->removed < domain->count) {
        const size_t pick =
            domain->removed + random_below(&domain->random, domain->count - domain->removed);
        domain_copy(domain, point, domain->points + domain->remaining[pick] * domain->width);
        *found = !observations_has(past, point);
        if (!*found) {
            domain->remaining[pick] = domain->remaining[domain->removed++];
        }
    }
    return HONE_OK;
}

hone_status domain_draw(search_domain *domain, const observations *past, value_index *point,
                        bool *found) {
    *found = false;
    for (size_t attempt = 0; attempt < DRAW_ATTEMPTS && domain_sample(domain, point); attempt++) {
        if (!observations_has(past, point)) {
            *found = true;
            return HONE_OK;
        }
        /* A random walk that reaches a tried point may be confined to a few points. */
        domain->sampling_is_slow = false;
    }
    return domain->points ? draw_remaining(domain, past, point, found)
                          : domain_next(domain, past, point, found);
}

size_t domain_favour_first(search_domain *domain, size_t count) {
    const size_t rank = (size_t)pow((double)count + 1, random_unit(&domain->random)) - 1;
    return rank < count ? rank : count - 1;
}
