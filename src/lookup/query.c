#include "lookup/query.h"

#include "db/group_defaults.h"
#include "db/handle.h"
#include "db/record_rows.h"
#include "db/shipped_results.h"
#include "db/size_distance.h"
#include "device/stand_in.h"

#include <string.h>

enum {
    MOST_REJECTIONS = 20000,
    EXPLAINED_REJECTIONS = 8
};

static hone_status find_latest_source(query_state *asked) {
    int64_t latest = -1;
    for (const query_layer *in = asked->layers; in < asked->layers + LAYER_COUNT; in++) {
        sqlite3_stmt *row = !in->kernel ? NULL
                                        : sql_query(in->link,
                                                    "SELECT tuned_at, fingerprint FROM series "
                                                    "WHERE kernel = ? AND fingerprint <> '' "
                                                    "ORDER BY 1 DESC, 2 DESC LIMIT 1",
                                                    "i", in->kernel);
        if (sql_next(in->link, row) && sqlite3_column_int64(row, 0) > latest) {
            asked->source_tuned_at = latest = sqlite3_column_int64(row, 0);
            asked->source = arena_string(&asked->pool, sql_text(in->link, row, 1));
        }
    }
    return asked->source ? HONE_OK : FAIL_MEMORY();
}

hone_status query_begin(hone_db *db, const lookup_query *query, bool with_shipped,
                        query_state *asked) {
    *asked = (query_state){.query = *query,
                           .db = db,
                           .source = query->fingerprint,
                           .answer.match = HONE_MATCH_DECLARED};
    device_keys_make(&query->device, &asked->keys);
    TRY(db_begin_read(db));
    asked->layers[LAYER_USER].link = &db->user;
    hone_status status = HONE_OK;
    if (with_shipped) {
        status = shipped_begin(query->kernel, query->variant, &asked->layers[LAYER_SHIPPED].link);
    }
    for (query_layer *in = asked->layers; in < asked->layers + LAYER_COUNT; in++) {
        in->kernel = in->link ? rows_kernel(in->link, query->kernel, query->variant, false) : 0;
    }
    if (status == HONE_OK && !*asked->source) {
        status = find_latest_source(asked);
    }
    return status == HONE_OK ? HONE_OK : query_end(asked, status);
}

hone_status query_end(query_state *asked, hone_status status) {
    if (asked->layers[LAYER_SHIPPED].link) {
        status = shipped_end(status);
    }
    string_set_free(&asked->unfit);
    arena_free(&asked->pool);
    return db_end(asked->db, status);
}

bool query_is_done(const query_state *asked) {
    return asked->answer.config || asked->rejected >= MOST_REJECTIONS;
}

static bool differs_from_known(const char *stored, const char *asked) {
    return *asked && strcmp(stored, asked) != 0;
}

void series_match_fill(const query_state *asked, series_match *one) {
    const device_identity *stored = &one->series.device;
    const device_identity *device = &asked->query.device;
    device_keys keys;
    device_keys_make(stored, &keys);
    one->spelling = 2 * (strcmp(stored->name, device->name) != 0) +
                    (strcmp(keys.architecture, asked->keys.architecture) != 0);
    one->other_source = !*asked->source || strcmp(one->series.fingerprint, asked->source) != 0;
    one->other_driver = differs_from_known(stored->driver, device->driver);
    one->stale = one->other_source || one->other_driver ||
                 differs_from_known(stored->backend, device->backend);
    one->other_backend = *stored->backend && differs_from_known(stored->backend, device->backend);
    one->unconfirmed = one->id && (one->other_driver || !*device->driver) &&
                       !rows_has_confirmed(asked->layers[one->layer].link, one->id);
    one->distance = size_distance(&asked->query.size, &one->series.size, one->stale);
}

int size_compare(const shape *a, const shape *b) {
    if (shape_equal(a, b)) {
        return 0;
    }
    int order = COMPARE(size_volume(b), size_volume(a));
    for (size_t i = 0; !order && i < SHAPE_MAX_RANK; i++) {
        order = COMPARE(b->extent[i], a->extent[i]);
    }
    return order ? order : COMPARE(b->rank, a->rank);
}

int series_match_compare(const series_match *a, const series_match *b) {
    int order = COMPARE(a->distance, b->distance);
    order = order ? order : a->spelling - b->spelling;
    order = order ? order : a->stale - b->stale;
    order = order ? order : a->other_backend - b->other_backend;
    order = order ? order : size_compare(&a->series.size, &b->series.size);
    order = order ? order : a->other_source - b->other_source;
    order = order ? order : a->layer - b->layer;
    order = order ? order : a->other_driver - b->other_driver;
    order = order ? order : !*a->series.check - !*b->series.check;
    order = order ? order : a->unconfirmed - b->unconfirmed;
    order = order ? order : COMPARE(b->series.tuned_at, a->series.tuned_at);
    return order ? order : series_compare(&a->series, &b->series);
}

void query_reject(query_state *asked, hone_match level, const char *config, const char *reason) {
    if (asked->query.explanation && reason && asked->rejected < EXPLAINED_REJECTIONS) {
        text_format(asked->query.explanation, "%s: not %s, as %s\n", match_name(level), config,
                    reason);
    }
    asked->rejected++;
}

/* Leaves `fitted` NULL if it does not fit. */
static hone_status fit(query_state *asked, hone_match level, const char *config,
                       hone_config **fitted) {
    if (string_set_has(&asked->unfit, config)) {
        query_reject(asked, level, config, NULL);
        return HONE_OK;
    }
    hone_config *stored = NULL;
    const hone_status parsed = hone_config_parse(config, &stored);
    if (parsed == HONE_OK && !asked->query.fit) {
        *fitted = stored;
        return HONE_OK;
    }
    const hone_status status =
        parsed == HONE_OK ? asked->query.fit(stored, asked->query.context, fitted) : parsed;
    hone_config_release(stored);
    if (status != HONE_ERROR_NOT_FOUND && parsed != HONE_ERROR_INPUT) {
        return status;
    }
    query_reject(asked, level, config, hone_error_message());
    return string_set_add(&asked->unfit, config, NULL);
}

static bool needs_step(const query_state *asked, const db_series *series) {
    return !asked->query.as_suggestion && series_needs_step(series, &asked->query.size);
}

static bool may_owe_sizes(const query_state *asked, const series_match *origin) {
    return asked->query.checks_shipped && origin->layer == LAYER_SHIPPED;
}

/* A lookup without a problem answers as an exported header does, which has no steps. */
static bool step_admits(const query_state *asked, const char *step) {
    return asked->query.fit ? step_divides(step, &asked->query.size) : step_is_one(step);
}

static hone_status consider(query_state *asked, hone_match level, const series_match *origin,
                            const char *config, const char *step) {
    const bool size_bound =
        origin->series.size.rank > 0 && *origin->series.check && !step_admits(asked, step);
    const bool owes_sizes = size_bound && needs_step(asked, &origin->series);
    if (owes_sizes && (step || !may_owe_sizes(asked, origin))) {
        if (!origin->other_source && asked->answer.tuned_only_at.rank == 0) {
            asked->answer.tuned_only_at = origin->series.size;
        }
        query_reject(asked, level, config, "it has not passed at sizes like this one");
        return HONE_OK;
    }
    hone_config *fitted = NULL;
    TRY(fit(asked, level, config, &fitted));
    if (!fitted) {
        return HONE_OK;
    }
    const db_series *series = &origin->series;
    const bool as_default = level != HONE_MATCH_DEVICE;
    const bool altered = strcmp(config, hone_config_text(fitted)) != 0;
    const bool imported = !*series->fingerprint;
    const char *reason = NULL;
    if (asked->collect) {
        bool last = false;
        const hone_status status =
            asked->collect(asked->collect_context, origin, config, size_bound, &last);
        if (status != HONE_OK || !last) {
            query_reject(asked, level, config, NULL);
            hone_config_release(fitted);
            return status;
        }
    } else {
        reason = exclusion_reason(asked, config, series, as_default);
    }
    if (!reason && altered) {
        reason = exclusion_reason(asked, hone_config_text(fitted), series, as_default);
    }
    if (reason) {
        query_reject(asked, level, config, reason);
        hone_config_release(fitted);
        return HONE_OK;
    }
    asked->answer = (lookup_answer){
        .config = fitted,
        .match = level,
        .exact_size = shape_equal(&series->size, &asked->query.size),
        .stale = origin->stale || altered,
        .checked = *series->check && !altered && !origin->other_source,
        .owes_sizes = owes_sizes || imported,
        .owes_check = imported || (*series->check && (altered || origin->other_source)),
        .tuned_only_at = asked->answer.tuned_only_at,
        .size = series->size,
        .shipped = origin->layer == LAYER_SHIPPED,
        .other_source = origin->other_source,
        .other_backend = origin->other_backend,
        .from_stand_in = name_is_of_held_device(series->device.name)};
    TRY(step ? shape_parse(step, &asked->answer.step) : HONE_OK);
    asked->answer_backend = arena_string(&asked->pool, series->device.backend);
    return asked->answer_backend ? HONE_OK : FAIL_MEMORY();
}

const char *query_layer_name(const query_state *asked, int layer) {
    return layer == LAYER_USER ? db_path(asked->db) : "the shipped results";
}

void series_match_explain(const series_match *origin, text *out) {
    const db_series *series = &origin->series;
    if (!*series->fingerprint) {
        text_append(out, "; imported");
    } else if (origin->other_source) {
        text_append(out, "; measured with another source");
    } else if (origin->other_backend) {
        text_format(out, "; measured through %s", series->device.backend);
    } else if (origin->other_driver) {
        text_format(out, "; measured with driver %s", series->device.driver);
    }
    text_append(out, *series->fingerprint && !*series->check ? "; unchecked\n" : "\n");
}

/* Ends the line of an answer. */
static void explain_origin(const query_state *asked, const series_match *origin) {
    char size[SHAPE_TEXT_BYTES];
    shape_format(&origin->series.size, size);
    text_format(asked->query.explanation, "%s%s, from %s", *size ? " at size " : "", size,
                query_layer_name(asked, origin->layer));
    series_match_explain(origin, asked->query.explanation);
}

hone_status query_try_record(query_state *asked, const series_match *one, const db_record *record) {
    const instance *sized = asked->query.sized;
    if (sized && *one->series.check &&
        record->measured.error > problem_error_limit(instance_problem(sized))) {
        query_reject(asked, HONE_MATCH_DEVICE, record->config,
                     "its error is past the problem's tolerance");
        return string_set_add(&asked->unfit, record->config, NULL);
    }
    /* Only a caller with the problem can test its conditions. */
    const char *step = record->conditional && !asked->query.fit ? NULL : record->size_step;
    TRY(consider(asked, HONE_MATCH_DEVICE, one, record->config, step));
    if (!asked->answer.config) {
        return HONE_OK;
    }
    asked->answer.time_ms = record_time_ms(record);
    asked->answer.measured = record->measured;
    TRY(metrics_derive(asked->query.sized, &one->series.size, record, asked->answer.metrics));
    asked->answer.owes_launches = asked->answer.checked &&
                                  (!asked->answer.shipped || asked->query.goal) &&
                                  record_owes_launches(&one->series, record);

    /* An interrupted run's leader was no finalist. Without a problem nothing can check it now. */
    asked->answer.checked &= !asked->answer.owes_launches || record->confirmed || sized;
    if (asked->query.explanation) {
        text_format(asked->query.explanation, "device: the %s%s%s on %s",
                    asked->rejected ? "best usable result" : "winner",
                    asked->query.goal ? " for " : "",
                    !asked->query.goal           ? ""
                    : asked->query.goal->by_time ? "time"
                                                 : asked->query.goal->aim->objective_text,
                    one->series.device.name);
        explain_origin(asked, one);
    }
    return HONE_OK;
}

hone_status query_try_series(query_state *asked, const series_match *one) {
    connection *link = asked->layers[one->layer].link;
    db_record record;
    if (!rows_winner(link, one->id, &record)) {
        return HONE_OK;
    }
    TRY(query_try_record(asked, one, &record));
    if (query_is_done(asked)) {
        return HONE_OK;
    }
    const char *winner = arena_string(&asked->pool, record.config);
    REQUIRE_MEMORY(winner);
    sqlite3_stmt *rows = needs_step(asked, &one->series) && !may_owe_sizes(asked, one)
                             ? rows_with_step(link, one->id)
                             : rows_by_merit(link, one->id);
    while (!query_is_done(asked) && rows_next_record(link, rows, &record)) {
        if (strcmp(record.config, winner) != 0) {
            TRY(query_try_record(asked, one, &record));
        }
    }
    return HONE_OK;
}

static void explain_default(const query_state *asked, const series_match *origin, double score) {
    text *out = asked->query.explanation;
    const bool own = device_is_nameless(&origin->series.device);
    text_format(out, "%s: ", match_name(asked->answer.match));
    if (score > 0) {
        text_format(out, "the best geometric mean of relative speed (%d%%)", (int)(score * 100));
    } else {
        text_append(out, own ? "the source's own default" : "the most central winner");
    }
    explain_origin(asked, origin);
}

static hone_status try_ranking(query_state *asked, int layer_index, hone_match level,
                               const ranking *list) {
    for (size_t i = 0; i < list->count && !query_is_done(asked); i++) {
        series_match origin = {.layer = layer_index};
        if (!rows_get_series(asked->layers[layer_index].link, list->items[i].series,
                             &origin.series)) {
            continue;
        }
        series_match_fill(asked, &origin);
        const query_layer *in = &asked->layers[layer_index];
        const char *config = list->items[i].config;
        const char *step = *origin.series.check
                               ? rows_find_step(in->link, in->kernel, origin.series.fingerprint,
                                                config, asked->query.fit != NULL)
                               : NULL;
        TRY(consider(asked, level, &origin, config, step));
        if (asked->answer.config && asked->query.explanation) {
            explain_default(asked, &origin, list->items[i].score);
        }
    }
    return HONE_OK;
}

hone_status query_try_default(query_state *asked, int layer_index, hone_match level,
                              const char *scope, const shape *size) {
    const query_layer *in = &asked->layers[layer_index];
    char spelling[SHAPE_TEXT_BYTES];
    shape_format(size, spelling);
    bool more = in->kernel != 0;
    for (int deep = 0; more && deep <= 1 && !query_is_done(asked); deep++) {
        ranking list = {0};
        hone_status status =
            defaults_load(in->link, in->kernel, spelling, level, scope, deep, &list);
        status = status == HONE_OK ? try_ranking(asked, layer_index, level, &list) : status;
        more = list.length > list.count;
        ranking_free(&list);
        TRY(status);
    }
    return HONE_OK;
}
