#include "select/table_state.h"

size_t table_winner(const timing_table *table, size_t size) {
    size_t winner = SIZE_MAX;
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
