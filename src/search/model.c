#include "search/model.h"

enum {
    POOL_BLOCKS = 32,
    POOL_SLOTS = POOL_BLOCKS * LANES,
    INPUT_MOST = FEATURES_MOST + 2 * ADVICE_MOST_WITNESSES + 2
};

struct model {
    domain *area;
    advice *advised;
    gp process;
    float expected[INPUT_MOST + 1];
    float targets[MODEL_REACH];
    float hunches[MODEL_REACH];
    size_t described, next_fit, favourites_used;
    float scale, best_target, trust, centre, boldness;

    gp_block blocks[POOL_BLOCKS], fresh;
    value_index *points; /* POOL_SLOTS, then LANES fresh ones */
    uint64_t keys[POOL_SLOTS];
    float scores[POOL_SLOTS]; /* INFINITY for an empty slot */
    float pool_hunches[POOL_SLOTS];
    size_t best_slot;
};

static hone_status prepare(model *self) {
    const features *traits = &self->advised->traits;
    const size_t witnesses = self->advised->witness_count;
    TRY(gp_create(&self->process, traits->count + witnesses, witnesses + 2, MODEL_REACH));
    float *expected = self->expected;
    for (size_t i = 0; i < traits->count; i++) {
        *expected++ = traits->items[i].weight * (witnesses ? 1 : 1);
    }
    for (size_t i = 0; i < witnesses; i++) {
        *expected++ = 1 / (float)witnesses;
    }
    for (size_t i = 0; i < witnesses; i++) {
        *expected++ = 4 / (float)witnesses;
    }
    *expected++ = 4;
    *expected++ = 1;
    *expected = 0.01F;
    memcpy(self->process.weights, self->expected, (self->process.features + 1) * sizeof(float));
    for (size_t i = 0; i < POOL_BLOCKS; i++) {
        TRY(gp_block_create(&self->process, &self->blocks[i]));
    }
    for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
        self->scores[slot] = INFINITY;
    }
    TRY(gp_block_create(&self->process, &self->fresh));
    self->points = calloc((POOL_SLOTS + LANES) * self->area->width, sizeof *self->points);
    return self->points ? HONE_OK : FAIL_MEMORY();
}

hone_status model_create(domain *area, advice *advised, model **made) {
    *made = calloc(1, sizeof **made);
    if (!*made) {
        return FAIL_MEMORY();
    }
    (*made)->area = area;
    (*made)->advised = advised;
    const hone_status status = prepare(*made);
    if (status != HONE_OK) {
        model_free(*made);
        *made = NULL;
    }
    return status;
}

void model_free(model *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < POOL_BLOCKS; i++) {
        gp_block_free(&self->blocks[i]);
    }
    gp_block_free(&self->fresh);
    gp_free(&self->process);
    free(self->points);
    free(self);
}

static void describe(model *self, const value_index *points, size_t count, float *inputs,
                     float *hunches) {
    advice *advised = self->advised;
    const size_t stride = self->process.features;
    const size_t witnesses = advised->witness_count;
    for (size_t lane = 0; lane < count; lane++) {
        features_describe(&advised->traits, points + lane * self->area->width,
                          inputs + lane * stride);
        inputs[lane * stride + stride - 1] = 1;
        hunches[lane] = 0;
    }
    for (size_t i = 0; i < witnesses; i++) {
        float standings[LANES];
        witness_judge(&advised->witnesses[i], self->area, &advised->traits, points, count,
                      standings);
        for (size_t lane = 0; lane < count; lane++) {
            float *input = inputs + lane * stride + advised->traits.count;
            const float level = 1 == 1 ? standings[lane] : powf(standings[lane], 1);
            input[i] = level;
            input[witnesses + i] = level - 0.2F;
            hunches[lane] += (level - 0.2F) / (float)witnesses;
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        inputs[lane * stride + stride - 2] = hunches[lane];
        hunches[lane] *= 3;
    }
}

static void set_targets(model *self, const history *past) {
    const size_t count = past->points.count;
    float sum = 0;
    float squares = 0;
    float costs[MODEL_REACH];
    for (size_t i = 0; i < count; i++) costs[i] = (float)past->costs[i];
    const float best = past->leader_count ? costs[past->leaders[0]] : 1;
    for (size_t i = 0; i < count; i++) {
        int halves = 0;
        for (size_t j = 0; j < count; j++) {
            halves += (costs[j] < costs[i]) + (costs[j] <= costs[i]);
        }
        float t = powf(((float)halves / 2 + -0.5F) / (float)past->told_count, 0.5F);
        t += 0 * (1 - best / costs[i]);
        self->targets[i] = isnan(costs[i]) ? NAN : t;
        if (!isnan(costs[i])) {
            sum += t;
            squares += t * t;
        }
    }
    const float told = fmaxf((float)past->told_count, 1);
    const float mean = sum / told;
    const float deviation = sqrtf(fmaxf(squares / told - mean * mean, 0) + 1e-4F);
    self->best_target = 0;
    for (size_t i = 0; i < count; i++) {
        self->targets[i] = (self->targets[i] - mean) / deviation;
        self->best_target = fminf(self->best_target, self->targets[i]);
        self->targets[i] -= self->hunches[i];
    }
}

static hone_status learn(model *self, const history *past) {
    const size_t count = past->points.count;
    while (self->described < count) {
        const size_t first = self->described;
        const size_t batch = count - first < LANES ? count - first : LANES;
        describe(self, point_set_at(&past->points, first), batch, gp_input(&self->process, first),
                 self->hunches + first);
        self->described += batch;
    }
    set_targets(self, past);
    if (past->told_count >= self->next_fit && past->told_count >= 8 && count <= 256) {
        size_t settled = 0;
        while (settled < count && !isnan(self->targets[settled])) settled++;
        TRY(gp_fit(&self->process, self->targets, settled, self->expected, (size_t)3));
        self->next_fit = past->told_count + 1 + (size_t)((float)past->told_count * 0.1F);
        for (size_t i = 0; i < POOL_BLOCKS; i++) {
            self->blocks[i].rows = 0;
        }
    }
    gp_grow(&self->process, count);
    self->scale = gp_observe(&self->process, self->targets);
    self->boldness = 1 * expf(0 * (float)(2 * random_unit(&self->area->random) - 1));
    return HONE_OK;
}

static void score_block(model *self, gp_block *block, const float *hunches, float scores[LANES]) {
    gp_predict(&self->process, block, scores);
    for (size_t lane = 0; lane < LANES; lane++) {
        const float deviation = self->scale * sqrtf(fmaxf((*block->variance)[lane], 1e-6F));
        const float mean = scores[lane] + hunches[lane];
        if (1 != 0) {
            const float z = (self->best_target + -0.1F - mean) / deviation;
            /* softplus approximation */
            scores[lane] = z < -5 ? 100 - z : -deviation * (z * 0.5F * erfcf(-z * 0.70710678F) + 0.39894228F * expf(-0.5F * z * z));
        } else
        scores[lane] = mean - self->boldness * deviation;
    }
}

static value_index *slot_point(const model *self, size_t slot) {
    return self->points + slot * self->area->width;
}

static void rescore_pool(model *self, const history *past) {
    for (size_t block = 0; block < POOL_BLOCKS; block++) {
        float scores[LANES];
        score_block(self, &self->blocks[block], self->pool_hunches + block * LANES, scores);
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t slot = block * LANES + lane;
            if (self->scores[slot] < INFINITY) self->scores[slot] = scores[lane];
        }
    }
    for (;;) {
        for (size_t slot = 0; slot < POOL_SLOTS; slot++) {
            if (self->scores[slot] < self->scores[self->best_slot]) self->best_slot = slot;
        }
        if (self->scores[self->best_slot] == INFINITY || !history_has(past, slot_point(self, self->best_slot))) break;
        self->scores[self->best_slot] = INFINITY;
    }
}

static bool propose(model *self, const history *past, value_index *point) {
    domain *area = self->area;
    const point_set *favourites = &self->advised->favourites;
    if (self->advised->witness_count > 0 && self->favourites_used < favourites->count) {
        domain_copy(area, point, point_set_at(favourites, self->favourites_used++));
        return !history_has(past, point);
    }
    const double way = random_unit(&area->random);
    if (way < 0.4F && past->leader_count > 0) {
        domain_copy(area, point, history_leader(past, domain_favour_first(area, past->leader_count)));
        return domain_neighbour(area, past, point);
    }
    if (way < 0.4F + 0.4F && self->scores[self->best_slot] < INFINITY) {
        size_t slot = self->best_slot;
        if (random_below(&area->random, 2) == 0) {
            slot = random_below(&area->random, POOL_SLOTS);
            for (size_t i = 0; i < 16; i++) {
                const size_t rival = random_below(&area->random, POOL_SLOTS);
                slot = self->scores[rival] < self->scores[slot] ? rival : slot;
            }
        }
        domain_copy(area, point, slot_point(self, slot));
        return self->scores[slot] < INFINITY && domain_neighbour(area, past, point);
    }
    if (self->advised->witness_count > 0 && favourites->count > 0 && random_below(&area->random, 2) == 0) {
        domain_copy(area, point, point_set_at(favourites, random_below(&area->random, favourites->count)));
        return !history_has(past, point);
    }
    return domain_sample(area, point) && !history_has(past, point);
}

static void recruit(model *self, const history *past) {
    uint64_t keys[LANES];
    size_t count = 0;
    for (size_t attempt = 0; attempt < 3 * LANES && count < LANES; attempt++) {
        value_index *point = slot_point(self, POOL_SLOTS + count);
        if (propose(self, past, point)) {
            keys[count] = point_hash(point, self->area->width);
            count += self->keys[keys[count] % POOL_SLOTS] != keys[count];
        }
    }
    float inputs[LANES * INPUT_MOST];
    float hunches[LANES] = {0};
    float scores[LANES];
    describe(self, slot_point(self, POOL_SLOTS), count, inputs, hunches);
    for (size_t lane = 0; lane < count; lane++) {
        gp_block_set(&self->process, &self->fresh, lane, inputs + lane * self->process.features);
    }
    self->fresh.rows = 0;
    score_block(self, &self->fresh, hunches, scores);
    for (size_t lane = 0; lane < count; lane++) {
        const size_t slot = keys[lane] % POOL_SLOTS;
        if (scores[lane] < self->scores[slot]) {
            gp_block_copy(&self->process, &self->blocks[slot / LANES], slot % LANES, &self->fresh, lane);
            domain_copy(self->area, slot_point(self, slot), slot_point(self, POOL_SLOTS + lane));
            self->keys[slot] = keys[lane];
            self->scores[slot] = scores[lane];
            self->pool_hunches[slot] = hunches[lane];
            if (scores[lane] < self->scores[self->best_slot]) self->best_slot = slot;
        }
    }
}

hone_status model_choose(model *self, const history *past, value_index *point, bool *found) {
    if (self->advised->witness_count == 0 && past->points.count < 4) {
        return domain_draw(self->area, past, point, found);
    }
    const bool first = self->described == 0;
    TRY(learn(self, past));
    rescore_pool(self, past);
    for (size_t round = 0; round < (first ? 48 : 6); round++) {
        recruit(self, past);
    }
    *found = self->scores[self->best_slot] < INFINITY;
    if (!*found) {
        return domain_draw(self->area, past, point, found);
    }
    domain_copy(self->area, point, slot_point(self, self->best_slot));
    return HONE_OK;
}
