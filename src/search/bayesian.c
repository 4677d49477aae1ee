/* The default strategy: Bayesian optimisation, which tries the highest expected improvement.
 *
 * It scores a pool of candidates that lasts from choice to choice, so the work does not depend on
 * the size of the space. A new one takes the slot that its hash gives, if it scores higher. */
#include "search/strategy.h"
#include "search/surrogate.h"

enum {
    RANDOM_STARTS = 4,
    POOL_SLOTS = 512,
    POOL_BLOCKS = POOL_SLOTS / LANES,
    FIRST_ROUNDS = 96, /* each proposes LANES candidates */
    LEAST_ROUNDS = 12,
    MOST_ROUNDS = 32,
    ATTEMPTS_A_ROUND = 3 * LANES,
    COSTLY_SAMPLES = 4, /* for a choice, since one from an unlisted space may take milliseconds */
    WALK_STEPS = 4,
    TOURNAMENT = 16
};

static const float vacant = -1;

typedef struct bayesian_state {
    search_domain *domain;
    const prior_ensemble *ensemble;
    surrogate model;
    size_t shortlist_used, samples_left;
    bool started;

    gp_block blocks[POOL_BLOCKS], incoming;
    value_index *points; /* by slot, and then the incoming ones */
    uint64_t keys[POOL_SLOTS];
    float scores[POOL_SLOTS];
    size_t best_slot;
} bayesian_state;

static hone_status create_state(strategy_context *context) {
    arena *pool = &context->domain->pool;
    bayesian_state *self = arena_allocate(pool, 1, sizeof *self);
    value_index *points =
        arena_allocate(pool, (POOL_SLOTS + LANES) * context->domain->width, sizeof *points);
    REQUIRE_MEMORY(self && points);
    self->domain = context->domain;
    self->ensemble = context->ensemble;
    self->points = points;
    TRY(surrogate_create(context->ensemble, &self->model));
    TRY(gp_block_create(&self->model.process, pool, &self->incoming));
    for (size_t i = 0; i < POOL_BLOCKS; i++) {
        TRY(gp_block_create(&self->model.process, pool, &self->blocks[i]));
    }
    for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
        self->scores[slot] = vacant;
    }
    context->state = self;
    return HONE_OK;
}

static value_index *slot_point(const bayesian_state *self, size_t slot) {
    return self->points + slot * self->domain->width;
}

static void set_score(bayesian_state *self, size_t slot, float score) {
    self->scores[slot] = score;
    if (score > self->scores[self->best_slot]) {
        self->best_slot = slot;
    }
}

static void rescore_pool(bayesian_state *self, const observations *past) {
    for (size_t block = 0; block < POOL_BLOCKS; block++) {
        float scores[LANES];
        surrogate_score(&self->model, &self->blocks[block], scores);
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t slot = block * LANES + lane;
            const bool held =
                self->scores[slot] >= 0 && !observations_has(past, slot_point(self, slot));
            self->scores[slot] = held ? scores[lane] : vacant;
        }
    }
    for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
        set_score(self, slot, self->scores[slot]);
    }
}

static size_t pick_promising_slot(bayesian_state *self) {
    random_state *random = &self->domain->random;
    if (random_below(random, 2) == 0) {
        return self->best_slot;
    }
    size_t slot = random_below(random, POOL_SLOTS);
    for (size_t i = 0; i < TOURNAMENT; i++) {
        const size_t rival = random_below(random, POOL_SLOTS);
        slot = self->scores[rival] > self->scores[slot] ? rival : slot;
    }
    return slot;
}

/* A random point, or once the samples are used up, a short random walk from any trial. */
static bool propose_anywhere(bayesian_state *self, const observations *past, value_index *point) {
    search_domain *domain = self->domain;
    if (self->samples_left > 0) {
        self->samples_left--;
        return domain_sample(domain, point) && !observations_has(past, point);
    }
    if (past->points.count == 0) {
        return false;
    }
    const size_t trial = random_below(&domain->random, past->points.count);
    domain_copy(domain, point, point_set_at(&past->points, trial));
    for (size_t step = 1; step < WALK_STEPS; step++) {
        if (!domain_neighbour(domain, past, point)) {
            return false;
        }
    }
    return domain_neighbour(domain, past, point);
}

/* An untried point near a good result or a promising candidate, from the priors, or at random. */
static bool propose(bayesian_state *self, const observations *past, value_index *point) {
    search_domain *domain = self->domain;
    const point_set *shortlist = &self->ensemble->shortlist;
    const size_t shortlist_count = self->ensemble->model_count > 0 ? shortlist->count : 0;
    if (self->shortlist_used < shortlist_count) {
        domain_copy(domain, point, point_set_at(shortlist, self->shortlist_used++));
        return !observations_has(past, point);
    }
    const uint64_t tenth = random_below(&domain->random, 10);
    if (tenth < 4 && past->best_count > 0) {
        const size_t rank = domain_favour_first(domain, past->best_count);
        domain_copy(domain, point, observations_best(past, rank));
        return domain_neighbour(domain, past, point);
    }
    if (tenth < 8 && self->scores[self->best_slot] >= 0) {
        const size_t slot = pick_promising_slot(self);
        domain_copy(domain, point, slot_point(self, slot));
        return self->scores[slot] >= 0 && domain_neighbour(domain, past, point);
    }
    if (tenth == 8 && shortlist_count > 0) {
        const size_t number = random_below(&domain->random, shortlist_count);
        domain_copy(domain, point, point_set_at(shortlist, number));
        return !observations_has(past, point);
    }
    return propose_anywhere(self, past, point);
}

static void add_candidates(bayesian_state *self, const observations *past) {
    uint64_t keys[LANES] = {0};
    size_t count = 0;
    for (size_t attempt = 0; attempt < ATTEMPTS_A_ROUND && count < LANES; attempt++) {
        value_index *point = slot_point(self, POOL_SLOTS + count);
        if (propose(self, past, point)) {
            keys[count] = point_hash(point, self->domain->width);
            count += self->keys[keys[count] % POOL_SLOTS] != keys[count];
        }
    }
    if (count == 0) {
        return;
    }
    float scores[LANES];
    surrogate_describe(&self->model, slot_point(self, POOL_SLOTS), count, &self->incoming);
    surrogate_score(&self->model, &self->incoming, scores);
    for (size_t lane = 0; lane < count; lane++) {
        const size_t slot = keys[lane] % POOL_SLOTS;
        if (scores[lane] > self->scores[slot]) {
            gp_block_copy(&self->model.process, &self->blocks[slot / LANES], slot % LANES,
                          &self->incoming, lane);
            domain_copy(self->domain, slot_point(self, slot), slot_point(self, POOL_SLOTS + lane));
            self->keys[slot] = keys[lane];
            set_score(self, slot, scores[lane]);
        }
    }
}

/* A point has more neighbours in a wider space. */
static size_t count_rounds(const bayesian_state *self) {
    const size_t rounds = 2 * self->domain->varying_count;
    if (!self->started) {
        return FIRST_ROUNDS;
    }
    return rounds < LEAST_ROUNDS ? LEAST_ROUNDS : rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
}

static hone_status choose(strategy_context *context, value_index *point, bool *found) {
    const observations *past = context->past;
    if (past->points.count >= SURROGATE_MOST_TRIALS) {
        return genetic_strategy.choose(context, point, found);
    }
    TRY(context->state ? HONE_OK : create_state(context));
    bayesian_state *self = context->state;
    if (self->ensemble->model_count == 0 && past->points.count < RANDOM_STARTS) {
        return domain_draw(self->domain, past, point, found);
    }
    size_t unchanged = 0;
    const hone_status status = surrogate_update(&self->model, past, &unchanged);
    for (gp_block *block = self->blocks; block < self->blocks + POOL_BLOCKS; block++) {
        block->rows = unchanged < block->rows ? unchanged : block->rows;
    }
    TRY(status);
    rescore_pool(self, past);
    self->samples_left = self->domain->points ? SIZE_MAX : COSTLY_SAMPLES;
    for (size_t round = count_rounds(self); round > 0; round--) {
        add_candidates(self, past);
    }
    self->started = true;
    if (self->scores[self->best_slot] < 0) {
        return domain_draw(self->domain, past, point, found);
    }
    domain_copy(self->domain, point, slot_point(self, self->best_slot));
    *found = true;
    return HONE_OK;
}

const search_strategy bayesian_strategy = {
    .choose = choose, .uses_priors = true, .covers_all_values = true};
