#include "lookup/snapshot.h"

#include "base/array.h"
#include "db/record_rows.h"
#include "lookup/query.h"

#include <stdlib.h>
#include <string.h>

/* A series, or a kept default; then the answer that it gave. */
typedef struct row_source {
    series_match match;
    hone_match level;
    const char *scope;
    snapshot_row row;
    size_t choice_index; /* among the choices of its series or default */
} row_source;

typedef struct row_sources {
    row_source *items;
    size_t count, capacity;
} row_sources;

void snapshot_free(lookup_snapshot *table) {
    free(table->rows);
    free(table->exclusions.items);
    arena_free(&table->exclusions.pool);
    arena_free(&table->pool);
    *table = (lookup_snapshot){0};
}

int snapshot_row_compare(const snapshot_row *a, const snapshot_row *b) {
    int order = strcmp(a->kernel, b->kernel);
    order = order ? order : strcmp(a->variant, b->variant);
    order = order ? order : COMPARE(a->level, b->level);
    order = order ? order : strcmp(a->device.vendor, b->device.vendor);
    order = order ? order : strcmp(a->device.type, b->device.type);
    order = order ? order : strcmp(a->device.architecture, b->device.architecture);
    order = order ? order : strcmp(a->device.name, b->device.name);
    if (!order && a->level == HONE_MATCH_DEVICE) {
        order = strcmp(a->device.backend, b->device.backend);
    }
    order = order ? order : size_compare(&b->size, &a->size);
    return order ? order : b->exact_only - a->exact_only;
}

static int compare_rows(const void *first, const void *second) {
    const snapshot_row *a = first;
    const snapshot_row *b = second;
    const int order = snapshot_row_compare(a, b);
    return order ? order : COMPARE(a->precedence, b->precedence);
}

static int compare_precedence(const void *first, const void *second) {
    const row_source *a = first;
    const row_source *b = second;
    int order = series_match_compare(&a->match, &b->match);
    order = order ? order : COMPARE(a->choice_index, b->choice_index);
    return order ? order : b->row.exact_only - a->row.exact_only;
}

static int compare_queries(const void *first, const void *second) {
    const int order =
        snapshot_row_compare(&((const row_source *)first)->row, &((const row_source *)second)->row);
    return order ? order : compare_precedence(first, second);
}

static hone_status add_source(row_sources *list, const row_source *added) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = *added;
    return HONE_OK;
}

static hone_status add_query(const query_state *asked, row_source *found, arena *pool,
                             row_sources *list) {
    const db_series series = found->match.series;
    TRY(series_copy(&series, pool, &found->match.series));
    const db_series *kept = &found->match.series;
    found->row = (snapshot_row){kept->kernel, kept->variant, kept->device, kept->size,
                                .level = found->level};
    found->row.device.driver = "";
    series_match filled = found->match;
    series_match_fill(asked, &filled);
    found->match.other_source = filled.other_source;
    found->match.unconfirmed = filled.unconfirmed;
    return add_source(list, found);
}

static hone_status find_series(const query_state *asked, int layer_index, arena *pool,
                               row_sources *list) {
    const query_layer *in = &asked->layers[layer_index];
    sqlite3_stmt *rows = sql_query(
        in->link, SELECT_SERIES "WHERE s.kernel = ? AND d.name_key <> ''", "i", in->kernel);
    row_source found = {.match.layer = layer_index, .level = HONE_MATCH_DEVICE};
    while (rows_next_series(in->link, rows, &found.match.id, &found.match.series)) {
        TRY(add_query(asked, &found, pool, list));
    }
    return HONE_OK;
}

static hone_status find_defaults(query_state *asked, int layer_index, arena *pool,
                                 row_sources *list) {
    const query_layer *in = &asked->layers[layer_index];
    sqlite3_stmt *rows =
        sql_query(in->link, "SELECT scope, size FROM ranking WHERE kernel = ?", "i", in->kernel);
    while (sql_next(in->link, rows)) {
        const char *scope = arena_string(&asked->pool, sql_text(in->link, rows, 0));
        char *rest = scope ? arena_string(&asked->pool, scope) : NULL;
        REQUIRE_MEMORY(rest);
        const char *vendor = strsep(&rest, "\t");
        const char *type = strsep(&rest, "\t");
        row_source found = {
            .match = {.layer = layer_index,
                      .series = {asked->query.kernel,
                                 asked->query.variant,
                                 "",
                                 rows_size(in->link, rows, 1),
                                 {"", vendor, type ? type : "", rest ? rest : "", "", ""},
                                 .check = ""}},
            .level = rest   ? HONE_MATCH_ARCHITECTURE
                     : type ? HONE_MATCH_VENDOR
                            : HONE_MATCH_GLOBAL,
            .scope = scope};
        TRY(add_query(asked, &found, pool, list));
    }
    return HONE_OK;
}

/* Asks the sources of one query in turn. The answer's config stays NULL if none has one. */
static hone_status ask(query_state *asked, const row_source *group, size_t count, bool at_its_size,
                       arena *pool, row_source *answered) {
    asked->query.device = group->row.device;
    asked->query.size = at_its_size ? group->row.size : (shape){1, {-1}};
    device_keys_make(&asked->query.device, &asked->keys);
    asked->rejected = 0;
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < count && !query_is_done(asked); i++) {
        *answered = group[i];
        series_match filled = group[i].match;
        series_match_fill(asked, &filled);
        status = group->scope ? query_try_default(asked, filled.layer, group->level, group->scope,
                                                  &group->row.size)
                              : query_try_series(asked, &filled);
    }
    hone_config *config = asked->answer.config;
    asked->answer.config = NULL;
    if (status == HONE_OK && config) {
        answered->row.config = arena_string(pool, hone_config_text(config));
        answered->row.device.backend = arena_string(pool, asked->answer_backend);
        answered->row.stale = asked->answer.stale;
        status = answered->row.config && answered->row.device.backend ? HONE_OK : FAIL_MEMORY();
    }
    hone_config_release(config);
    return status;
}

static hone_status answer_query(query_state *asked, const row_source *group, size_t count,
                                arena *pool, row_sources *answers) {
    row_source general = {0};
    row_source exact = {0};
    TRY(ask(asked, group, count, false, pool, &general));
    if (asked->rejected > 0) {
        TRY(ask(asked, group, count, true, pool, &exact));
    }
    if (exact.row.config &&
        (!general.row.config || strcmp(exact.row.config, general.row.config) != 0)) {
        exact.row.exact_only = true;
        TRY(add_source(answers, &exact));
    }
    return general.row.config ? add_source(answers, &general) : HONE_OK;
}

typedef struct choice_collector {
    query_state *asked;
    const row_source *from;
    lookup_snapshot *table;
    row_sources *choices;
    bool size_bound; /* any of those that this source has given */
} choice_collector;

static hone_status collect_choice(void *context, const series_match *origin, const char *config,
                                  bool size_bound, bool *last) {
    choice_collector *into = context;
    lookup_snapshot *table = into->table;
    row_source choice = *into->from;
    choice.choice_index = into->choices->count;
    choice.row.first_exclusion = table->exclusions.count;
    TRY(exclusions_list(into->asked, config, &origin->series, choice.scope != NULL,
                        &table->exclusions));
    *last = table->exclusions.count == choice.row.first_exclusion;
    into->size_bound |= size_bound;
    TRY(size_bound
            ? exclusions_add_other_sizes(into->asked, &origin->series.size, &table->exclusions)
            : HONE_OK);
    choice.row.exclusion_count = table->exclusions.count - choice.row.first_exclusion;
    choice.row.config = arena_string(&table->pool, config);
    choice.row.device.backend = arena_string(&table->pool, origin->series.device.backend);
    choice.row.stale = origin->other_source;
    return choice.row.config && choice.row.device.backend ? add_source(into->choices, &choice)
                                                          : FAIL_MEMORY();
}

static hone_status list_choices(query_state *asked, const row_source *group, size_t count,
                                lookup_snapshot *table, row_sources *choices) {
    choice_collector into = {asked, group, table, choices, false};
    asked->collect = collect_choice;
    asked->collect_context = &into;
    row_source last = {0};
    hone_status status = HONE_OK;
    for (; status == HONE_OK && into.from < group + count && !last.row.config; into.from++) {
        into.size_bound = false;
        status = ask(asked, into.from, 1, true, &table->pool, &last);
        if (status == HONE_OK && into.size_bound) {
            last = (row_source){0};
            status = ask(asked, into.from, 1, false, &table->pool, &last);
        }
    }
    asked->collect = NULL;
    asked->collect_context = NULL;
    return status;
}

static hone_status answer_all(query_state *asked, bool choices, row_sources *queries,
                              row_sources *answers, lookup_snapshot *table) {
    for (int i = 0; i < LAYER_COUNT; i++) {
        if (asked->layers[i].kernel) {
            TRY(find_series(asked, i, &table->pool, queries));
            TRY(find_defaults(asked, i, &table->pool, queries));
        }
    }
    row_source *items = queries->items;
    SORT(items, queries->count, compare_queries);
    for (size_t start = 0, end = 0; start < queries->count; start = end) {
        while (end < queries->count &&
               snapshot_row_compare(&items[start].row, &items[end].row) == 0) {
            end++;
        }
        TRY(choices ? list_choices(asked, items + start, end - start, table, answers)
                    : answer_query(asked, items + start, end - start, &table->pool, answers));
    }
    SORT(answers->items, answers->count, compare_precedence);
    TRY(ARRAY_RESERVE(table->rows, table->capacity, table->count + answers->count));
    for (size_t i = 0; i < answers->count; i++) {
        answers->items[i].row.precedence = i;
        table->rows[table->count++] = answers->items[i].row;
    }
    return HONE_OK;
}

static hone_status list_variant(hone_db *db, const char *kernel, const char *variant,
                                bool with_shipped, bool choices, lookup_snapshot *table) {
    const lookup_query query = {kernel, variant, "", .device = {"", "", "", "", "", ""}};
    query_state asked;
    TRY(query_begin(db, &query, with_shipped, &asked));
    row_sources queries = {0};
    row_sources answers = {0};
    const hone_status status = answer_all(&asked, choices, &queries, &answers, table);
    free(queries.items);
    free(answers.items);
    return query_end(&asked, status);
}

static hone_status list_kernels(hone_db *db, const char *kernel, bool with_shipped, bool choices,
                                lookup_snapshot *table) {
    string_set kernels = {0};
    hone_status status = kernel ? string_set_add(&kernels, kernel, NULL)
                                : db_list_names(db, NULL, with_shipped, &kernels);
    for (size_t i = 0; status == HONE_OK && i < kernels.count; i++) {
        if (!kernel_has_winners(kernels.strings[i])) {
            continue;
        }
        string_set variants = {0};
        status = db_list_names(db, kernels.strings[i], with_shipped, &variants);
        for (size_t j = 0; status == HONE_OK && j < variants.count; j++) {
            status = list_variant(db, kernels.strings[i], variants.strings[j], with_shipped,
                                  choices, table);
        }
        string_set_free(&variants);
    }
    string_set_free(&kernels);
    SORT(table->rows, table->count, compare_rows);
    return status;
}

hone_status snapshot_take(hone_db *db, const char *kernel, bool with_shipped,
                          lookup_snapshot *table) {
    return list_kernels(db, kernel, with_shipped, false, table);
}

hone_status snapshot_take_with_fallbacks(hone_db *db, const char *kernel, lookup_snapshot *table) {
    return list_kernels(db, kernel, true, true, table);
}
