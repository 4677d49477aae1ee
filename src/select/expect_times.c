/* To the modelled time come the size's offset, and the model's error at measured sizes nearby. */
#include "select/expect_times.h"

#include <stdlib.h>

typedef struct known_error {
    const table_size *size;
    double error;
} known_error;

/* Of a family, those that are modelled alike at a size have one launch there. */
static const table_cell *measured_alike(const timing_table *table, size_t c, size_t s) {
    const table_cell *own = &table->candidates[c].cells[s];
    if (!isnan(own->seconds) || table->measured == 0) {
        return table_learns_from(table, c, s) ? own : NULL;
    }
    for (size_t other = table->candidates[c].family; other != NO_CANDIDATE;
         other = table->candidates[other].next_in_family) {
        const table_cell *cell = &table->candidates[other].cells[s];
        if (cell->modelled == own->modelled && table_learns_from(table, other, s)) {
            return cell;
        }
    }
    return NULL;
}

static void smooth_errors(timing_table *table, size_t c, known_error *known) {
    table_cell *cells = table->candidates[c].cells;
    size_t count = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        const table_cell *alike = measured_alike(table, c, s);
        if (alike) {
            known[count++] = (known_error){&table->sizes[s], log(alike->seconds) - alike->modelled -
                                                                 table->sizes[s].offset};
        }
    }
    for (size_t s = 0; s < table->size_count; s++) {
        double sum = 0;
        double weights = 0.5;
        double nearest = INFINITY;
        for (size_t i = 0; isnan(cells[s].seconds) && i < count; i++) {
            const double distance = table_distance(table, &table->sizes[s], known[i].size);
            const double weight = 1 / (1 + distance * distance);
            sum += weight * known[i].error;
            weights += weight;
            nearest = distance < nearest ? distance : nearest;
        }
        cells[s].correction = sum / weights;
        cells[s].distance = nearest;
    }
}

/* Before anything is measured, a time is guessed from the product of the extents. */
static double expect_time(const timing_table *table, size_t c, size_t s) {
    table_cell *cell = &table->candidates[c].cells[s];
    const table_cell *alike = isnan(cell->seconds) ? measured_alike(table, c, s) : cell;
    cell->is_known = alike != NULL;
    return alike                  ? log(alike->seconds)
           : table->measured == 0 ? log(1e-5 + 1e-12 * table->sizes[s].factors.value[FACTOR_VOLUME])
                                  : cell->modelled + table->sizes[s].offset + cell->correction;
}

hone_status expect_times(timing_table *table) {
    known_error *known = calloc(table->size_count + 1, sizeof *known);
    REQUIRE_MEMORY(known);
    for (size_t c = 0; c < table->candidate_count; c++) {
        table_candidate *candidate = &table->candidates[c];
        if (candidate->has_changed || table->measured == 0) {
            smooth_errors(table, c, known);
            candidate->has_changed = false;
        }
        for (size_t s = 0; s < table->size_count; s++) {
            candidate->cells[s].expected = expect_time(table, c, s);
        }
    }
    free(known);
    return HONE_OK;
}
