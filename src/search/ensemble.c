#include "search/ensemble.h"

#include <stdlib.h>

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
    return count >= LEAST_RECORDS && larger < ENSEMBLE_MOST_MODELS - 1;
}

/* The largest sources speak for themselves, and the others through their winners. */
static hone_status call_witnesses(ensemble *self, const priors *known, value_index *winners,
                                  size_t *winner_count) {
    const size_t width = self->area->width;
    const size_t share =
        SAMPLE_ALL / (known->count < ENSEMBLE_MOST_MODELS ? known->count : ENSEMBLE_MOST_MODELS);
    for (size_t i = 0; i < known->count; i++) {
        const prior_source *source = &known->sources[i];
        const value_index *winner = find_winner(source);
        if (winner && is_witness(known, i)) {
            TRY(source_model_create(source, &self->traits,
                                    share < SAMPLE_EACH ? share : SAMPLE_EACH, &self->area->pool,
                                    &self->source_models[self->source_model_count++]));
        } else if (winner && *winner_count < MOST_WINNERS) {
            domain_copy(self->area, winners + (*winner_count)++ * width, winner);
        }
    }
    return *winner_count == 0
               ? HONE_OK
               : source_model_pool(winners, *winner_count, width, &self->traits, &self->area->pool,
                                   &self->source_models[self->source_model_count++]);
}

/* A point that breaks the conditions gives way to its nearest valid one, a few times. */
static hone_status add_favourite(ensemble *self, const value_index *point, size_t *repairs) {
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
static bool score_records(const ensemble *self, size_t owner, const value_index *point,
                          float *score) {
    *score = 0;
    for (size_t i = 0; i < self->source_model_count && self->source_models[i].source; i++) {
        const source_model *other = &self->source_models[i];
        const size_t record = priors_find(other->source, self->area, point);
        if (record != POINT_ABSENT && i < owner) {
            return false;
        }
        *score += logf(source_model_speed(
            other, record == POINT_ABSENT ? SOURCE_MODEL_UNKNOWN : other->standings[record]));
    }
    return true;
}

/* Adds the recorded points that do best over all witnesses. */
static hone_status add_all_rounders(ensemble *self, arena *pool) {
    size_t total = 0;
    for (size_t i = 0; i < self->source_model_count; i++) {
        total += self->source_models[i].successes;
    }
    nominee *nominees = arena_allocate(pool, total, sizeof *nominees);
    if (!nominees) {
        return FAIL_MEMORY();
    }
    size_t count = 0;
    for (size_t i = 0; i < self->source_model_count; i++) {
        const source_model *owner = &self->source_models[i];
        for (size_t place = 0; place < owner->successes; place++) {
            nominee *next = &nominees[count];
            next->point = point_set_at(&owner->source->points, owner->ranking[place]);
            next->order = (uint32_t)count;
            count += score_records(self, i, next->point, &next->score);
        }
    }
    qsort(nominees, count, sizeof *nominees, compare_nominees);
    size_t repairs = MOST_REPAIRS;
    for (size_t i = 0; i < count && self->favourites.count < FAVOURITES_SHARED; i++) {
        TRY(add_favourite(self, nominees[i].point, &repairs));
    }
    return HONE_OK;
}

static hone_status gather_favourites(ensemble *self, const value_index *winners,
                                     size_t winner_count) {
    size_t repairs = 0;
    for (size_t i = 0; i < winner_count; i++) {
        TRY(add_favourite(self, winners + i * self->area->width, &repairs));
    }
    for (size_t place = 0; place < FAVOURITES_EACH; place++) {
        for (size_t i = 0; i < self->source_model_count; i++) {
            const source_model *owner = &self->source_models[i];
            if (place < owner->successes) {
                TRY(add_favourite(self, point_set_at(&owner->source->points, owner->ranking[place]),
                                  &repairs));
            }
        }
    }
    return HONE_OK;
}

typedef struct agreement {
    float speeds[ENSEMBLE_MOST_MODELS];
    bool whole, failed; /* in some source */
} agreement;

static void hear_witnesses(ensemble *self, const priors *known, agreement *agreements) {
    const point_set *favourites = &self->favourites;
    for (size_t first = 0; first < favourites->count; first += LANES) {
        const size_t count = favourites->count - first < LANES ? favourites->count - first : LANES;
        for (size_t i = 0; i < self->source_model_count; i++) {
            float standings[LANES];
            source_model_judge(&self->source_models[i], self->area, &self->traits,
                               point_set_at(favourites, first), count, standings);
            for (size_t lane = 0; lane < count; lane++) {
                agreements[first + lane].speeds[i] =
                    source_model_speed(&self->source_models[i], standings[lane]);
            }
        }
    }
    for (size_t number = 0; number < favourites->count; number++) {
        for (size_t i = 0; i < known->count; i++) {
            const prior_source *source = &known->sources[i];
            const size_t record = point_set_find(&source->points, point_set_at(favourites, number));
            if (record != POINT_ABSENT) {
                agreements[number].whole |= source->records[record].whole;
                agreements[number].failed |= source->records[record].cost == INFINITY;
            }
        }
    }
}

static size_t choose_default(const ensemble *self, const agreement *agreements) {
    size_t chosen = 0;
    int best_tier = -1;
    float best_score = 0;
    for (size_t number = 0; number < self->favourites.count; number++) {
        const int tier = agreements[number].failed ? 0 : agreements[number].whole ? 2 : 1;
        float score = 0;
        for (size_t i = 0; i < self->source_model_count; i++) {
            score += logf(agreements[number].speeds[i]);
        }
        if (tier > best_tier || (tier == best_tier && score > best_score)) {
            chosen = number;
            best_tier = tier;
            best_score = score;
        }
    }
    return chosen;
}

static void choose_openings(ensemble *self, const agreement *agreements) {
    float served[ENSEMBLE_MOST_MODELS] = {0};
    size_t chosen = choose_default(self, agreements);
    while (chosen != POINT_ABSENT && self->opening_count < ENSEMBLE_MOST_OPENINGS) {
        self->openings[self->opening_count++] = chosen;
        for (size_t i = 0; i < self->source_model_count; i++) {
            served[i] = fmaxf(served[i], agreements[chosen].speeds[i]);
        }
        chosen = POINT_ABSENT;
        float best_gain = least_opening_gain;
        for (size_t number = 0; number < self->favourites.count; number++) {
            float gain = 0;
            for (size_t i = 0; i < self->source_model_count; i++) {
                const float speed = agreements[number].speeds[i];
                gain += self->source_models[i].coherent ? fmaxf(speed - served[i], 0) : 0;
            }
            if (gain > best_gain) {
                chosen = number;
                best_gain = gain;
            }
        }
    }
}

static void dismiss_incoherent(ensemble *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->source_model_count; i++) {
        if (self->source_models[i].coherent) {
            self->source_models[kept++] = self->source_models[i];
        }
    }
    self->source_model_count = kept;
}

static hone_status deliberate(ensemble *self, const priors *known, arena *pool) {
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
    TRY(add_all_rounders(self, pool));
    TRY(gather_favourites(self, winners, winner_count));
    agreement *agreements = arena_allocate(pool, self->favourites.count, sizeof *agreements);
    if (!agreements) {
        return FAIL_MEMORY();
    }
    if (self->favourites.count > 0) {
        hear_witnesses(self, known, agreements);
        choose_openings(self, agreements);
    }
    dismiss_incoherent(self);
    return HONE_OK;
}

hone_status ensemble_create(domain *area, const priors *known, ensemble *self) {
    *self = (ensemble){.area = area, .favourites.width = area->width};
    arena pool = {0};
    const hone_status status = deliberate(self, known, &pool);
    arena_free(&pool);
    if (status != HONE_OK) {
        ensemble_free(self);
    }
    return status;
}

void ensemble_free(ensemble *self) {
    point_set_free(&self->favourites);
}

bool ensemble_open(const ensemble *self, const observations *past, value_index *point) {
    for (size_t i = 0; i < self->opening_count; i++) {
        const value_index *opening = point_set_at(&self->favourites, self->openings[i]);
        if (!observations_has(past, opening)) {
            domain_copy(self->area, point, opening);
            return true;
        }
    }
    return false;
}
