#include "db/ranking.h"

#include "base/array.h"
#include "base/number.h"
#include "space/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct setting {
    const char *name, *value;
    bool numeric;
    double place; /* on a logarithmic scale */
    size_t owner;
} setting;

static int compare_settings(const void *first, const void *second) {
    const setting *a = first;
    const setting *b = second;
    int order = strcmp(a->name, b->name);
    order = order ? order : b->numeric - a->numeric;
    order = order ? order : (a->place > b->place) - (a->place < b->place);
    return order ? order : strcmp(a->value, b->value);
}

/* Takes the sorted settings of one parameter. Running sums keep this linear. */
static void add_parameter(const setting *settings, size_t count, size_t configs,
                          double *distances) {
    size_t numbers = 0;
    double above = 0;
    for (; numbers < count && settings[numbers].numeric; numbers++) {
        above += settings[numbers].place;
    }
    double below = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_settings(&settings[start], &settings[end]) == 0) {
            end++;
        }
        const double place = settings[start].place;
        double distance = (double)(configs - (end - start));
        if (start < numbers) {
            distance = (place * (double)start - below) +
                       (above - place * (double)(numbers - start)) + (double)(configs - numbers);
            below += place * (double)(end - start);
            above -= place * (double)(end - start);
        }
        /* Each configuration starts out charged for lacking every parameter. */
        for (size_t i = start; i < end; i++) {
            distances[settings[i].owner] += distance - (double)count;
        }
    }
}

typedef struct settings_list {
    setting *items;
    size_t count, capacity;
} settings_list;

static hone_status add_settings(const hone_config *config, size_t owner, settings_list *list) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + hone_config_count(config)));
    for (size_t i = 0; i < hone_config_count(config); i++) {
        setting item = {hone_config_name(config, i), config_value_at(config, i), .owner = owner};
        double number = 0;
        item.numeric = number_parse_real(item.value, &number);
        item.place = item.numeric ? copysign(log2(1 + fabs(number)), number) : 0;
        list->items[list->count++] = item;
    }
    return HONE_OK;
}

hone_status medoid_distances(const char *const *configs, size_t count, double *distances) {
    hone_config **parsed = calloc(count + 1, sizeof *parsed);
    if (!parsed) {
        return FAIL_MEMORY();
    }
    settings_list list = {0};
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < count; i++) {
        status = hone_config_parse(configs[i], &parsed[i]);
        status = status == HONE_OK ? add_settings(parsed[i], i, &list) : status;
    }
    for (size_t i = 0; i < count; i++) {
        distances[i] = (double)list.count;
    }
    if (status == HONE_OK && list.count > 0) {
        qsort(list.items, list.count, sizeof *list.items, compare_settings);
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
