#include "db/ranking.h"

#include "base/array.h"
#include "db/rows.h"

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
static const double OUTSIDER_WEIGHT = 0.5;
static const double LEAST_OUTSIDER_SPEED = 1.0 / 3;

/* Points are rounded to this, so that a tie does not depend on the order of a sum. */
static const double GRAIN = 1e-9;

typedef struct tally {
    int64_t config;
    const char *text;
    double points, log_speed;
    const ranked_series *witness; /* NULL if it has only failed */
} tally;

typedef struct vote {
    int64_t config;
    double log_speed;
    bool ran;
} vote;

typedef struct voter {
    const ranked_series *ranked_series;
    int64_t winner;
    double winner_merit; /* 0 if it is untimed */
    double weight;
} voter;

void ranking_workspace_free(ranking_workspace *workspace) {
    free(workspace->tallies);
    free(workspace->tally_of_config);
    free(workspace->votes);
    free(workspace->overall);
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

/* Each device has one vote, which its back ends share. */
static size_t find_voters(connection *link, ranked_series *const *members, size_t count,
                          voter *voters) {
    size_t found = 0;
    size_t first_of_device = 0;
    for (size_t i = 0; i < count; i++) {
        const ranked_series *previous = found ? voters[found - 1].ranked_series : NULL;
        const bool same_device = previous && compare_hardware(previous, members[i]) == 0;
        db_record winner;
        if (!*members[i]->keys.name ||
            (same_device &&
             strcmp(previous->series.device.backend, members[i]->series.device.backend) == 0) ||
            !rows_winner(link, members[i]->id, &winner)) {
            continue;
        }
        first_of_device = same_device ? first_of_device : found;
        voters[found++] = (voter){members[i], rows_config(link, winner.config, false),
                                  winner.time_ms > 0 ? record_merit(&winner) : 0, 1};
        for (size_t j = first_of_device; j < found; j++) {
            voters[j].weight = 1 / (double)(found - first_of_device);
        }
    }
    return found;
}

static hone_status count_vote(ranking_workspace *workspace, connection *link, const vote *cast,
                              const voter *from, tally **counted) {
    if (cast->config < 0 || (size_t)cast->config >= workspace->config_limit) {
        connection_damaged(link, "a record has no configuration");
        return HONE_ERROR_DATABASE;
    }
    uint32_t *index = &workspace->tally_of_config[cast->config];
    if (!*index) {
        TRY(ARRAY_RESERVE(workspace->tallies, workspace->capacity, workspace->count + 1));
        workspace->tallies[workspace->count++] = (tally){.config = cast->config};
        *index = (uint32_t)workspace->count;
    }
    *counted = &workspace->tallies[*index - 1];
    const ranked_series *witness = (*counted)->witness;
    if (cast->ran &&
        (!witness || witness->series.tuned_at < from->ranked_series->series.tuned_at)) {
        (*counted)->witness = from->ranked_series;
    }
    return HONE_OK;
}

static hone_status read_votes(ranking_workspace *workspace, connection *link, const voter *from,
                              size_t *count) {
    sqlite3_stmt *rows =
        sql_query(link, "SELECT config, outcome, time_ms, merit FROM record WHERE series = ?", "i",
                  from->ranked_series->id);
    for (*count = 0; sql_next(link, rows);) {
        vote cast = {.config = sqlite3_column_int64(rows, 0),
                     .ran = sqlite3_column_int(rows, 1) == HONE_OUTCOME_OK};
        if (!cast.ran) {
            cast.log_speed = log(FAILED_SPEED);
        } else if (cast.config != from->winner) {
            if (sqlite3_column_double(rows, 2) <= 0) {
                continue;
            }
            const double speed = from->winner_merit / sqlite3_column_double(rows, 3);
            cast.log_speed = log(fmin(fmax(speed, FAILED_SPEED), RUNNER_UP_SPEED));
        }
        cast.log_speed = round(cast.log_speed / GRAIN);
        TRY(ARRAY_RESERVE(workspace->votes, workspace->vote_capacity, *count + 1));
        workspace->votes[(*count)++] = cast;
    }
    return HONE_OK;
}

/* Gives each configuration the logarithm of its geometric mean speed, relative to each device's
 * winner. `measured` says whether any device has timed more than that winner. */
static hone_status tally_speeds(ranking_workspace *workspace, connection *link, const voter *voters,
                                size_t count, size_t *records, bool *measured) {
    double unmeasured_sum = 0;
    double weight_sum = 0;
    for (const voter *from = voters; from < voters + count; from++) {
        size_t votes = 0;
        TRY(read_votes(workspace, link, from, &votes));
        *records += votes;
        double sum = 0;
        double ran = 0;
        for (size_t i = 0; i < votes; i++) {
            sum += workspace->votes[i].ran ? workspace->votes[i].log_speed : 0;
            ran += workspace->votes[i].ran;
        }
        *measured |= ran > 1;
        const double unmeasured = round(fmin(sum / fmax(ran, 1), log(UNMEASURED_SPEED) / GRAIN));
        for (size_t i = 0; i < votes; i++) {
            tally *counted = NULL;
            TRY(count_vote(workspace, link, &workspace->votes[i], from, &counted));
            counted->points += from->weight * (workspace->votes[i].log_speed - unmeasured);
        }
        unmeasured_sum += from->weight * unmeasured;
        weight_sum += from->weight;
    }
    for (size_t i = 0; i < workspace->count; i++) {
        tally *one = &workspace->tallies[i];
        one->points += unmeasured_sum;
        one->log_speed = one->points / weight_sum * GRAIN;
    }
    return HONE_OK;
}

static void share_with_vendors(ranking_workspace *workspace, hone_match level, const voter *voters,
                               size_t count) {
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += voters[i].weight;
    }
    weight = round(weight);
    const double outsiders = workspace->overall_weight - weight;
    for (size_t i = 0; i < workspace->count; i++) {
        tally *one = &workspace->tallies[i];
        double *overall = &workspace->overall[one->config];
        if (level == HONE_MATCH_GLOBAL) {
            *overall = one->points;
        } else if (level == HONE_MATCH_VENDOR && outsiders > 0) {
            one->points += OUTSIDER_WEIGHT * fmax((*overall - one->points) / outsiders,
                                                  log(LEAST_OUTSIDER_SPEED) / GRAIN);
        }
    }
    workspace->overall_weight = level == HONE_MATCH_GLOBAL ? weight : workspace->overall_weight;
}

static const char *config_text(connection *link, int64_t config, arena *pool) {
    sqlite3_stmt *rows = sql_query(link, "SELECT text FROM config WHERE id = ?", "i", config);
    return arena_string(pool, sql_next(link, rows) ? sql_text(link, rows, 0) : "");
}

static hone_status tally_centrality(ranking_workspace *workspace, connection *link,
                                    const voter *voters, size_t count, arena *pool) {
    const char **configs = arena_allocate(pool, count, sizeof *configs);
    double *distances = arena_allocate(pool, count, sizeof *distances);
    if (!configs || !distances) {
        return FAIL_MEMORY();
    }
    for (size_t i = 0; i < count; i++) {
        configs[i] = config_text(link, voters[i].winner, pool);
        if (!configs[i]) {
            return FAIL_MEMORY();
        }
    }
    TRY(medoid_distances(configs, count, distances));
    for (size_t i = 0; i < count; i++) {
        tally *counted = NULL;
        TRY(count_vote(workspace, link, &(vote){.config = voters[i].winner}, &voters[i], &counted));
        counted->points = -round(distances[i] * 1e6);
        counted->text = configs[i];
    }
    return HONE_OK;
}

static int compare_tallies(const void *first, const void *second) {
    const tally *a = first;
    const tally *b = second;
    int order = !a->witness - !b->witness;
    order = order ? order : COMPARE(b->points, a->points);
    return order || !a->text || !b->text ? order : strcmp(a->text, b->text);
}

static hone_status append(ranking *list, const char *config, int64_t series, double score) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = (ranked){config, series, score};
    return config ? HONE_OK : FAIL_MEMORY();
}

static hone_status append_tallies(ranking_workspace *workspace, connection *link, bool measured,
                                  size_t most, ranking *list) {
    tally *tallies = workspace->tallies;
    SORT(tallies, workspace->count, compare_tallies);
    size_t named = 0;
    for (; named < workspace->count && tallies[named].witness &&
           (named < most || tallies[named].points == tallies[named - 1].points);
         named++) {
        tally *one = &tallies[named];
        one->text = one->text ? one->text : config_text(link, one->config, &list->pool);
    }
    SORT(tallies, named, compare_tallies);
    for (size_t i = 0; i < workspace->count && tallies[i].witness; i++, list->length++) {
        if (i < most) {
            TRY(append(list, tallies[i].text, tallies[i].witness->id,
                       measured ? exp(tallies[i].log_speed) : 0));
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

static hone_status count_all(ranking_workspace *workspace, connection *link, hone_match level,
                             ranked_series *const *members, size_t count, ranking *list,
                             bool *measured) {
    if (!workspace->tally_of_config) {
        workspace->config_limit = (size_t)sql_run(link, "SELECT max(id) FROM config", "") + 1;
        workspace->tally_of_config =
            calloc(workspace->config_limit, sizeof *workspace->tally_of_config);
        workspace->overall = calloc(workspace->config_limit, sizeof *workspace->overall);
    }
    voter *voters = arena_allocate(&list->pool, count, sizeof *voters);
    if (!workspace->tally_of_config || !workspace->overall || !voters) {
        return FAIL_MEMORY();
    }
    const size_t voter_count = find_voters(link, members, count, voters);
    TRY(tally_speeds(workspace, link, voters, voter_count, &list->records, measured));
    share_with_vendors(workspace, level, voters, voter_count);
    return *measured ? HONE_OK
                     : tally_centrality(workspace, link, voters, voter_count, &list->pool);
}

hone_status ranking_compute(ranking_workspace *workspace, connection *link, hone_match level,
                            ranked_series *const *members, size_t count, size_t most,
                            ranking *list) {
    bool measured = false;
    workspace->count = 0;
    const hone_status status = count_all(workspace, link, level, members, count, list, &measured);
    for (size_t i = 0; i < workspace->count; i++) {
        workspace->tally_of_config[workspace->tallies[i].config] = 0;
    }
    TRY(status);
    if (!measured) {
        TRY(append_own_defaults(link, members, count, list));
    }
    TRY(append_tallies(workspace, link, measured, most, list));
    return measured ? append_own_defaults(link, members, count, list) : HONE_OK;
}
