#include "select/table_state.h"

size_t table_winner(const timing_table *table, size_t size) {
    size_t winner = NO_CANDIDATE;
    double least = INFINITY;
    for (size_t c = 0; c < table->candidate_count; c++) {
        if (!table->candidates[c].dropped && table->candidates[c].cells[size].seconds < least) {
            least = table->candidates[c].cells[size].seconds;
            winner = c;
        }
    }
    return winner;
}

void table_range(const timing_table *table, shape *low, shape *high) {
    *low = *high = table->sizes[0].size;
    for (size_t s = 1; s < table->size_count; s++) {
        for (size_t e = 0; e < low->rank; e++) {
            const int64_t length = table->sizes[s].size.extent[e];
            low->extent[e] = length < low->extent[e] ? length : low->extent[e];
            high->extent[e] = length > high->extent[e] ? length : high->extent[e];
        }
    }
}

void table_summarise(timing_table *table) {
    table->measured = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        table->sizes[s].best = INFINITY;
    }
    for (size_t c = 0; c < table->candidate_count; c++) {
        table_candidate *candidate = &table->candidates[c];
        candidate->measured = 0;
        for (size_t s = 0; s < table->size_count; s++) {
            if (table_learns_from(table, c, s)) {
                candidate->measured++;
                table->sizes[s].best = fmin(table->sizes[s].best, candidate->cells[s].seconds);
            }
        }
        table->measured += candidate->measured;
    }
}
