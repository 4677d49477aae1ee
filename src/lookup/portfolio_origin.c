/* Which of the stored portfolios serves a class: its own, or one of another class or device. */
#include "lookup/class_portfolio_state.h"

#include "base/array.h"
#include "base/log.h"
#include "db/record_rows.h"
#include "device/architectures.h"
#include "device/stand_in.h"
#include "lookup/classes_build_alike.h"

#include <stdlib.h>
#include <string.h>

/* What is left of a borrowed portfolio's worth, if it is of another class, source or back end. */
static const double OTHER_CLASS_WORTH = 0.7, OTHER_SOURCE_WORTH = 0.4, OTHER_BACKEND_WORTH = 0.75;

typedef struct portfolio_origins {
    portfolio_origin *items;
    size_t count, capacity;
} portfolio_origins;

static int compare_origins(const void *first, const void *second) {
    const portfolio_origin *a = first;
    const portfolio_origin *b = second;
    const device_identity *from_a = &a->match.series.device, *from_b = &b->match.series.device;
    int order = !*a->match.series.check - !*b->match.series.check;
    order = order ? order : origin_is_foreign(a) - origin_is_foreign(b);
    order = order ? order : a->match.other_source - b->match.other_source;
    order = order ? order : COMPARE(a->class_distance, b->class_distance);
    order = order ? order : a->match.other_backend - b->match.other_backend;
    order = order ? order : COMPARE(a->level, b->level);
    order =
        order ? order : capability_of(from_b->architecture) - capability_of(from_a->architecture);
    order =
        order ? order : name_is_of_held_device(from_a->name) - name_is_of_held_device(from_b->name);
    return order ? order : series_match_compare(&a->match, &b->match);
}

hone_match series_level(const query_state *asked, const db_series *series) {
    device_keys keys;
    device_keys_make(&series->device, &keys);
    if (device_keys_same_hardware(&keys, &asked->keys)) {
        return HONE_MATCH_DEVICE;
    }
    for (hone_match level = HONE_MATCH_ARCHITECTURE; level <= HONE_MATCH_VENDOR; level++) {
        char scopes[2][SCOPE_BYTES];
        if (device_keys_scope(&keys, level, scopes[0]) &&
            device_keys_scope(&asked->keys, level, scopes[1]) &&
            strcmp(scopes[0], scopes[1]) == 0) {
            return level;
        }
    }
    return HONE_MATCH_DECLARED;
}

static hone_status list_origins(query_state *asked, int layer, portfolio_origins *list) {
    const query_layer *in = &asked->layers[layer];
    sqlite3_stmt *rows =
        in->kernel ? sql_query(in->link, SELECT_SERIES "WHERE s.kernel = ?", "i", in->kernel)
                   : NULL;
    db_series series;
    for (int64_t id = 0; rows_next_series(in->link, rows, &id, &series);) {
        portfolio_origin found = {{.layer = layer, .id = id},
                                  series_level(asked, &series),
                                  size_class_distance(&asked->query.size, &series.size)};
        if (found.level != HONE_MATCH_DECLARED && series.size.rank == asked->query.size.rank) {
            TRY(series_copy(&series, &asked->pool, &found.match.series));
            series_match_fill(asked, &found.match);
            found.match.distance = 0;
            TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
            list->items[list->count] = found;
            /* A stand-in was held to one back end's limits, and its best members fill those. */
            list->count +=
                !found.match.other_backend || !name_is_of_held_device(series.device.name);
        }
    }
    return HONE_OK;
}

static double valid_share(const class_portfolio *choice) {
    size_t valid = 0;
    for (size_t i = 0; i < choice->stored.folio->count; i++) {
        valid += choice->members[i].model != NULL;
    }
    return (double)valid / (double)choice->stored.folio->count;
}

/* Members that were chosen for another class, source or architecture may mostly be invalid here,
 * and the few that are left were never meant to serve every size. */
static hone_status suits(class_portfolio *choice, const portfolio_origin *origin, bool *suitable) {
    const portfolio *folio = choice->stored.folio;
    const size_t rank = instance_size(choice->sized)->rank;
    *suitable = folio->low.rank == rank &&
                memcmp(folio->categorical, categorical_of(choice), rank * sizeof(bool)) == 0;
    if (*suitable &&
        (origin->class_distance > 0 || origin->match.other_source || origin_is_foreign(origin))) {
        for (size_t i = 0; i < folio->count; i++) {
            TRY(class_portfolio_prepare_member(choice, i));
        }
        *suitable = valid_share(choice) >= 0.5;
    }
    return HONE_OK;
}

static hone_status try_origin(class_portfolio *choice, const query_state *asked,
                              const portfolio_origin *origin) {
    db_record record;
    if (!rows_winner(asked->layers[origin->match.layer].link, origin->match.id, &record)) {
        return HONE_OK;
    }
    const hone_status status = portfolio_record_read(&record, &choice->stored);
    if (status == HONE_ERROR_INPUT) {
        log_warning("passing over a stored %s: %s", asked->query.kernel, hone_error_message());
        return HONE_OK;
    }
    TRY(status);
    bool suitable = false;
    TRY(suits(choice, origin, &suitable));
    if (!suitable) {
        class_portfolio_drop_members(choice);
        return HONE_OK;
    }
    choice->origin = *origin;
    choice->layer_name = arena_string(&choice->pool, query_layer_name(asked, origin->match.layer));
    REQUIRE_MEMORY(choice->layer_name);
    return series_copy(&origin->match.series, &choice->pool, &choice->origin.match.series);
}

/* If all its members were valid. */
static double full_worth(const class_portfolio *choice, const portfolio_origin *origin,
                         double to_beat) {
    const double worth = (origin->match.other_source ? OTHER_SOURCE_WORTH : 1) *
                         (origin->match.other_backend ? OTHER_BACKEND_WORTH : 1);
    const shape there = in_class_of(instance_size(choice->sized), &origin->match.series.size,
                                    categorical_of(choice));
    const bool alike = origin->class_distance == 0 || worth <= to_beat ||
                       classes_build_alike(choice->sized, &there);
    return alike ? worth : worth * OTHER_CLASS_WORTH;
}

/* The members that another architecture's portfolio loses here tend to be those for large sizes,
 * so a later one that loses fewer may be worth more than `first`, which is loaded. */
static hone_status borrow_best(class_portfolio *choice, const query_state *asked,
                               const portfolio_origin *first, const portfolio_origin *end) {
    const portfolio_origin *best = first, *loaded = first;
    double most = valid_share(choice) * full_worth(choice, first, 0);
    for (const portfolio_origin *next = first + 1; next < end && *next->match.series.check;
         next++) {
        const double worth = full_worth(choice, next, most);
        if (worth > most) {
            class_portfolio_drop_members(choice);
            loaded = next;
            TRY(try_origin(choice, asked, next));
        }
        if (loaded == next && choice->stored.folio && worth * valid_share(choice) > most) {
            most = worth * valid_share(choice);
            best = next;
        }
    }
    if (loaded == best) {
        return HONE_OK;
    }
    class_portfolio_drop_members(choice);
    return try_origin(choice, asked, best);
}

hone_status class_portfolio_choose_origin(query_state *asked, const instance *sized,
                                          class_portfolio *choice) {
    portfolio_origins list = {0};
    hone_status status = HONE_OK;
    for (int layer = 0; status == HONE_OK && layer < LAYER_COUNT; layer++) {
        status = list_origins(asked, layer, &list);
    }
    SORT(list.items, list.count, compare_origins);
    if (status == HONE_OK && list.count > 0) {
        status = instance_resize(sized, instance_size(sized), &choice->sized);
    }
    for (size_t i = 0; status == HONE_OK && i < list.count && !choice->stored.folio; i++) {
        status = try_origin(choice, asked, &list.items[i]);
        if (status == HONE_OK && choice->stored.folio && origin_is_foreign(&list.items[i])) {
            status = borrow_best(choice, asked, &list.items[i], list.items + list.count);
        }
    }
    choice->has_shipped = asked->layers[LAYER_SHIPPED].kernel != 0;
    free(list.items);
    return status;
}
