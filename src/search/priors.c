#include "search/priors.h"

#include "base/array.h"
#include "base/number.h"

#include <stdlib.h>

static value_index middle_value(const domain_axis *axis) {
    return axis->by_rank[(axis->count - 1) / 2];
}

static value_index nearest_value(const domain_axis *axis, const char *spelling) {
    double number = 0;
    if (!axis->numbers || !number_parse_real(spelling, &number)) {
        return middle_value(axis);
    }
    size_t low = 0;
    size_t high = axis->count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(axis->numbers[axis->by_rank[middle]] <= number ? &low : &high) = middle;
    }
    const double below = number - axis->numbers[axis->by_rank[low]];
    const double above = axis->numbers[axis->by_rank[high]] - number;
    return axis->by_rank[below <= above ? low : high];
}

static hone_status find_source(prior_set *priors, size_t width, const char *name,
                               prior_source **source) {
    size_t index = 0;
    TRY(ARRAY_RESERVE(priors->sources, priors->capacity, priors->count + 1));
    TRY(string_set_add(&priors->names, name, &index));
    if (index == priors->count) {
        priors->sources[priors->count++] = (prior_source){.points.width = width};
    }
    *source = &priors->sources[index];
    return HONE_OK;
}

hone_status priors_add(prior_set *priors, const search_domain *domain, const char *name,
                       const hone_config *config, double cost) {
    prior_source *source = NULL;
    TRY(find_source(priors, domain->width, name, &source));
    prior_record record = {.cost = isfinite(cost) ? cost : INFINITY, .exact = true};
    value_index point[SPACE_MAX_PARAMETERS];
    bool relevant = false;
    for (size_t i = 0; i < domain->width; i++) {
        const space_parameter *parameter = space_parameter_at(domain->space, i);
        const char *spelling = hone_config_value(config, parameter->name);
        const int index = spelling ? space_value_index(parameter, spelling) : -1;
        point[i] = index >= 0 ? (value_index)index
                   : spelling ? nearest_value(&domain->axes[i], spelling)
                              : middle_value(&domain->axes[i]);
        record.exact = record.exact && index >= 0;
        source->has[i] = source->has[i] || spelling;
        relevant = relevant || (spelling && parameter->count > 1);
    }
    /* The failure of a configuration that is not here says little about its neighbour. */
    if (!relevant || (!record.exact && record.cost == INFINITY)) {
        return HONE_OK;
    }
    const size_t count = source->points.count;
    size_t number = 0;
    TRY(ARRAY_RESERVE(source->records, source->capacity, count + 1));
    TRY(point_set_add(&source->points, point, &number));
    prior_record *kept = &source->records[number];
    if (number == count ||
        (record.exact != kept->exact ? record.exact : record.cost < kept->cost)) {
        *kept = record;
    }
    return HONE_OK;
}

size_t priors_find(const prior_source *source, const search_domain *domain,
                   const value_index *point) {
    value_index seen[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < domain->width; i++) {
        seen[i] = source->has[i] ? point[i] : middle_value(&domain->axes[i]);
    }
    return point_set_find(&source->points, seen);
}

void priors_free(prior_set *priors) {
    for (size_t i = 0; i < priors->count; i++) {
        point_set_free(&priors->sources[i].points);
        free(priors->sources[i].records);
    }
    free(priors->sources);
    string_set_free(&priors->names);
}
