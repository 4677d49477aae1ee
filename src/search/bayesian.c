/* The most promising point is sought in a pool of candidates that lasts from choice to choice, so
 * the work does not depend on the size of the space. A recruit has one slot, given by its hash, and
 * takes it if it is worth more than the holder. */
#include "search/strategy.h"
#include "search/surrogate.h"

enum {
    RANDOM_STARTS = 4,
    POOL_SLOTS = 512,
    POOL_BLOCKS = POOL_SLOTS / LANES,
    FIRST_ROUNDS = 96, /* of recruiting LANES points */
    LEAST_ROUNDS = 12,
    MOST_ROUNDS = 32,
    ATTEMPTS_A_ROUND = 3 * LANES,
    COSTLY_SAMPLES = 4, /* for a choice, since one from an unlisted space may take milliseconds */
    WALK_STEPS = 4,
    TOURNAMENT = 16
};

static const float vacant = -1;

typedef struct model {
    domain *area;
    const ensemble *advised;
    surrogate view;
    size_t favourites_recruited, samples_left;
    bool started;

    gp_block blocks[POOL_BLOCKS], recruits;
    value_index *points; /* by slot, and then the recruits' */
    uint64_t keys[POOL_SLOTS];
    float worths[POOL_SLOTS];
    size_t best_slot;
} model;

static hone_status create_state(strategy_context *context) {
    arena *pool = &context->area->pool;
    model *self = arena_allocate(pool, 1, sizeof *self);
    value_index *points =
        arena_allocate(pool, (POOL_SLOTS + LANES) * context->area->width, sizeof *points);
    if (!self || !points) {
        return FAIL_MEMORY();
    }
    self->area = context->area;
    self->advised = context->advised;
    self->points = points;
    TRY(surrogate_create(context->advised, &self->view));
    TRY(gp_block_create(&self->view.process, pool, &self->recruits));
    for (size_t i = 0; i < POOL_BLOCKS; i++) {
        TRY(gp_block_create(&self->view.process, pool, &self->blocks[i]));
    }
    for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
        self->worths[slot] = vacant;
    }
    context->state = self;
    return HONE_OK;
}

static value_index *slot_point(const model *self, size_t slot) {
    return self->points + slot * self->area->width;
}

static void set_worth(model *self, size_t slot, float worth) {
    self->worths[slot] = worth;
    if (worth > self->worths[self->best_slot]) {
        self->best_slot = slot;
    }
}

static void reappraise_pool(model *self, const observations *past) {
    for (size_t block = 0; block < POOL_BLOCKS; block++) {
        float worths[LANES];
        surrogate_appraise(&self->view, &self->blocks[block], worths);
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t slot = block * LANES + lane;
            const bool held =
                self->worths[slot] >= 0 && !observations_has(past, slot_point(self, slot));
            self->worths[slot] = held ? worths[lane] : vacant;
        }
    }
    for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
        set_worth(self, slot, self->worths[slot]);
    }
}

static size_t pick_promising_slot(model *self) {
    random_state *random = &self->area->random;
    if (random_below(random, 2) == 0) {
        return self->best_slot;
    }
    size_t slot = random_below(random, POOL_SLOTS);
    for (size_t i = 0; i < TOURNAMENT; i++) {
        const size_t rival = random_below(random, POOL_SLOTS);
        slot = self->worths[rival] > self->worths[slot] ? rival : slot;
    }
    return slot;
}

/* Where sampling has to stop, a walk from any trial stands in for it. */
static bool propose_anywhere(model *self, const observations *past, value_index *point) {
    domain *area = self->area;
    if (self->samples_left > 0) {
        self->samples_left--;
        return domain_sample(area, point) && !observations_has(past, point);
    }
    if (past->points.count == 0) {
        return false;
    }
    const size_t trial = random_below(&area->random, past->points.count);
    domain_copy(area, point, point_set_at(&past->points, trial));
    for (size_t step = 1; step < WALK_STEPS; step++) {
        if (!domain_neighbour(area, past, point)) {
            return false;
        }
    }
    return domain_neighbour(area, past, point);
}

/* An untried point near a good result or a promising candidate, from the advice, or at random. */
static bool propose(model *self, const observations *past, value_index *point) {
    domain *area = self->area;
    const point_set *favourites = &self->advised->favourites;
    const size_t favourite_count = self->advised->source_model_count > 0 ? favourites->count : 0;
    if (self->favourites_recruited < favourite_count) {
        domain_copy(area, point, point_set_at(favourites, self->favourites_recruited++));
        return !observations_has(past, point);
    }
    const uint64_t tenth = random_below(&area->random, 10);
    if (tenth < 4 && past->leader_count > 0) {
        const size_t place = domain_favour_first(area, past->leader_count);
        domain_copy(area, point, observations_leader(past, place));
        return domain_neighbour(area, past, point);
    }
    if (tenth < 8 && self->worths[self->best_slot] >= 0) {
        const size_t slot = pick_promising_slot(self);
        domain_copy(area, point, slot_point(self, slot));
        return self->worths[slot] >= 0 && domain_neighbour(area, past, point);
    }
    if (tenth == 8 && favourite_count > 0) {
        const size_t number = random_below(&area->random, favourite_count);
        domain_copy(area, point, point_set_at(favourites, number));
        return !observations_has(past, point);
    }
    return propose_anywhere(self, past, point);
}

static void recruit(model *self, const observations *past) {
    uint64_t keys[LANES] = {0};
    size_t count = 0;
    for (size_t attempt = 0; attempt < ATTEMPTS_A_ROUND && count < LANES; attempt++) {
        value_index *point = slot_point(self, POOL_SLOTS + count);
        if (propose(self, past, point)) {
            keys[count] = point_hash(point, self->area->width);
            count += self->keys[keys[count] % POOL_SLOTS] != keys[count];
        }
    }
    if (count == 0) {
        return;
    }
    float worths[LANES];
    surrogate_describe(&self->view, slot_point(self, POOL_SLOTS), count, &self->recruits);
    surrogate_appraise(&self->view, &self->recruits, worths);
    for (size_t lane = 0; lane < count; lane++) {
        const size_t slot = keys[lane] % POOL_SLOTS;
        if (worths[lane] > self->worths[slot]) {
            gp_block_copy(&self->view.process, &self->blocks[slot / LANES], slot % LANES,
                          &self->recruits, lane);
            domain_copy(self->area, slot_point(self, slot), slot_point(self, POOL_SLOTS + lane));
            self->keys[slot] = keys[lane];
            set_worth(self, slot, worths[lane]);
        }
    }
}

/* A point has more neighbours in a wider space. */
static size_t count_rounds(const model *self) {
    const size_t rounds = 2 * self->area->varying_count;
    if (!self->started) {
        return FIRST_ROUNDS;
    }
    return rounds < LEAST_ROUNDS ? LEAST_ROUNDS : rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
}

static hone_status choose(strategy_context *context, value_index *point, bool *found) {
    const observations *past = context->past;
    if (past->points.count >= SURROGATE_REACH) {
        return genetic_strategy.choose(context, point, found);
    }
    TRY(context->state ? HONE_OK : create_state(context));
    model *self = context->state;
    if (self->advised->source_model_count == 0 && past->points.count < RANDOM_STARTS) {
        return domain_draw(self->area, past, point, found);
    }
    size_t unchanged = 0;
    const hone_status status = surrogate_update(&self->view, past, &unchanged);
    for (gp_block *block = self->blocks; block < self->blocks + POOL_BLOCKS; block++) {
        block->rows = unchanged < block->rows ? unchanged : block->rows;
    }
    TRY(status);
    reappraise_pool(self, past);
    self->samples_left = self->area->points ? SIZE_MAX : COSTLY_SAMPLES;
    for (size_t round = count_rounds(self); round > 0; round--) {
        recruit(self, past);
    }
    self->started = true;
    if (self->worths[self->best_slot] < 0) {
        return domain_draw(self->area, past, point, found);
    }
    domain_copy(self->area, point, slot_point(self, self->best_slot));
    *found = true;
    return HONE_OK;
}

const search_strategy bayesian_strategy = {
    .choose = choose, .uses_priors = true, .covers_all_values = true};
