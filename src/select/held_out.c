#include "select/held_out.h"

/* A rival is measured if it may be the best within so many deviations, and this much more. */
static const double rival_deviations = 2;
static const double rival_margin = 0.1;

static double seconds_of(const timing_table *table, size_t candidate, size_t size) {
    return candidate == NO_CANDIDATE ? NAN : table->candidates[candidate].cells[size].seconds;
}

static size_t rule_choice(const timing_table *table, size_t size) {
    model_factors factors = table->sizes[size].factors;
    size_t choice = NO_CANDIDATE;
    double least = INFINITY;
    for (size_t i = 0; i < table->member_count; i++) {
        const size_t c = table->members[i];
        const double seconds = time_model_predict(&table->rules[i], &factors);
        if (seconds < least && !isinf(seconds_of(table, c, size))) {
            least = seconds;
            choice = c;
        }
    }
    return choice;
}

static size_t nearest_choice(const timing_table *table, size_t size) {
    size_t choice = NO_CANDIDATE;
    double least = INFINITY;
    for (size_t s = 0; s < table->size_count; s++) {
        const double distance = table_distance(table, &table->sizes[size], &table->sizes[s]);
        if (!table->sizes[s].held_out && distance < least) {
            const size_t winner = table_winner(table, s);
            if (winner != NO_CANDIDATE && !isinf(seconds_of(table, winner, size))) {
                least = distance;
                choice = winner;
            }
        }
    }
    return choice;
}

/* The log time under which a candidate is a rival. */
static double rival_bound(const timing_table *table, size_t size, size_t choice) {
    if (choice == NO_CANDIDATE) {
        return INFINITY;
    }
    model_factors factors = table->sizes[size].factors;
    return log(time_model_predict(&table->candidates[choice].model, &factors)) + rival_margin;
}

size_t held_out_suggest(const timing_table *table, timing_request *requests, size_t most) {
    size_t count = 0;
    for (size_t s = 0; table->member_count && s < table->size_count; s++) {
        if (!table->sizes[s].held_out) {
            continue;
        }
        const size_t rule = rule_choice(table, s);
        const size_t nearest = nearest_choice(table, s);
        const double bound = rival_bound(table, s, rule);
        for (size_t c = 0; c < table->candidate_count && count < most; c++) {
            const table_cell *cell = &table->candidates[c].cells[s];
            const bool is_rival = cell->expected - rival_deviations * cell_deviation(cell) < bound;
            if (isnan(cell->seconds) && table->candidates[c].measured &&
                (c == rule || c == nearest || is_rival)) {
                requests[count++] = (timing_request){c, s, exp(cell->expected)};
            }
        }
    }
    return count;
}

static double to_four_places(double loss) {
    return round(loss * 1e4) / 1e4;
}

held_out_loss held_out_judge(const timing_table *table) {
    held_out_loss loss = {0};
    double weights = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        if (!table->sizes[s].held_out) {
            continue;
        }
        const double best = seconds_of(table, table_winner(table, s), s);
        const double rule = seconds_of(table, rule_choice(table, s), s) / best - 1;
        const double nearest = seconds_of(table, nearest_choice(table, s), s) / best - 1;
        if (isfinite(rule) && isfinite(nearest)) {
            const double weight = table->sizes[s].weight;
            loss.sizes++;
            weights += weight;
            loss.mean += weight * rule;
            loss.nearest_mean += weight * nearest;
            loss.worst = fmax(loss.worst, to_four_places(rule));
            loss.nearest_worst = fmax(loss.nearest_worst, to_four_places(nearest));
        }
    }
    if (loss.sizes) {
        loss.mean = to_four_places(loss.mean / weights);
        loss.nearest_mean = to_four_places(loss.nearest_mean / weights);
    }
    return loss;
}
