#include "search/advice.h"

#include "base/error.h"

enum {
    LEAST_RECORDS = 4, /* a smaller source only names a winner */
    MOST_WINNERS = 256,
    SAMPLE_EACH = 384, /* records that a witness learns from */
    SAMPLE_ALL = 2048,
    FAVOURITES_SHARED = 256,
    FAVOURITES_EACH = 32,
    MOST_REPAIRS = 8
};

/* In relative speed, summed over the witnesses. */
static const float least_opening_gain = 0.01F;

/* The cheapest record's point, or NULL if all failed. Ties go by point, not by order of arrival. */
static const value_index *find_winner(const prior_source *source) {
    const value_index *winner = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < source->points.count; i++) {
        const value_index *point = point_set_at(&source->points, i);
        const double cost = source->records[i].cost;
        if (cost < least || (cost == least && winner &&
                             memcmp(point, winner, source->points.width * sizeof *point) < 0)) {
            least = cost;
            winner = point;
        }
    }
    return winner;
}

static bool is_witness(const priors *known, size_t index) {
    const size_t count = known->sources[index].points.count;
    size_t larger = 0;
    for (size_t i = 0; count >= LEAST_RECORDS && i < known->count; i++) {
        const size_t other = known->sources[i].points.count;
        larger += other > count || (other == count && i < index);
    }
    return count >= LEAST_RECORDS && larger < ADVICE_MOST_WITNESSES - 1;
}

/* The largest sources speak for themselves, and the others through their winners. */
static hone_status call_witnesses(advice *self, const priors *known, value_index *winners,
                                  size_t *winner_count) {
    const size_t width = self->area->width;
    const size_t share =
        SAMPLE_ALL / (known->count < ADVICE_MOST_WITNESSES ? known->count : ADVICE_MOST_WITNESSES);
    for (size_t i = 0; i < known->count; i++) {
        const prior_source *source = &known->sources[i];
        const value_index *winner = find_winner(source);
        if (winner && is_witness(known, i)) {
            TRY(witness_create(source, &self->traits, share < SAMPLE_EACH ? share : SAMPLE_EACH,
                               &self->witnesses[self->witness_count++]));
        } else if (winner && *winner_count < MOST_WINNERS) {
            domain_copy(self->area, winners + (*winner_count)++ * width, winner);
        }
    }
    return *winner_count == 0 ? HONE_OK
                              : witness_pool(winners, *winner_count, width, &self->traits,
                                             &self->witnesses[self->witness_count++]);
}

/* A point that breaks the conditions gives way to its nearest valid one, a few times. */
static hone_status add_favourite(advice *self, const value_index *point, size_t *repairs) {
    value_index valid[SPACE_MAX_PARAMETERS];
    domain_copy(self->area, valid, point);
    if (!domain_valid(self->area, valid)) {
        if (*repairs == MOST_REPAIRS) {
            return HONE_OK;
        }
        ++*repairs;
        if (space_nearest(self->area->space, NULL, NULL, valid) != HONE_OK) {
            return HONE_OK;
        }
    }
    size_t number = 0;
    return point_set_add(&self->favourites, valid, &number);
}

typedef struct nominee {
    const value_index *point;
    float score;
    uint32_t order;
} nominee;

static int compare_nominees(const void *a, const void *b) {
    const nominee *x = a;
    const nominee *y = b;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score)
                                : (x->order > y->order) - (x->order < y->order);
}

/* The sum of log speeds by records alone. False if an earlier witness has the point too. */
static bool score_records(const advice *self, size_t owner, const value_index *point,
                          float *score) {
    *score = 0;
    for (size_t i = 0; i < self->witness_count && self->witnesses[i].source; i++) {
        const witness *other = &self->witnesses[i];
        const size_t record = priors_find(other->source, self->area, point);
        if (record != POINT_ABSENT && i < owner) {
            return false;
        }
        *score += logf(witness_speed(other, record == POINT_ABSENT ? WITNESS_UNKNOWN
                                                                   : other->standings[record]));
    }
    return true;
}

/* Adds the recorded points that do best over all witnesses. */
static hone_status add_all_rounders(advice *self) {
    size_t total = 1;
    for (size_t i = 0; i < self->witness_count; i++) {
        total += self->witnesses[i].successes;
    }
    nominee *nominees = calloc(total, sizeof *nominees);
    if (!nominees) {
        return FAIL_MEMORY();
    }
    size_t count = 0;
    for (size_t i = 0; i < self->witness_count; i++) {
        const witness *owner = &self->witnesses[i];
        for (size_t place = 0; place < owner->successes; place++) {
            nominee *next = &nominees[count];
            next->point = point_set_at(&owner->source->points, owner->ranking[place]);
            next->order = (uint32_t)count;
            count += score_records(self, i, next->point, &next->score);
        }
    }
    qsort(nominees, count, sizeof *nominees, compare_nominees);
    hone_status status = HONE_OK;
    size_t repairs = MOST_REPAIRS;
    for (size_t i = 0; status == HONE_OK && i < count && self->favourites.count < FAVOURITES_SHARED;
         i++) {
        status = add_favourite(self, nominees[i].point, &repairs);
    }
    free(nominees);
    return status;
}

static hone_status gather_favourites(advice *self, const value_index *winners,
                                     size_t winner_count) {
    TRY(add_all_rounders(self));
    size_t repairs = 0;
    for (size_t i = 0; i < winner_count; i++) {
        TRY(add_favourite(self, winners + i * self->area->width, &repairs));
    }
    for (size_t place = 0; place < FAVOURITES_EACH; place++) {
        for (size_t i = 0; i < self->witness_count; i++) {
            const witness *owner = &self->witnesses[i];
            if (place < owner->successes) {
                TRY(add_favourite(self, point_set_at(&owner->source->points, owner->ranking[place]),
                                  &repairs));
            }
        }
    }
    return HONE_OK;
}

typedef struct verdict {
    float speeds[ADVICE_MOST_WITNESSES];
    bool whole, failed; /* in some source */
} verdict;

static void hear_witnesses(advice *self, const priors *known, verdict *verdicts) {
    const point_set *favourites = &self->favourites;
    for (size_t first = 0; first < favourites->count; first += LANES) {
        const size_t count = favourites->count - first < LANES ? favourites->count - first : LANES;
        for (size_t i = 0; i < self->witness_count; i++) {
            float standings[LANES];
            witness_judge(&self->witnesses[i], self->area, &self->traits,
                          point_set_at(favourites, first), count, standings);
            for (size_t lane = 0; lane < count; lane++) {
                verdicts[first + lane].speeds[i] =
                    witness_speed(&self->witnesses[i], standings[lane]);
            }
        }
    }
    for (size_t number = 0; number < favourites->count; number++) {
        for (size_t i = 0; i < known->count; i++) {
            const prior_source *source = &known->sources[i];
            const size_t record = point_set_find(&source->points, point_set_at(favourites, number));
            if (record != POINT_ABSENT) {
                verdicts[number].whole |= source->records[record].whole;
                verdicts[number].failed |= source->records[record].cost == INFINITY;
            }
        }
    }
}

static size_t choose_default(const advice *self, const verdict *verdicts) {
    size_t chosen = 0;
    int best_tier = -1;
    float best_score = 0;
    for (size_t number = 0; number < self->favourites.count; number++) {
        const int tier = verdicts[number].failed ? 0 : verdicts[number].whole ? 2 : 1;
        float score = 0;
        for (size_t i = 0; i < self->witness_count; i++) {
            score += logf(verdicts[number].speeds[i]);
        }
        if (tier > best_tier || (tier == best_tier && score > best_score)) {
            chosen = number;
            best_tier = tier;
            best_score = score;
        }
    }
    return chosen;
}

static void choose_openings(advice *self, const verdict *verdicts) {
    float served[ADVICE_MOST_WITNESSES] = {0};
    size_t chosen = choose_default(self, verdicts);
    while (chosen != POINT_ABSENT && self->opening_count < ADVICE_MOST_OPENINGS) {
        self->openings[self->opening_count++] = chosen;
        for (size_t i = 0; i < self->witness_count; i++) {
            served[i] = fmaxf(served[i], verdicts[chosen].speeds[i]);
        }
        chosen = POINT_ABSENT;
        float best_gain = least_opening_gain;
        for (size_t number = 0; number < self->favourites.count; number++) {
            float gain = 0;
            for (size_t i = 0; i < self->witness_count; i++) {
                const float speed = verdicts[number].speeds[i];
                gain += self->witnesses[i].coherent ? fmaxf(speed - served[i], 0) : 0;
            }
            if (gain > best_gain) {
                chosen = number;
                best_gain = gain;
            }
        }
    }
}

static void dismiss_incoherent(advice *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->witness_count; i++) {
        if (self->witnesses[i].coherent) {
            self->witnesses[kept++] = self->witnesses[i];
        } else {
            witness_free(&self->witnesses[i]);
        }
    }
    self->witness_count = kept;
}

static hone_status deliberate(advice *self, const priors *known, arena *pool) {
    TRY(features_create(self->area, &self->traits));
    if (known->count == 0) {
        return HONE_OK;
    }
    value_index *winners = arena_allocate(pool, MOST_WINNERS * self->area->width, sizeof *winners);
    size_t winner_count = 0;
    if (!winners) {
        return FAIL_MEMORY();
    }
    TRY(call_witnesses(self, known, winners, &winner_count));
    TRY(gather_favourites(self, winners, winner_count));
    verdict *verdicts = arena_allocate(pool, self->favourites.count, sizeof *verdicts);
    if (!verdicts) {
        return FAIL_MEMORY();
    }
    if (self->favourites.count > 0) {
        hear_witnesses(self, known, verdicts);
        choose_openings(self, verdicts);
    }
    dismiss_incoherent(self);
    return HONE_OK;
}

hone_status advice_create(domain *area, const priors *known, advice **made) {
    *made = calloc(1, sizeof **made);
    if (!*made) {
        return FAIL_MEMORY();
    }
    (*made)->area = area;
    (*made)->favourites.width = area->width;
    arena pool = {0};
    const hone_status status = deliberate(*made, known, &pool);
    arena_free(&pool);
    if (status != HONE_OK) {
        advice_free(*made);
        *made = NULL;
    }
    return status;
}

void advice_free(advice *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->witness_count; i++) {
        witness_free(&self->witnesses[i]);
    }
    point_set_free(&self->favourites);
    free(self);
}

bool advice_open(const advice *self, const history *past, value_index *point) {
    for (size_t i = 0; i < self->opening_count; i++) {
        const value_index *opening = point_set_at(&self->favourites, self->openings[i]);
        if (!history_has(past, opening)) {
            domain_copy(self->area, point, opening);
            return true;
        }
    }
    return false;
}
