#include "search/prior_source_model.h"

#include <stdlib.h>

/* A source is used only if predictions of its own costs correlate with them this well. */
static const double least_correlation = 0.3;
static const float smoother_noise = 0.05F;

/* Not 0, so that a mean of logarithms can still rank configurations that all failed somewhere. */
static const float failure_speed = 1e-6F;

/* Ties go by point, so that the order in which records came makes no difference. */
static int compare_records(const void *a, const void *b, void *context) {
    const prior_source *source = context;
    const uint32_t i = *(const uint32_t *)a;
    const uint32_t j = *(const uint32_t *)b;
    const double x = source->records[i].cost;
    const double y = source->records[j].cost;
    return x != y ? (x > y) - (x < y)
                  : memcmp(point_set_at(&source->points, i), point_set_at(&source->points, j),
                           source->points.width * sizeof(value_index));
}

static void rank_records(source_model *self) {
    const prior_record *records = self->source->records;
    for (size_t i = 0; i < self->count; i++) {
        self->ranking[i] = (uint32_t)i;
    }
    qsort_r(self->ranking, self->count, sizeof *self->ranking, compare_records,
            (void *)self->source);
    size_t cheaper = 0;
    for (size_t rank = 0; rank < self->count; rank++) {
        const double cost = records[self->ranking[rank]].cost;
        self->successes += cost < INFINITY;
        cheaper = cost > records[self->ranking[cheaper]].cost ? rank : cheaper;
        self->quantiles[self->ranking[rank]] =
            cost == INFINITY ? 1 : sqrtf((float)cheaper / (float)self->count);
    }
}

static hone_status start_smoother(source_model *self, const feature_set *features, size_t count,
                                  arena *pool) {
    TRY(gp_create(&self->smoother, features->count, 0, count, pool));
    self->coefficients = arena_allocate(pool, count, sizeof *self->coefficients);
    REQUIRE_MEMORY(self->coefficients);
    for (size_t i = 0; i < features->count; i++) {
        const bool seen = !self->source || self->source->has[features->items[i].parameter];
        self->smoother.weights[i] = seen ? features->items[i].weight : 0;
    }
    self->smoother.weights[features->count + GP_NOISE] = smoother_noise;
    return HONE_OK;
}

/* Whether each target could have been predicted from those before it. A small sample gets the
 * benefit of the doubt. */
static bool is_predictive(const gp *smoother, const float *targets) {
    const double count = (double)smoother->count;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < smoother->count; i++) {
        const double predicted = gp_predict_from_earlier(smoother, i);
        x += predicted;
        y += targets[i];
        xx += predicted * predicted;
        xy += predicted * targets[i];
        yy += (double)targets[i] * targets[i];
    }
    const double spread = (xx - x * x / count) * (yy - y * y / count);
    return spread <= 1e-9 ||
           (xy - x * y / count) / sqrt(spread) + 2 / sqrt(count) > least_correlation;
}

hone_status source_model_create(const prior_source *source, const feature_set *features,
                                size_t sample, arena *pool, source_model *made) {
    const size_t count = source->points.count;
    sample = sample < count ? sample : count;
    *made = (source_model){.source = source,
                           .count = count,
                           .ranking = arena_allocate(pool, count, sizeof *made->ranking),
                           .quantiles = arena_allocate(pool, count, sizeof *made->quantiles)};
    REQUIRE_MEMORY(made->ranking && made->quantiles);
    TRY(start_smoother(made, features, sample, pool));
    rank_records(made);

    /* Evenly spaced on the square-root scale, so densest among the best, and then shuffled. */
    float *targets = made->coefficients;
    random_state random = {0};
    for (size_t i = 0; i < sample; i++) {
        const size_t rank = i + (count - sample) * i * i / (sample * sample);
        const size_t slot = random_below(&random, i + 1);
        memmove(gp_input(&made->smoother, i), gp_input(&made->smoother, slot),
                features->count * sizeof(float));
        targets[i] = targets[slot];
        features_describe(features, point_set_at(&source->points, made->ranking[rank]),
                          gp_input(&made->smoother, slot));
        targets[slot] = made->quantiles[made->ranking[rank]] - SOURCE_MODEL_UNKNOWN;
    }
    gp_grow(&made->smoother, sample);
    gp_observe(&made->smoother, targets, sample);
    made->predictive = is_predictive(&made->smoother, targets);
    gp_coefficients(&made->smoother, made->coefficients);
    return HONE_OK;
}

hone_status source_model_of_winners(const value_index *winners, size_t count, size_t width,
                                    const feature_set *features, arena *pool, source_model *made) {
    *made = (source_model){.predictive = true};
    TRY(start_smoother(made, features, count, pool));
    for (size_t i = 0; i < count; i++) {
        features_describe(features, winners + i * width, gp_input(&made->smoother, i));
        made->coefficients[i] = -SOURCE_MODEL_UNKNOWN / (float)count;
    }
    gp_grow(&made->smoother, count);
    return HONE_OK;
}

void source_model_predict(source_model *self, const search_domain *domain,
                          const feature_set *features, const value_index *points, size_t count,
                          float quantiles[LANES]) {
    bool complete = true;
    for (size_t lane = 0; lane < count; lane++) {
        const value_index *point = points + lane * domain->width;
        const size_t record =
            self->source ? priors_find(self->source, domain, point) : POINT_ABSENT;
        quantiles[lane] = record == POINT_ABSENT ? NAN : self->quantiles[record];
        if (record == POINT_ABSENT) {
            float input[FEATURES_MOST];
            features_describe(features, point, input);
            gp_block_set(&self->smoother, &self->smoother.scratch, lane, input);
            complete = false;
        }
    }
    if (complete) {
        return;
    }
    float sums[LANES];
    gp_combine(&self->smoother, &self->smoother.scratch, self->coefficients, sums);
    for (size_t lane = 0; lane < count; lane++) {
        if (isnan(quantiles[lane])) {
            /* A guess never outranks the best record, nor counts as a failure. */
            quantiles[lane] = fminf(fmaxf(SOURCE_MODEL_UNKNOWN + sums[lane], 0.01F), 0.99F);
        }
    }
}

float source_model_speed(const source_model *self, float quantile) {
    if (!self->source) {
        return 1 - quantile / 2;
    }
    if (quantile >= 1 || self->successes == 0) {
        return failure_speed;
    }
    const prior_record *records = self->source->records;
    size_t rank = (size_t)lround((double)quantile * quantile * (double)self->count);
    rank = rank < self->successes ? rank : self->successes - 1;
    const double best = records[self->ranking[0]].cost;
    return best > 0 ? fmaxf((float)(best / records[self->ranking[rank]].cost), failure_speed)
                    : 1 - quantile;
}
