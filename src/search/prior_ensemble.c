#include "search/prior_ensemble.h"

#include <stdlib.h>

enum {
    LEAST_RECORDS = 4, /* a smaller source gives only its best point */
    MOST_WINNERS = 256,
    SAMPLE_EACH = 384, /* records that a model learns from */
    SAMPLE_ALL = 2048,
    SHORTLIST_SHARED = 256,
    SHORTLIST_EACH = 32,
    MOST_REPAIRS = 8
};

/* In relative speed, summed over the models. */
static const float least_initial_gain = 0.01F;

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

static bool gets_own_model(const prior_set *priors, size_t index) {
    const size_t count = priors->sources[index].points.count;
    size_t larger = 0;
    for (size_t i = 0; count >= LEAST_RECORDS && i < priors->count; i++) {
        const size_t other = priors->sources[i].points.count;
        larger += other > count || (other == count && i < index);
    }
    return count >= LEAST_RECORDS && larger < ENSEMBLE_MOST_MODELS - 1;
}

/* Each of the largest sources gets a model. One more is made from the best points of the rest. */
static hone_status create_models(prior_ensemble *self, const prior_set *priors,
                                 value_index *winners, size_t *winner_count) {
    const size_t width = self->domain->width;
    const size_t share =
        SAMPLE_ALL / (priors->count < ENSEMBLE_MOST_MODELS ? priors->count : ENSEMBLE_MOST_MODELS);
    for (size_t i = 0; i < priors->count; i++) {
        const prior_source *source = &priors->sources[i];
        const value_index *winner = find_winner(source);
        if (winner && gets_own_model(priors, i)) {
            TRY(source_model_create(source, &self->features,
                                    share < SAMPLE_EACH ? share : SAMPLE_EACH, &self->domain->pool,
                                    &self->models[self->model_count++]));
        } else if (winner && *winner_count < MOST_WINNERS) {
            domain_copy(self->domain, winners + (*winner_count)++ * width, winner);
        }
    }
    return *winner_count == 0
               ? HONE_OK
               : source_model_of_winners(winners, *winner_count, width, &self->features,
                                         &self->domain->pool, &self->models[self->model_count++]);
}

/* A point that breaks the conditions is replaced by its nearest valid one, a few times at most. */
static hone_status add_to_shortlist(prior_ensemble *self, const value_index *point,
                                    size_t *repairs) {
    value_index valid[SPACE_MAX_PARAMETERS];
    domain_copy(self->domain, valid, point);
    if (!domain_valid(self->domain, valid)) {
        if (*repairs == MOST_REPAIRS) {
            return HONE_OK;
        }
        ++*repairs;
        if (space_nearest(self->domain->space, NULL, NULL, valid) != HONE_OK) {
            return HONE_OK;
        }
    }
    size_t number = 0;
    return point_set_add(&self->shortlist, valid, &number);
}

typedef struct scored_point {
    const value_index *point;
    float score;
    uint32_t order;
} scored_point;

static int compare_scores(const void *a, const void *b) {
    const scored_point *x = a;
    const scored_point *y = b;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score)
                                : (x->order > y->order) - (x->order < y->order);
}

/* The sum of log speeds by records alone. False if an earlier source has the point too. */
static bool score_records(const prior_ensemble *self, size_t owner, const value_index *point,
                          float *score) {
    *score = 0;
    for (size_t i = 0; i < self->model_count && self->models[i].source; i++) {
        const source_model *other = &self->models[i];
        const size_t record = priors_find(other->source, self->domain, point);
        if (record != POINT_ABSENT && i < owner) {
            return false;
        }
        *score += logf(source_model_speed(
            other, record == POINT_ABSENT ? SOURCE_MODEL_UNKNOWN : other->quantiles[record]));
    }
    return true;
}

/* Adds the recorded points that do best over all sources. */
static hone_status add_best_overall(prior_ensemble *self, arena *pool) {
    size_t total = 0;
    for (size_t i = 0; i < self->model_count; i++) {
        total += self->models[i].successes;
    }
    scored_point *scored = arena_allocate(pool, total, sizeof *scored);
    REQUIRE_MEMORY(scored);
    size_t count = 0;
    for (size_t i = 0; i < self->model_count; i++) {
        const source_model *owner = &self->models[i];
        for (size_t rank = 0; rank < owner->successes; rank++) {
            scored_point *next = &scored[count];
            next->point = point_set_at(&owner->source->points, owner->ranking[rank]);
            next->order = (uint32_t)count;
            count += score_records(self, i, next->point, &next->score);
        }
    }
    qsort(scored, count, sizeof *scored, compare_scores);
    size_t repairs = MOST_REPAIRS;
    for (size_t i = 0; i < count && self->shortlist.count < SHORTLIST_SHARED; i++) {
        TRY(add_to_shortlist(self, scored[i].point, &repairs));
    }
    return HONE_OK;
}

static hone_status add_best_of_each(prior_ensemble *self, const value_index *winners,
                                    size_t winner_count) {
    size_t repairs = 0;
    for (size_t i = 0; i < winner_count; i++) {
        TRY(add_to_shortlist(self, winners + i * self->domain->width, &repairs));
    }
    for (size_t rank = 0; rank < SHORTLIST_EACH; rank++) {
        for (size_t i = 0; i < self->model_count; i++) {
            const source_model *owner = &self->models[i];
            if (rank < owner->successes) {
                TRY(add_to_shortlist(
                    self, point_set_at(&owner->source->points, owner->ranking[rank]), &repairs));
            }
        }
    }
    return HONE_OK;
}

typedef struct prior_summary {
    float speeds[ENSEMBLE_MOST_MODELS];
    bool exact, failed; /* in some source */
} prior_summary;

static void summarise_priors(prior_ensemble *self, const prior_set *priors,
                             prior_summary *summaries) {
    const point_set *shortlist = &self->shortlist;
    for (size_t first = 0; first < shortlist->count; first += LANES) {
        const size_t count = shortlist->count - first < LANES ? shortlist->count - first : LANES;
        for (size_t i = 0; i < self->model_count; i++) {
            float quantiles[LANES];
            source_model_predict(&self->models[i], self->domain, &self->features,
                                 point_set_at(shortlist, first), count, quantiles);
            for (size_t lane = 0; lane < count; lane++) {
                summaries[first + lane].speeds[i] =
                    source_model_speed(&self->models[i], quantiles[lane]);
            }
        }
    }
    for (size_t number = 0; number < shortlist->count; number++) {
        for (size_t i = 0; i < priors->count; i++) {
            const prior_source *source = &priors->sources[i];
            const size_t record = point_set_find(&source->points, point_set_at(shortlist, number));
            if (record != POINT_ABSENT) {
                summaries[number].exact |= source->records[record].exact;
                summaries[number].failed |= source->records[record].cost == INFINITY;
            }
        }
    }
}

static size_t choose_first(const prior_ensemble *self, const prior_summary *summaries) {
    size_t chosen = 0;
    int best_tier = -1;
    float best_score = 0;
    for (size_t number = 0; number < self->shortlist.count; number++) {
        const int tier = summaries[number].failed ? 0 : summaries[number].exact ? 2 : 1;
        float score = 0;
        for (size_t i = 0; i < self->model_count; i++) {
            score += logf(summaries[number].speeds[i]);
        }
        if (tier > best_tier || (tier == best_tier && score > best_score)) {
            chosen = number;
            best_tier = tier;
            best_score = score;
        }
    }
    return chosen;
}

static void choose_initial(prior_ensemble *self, const prior_summary *summaries) {
    float served[ENSEMBLE_MOST_MODELS] = {0};
    size_t chosen = choose_first(self, summaries);
    while (chosen != POINT_ABSENT && self->initial_count < ENSEMBLE_MOST_INITIAL) {
        self->initial[self->initial_count++] = chosen;
        for (size_t i = 0; i < self->model_count; i++) {
            served[i] = fmaxf(served[i], summaries[chosen].speeds[i]);
        }
        chosen = POINT_ABSENT;
        float best_gain = least_initial_gain;
        for (size_t number = 0; number < self->shortlist.count; number++) {
            float gain = 0;
            for (size_t i = 0; i < self->model_count; i++) {
                const float speed = summaries[number].speeds[i];
                gain += self->models[i].predictive ? fmaxf(speed - served[i], 0) : 0;
            }
            if (gain > best_gain) {
                chosen = number;
                best_gain = gain;
            }
        }
    }
}

static void drop_unpredictive(prior_ensemble *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->model_count; i++) {
        if (self->models[i].predictive) {
            self->models[kept++] = self->models[i];
        }
    }
    self->model_count = kept;
}

static hone_status build(prior_ensemble *self, const prior_set *priors, arena *pool) {
    TRY(features_create(self->domain, &self->features));
    if (priors->count == 0) {
        return HONE_OK;
    }
    value_index *winners =
        arena_allocate(pool, MOST_WINNERS * self->domain->width, sizeof *winners);
    size_t winner_count = 0;
    REQUIRE_MEMORY(winners);
    TRY(create_models(self, priors, winners, &winner_count));
    TRY(add_best_overall(self, pool));
    TRY(add_best_of_each(self, winners, winner_count));
    prior_summary *summaries = arena_allocate(pool, self->shortlist.count, sizeof *summaries);
    REQUIRE_MEMORY(summaries);
    if (self->shortlist.count > 0) {
        summarise_priors(self, priors, summaries);
        choose_initial(self, summaries);
    }
    drop_unpredictive(self);
    return HONE_OK;
}

hone_status ensemble_create(search_domain *domain, const prior_set *priors, prior_ensemble *self) {
    *self = (prior_ensemble){.domain = domain, .shortlist.width = domain->width};
    arena pool = {0};
    const hone_status status = build(self, priors, &pool);
    arena_free(&pool);
    if (status != HONE_OK) {
        ensemble_free(self);
    }
    return status;
}

void ensemble_free(prior_ensemble *self) {
    point_set_free(&self->shortlist);
}

bool ensemble_initial_point(const prior_ensemble *self, const observations *past,
                            value_index *point) {
    for (size_t i = 0; i < self->initial_count; i++) {
        const value_index *initial = point_set_at(&self->shortlist, self->initial[i]);
        if (!observations_has(past, initial)) {
            domain_copy(self->domain, point, initial);
            return true;
        }
    }
    return false;
}
