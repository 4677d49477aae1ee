/* The distances between configurations, from which a ranking takes their medoid. */
#include "db/ranking.h"

#include "base/array.h"
#include "base/number.h"
#include "space/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct medoid_value {
    const char *name, *value;
    bool numeric;
    double coordinate; /* on a logarithmic scale */
    size_t owner;
} medoid_value;

static int compare_values(const void *first, const void *second) {
    const medoid_value *a = first;
    const medoid_value *b = second;
    int order = strcmp(a->name, b->name);
    order = order ? order : b->numeric - a->numeric;
    order = order ? order : COMPARE(a->coordinate, b->coordinate);
    return order ? order : strcmp(a->value, b->value);
}

/* Takes the sorted values of one parameter. Running sums keep this linear. */
static void add_parameter(const medoid_value *values, size_t count, size_t configs,
                          double *distances) {
    size_t numbers = 0;
    double above = 0;
    for (; numbers < count && values[numbers].numeric; numbers++) {
        above += values[numbers].coordinate;
    }
    double below = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_values(&values[start], &values[end]) == 0) {
            end++;
        }
        const double coordinate = values[start].coordinate;
        double distance = (double)(configs - (end - start));
        if (start < numbers) {
            distance = (coordinate * (double)start - below) +
                       (above - coordinate * (double)(numbers - start)) +
                       (double)(configs - numbers);
            below += coordinate * (double)(end - start);
            above -= coordinate * (double)(end - start);
        }
        /* Each distance starts as if its configuration lacked every parameter. */
        for (size_t i = start; i < end; i++) {
            distances[values[i].owner] += distance - (double)count;
        }
    }
}

typedef struct medoid_values {
    medoid_value *items;
    size_t count, capacity;
} medoid_values;

static hone_status add_values(const hone_config *config, size_t owner, medoid_values *list) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + hone_config_count(config)));
    for (size_t i = 0; i < hone_config_count(config); i++) {
        medoid_value item = {hone_config_name(config, i), config_value_at(config, i),
                             .owner = owner};
        double number = 0;
        item.numeric = number_parse_real(item.value, &number);
        item.coordinate = item.numeric ? copysign(log2(1 + fabs(number)), number) : 0;
        list->items[list->count++] = item;
    }
    return HONE_OK;
}

hone_status medoid_distances(const char *const *configs, size_t count, double *distances) {
    hone_config **parsed = calloc(count + 1, sizeof *parsed);
    REQUIRE_MEMORY(parsed);
    medoid_values list = {0};
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < count; i++) {
        status = hone_config_parse(configs[i], &parsed[i]);
        status = status == HONE_OK ? add_values(parsed[i], i, &list) : status;
    }
    for (size_t i = 0; i < count; i++) {
        distances[i] = (double)list.count;
    }
    if (status == HONE_OK && list.count > 0) {
        qsort(list.items, list.count, sizeof *list.items, compare_values);
        for (size_t start = 0, end = 0; start < list.count; start = end) {
            while (end < list.count && strcmp(list.items[start].name, list.items[end].name) == 0) {
                end++;
            }
            add_parameter(list.items + start, end - start, count, distances);
        }
    }
    for (size_t i = 0; i < count; i++) {
        hone_config_release(parsed[i]);
    }
    free(parsed);
    free(list.items);
    return status;
}
