#include "db/ranking.h"

#include "base/array.h"
#include "db/record_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Relative speeds. What a device did not measure counts as its mean, but as no more than the first:
 * a search measures more good configurations than bad ones. */
static const double UNMEASURED_SPEED = 0.5;
static const double FAILED_SPEED = 0.01;
static const double RUNNER_UP_SPEED = 0.9999;

/* A few devices say little about their vendor's next one, so all other vendors together count as
 * this many of its own, and their speed as at least this. */
static const double OTHER_VENDORS_WEIGHT = 0.5;
static const double LEAST_OTHER_VENDORS_SPEED = 1.0 / 3;

/* Points are rounded to this, so that a tie does not depend on the order of a sum. */
static const double QUANTUM = 1e-9;

typedef struct config_score {
    int64_t config;
    const char *text;
    double points, log_speed;
    const ranked_series *latest_run; /* the latest series in which it ran, or NULL */
} config_score;

typedef struct relative_speed {
    int64_t config;
    double log_speed;
    bool ran;
} relative_speed;

typedef struct device_results {
    const ranked_series *ranked_series;
    int64_t winner;
    double winner_merit; /* 0 if it is untimed */
    double weight;
} device_results;

void ranking_workspace_free(ranking_workspace *workspace) {
    free(workspace->scores);
    free(workspace->score_of_config);
    free(workspace->speeds);
    free(workspace->global_points);
    *workspace = (ranking_workspace){0};
}

static int compare_hardware(const ranked_series *a, const ranked_series *b) {
    int order = strcmp(a->keys.name, b->keys.name);
    order = order ? order : strcmp(a->keys.vendor, b->keys.vendor);
    return order ? order : strcmp(a->keys.architecture, b->keys.architecture);
}

int ranked_series_compare(const ranked_series *a, const ranked_series *b) {
    int order = compare_hardware(a, b);
    order = order ? order : strcmp(a->series.device.backend, b->series.device.backend);
    order = order ? order : !*a->series.check - !*b->series.check;
    order = order ? order : b->confirmed - a->confirmed;
    order = order ? order : COMPARE(b->series.tuned_at, a->series.tuned_at);
    return order ? order : series_compare(&a->series, &b->series);
}

/* Each device has a weight of 1, which its back ends share. */
static size_t find_devices(connection *link, ranked_series *const *members, size_t count,
                           device_results *devices) {
    size_t found = 0;
    size_t first_of_device = 0;
    for (size_t i = 0; i < count; i++) {
        const ranked_series *previous = found ? devices[found - 1].ranked_series : NULL;
        const bool same_device = previous && compare_hardware(previous, members[i]) == 0;
        db_record winner;
        if (!*members[i]->keys.name ||
            (same_device &&
             strcmp(previous->series.device.backend, members[i]->series.device.backend) == 0) ||
            !rows_winner(link, members[i]->id, &winner)) {
            continue;
        }
        first_of_device = same_device ? first_of_device : found;
        devices[found++] =
            (device_results){members[i], rows_config(link, winner.config, false),
                             winner.measured.time_ms.median > 0 ? record_merit(&winner) : 0, 1};
        for (size_t j = first_of_device; j < found; j++) {
            devices[j].weight = 1 / (double)(found - first_of_device);
        }
    }
    return found;
}

static hone_status find_score(ranking_workspace *workspace, connection *link,
                              const relative_speed *item, const device_results *from,
                              config_score **scored) {
    if (item->config < 0 || (size_t)item->config >= workspace->config_limit) {
        connection_damaged(link, "a record has no configuration");
        return HONE_ERROR_DATABASE;
    }
    uint32_t *index = &workspace->score_of_config[item->config];
    if (!*index) {
        TRY(ARRAY_RESERVE(workspace->scores, workspace->capacity, workspace->count + 1));
        workspace->scores[workspace->count++] = (config_score){.config = item->config};
        *index = (uint32_t)workspace->count;
    }
    *scored = &workspace->scores[*index - 1];
    const ranked_series *latest_run = (*scored)->latest_run;
    if (item->ran &&
        (!latest_run || latest_run->series.tuned_at < from->ranked_series->series.tuned_at)) {
        (*scored)->latest_run = from->ranked_series;
    }
    return HONE_OK;
}

static hone_status read_speeds(ranking_workspace *workspace, connection *link,
                               const device_results *from, size_t *count) {
    sqlite3_stmt *rows =
        sql_query(link, "SELECT config, outcome, time_ms, merit FROM record WHERE series = ?", "i",
                  from->ranked_series->id);
    for (*count = 0; sql_next(link, rows);) {
        relative_speed item = {.config = sqlite3_column_int64(rows, 0),
                               .ran = sqlite3_column_int(rows, 1) == HONE_OUTCOME_OK};
        if (!item.ran) {
            item.log_speed = log(FAILED_SPEED);
        } else if (item.config != from->winner) {
            if (sqlite3_column_double(rows, 2) <= 0) {
                continue;
            }
            const double speed = from->winner_merit / sqlite3_column_double(rows, 3);
            item.log_speed = log(fmin(fmax(speed, FAILED_SPEED), RUNNER_UP_SPEED));
        }
        item.log_speed = round(item.log_speed / QUANTUM);
        TRY(ARRAY_RESERVE(workspace->speeds, workspace->speed_capacity, *count + 1));
        workspace->speeds[(*count)++] = item;
    }
    return HONE_OK;
}

/* Gives each configuration the logarithm of its geometric mean speed, relative to each device's
 * winner. `measured` says whether any device has timed more than that winner. */
static hone_status score_by_speed(ranking_workspace *workspace, connection *link,
                                  const device_results *devices, size_t count, size_t *records,
                                  bool *measured) {
    double unmeasured_sum = 0;
    double weight_sum = 0;
    for (const device_results *from = devices; from < devices + count; from++) {
        size_t speed_count = 0;
        TRY(read_speeds(workspace, link, from, &speed_count));
        *records += speed_count;
        double sum = 0;
        double ran = 0;
        for (size_t i = 0; i < speed_count; i++) {
            sum += workspace->speeds[i].ran ? workspace->speeds[i].log_speed : 0;
            ran += workspace->speeds[i].ran;
        }
        *measured |= ran > 1;
        const double unmeasured = round(fmin(sum / fmax(ran, 1), log(UNMEASURED_SPEED) / QUANTUM));
        for (size_t i = 0; i < speed_count; i++) {
            config_score *scored = NULL;
            TRY(find_score(workspace, link, &workspace->speeds[i], from, &scored));
            scored->points += from->weight * (workspace->speeds[i].log_speed - unmeasured);
        }
        unmeasured_sum += from->weight * unmeasured;
        weight_sum += from->weight;
    }
    for (size_t i = 0; i < workspace->count; i++) {
        config_score *one = &workspace->scores[i];
        one->points += unmeasured_sum;
        one->log_speed = one->points / weight_sum * QUANTUM;
    }
    return HONE_OK;
}

static void blend_other_vendors(ranking_workspace *workspace, hone_match level,
                                const device_results *devices, size_t count) {
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += devices[i].weight;
    }
    weight = round(weight);
    const double other_vendors = workspace->global_weight - weight;
    for (size_t i = 0; i < workspace->count; i++) {
        config_score *one = &workspace->scores[i];
        double *global_points = &workspace->global_points[one->config];
        if (level == HONE_MATCH_GLOBAL) {
            *global_points = one->points;
        } else if (level == HONE_MATCH_VENDOR && other_vendors > 0) {
            one->points +=
                OTHER_VENDORS_WEIGHT * fmax((*global_points - one->points) / other_vendors,
                                            log(LEAST_OTHER_VENDORS_SPEED) / QUANTUM);
        }
    }
    workspace->global_weight = level == HONE_MATCH_GLOBAL ? weight : workspace->global_weight;
}

static const char *config_text(connection *link, int64_t config, arena *pool) {
    sqlite3_stmt *rows = sql_query(link, "SELECT text FROM config WHERE id = ?", "i", config);
    return arena_string(pool, sql_next(link, rows) ? sql_text(link, rows, 0) : "");
}

static hone_status score_by_centrality(ranking_workspace *workspace, connection *link,
                                       const device_results *devices, size_t count, arena *pool) {
    const char **configs = arena_allocate(pool, count, sizeof *configs);
    double *distances = arena_allocate(pool, count, sizeof *distances);
    REQUIRE_MEMORY(configs && distances);
    for (size_t i = 0; i < count; i++) {
        configs[i] = config_text(link, devices[i].winner, pool);
        REQUIRE_MEMORY(configs[i]);
    }
    TRY(medoid_distances(configs, count, distances));
    for (size_t i = 0; i < count; i++) {
        config_score *scored = NULL;
        TRY(find_score(workspace, link, &(relative_speed){.config = devices[i].winner}, &devices[i],
                       &scored));
        scored->points = -round(distances[i] * 1e6);
        scored->text = configs[i];
    }
    return HONE_OK;
}

static int compare_scores(const void *first, const void *second) {
    const config_score *a = first;
    const config_score *b = second;
    int order = !a->latest_run - !b->latest_run;
    order = order ? order : COMPARE(b->points, a->points);
    return order || !a->text || !b->text ? order : strcmp(a->text, b->text);
}

static hone_status append(ranking *list, const char *config, int64_t series, double score) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = (ranked_config){config, series, score};
    return config ? HONE_OK : FAIL_MEMORY();
}

static hone_status append_scores(ranking_workspace *workspace, connection *link, bool measured,
                                 size_t most, ranking *list) {
    config_score *scores = workspace->scores;
    SORT(scores, workspace->count, compare_scores);
    size_t named = 0;
    for (; named < workspace->count && scores[named].latest_run &&
           (named < most || scores[named].points == scores[named - 1].points);
         named++) {
        config_score *one = &scores[named];
        one->text = one->text ? one->text : config_text(link, one->config, &list->pool);
    }
    SORT(scores, named, compare_scores);
    for (size_t i = 0; i < workspace->count && scores[i].latest_run; i++, list->length++) {
        if (i < most) {
            TRY(append(list, scores[i].text, scores[i].latest_run->id,
                       measured ? exp(scores[i].log_speed) : 0));
        }
    }
    return HONE_OK;
}

static hone_status append_own_defaults(connection *link, ranked_series *const *members,
                                       size_t count, ranking *list) {
    for (size_t i = 0; i < count && !*members[i]->keys.name; i++) {
        db_record winner;
        if (!rows_winner(link, members[i]->id, &winner)) {
            continue;
        }
        if (list->count == list->length) {
            TRY(append(list, arena_string(&list->pool, winner.config), members[i]->id, 0));
        }
        list->length++;
    }
    return HONE_OK;
}

static hone_status score_all(ranking_workspace *workspace, connection *link, hone_match level,
                             ranked_series *const *members, size_t count, ranking *list,
                             bool *measured) {
    if (!workspace->score_of_config) {
        workspace->config_limit = (size_t)sql_run(link, "SELECT max(id) FROM config", "") + 1;
        workspace->score_of_config =
            calloc(workspace->config_limit, sizeof *workspace->score_of_config);
        workspace->global_points =
            calloc(workspace->config_limit, sizeof *workspace->global_points);
    }
    device_results *devices = arena_allocate(&list->pool, count, sizeof *devices);
    REQUIRE_MEMORY(workspace->score_of_config && workspace->global_points && devices);
    const size_t device_count = find_devices(link, members, count, devices);
    TRY(score_by_speed(workspace, link, devices, device_count, &list->records, measured));
    blend_other_vendors(workspace, level, devices, device_count);
    return *measured ? HONE_OK
                     : score_by_centrality(workspace, link, devices, device_count, &list->pool);
}

hone_status ranking_compute(ranking_workspace *workspace, connection *link, hone_match level,
                            ranked_series *const *members, size_t count, size_t most,
                            ranking *list) {
    bool measured = false;
    workspace->count = 0;
    const hone_status status = score_all(workspace, link, level, members, count, list, &measured);
    for (size_t i = 0; i < workspace->count; i++) {
        workspace->score_of_config[workspace->scores[i].config] = 0;
    }
    TRY(status);
    if (!measured) {
        TRY(append_own_defaults(link, members, count, list));
    }
    TRY(append_scores(workspace, link, measured, most, list));
    return measured ? append_own_defaults(link, members, count, list) : HONE_OK;
}
