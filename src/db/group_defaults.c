#include "db/group_defaults.h"

#include "base/array.h"
#include "base/clock.h"
#include "db/ranking.h"
#include "db/record_rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_LEADERS = 16,
    DEEP_LEADERS = 4096,
    QUICK_RECORDS = 5000,
    MILLION = 1000000
};

/* The series of one kernel and size. */
typedef struct series_group {
    ranked_series **members;
    size_t count, capacity;
    arena pool;
} series_group;

void ranking_free(ranking *list) {
    free(list->items);
    arena_free(&list->pool);
    *list = (ranking){0};
}

static void group_free(series_group *all) {
    free(all->members);
    arena_free(&all->pool);
}

static hone_status load_group(connection *link, int64_t kernel, const char *size,
                              series_group *all) {
    sqlite3_stmt *rows =
        sql_query(link, SELECT_SERIES "WHERE s.kernel = ? AND s.size = ?", "it", kernel, size);
    db_series series;
    for (int64_t id = 0; rows_next_series(link, rows, &id, &series);) {
        TRY(ARRAY_RESERVE(all->members, all->capacity, all->count + 1));
        ranked_series *added = arena_allocate(&all->pool, 1, sizeof *added);
        REQUIRE_MEMORY(added);
        added->id = id;
        added->confirmed = rows_has_confirmed(link, id);
        device_keys_make(&series.device, &added->keys);
        TRY(series_copy(&series, &all->pool, &added->series));
        all->members[all->count++] = added;
    }
    return HONE_OK;
}

static int compare_by_scope(const void *first, const void *second) {
    const ranked_series *a = *(ranked_series *const *)first;
    const ranked_series *b = *(ranked_series *const *)second;
    if (!a->scope || !b->scope) {
        return !a->scope - !b->scope;
    }
    const int order = strcmp(a->scope, b->scope);
    return order ? order : ranked_series_compare(a, b);
}

/* Sorts the members by their scope at this level; those with none come last. */
static hone_status sort_by_scope(series_group *all, hone_match level) {
    for (size_t i = 0; i < all->count; i++) {
        ranked_series *one = all->members[i];
        char scope[SCOPE_BYTES];
        const bool belongs = device_keys_count_at(&one->keys, level, scope);
        one->scope = belongs ? arena_string(&all->pool, scope) : NULL;
        REQUIRE_MEMORY(!belongs || one->scope);
    }
    SORT(all->members, all->count, compare_by_scope);
    return HONE_OK;
}

/* Moves [start, end) on to the members of the next scope. */
static bool next_scope(const series_group *all, size_t *start, size_t *end) {
    for (*start = *end; *end < all->count && all->members[*end]->scope &&
                        strcmp(all->members[*end]->scope, all->members[*start]->scope) == 0;) {
        ++*end;
    }
    return *end > *start;
}

static hone_status rank_scope(series_group *all, ranking_workspace *workspace, connection *link,
                              hone_match level, const char *scope, size_t most, ranking *list) {
    TRY(sort_by_scope(all, level));
    for (size_t start = 0, end = 0; next_scope(all, &start, &end);) {
        if (strcmp(all->members[start]->scope, scope) == 0) {
            return ranking_compute(workspace, link, level, all->members + start, end - start, most,
                                   list);
        }
    }
    return HONE_OK;
}

static hone_status compute(connection *link, int64_t kernel, const char *size, hone_match level,
                           const char *scope, bool with_other_vendors, size_t most, ranking *list) {
    series_group all = {0};
    ranking_workspace workspace = {0};
    ranking global = {0};
    hone_status status = load_group(link, kernel, size, &all);
    if (status == HONE_OK && with_other_vendors) {
        status = rank_scope(&all, &workspace, link, HONE_MATCH_GLOBAL, "", 1, &global);
    }
    status =
        status == HONE_OK ? rank_scope(&all, &workspace, link, level, scope, most, list) : status;
    ranking_free(&global);
    ranking_workspace_free(&workspace);
    group_free(&all);
    return status;
}

/* A leader is a line: its series, its score in millionths, and its configuration. */
static hone_status parse_leaders(connection *link, const char *leaders, ranking *list) {
    char *rest = arena_string(&list->pool, leaders);
    REQUIRE_MEMORY(rest);
    for (char *line = NULL; (line = strsep(&rest, "\n")) && rest;) {
        const int64_t series = strtoll(line, &line, 10);
        const int64_t score = strtoll(line, &line, 10);
        if (*line != ' ') {
            connection_damaged(link, "a default is unreadable");
            break;
        }
        TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
        list->items[list->count++] = (ranked_config){line + 1, series, (double)score / MILLION};
    }
    return HONE_OK;
}

hone_status defaults_load(connection *link, int64_t kernel, const char *size, hone_match level,
                          const char *scope, bool deep, ranking *list) {
    static const char sql[] = "SELECT outdated, records, length, leaders FROM ranking "
                              "WHERE kernel = ? AND size = ? AND scope = ?";
    const bool vendor = level == HONE_MATCH_VENDOR;
    sqlite3_stmt *row = sql_query(link, sql, "itt", kernel, size, vendor ? "" : scope);
    const bool found = sql_next(link, row);
    const bool quick = !found || sqlite3_column_int64(row, 1) <= QUICK_RECORDS;
    bool outdated = found && sqlite3_column_int(row, 0);
    row = sql_query(link, sql, "itt", kernel, size, scope);
    if (!sql_next(link, row)) {
        return HONE_OK;
    }
    outdated |= sqlite3_column_int(row, 0) != 0;
    list->length = (size_t)sqlite3_column_int64(row, 2);
    if (deep || (outdated && (quick || list->length == 0))) {
        list->length = 0;
        return compute(link, kernel, size, level, scope, vendor && (deep || quick),
                       deep ? DEEP_LEADERS : KEPT_LEADERS, list);
    }
    return parse_leaders(link, sql_text(link, row, 3), list);
}

static hone_status store_leaders(connection *link, int64_t kernel, const char *size,
                                 const char *scope, const ranking *list) {
    text leaders = {0};
    for (const ranked_config *item = list->items; item && item < list->items + list->count;
         item++) {
        text_format(&leaders, "%" PRId64 " %lld %s\n", item->series, llround(item->score * MILLION),
                    item->config);
    }
    sql_run(link,
            "UPDATE ranking SET outdated = 0, records = ?, length = ?, leaders = ? "
            "WHERE kernel = ? AND size = ? AND scope = ?",
            "iititt", (int64_t)list->records, (int64_t)list->length, text_string(&leaders), kernel,
            size, scope);
    const hone_status status = text_status(&leaders);
    text_free(&leaders);
    return status;
}

static hone_status update_size(connection *link, int64_t kernel, const char *size,
                               series_group *all, ranking_workspace *workspace) {
    TRY(load_group(link, kernel, size, all));
    workspace->global_weight = 0;
    for (hone_match level = HONE_MATCH_GLOBAL; level >= HONE_MATCH_ARCHITECTURE; level--) {
        TRY(sort_by_scope(all, level));
        for (size_t start = 0, end = 0; next_scope(all, &start, &end);) {
            const char *scope = all->members[start]->scope;
            if (level == HONE_MATCH_ARCHITECTURE &&
                !sql_run(link,
                         "SELECT outdated FROM ranking WHERE kernel = ? AND size = ? AND scope = ?",
                         "itt", kernel, size, scope)) {
                continue;
            }
            ranking list = {0};
            hone_status status = ranking_compute(workspace, link, level, all->members + start,
                                                 end - start, KEPT_LEADERS, &list);
            status = status == HONE_OK ? store_leaders(link, kernel, size, scope, &list) : status;
            ranking_free(&list);
            TRY(status);
        }
    }
    /* What is still outdated has no members left. */
    sql_run(link, "DELETE FROM ranking WHERE kernel = ? AND size = ? AND outdated", "it", kernel,
            size);
    return HONE_OK;
}

hone_status defaults_update(connection *link) {
    return defaults_update_some(link, INFINITY, &(size_t){SIZE_MAX});
}

size_t defaults_count_outdated(connection *link) {
    return (size_t)sql_run(
        link, "SELECT count(*) FROM (SELECT DISTINCT kernel, size FROM ranking WHERE outdated)",
        "");
}

hone_status defaults_update_some(connection *link, double seconds, size_t *left) {
    static const char sql[] =
        "SELECT kernel, size FROM ranking INDEXED BY ranking_outdated WHERE outdated LIMIT 1";
    ranking_workspace workspace = {0};
    hone_status status = HONE_OK;
    const double deadline = clock_seconds() + seconds;
    for (; status == HONE_OK && *left > 0 && clock_seconds() < deadline; --*left) {
        sqlite3_stmt *row = sql_query(link, sql, "");
        if (!sql_next(link, row)) {
            *left = 0;
            break;
        }
        const int64_t kernel = sqlite3_column_int64(row, 0);
        series_group all = {0};
        const char *size = arena_string(&all.pool, sql_text(link, row, 1));
        sqlite3_reset(row);
        const int changes = sqlite3_total_changes(link->sqlite);
        status = size ? update_size(link, kernel, size, &all, &workspace) : FAIL_MEMORY();
        if (status == HONE_OK && changes == sqlite3_total_changes(link->sqlite)) {
            connection_damaged(link, "an index disagrees with its table");
        }
        group_free(&all);
    }
    ranking_workspace_free(&workspace);
    return status;
}
