#include "report/parameter_importance.h"

#include "base/array.h"
#include "space/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With fewer tries than this beyond one for each value, chance explains nearly everything. */
static const double LEAST_FREEDOM = 6;

/* Sums of log(time), taken relative to the winner's so that equal times give exactly 0. */
typedef struct log_time_sums {
    double count, sum, squares;
    double fastest_ms;
} log_time_sums;

typedef struct parameter_sums {
    string_set values;
    log_time_sums *by_value;
    size_t capacity;
} parameter_sums;

typedef struct series_sums {
    string_set names;
    parameter_sums *parameters;
    size_t count, capacity;
} series_sums;

static hone_status add_setting(series_sums *seen, const char *name, const char *spelling,
                               double time_ms, double log_time) {
    size_t index = 0;
    TRY(ARRAY_RESERVE(seen->parameters, seen->capacity, seen->count + 1));
    TRY(string_set_add(&seen->names, name, &index));
    if (index == seen->count) {
        seen->parameters[seen->count++] = (parameter_sums){0};
    }
    parameter_sums *varied = &seen->parameters[index];
    const size_t known = varied->values.count;
    TRY(ARRAY_RESERVE(varied->by_value, varied->capacity, known + 1));
    TRY(string_set_add(&varied->values, spelling, &index));
    const log_time_sums before =
        index == known ? (log_time_sums){.fastest_ms = INFINITY} : varied->by_value[index];
    varied->by_value[index] =
        (log_time_sums){before.count + 1, before.sum + log_time,
                        before.squares + log_time * log_time, fmin(before.fastest_ms, time_ms)};
    return HONE_OK;
}

static hone_status add_record(series_sums *seen, const db_record *record, double winner_ms) {
    hone_config *config = NULL;
    TRY(hone_config_parse(record->config, &config));
    const double log_time = log(record_time_ms(record) / winner_ms);
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < hone_config_count(config); i++) {
        status = add_setting(seen, hone_config_name(config, i), config_value_at(config, i),
                             record_time_ms(record), log_time);
    }
    hone_config_release(config);
    return status;
}

/* Epsilon squared of a one-way analysis of variance. */
static double explained_share(const parameter_sums *varied) {
    log_time_sums all = {0};
    double within = 0;
    for (const log_time_sums *one = varied->by_value; one < varied->by_value + varied->values.count;
         one++) {
        all = (log_time_sums){all.count + one->count, all.sum + one->sum,
                              all.squares + one->squares, 0};
        within += one->squares - one->sum * one->sum / one->count;
    }
    const double freedom = all.count - (double)varied->values.count;
    const double total = all.squares - all.sum * all.sum / all.count;
    if (freedom < LEAST_FREEDOM) {
        return -1;
    }
    return total > 1e-12 ? fmin(fmax(1 - within / freedom * (all.count - 1) / total, 0), 1) : 0;
}

static hone_status add_influence(const parameter_sums *varied, const char *name, const char *chosen,
                                 influences *found) {
    influence *item = &found->items[found->count++];
    *item = (influence){arena_string(&found->pool, name), explained_share(varied),
                        chosen ? arena_string(&found->pool, chosen) : NULL, "", INFINITY};
    for (size_t i = 0; i < varied->values.count; i++) {
        const char *spelling = varied->values.strings[i];
        if ((!chosen || strcmp(spelling, chosen) != 0) &&
            varied->by_value[i].fastest_ms < item->runner_up_ms) {
            item->runner_up = spelling;
            item->runner_up_ms = varied->by_value[i].fastest_ms;
        }
    }
    item->runner_up = arena_string(&found->pool, item->runner_up);
    return item->name && item->runner_up && (item->chosen || !chosen) ? HONE_OK : FAIL_MEMORY();
}

static int by_falling_share(const void *first, const void *second) {
    const influence *a = first;
    const influence *b = second;
    int order = COMPARE(b->share, a->share);
    order = order ? order : COMPARE(b->runner_up_ms, a->runner_up_ms);
    return order ? order : strcmp(a->name, b->name);
}

static hone_status measure(const shown_series *shown, const hone_config *winner, series_sums *seen,
                           influences *found) {
    for (size_t i = 0; i < shown->count; i++) {
        if (record_is_timed(&shown->records[i])) {
            TRY(add_record(seen, &shown->records[i], record_time_ms(shown->winner)));
        }
    }
    found->items = arena_allocate(&found->pool, seen->count + 1, sizeof *found->items);
    REQUIRE_MEMORY(found->items);
    for (size_t i = 0; i < seen->count; i++) {
        const char *name = seen->names.strings[i];
        if (seen->parameters[i].values.count > 1) {
            TRY(add_influence(&seen->parameters[i], name, hone_config_value(winner, name), found));
        }
    }
    qsort(found->items, found->count, sizeof *found->items, by_falling_share);
    return HONE_OK;
}

hone_status influences_measure(const shown_series *shown, influences *found) {
    if (!record_is_timed(shown->winner)) {
        return HONE_OK;
    }
    hone_config *winner = NULL;
    TRY(hone_config_parse(shown->winner->config, &winner));
    series_sums seen = {0};
    const hone_status status = measure(shown, winner, &seen, found);
    for (size_t i = 0; i < seen.count; i++) {
        string_set_free(&seen.parameters[i].values);
        free(seen.parameters[i].by_value);
    }
    free(seen.parameters);
    string_set_free(&seen.names);
    hone_config_release(winner);
    return status;
}
