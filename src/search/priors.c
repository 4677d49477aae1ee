#include "search/priors.h"

#include "base/array.h"
#include "base/number.h"

#include <stdlib.h>

static value_index middle_value(const axis *line) {
    return line->at[(line->count - 1) / 2];
}

static value_index nearest_value(const axis *line, const char *spelling) {
    double number = 0;
    if (!line->numbers || !number_parse_real(spelling, &number)) {
        return middle_value(line);
    }
    size_t low = 0;
    size_t high = line->count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(line->numbers[line->at[middle]] <= number ? &low : &high) = middle;
    }
    const double below = number - line->numbers[line->at[low]];
    const double above = line->numbers[line->at[high]] - number;
    return line->at[below <= above ? low : high];
}

static hone_status find_source(priors *known, size_t width, const char *name,
                               prior_source **source) {
    size_t index = 0;
    TRY(ARRAY_RESERVE(known->sources, known->capacity, known->count + 1));
    TRY(string_set_add(&known->names, name, &index));
    if (index == known->count) {
        known->sources[known->count++] = (prior_source){.points.width = width};
    }
    *source = &known->sources[index];
    return HONE_OK;
}

hone_status priors_add(priors *known, const domain *area, const char *name,
                       const hone_config *config, double cost) {
    prior_source *source = NULL;
    TRY(find_source(known, area->width, name, &source));
    prior_record record = {.cost = isfinite(cost) ? cost : INFINITY, .whole = true};
    value_index point[SPACE_MAX_PARAMETERS];
    bool relevant = false;
    for (size_t i = 0; i < area->width; i++) {
        const space_parameter *parameter = space_parameter_at(area->space, i);
        const char *spelling = hone_config_value(config, parameter->name);
        const int index = spelling ? space_value_index(parameter, spelling) : -1;
        point[i] = index >= 0 ? (value_index)index
                   : spelling ? nearest_value(&area->axes[i], spelling)
                              : middle_value(&area->axes[i]);
        record.whole = record.whole && index >= 0;
        source->has[i] = source->has[i] || spelling;
        relevant = relevant || (spelling && parameter->count > 1);
    }
    /* The failure of a configuration that is not here says little about its neighbour. */
    if (!relevant || (!record.whole && record.cost == INFINITY)) {
        return HONE_OK;
    }
    const size_t count = source->points.count;
    size_t number = 0;
    TRY(ARRAY_RESERVE(source->records, source->capacity, count + 1));
    TRY(point_set_add(&source->points, point, &number));
    prior_record *kept = &source->records[number];
    if (number == count ||
        (record.whole != kept->whole ? record.whole : record.cost < kept->cost)) {
        *kept = record;
    }
    return HONE_OK;
}

size_t priors_find(const prior_source *source, const domain *area, const value_index *point) {
    value_index seen[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < area->width; i++) {
        seen[i] = source->has[i] ? point[i] : middle_value(&area->axes[i]);
    }
    return point_set_find(&source->points, seen);
}

void priors_free(priors *known) {
    for (size_t i = 0; i < known->count; i++) {
        point_set_free(&known->sources[i].points);
        free(known->sources[i].records);
    }
    free(known->sources);
    string_set_free(&known->names);
}
