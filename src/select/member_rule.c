#include "select/member_rule.h"

static const double guard_ratio = 3;
static const uint8_t guarded[MODEL_GUARD_STEPS] = {FACTOR_VOLUME, FACTOR_GROUPS, FACTOR_SERIAL};

time_model member_rule(const timing_table *table, size_t candidate) {
    time_model model = table->candidates[candidate].model;
    double measured[MODEL_GUARD_STEPS] = {0};
    double largest[MODEL_GUARD_STEPS] = {0};
    for (size_t s = 0; s < table->size_count; s++) {
        model_factors factors = table->sizes[s].factors;
        factors_set_tiling(&factors, &model.tiles);
        bool has_run = false;
        for (size_t c = table->candidates[candidate].family; c != NO_CANDIDATE;
             c = table->candidates[c].next_in_family) {
            has_run = has_run || table_learns_from(table, c, s);
        }
        for (size_t i = 0; isfinite(table->sizes[s].best) && i < MODEL_GUARD_STEPS; i++) {
            largest[i] = fmax(largest[i], factors.value[guarded[i]]);
            measured[i] = has_run ? fmax(measured[i], factors.value[guarded[i]]) : measured[i];
        }
    }
    for (size_t i = 0; i < MODEL_GUARD_STEPS; i++) {
        const double threshold = exp2(ceil(log2(measured[i])));
        if (2 * threshold < largest[i]) {
            model.steps[model.step_count++] = (model_step){threshold, guard_ratio, guarded[i]};
        }
    }
    return model;
}
