#include "search/domain.h"

#include <string.h>

enum {
    NEIGHBOUR_ATTEMPTS = 12,
    DRAW_ATTEMPTS = 64,
    SLOW_SAMPLE_STEPS = 10000000,
    MOVES_PER_PARAMETER = 8
};

static hone_status make_axis(const space_parameter *parameter, arena *pool, axis *line) {
    const size_t count = parameter->count;
    const bool numeric = space_is_numeric(parameter);
    double *numbers = arena_allocate(pool, numeric ? count : 0, sizeof *numbers);
    value_index *place = arena_allocate(pool, count, sizeof *place);
    if (!numbers || !place) {
        return FAIL_MEMORY();
    }
    /* Without an order, each value's place is its index, and the two tables are one. */
    for (size_t i = 0; i < count; i++) {
        place[numeric ? parameter->order[i] : i] = (value_index)i;
        if (numeric) {
            numbers[i] = value_real(&parameter->values[i]);
        }
    }
    *line = (axis){count, numeric ? numbers : NULL, place, numeric ? parameter->order : place};
    return HONE_OK;
}

static hone_status add_axis(domain *area, size_t index) {
    const space_parameter *parameter = space_parameter_at(area->space, index);
    for (size_t i = 0; i < index; i++) {
        if (space_parameter_at(area->space, i)->values == parameter->values) {
            area->axes[index] = area->axes[i];
            return HONE_OK;
        }
    }
    return make_axis(parameter, &area->pool, &area->axes[index]);
}

hone_status domain_open(domain *area, hone_space *space) {
    *area = (domain){.space = space_retain(space)};
    TRY(space_enumerate(space, &area->points, &area->count));
    area->width = space_parameter_count(space);
    for (size_t i = 0; i < area->width; i++) {
        TRY(add_axis(area, i));
        if (area->axes[i].count > 1) {
            area->varying[area->varying_count++] = i;
        }
    }
    uint64_t work = 0;
    TRY(area->points ? HONE_OK
                     : space_sample_counting(space, &(random_state){0}, area->latest, &work));
    area->sampling_is_slow = work > SLOW_SAMPLE_STEPS;
    return HONE_OK;
}

void domain_close(domain *area) {
    hone_space_release(area->space);
    arena_free(&area->pool);
}

void domain_copy(const domain *area, value_index *to, const value_index *from) {
    memcpy(to, from, area->width * sizeof *to);
}

bool domain_valid(const domain *area, const value_index *point) {
    bool valid = false;
    return space_check(area->space, point, &valid, NULL) == HONE_OK && valid;
}

/* Gives one random parameter another value, often an adjacent one. Ignores the conditions. */
static void mutate(domain *area, value_index *point) {
    if (area->varying_count == 0) {
        return;
    }
    const size_t parameter = area->varying[random_below(&area->random, area->varying_count)];
    const axis *line = &area->axes[parameter];
    size_t place = line->place[point[parameter]];
    const uint64_t move = random_below(&area->random, 6);
    if (line->numbers && move < 2) {
        /* Long axes need strides of every order of magnitude. */
        const size_t stride = (size_t)pow((double)line->count / 4, random_unit(&area->random));
        const size_t step = stride > 1 ? stride : 1;
        const bool up = place < step || (move == 0 && place + step < line->count);
        place = up ? place + step : place - step;
    } else {
        place = (place + 1 + random_below(&area->random, line->count - 1)) % line->count;
    }
    point[parameter] = line->at[place];
}

static bool sample_afresh(domain *area, value_index *point) {
    uint64_t work = 0;
    if (space_sample_counting(area->space, &area->random, point, &work) != HONE_OK) {
        return false;
    }
    area->sampling_is_slow |= work > SLOW_SAMPLE_STEPS;
    domain_copy(area, area->latest, point);
    return true;
}

/* False if no single change is valid. */
static bool walk_from_latest(domain *area, value_index *point) {
    bool moved = false;
    for (size_t move = 0; move < MOVES_PER_PARAMETER * area->varying_count; move++) {
        domain_copy(area, point, area->latest);
        mutate(area, point);
        if (domain_valid(area, point)) {
            domain_copy(area, area->latest, point);
            moved = true;
        }
    }
    domain_copy(area, point, area->latest);
    return moved;
}

bool domain_sample(domain *area, value_index *point) {
    if (!area->points) {
        return (area->sampling_is_slow && walk_from_latest(area, point)) ||
               sample_afresh(area, point);
    }
    domain_copy(area, point, area->points + random_below(&area->random, area->count) * area->width);
    return true;
}

bool domain_neighbour(domain *area, const observations *past, value_index *point) {
    value_index start[SPACE_MAX_PARAMETERS];
    domain_copy(area, start, point);
    for (size_t attempt = 0; attempt < NEIGHBOUR_ATTEMPTS; attempt++) {
        domain_copy(area, point, start);
        for (size_t change = 0; change <= (attempt + 2) / 4; change++) {
            mutate(area, point);
        }
        while (random_below(&area->random, 4) == 0) {
            mutate(area, point);
        }
        if (!observations_has(past, point) && domain_valid(area, point)) {
            return true;
        }
    }
    return false;
}

hone_status domain_next(domain *area, const observations *past, value_index *point, bool *found) {
    *found = false;
    while (!area->walk_ended) {
        if (area->walked > 0 && !observations_has(past, area->cursor)) {
            domain_copy(area, point, area->cursor);
            *found = true;
            break;
        }
        bool more = area->walked < area->count;
        if (!area->points) {
            TRY(space_next(area->space, area->walked == 0, area->cursor, &more));
        } else if (more) {
            domain_copy(area, area->cursor, area->points + area->walked * area->width);
        }
        area->walked++;
        area->walk_ended = !more;
    }
    return HONE_OK;
}

static hone_status deal(domain *area, const observations *past, value_index *point, bool *found) {
    if (!area->deck) {
        area->deck = arena_allocate(&area->pool, area->count, sizeof *area->deck);
        if (!area->deck) {
            return FAIL_MEMORY();
        }
        for (size_t i = 0; i < area->count; i++) {
            area->deck[i] = (uint32_t)i;
        }
    }
    while (!*found && area->dealt < area->count) {
        const size_t card = area->dealt + random_below(&area->random, area->count - area->dealt);
        domain_copy(area, point, area->points + area->deck[card] * area->width);
        *found = !observations_has(past, point);
        if (!*found) {
            area->deck[card] = area->deck[area->dealt++];
        }
    }
    return HONE_OK;
}

hone_status domain_draw(domain *area, const observations *past, value_index *point, bool *found) {
    *found = false;
    for (size_t attempt = 0; attempt < DRAW_ATTEMPTS && domain_sample(area, point); attempt++) {
        if (!observations_has(past, point)) {
            *found = true;
            return HONE_OK;
        }
        /* A walk that meets a tried point may be confined to a few. */
        area->sampling_is_slow = false;
    }
    return area->points ? deal(area, past, point, found) : domain_next(area, past, point, found);
}

size_t domain_favour_first(domain *area, size_t count) {
    const size_t place = (size_t)pow((double)count + 1, random_unit(&area->random)) - 1;
    return place < count ? place : count - 1;
}
