/* The process models ranks, since times span orders of magnitude and only the best matter.
 *
 * Its distances are the point's own features and the quantile that each source predicts. Its trends
 * are each quantile again, the guess (their mean, plus some of features_penalty) and a constant. */
#include "search/surrogate.h"

#include <stdlib.h>

enum {
    FIT_FROM = 8, /* results */
    FIT_UP_TO = 256,
    FIT_STEPS = 3
};

/* Below 1, it spreads the best ranks apart. */
static const float rank_power = 0.6F;

/* In standard deviations of the targets. Asking for a gain this large favours exploration. */
static const float least_gain = 0.1F;

/* Quantiles are centred on one that is typical of the points that get tried. */
static const float usual_quantile = 0.2F;

/* The weight of features_penalty in the guess. */
static const float penalty_share = 0.15F;

/* The prior mean of a target is the guess times this. */
static const float guess_slope = 2.5F;

/* The weights that the fit starts from, and is drawn back to. */
static const struct {
    float warm_factor; /* with priors: what they leave unexplained varies more quickly */
    float quantile_distance, quantile_trend; /* divided among the sources */
    float guess_trend, constant;
    float noise;
    float failure_noise; /* failures may fill a region or strike at random */
} usual = {.warm_factor = 3,
           .quantile_distance = 0.5F,
           .quantile_trend = 10,
           .guess_trend = 0.5F,
           .constant = 1,
           .noise = 0.005F,
           .failure_noise = 0.2F};

static void expect_weights(const prior_ensemble *ensemble, float *weight) {
    const size_t models = ensemble->model_count;
    for (size_t i = 0; i < ensemble->features.count; i++) {
        *weight++ = ensemble->features.items[i].weight * (models > 0 ? usual.warm_factor : 1);
    }
    for (size_t i = 0; i < models; i++) {
        weight[i] = usual.quantile_distance / (float)models;
        weight[models + i] = usual.quantile_trend / (float)models;
    }
    weight += 2 * models;
    *weight++ = usual.guess_trend;
    *weight++ = usual.constant;
    weight[GP_NOISE] = usual.noise;
    weight[GP_HIGH_NOISE] = usual.failure_noise;
}

hone_status surrogate_create(prior_ensemble *ensemble, surrogate *self) {
    const size_t models = ensemble->model_count;
    arena *pool = &ensemble->domain->pool;
    *self = (surrogate){.ensemble = ensemble};
    TRY(gp_create(&self->process, ensemble->features.count + models, models + 2,
                  SURROGATE_MOST_TRIALS, pool));
    const size_t weights = self->process.features + GP_NOISES;
    self->expected_weights = arena_allocate(pool, weights, sizeof(float));
    self->inputs = arena_allocate(pool, LANES * self->process.features, sizeof(float));
    REQUIRE_MEMORY(self->expected_weights && self->inputs);
    expect_weights(ensemble, self->expected_weights);
    memcpy(self->process.weights, self->expected_weights, weights * sizeof(float));
    return HONE_OK;
}

static size_t guess_feature(const surrogate *self) {
    return self->process.features - 2;
}

static void write_inputs(const surrogate *self, const value_index *points, size_t count,
                         float *inputs) {
    prior_ensemble *ensemble = self->ensemble;
    const size_t stride = self->process.features;
    const size_t models = ensemble->model_count;
    for (size_t lane = 0; lane < count; lane++) {
        float *input = inputs + lane * stride;
        features_describe(&ensemble->features, points + lane * ensemble->domain->width, input);
        input[guess_feature(self)] = penalty_share * features_penalty(&ensemble->features, input);
        input[stride - 1] = 1;
    }
    for (size_t i = 0; i < models; i++) {
        float quantiles[LANES];
        source_model_predict(&ensemble->models[i], ensemble->domain, &ensemble->features, points,
                             count, quantiles);
        for (size_t lane = 0; lane < count; lane++) {
            float *input = inputs + lane * stride;
            const float level = quantiles[lane] - usual_quantile;
            input[ensemble->features.count + i] = level;
            input[ensemble->features.count + models + i] = level;
            input[guess_feature(self)] += level / (float)models;
        }
    }
}

void surrogate_describe(surrogate *self, const value_index *points, size_t count, gp_block *block) {
    write_inputs(self, points, count, self->inputs);
    for (size_t lane = 0; lane < count; lane++) {
        gp_block_set(&self->process, block, lane, self->inputs + lane * self->process.features);
    }
}

static float prior_mean(const surrogate *self, size_t point) {
    return guess_slope * gp_input(&self->process, point)[guess_feature(self)];
}

static void place_trial(surrogate *self, const observations *past, size_t point, uint32_t trial) {
    gp *process = &self->process;
    const bool failed = past->costs[trial] == INFINITY;
    if (point < process->count && self->trials[point] == trial && process->noisy[point] == failed) {
        return;
    }
    process->count = point < process->count ? point : process->count;
    process->noisy[point] = failed;
    self->trials[point] = trial;
    write_inputs(self, point_set_at(&past->points, trial), 1, gp_input(process, point));
}

static void place_trials(surrogate *self, const observations *past) {
    size_t point = 0;
    for (; point < past->told_count; point++) {
        place_trial(self, past, point, past->told[point]);
    }
    for (uint32_t trial = 0; trial < past->points.count; trial++) {
        if (isnan(past->costs[trial])) {
            place_trial(self, past, point++, trial);
        }
    }
}

static int compare_costs(const void *a, const void *b, void *observations_of) {
    const observations *past = observations_of;
    const double x = past->costs[past->told[*(const uint32_t *)a]];
    const double y = past->costs[past->told[*(const uint32_t *)b]];
    return (x > y) - (x < y);
}

/* From 0 for the best to 1 for a failure. Equal costs share their mean rank. */
static void rank_results(const observations *past, const bool *failed, float *levels) {
    const size_t count = past->told_count;
    uint32_t order[SURROGATE_MOST_TRIALS];
    size_t successes = 0;
    for (uint32_t point = 0; point < count; point++) {
        levels[point] = 1;
        order[successes] = point;
        successes += !failed[point];
    }
    qsort_r(order, successes, sizeof *order, compare_costs, (void *)past);
    for (size_t first = 0, end = 0; first < successes; first = end) {
        while (end < successes && compare_costs(&order[first], &order[end], (void *)past) == 0) {
            end++;
        }
        const float level = powf((float)(first + end - 1) / 2 / (float)successes, rank_power);
        for (size_t i = first; i < end; i++) {
            levels[order[i]] = level;
        }
    }
}

/* Standardises the ranks and subtracts the prior mean. Returns the best standardised rank. */
static float set_targets(surrogate *self, const observations *past) {
    const size_t count = past->told_count;
    float *targets = self->targets;
    rank_results(past, self->process.noisy, targets);
    float mean = 0;
    float variance = 1e-4F;
    for (size_t point = 0; point < count; point++) {
        mean += targets[point] / (float)count;
    }
    for (size_t point = 0; point < count; point++) {
        variance += (targets[point] - mean) * (targets[point] - mean) / (float)count;
    }
    float best = 0;
    for (size_t point = 0; point < count; point++) {
        const float standard = (targets[point] - mean) / sqrtf(variance);
        best = fminf(best, standard);
        targets[point] = standard - prior_mean(self, point);
    }
    return best;
}

/* Refits whenever the results have grown by a tenth. It takes fewer steps once they are costly, and
 * more after many results have come at once. */
static hone_status refit(surrogate *self, size_t told) {
    const size_t count = told < FIT_UP_TO ? told : FIT_UP_TO;
    if (count < FIT_FROM || count <= self->fitted + self->fitted / 10) {
        return HONE_OK;
    }
    const size_t steps = count > 2 * (self->fitted + FIT_FROM) ? 4 * FIT_STEPS
                         : count <= FIT_UP_TO / 2              ? FIT_STEPS
                                                               : 1;
    self->fitted = count;
    return gp_fit(&self->process, self->targets, count, self->expected_weights, steps);
}

hone_status surrogate_update(surrogate *self, const observations *past, size_t *unchanged) {
    place_trials(self, past);
    float best = set_targets(self, past);
    const hone_status status = refit(self, past->told_count);
    *unchanged = self->process.count;
    gp_grow(&self->process, past->points.count);
    self->scale = gp_observe(&self->process, self->targets, past->told_count);

    /* A trial in flight is taken to turn out as predicted, so that the next ones go elsewhere. */
    for (size_t point = past->told_count; point < past->points.count; point++) {
        best =
            fminf(best, prior_mean(self, point) + gp_predict_from_earlier(&self->process, point));
    }
    self->target_to_beat = best - least_gain;
    return status;
}

void surrogate_score(const surrogate *self, gp_block *block, float scores[LANES]) {
    gp_prediction prediction;
    gp_predict(&self->process, block, &prediction);
    for (size_t lane = 0; lane < LANES; lane++) {
        const float mean =
            prediction.means[lane] + guess_slope * block->inputs[guess_feature(self)][lane];
        const float deviation = self->scale * sqrtf(fmaxf(prediction.variances[lane], 1e-6F));
        const float z = (self->target_to_beat - mean) / deviation;
        const float density = expf(-z * z / 2) * (float)(M_2_SQRTPI * M_SQRT1_2 / 2);

        /* Far out, the exact form would cancel to nothing but rounding. */
        const float gain =
            z < -4 ? density / (z * z + 2.6F) : density + z * erfcf(-z * (float)M_SQRT1_2) / 2;
        scores[lane] = fmaxf(deviation * gain, 0);
    }
}
