#include "formats/json_results_shared.h"

#include "base/array.h"
#include "base/number.h"
#include "formats/import_sink.h"
#include "measure/timing_samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const char *result_string(const json_t *object, const char *name) {
    const char *string = json_string_value(json_object_get(object, name));
    return string ? string : "";
}

bool result_number(const json_t *item, double *number) {
    *number = json_number_value(item);
    return json_is_number(item) ||
           (json_is_string(item) && number_parse_real(json_string_value(item), number));
}

double result_figure(const json_t *item) {
    double number = 0;
    return result_number(item, &number) ? number : 0;
}

bool result_time_unit(const char *name, double *unit_ms) {
    static const struct {
        double ms;
        const char *names[7];
    } units[] = {{1e3, {"s", "sec", "second", "seconds"}},
                 {1, {"ms", "msec", "millisecond", "milliseconds", "miliseconds"}},
                 {1e-3, {"us", "usec", "microsecond", "microseconds", "\xc2\xb5s", "\xce\xbcs"}},
                 {1e-6, {"ns", "nsec", "nanosecond", "nanoseconds"}}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *known = units[i].names; *known; known++) {
            if (strcasecmp(name, *known) == 0) {
                *unit_ms = units[i].ms;
                return true;
            }
        }
    }
    return false;
}

const char *result_backend(const char *api) {
    const backend_info *named = backend_named(api);
    return named ? named->name : "";
}

void result_parameter(text *config, const char *name, const json_t *item) {
    char digits[NUMBER_TEXT_BYTES];
    if (json_is_string(item)) {
        params_append(config, name, json_string_value(item));
    } else if (json_is_integer(item)) {
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(item));
        params_append(config, name, digits);
    } else if (json_is_real(item)) {
        number_format_real(json_real_value(item), digits);
        params_append(config, name, digits);
    } else if (json_is_boolean(item)) {
        params_append(config, name, json_is_true(item) ? "1" : "0");
    } else if (json_is_null(item)) {
        params_append(config, name, "None");
    } else {
        char *spelling = json_dumps(item, JSON_REAL_PRECISION(15));
        config->failed = config->failed || !spelling;
        params_append(config, name, spelling ? spelling : "");
        free(spelling);
    }
}

shape result_size(const json_t *item) {
    const size_t rank = json_is_array(item) ? json_array_size(item) : 1;
    shape size = {0};
    while (size.rank < rank) {
        double extent = 0;
        if (rank > SHAPE_MAX_RANK ||
            !result_number(json_is_array(item) ? json_array_get(item, size.rank) : item, &extent) ||
            extent < 0 || extent > 0x1p53 || extent != (double)(int64_t)extent) {
            return (shape){0};
        }
        size.extent[size.rank++] = (int64_t)extent;
    }
    return size;
}

static int compare_times(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

hone_status result_samples(const json_t *times, double unit_ms, db_record *record) {
    double *sorted = calloc(json_array_size(times) + 1, sizeof *sorted);
    REQUIRE_MEMORY(sorted);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(times); i++) {
        if (result_number(json_array_get(times, i), &sorted[count]) && sorted[count] > 0) {
            count++;
        }
    }
    if (count > 0) {
        qsort(sorted, count, sizeof *sorted, compare_times);
        record->measured.samples = (int64_t)count;
        record->measured.time_ms.spread =
            unit_ms *
            (sorted_quantile(sorted, count, 0.75) - sorted_quantile(sorted, count, 0.25)) / 2;
        if (record->measured.time_ms.median == 0) {
            record->measured.time_ms.median = unit_ms * sorted_quantile(sorted, count, 0.5);
        }
    }
    free(sorted);
    return HONE_OK;
}
