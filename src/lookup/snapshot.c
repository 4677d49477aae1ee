#include "lookup/snapshot.h"

#include "base/array.h"
#include "db/rows.h"
#include "lookup/query.h"

#include <stdlib.h>
#include <string.h>

/* A series, or a kept default; then the answer that it gave. */
typedef struct source {
    place place;
    hone_match level;
    const char *scope;
    snapshot_row row;
    size_t turn; /* among the choices of its series or default */
} source;

typedef struct sources {
    source *items;
    size_t count, capacity;
} sources;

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
    const source *a = first;
    const source *b = second;
    int order = place_compare(&a->place, &b->place);
    order = order ? order : COMPARE(a->turn, b->turn);
    return order ? order : b->row.exact_only - a->row.exact_only;
}

static int compare_questions(const void *first, const void *second) {
    const int order =
        snapshot_row_compare(&((const source *)first)->row, &((const source *)second)->row);
    return order ? order : compare_precedence(first, second);
}

static hone_status add_source(sources *list, const source *added) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = *added;
    return HONE_OK;
}

static hone_status add_question(const query_state *asked, source *found, arena *pool,
                                sources *list) {
    const db_series series = found->place.series;
    TRY(series_copy(&series, pool, &found->place.series));
    const db_series *kept = &found->place.series;
    found->row = (snapshot_row){kept->kernel, kept->variant, kept->device, kept->size,
                                .level = found->level};
    found->row.device.driver = "";
    place judged = found->place;
    place_judge(asked, &judged);
    found->place.other_source = judged.other_source;
    found->place.unconfirmed = judged.unconfirmed;
    return add_source(list, found);
}

static hone_status find_series(const query_state *asked, int layer_index, arena *pool,
                               sources *list) {
    const layer *in = &asked->layers[layer_index];
    sqlite3_stmt *rows = sql_query(
        in->link, SELECT_SERIES "WHERE s.kernel = ? AND d.name_key <> ''", "i", in->kernel);
    source found = {.place.layer = layer_index, .level = HONE_MATCH_DEVICE};
    while (rows_next_series(in->link, rows, &found.place.id, &found.place.series)) {
        TRY(add_question(asked, &found, pool, list));
    }
    return HONE_OK;
}

static hone_status find_defaults(query_state *asked, int layer_index, arena *pool, sources *list) {
    const layer *in = &asked->layers[layer_index];
    sqlite3_stmt *rows =
        sql_query(in->link, "SELECT scope, size FROM ranking WHERE kernel = ?", "i", in->kernel);
    while (sql_next(in->link, rows)) {
        const char *scope = arena_string(&asked->pool, sql_text(in->link, rows, 0));
        char *rest = scope ? arena_string(&asked->pool, scope) : NULL;
        if (!rest) {
            return FAIL_MEMORY();
        }
        const char *vendor = strsep(&rest, "\t");
        const char *type = strsep(&rest, "\t");
        source found = {
            .place = {.layer = layer_index,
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
        TRY(add_question(asked, &found, pool, list));
    }
    return HONE_OK;
}

/* Asks the sources of one question in turn. The answer's config stays NULL if none has one. */
static hone_status ask(query_state *asked, const source *group, size_t count, bool at_its_size,
                       arena *pool, source *answered) {
    asked->query.device = group->row.device;
    asked->query.size = at_its_size ? group->row.size : (shape){1, {-1}};
    device_keys_make(&asked->query.device, &asked->keys);
    asked->refused = 0;
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < count && !query_is_over(asked); i++) {
        *answered = group[i];
        place judged = group[i].place;
        place_judge(asked, &judged);
        status = group->scope ? query_try_default(asked, judged.layer, group->level, group->scope,
                                                  &group->row.size)
                              : query_try_series(asked, &judged);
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

static hone_status answer_question(query_state *asked, const source *group, size_t count,
                                   arena *pool, sources *answers) {
    source general = {0};
    source exact = {0};
    TRY(ask(asked, group, count, false, pool, &general));
    if (asked->refused > 0) {
        TRY(ask(asked, group, count, true, pool, &exact));
    }
    if (exact.row.config &&
        (!general.row.config || strcmp(exact.row.config, general.row.config) != 0)) {
        exact.row.exact_only = true;
        TRY(add_source(answers, &exact));
    }
    return general.row.config ? add_source(answers, &general) : HONE_OK;
}

typedef struct collector {
    query_state *asked;
    const source *from;
    lookup_snapshot *table;
    sources *choices;
    bool size_bound; /* any of those that this source has given */
} collector;

static hone_status collect_choice(void *context, const place *origin, const char *config,
                                  bool size_bound, bool *last) {
    collector *into = context;
    lookup_snapshot *table = into->table;
    source choice = *into->from;
    choice.turn = into->choices->count;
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

static hone_status list_choices(query_state *asked, const source *group, size_t count,
                                lookup_snapshot *table, sources *choices) {
    collector into = {asked, group, table, choices, false};
    asked->collect = collect_choice;
    asked->collect_context = &into;
    source last = {0};
    hone_status status = HONE_OK;
    for (; status == HONE_OK && into.from < group + count && !last.row.config; into.from++) {
        into.size_bound = false;
        status = ask(asked, into.from, 1, true, &table->pool, &last);
        if (status == HONE_OK && into.size_bound) {
            last = (source){0};
            status = ask(asked, into.from, 1, false, &table->pool, &last);
        }
    }
    asked->collect = NULL;
    asked->collect_context = NULL;
    return status;
}

static hone_status answer_all(query_state *asked, bool choices, sources *questions,
                              sources *answers, lookup_snapshot *table) {
    for (int i = 0; i < LAYER_COUNT; i++) {
        if (asked->layers[i].kernel) {
            TRY(find_series(asked, i, &table->pool, questions));
            TRY(find_defaults(asked, i, &table->pool, questions));
        }
    }
    source *items = questions->items;
    SORT(items, questions->count, compare_questions);
    for (size_t start = 0, end = 0; start < questions->count; start = end) {
        while (end < questions->count &&
               snapshot_row_compare(&items[start].row, &items[end].row) == 0) {
            end++;
        }
        TRY(choices ? list_choices(asked, items + start, end - start, table, answers)
                    : answer_question(asked, items + start, end - start, &table->pool, answers));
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
    sources questions = {0};
    sources answers = {0};
    const hone_status status = answer_all(&asked, choices, &questions, &answers, table);
    free(questions.items);
    free(answers.items);
    return query_end(&asked, status);
}

static hone_status list_kernels(hone_db *db, const char *kernel, bool with_shipped, bool choices,
                                lookup_snapshot *table) {
    string_set kernels = {0};
    hone_status status = kernel ? string_set_add(&kernels, kernel, NULL)
                                : lookup_list_names(db, NULL, with_shipped, &kernels);
    for (size_t i = 0; status == HONE_OK && i < kernels.count; i++) {
        string_set variants = {0};
        status = lookup_list_names(db, kernels.strings[i], with_shipped, &variants);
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

hone_status snapshot_take_with_fallbacks(hone_db *db, const char *kernel, bool with_shipped,
                                         lookup_snapshot *table) {
    return list_kernels(db, kernel, with_shipped, true, table);
}
