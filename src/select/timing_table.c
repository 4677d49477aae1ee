#include "select/timing_table.h"

#include "base/array.h"
#include "select/choose_members.h"
#include "select/expect_times.h"
#include "select/fit_models.h"
#include "select/held_out.h"
#include "select/member_rule.h"
#include "select/suggest_timings.h"

#include <stdlib.h>

enum {
    DEFAULT_PROGRAMS = 12
};

hone_status timing_table_create(const timing_table_settings *settings, timing_table **created) {
    timing_table *table = *created = calloc(1, sizeof *table);
    REQUIRE_MEMORY(table);
    table->settings = *settings;
    table->settings.units = settings->units ? settings->units : 1;
    table->settings.max_programs =
        settings->max_programs ? settings->max_programs : DEFAULT_PROGRAMS;
    if (settings->max_members == 0 || settings->max_members > PORTFOLIO_MAX_MEMBERS) {
        table->settings.max_members = PORTFOLIO_MAX_MEMBERS;
    }
    return HONE_OK;
}

void timing_table_free(timing_table *table) {
    if (!table) {
        return;
    }
    for (size_t c = 0; c < table->candidate_count; c++) {
        hone_config_release(table->candidates[c].config);
        free(table->candidates[c].cells);
    }
    free(table->candidates);
    free(table->sizes);
    free(table->pooled);
    free(table);
}

static bool is_of_class(const timing_table *table, const shape *size) {
    const shape *first = table->size_count ? &table->sizes[0].size : size;
    bool same = size->rank > 0 && size->rank == first->rank;
    for (size_t e = 0; same && e < size->rank; e++) {
        same = !table->settings.categorical[e] || size->extent[e] == first->extent[e];
    }
    return same;
}

hone_status timing_table_add_size(timing_table *table, const shape *size, double weight,
                                  bool held_out) {
    REQUIRE(is_of_class(table, size));
    REQUIRE(weight > 0 && isfinite(weight));
    const size_t index = table->size_count;
    TRY(ARRAY_RESERVE(table->sizes, table->size_capacity, index + 1));
    for (size_t c = 0; c < table->candidate_count; c++) {
        table_candidate *candidate = &table->candidates[c];
        TRY(ARRAY_RESERVE(candidate->cells, candidate->cell_capacity, index + 1));
        candidate->cells[index] = (table_cell){.seconds = NAN};
    }
    table_size *added = &table->sizes[table->size_count++];
    *added = (table_size){.size = *size, .weight = weight, .held_out = held_out};
    factors_set_size(&added->factors, size, table->settings.categorical, table->settings.units);
    table->dimensions = 0;
    for (size_t e = 0; e < size->rank; e++) {
        if (!table->settings.categorical[e]) {
            added->place[table->dimensions++] = log2(added->factors.value[FACTOR_EXTENT + e]);
        }
    }
    table->held_out_count += held_out;
    table->fit = FIT_OUTDATED;
    return HONE_OK;
}

/* One that splits as another does differs in a way that only a model of its own can show. */
static bool may_join(const timing_table *table, size_t first, const table_candidate *added) {
    const table_candidate *head = &table->candidates[first];
    bool may = head->family == first && head->program == added->program &&
               head->reading_count == added->reading_count;
    for (size_t r = 0; may && r < head->reading_count; r++) {
        may = tiling_same_axes(&head->readings[r], &added->readings[r]);
    }
    for (size_t c = first; may && c != NO_CANDIDATE; c = table->candidates[c].next_in_family) {
        may = !tiling_same_split(&table->candidates[c].readings[0], &added->readings[0]);
    }
    return may;
}

/* Which extent a kernel splits does not depend on the candidate, though some hide it. */
static void keep_likely_readings(const timing_table *table, table_candidate *added) {
    for (const table_candidate *other = table->candidates; other < added; other++) {
        size_t kept = 0;
        for (size_t r = 0; other->readings[0].split.depth && r < added->reading_count; r++) {
            if (tiling_extents(&added->readings[r]) == tiling_extents(&other->readings[0])) {
                added->readings[kept++] = added->readings[r];
            }
        }
        if (kept > 0) {
            added->reading_count = kept;
            return;
        }
    }
}

static void join_family(timing_table *table, size_t index) {
    table_candidate *added = &table->candidates[index];
    added->family = 0;
    added->next_in_family = NO_CANDIDATE;
    while (added->family < index && !may_join(table, added->family, added)) {
        added->family++;
    }
    if (added->family < index) {
        added->next_in_family = table->candidates[added->family].next_in_family;
        table->candidates[added->family].next_in_family = index;
    }
}

hone_status timing_table_add_candidate(timing_table *table, const hone_config *config,
                                       uint64_t program, const geometry_probe *probe) {
    REQUIRE(table->size_count > 0);
    TRY(ARRAY_RESERVE(table->candidates, table->candidate_capacity, table->candidate_count + 1));
    table_candidate *added = &table->candidates[table->candidate_count];
    *added = (table_candidate){.program = program};
    TRY(ARRAY_RESERVE(added->cells, added->cell_capacity, table->size_count));
    for (size_t s = 0; s < table->size_count; s++) {
        added->cells[s] = (table_cell){.seconds = NAN};
    }
    added->config = hone_config_retain(config);
    added->reading_count = tiling_infer(probe, &table->sizes[0].size, table->settings.categorical,
                                        table->settings.units, added->readings);
    keep_likely_readings(table, added);
    join_family(table, table->candidate_count++);
    table->fit = FIT_OUTDATED;
    return HONE_OK;
}

void timing_table_set(timing_table *table, size_t candidate, size_t size, double seconds) {
    /* A clock too coarse for the launch gives 0, which has no logarithm. */
    table->candidates[candidate].cells[size].seconds = seconds < 1e-9 ? 1e-9 : seconds;
    if (!table->sizes[size].held_out) {
        table->candidates[candidate].has_changed = true;
        table->fit = FIT_OUTDATED;
    }
}

double timing_table_get(const timing_table *table, size_t candidate, size_t size) {
    return table->candidates[candidate].cells[size].seconds;
}

void timing_table_drop(timing_table *table, size_t candidate) {
    table->candidates[candidate].dropped = true;
    table->fit = FIT_OUTDATED;
}

static hone_status refit(timing_table *table, table_fit wanted) {
    if (table->fit < wanted) {
        table_summarise(table);
        TRY(table->measured ? fit_models(table, wanted == FIT_THOROUGH) : HONE_OK);
        TRY(expect_times(table));
        TRY(choose_members(table, wanted == FIT_THOROUGH));
        for (size_t i = 0; wanted == FIT_THOROUGH && i < table->member_count; i++) {
            table->rules[i] = member_rule(table, table->members[i]);
        }
        table->fit = wanted;
    }
    return HONE_OK;
}

hone_status timing_table_suggest(timing_table *table, double overhead, timing_request *requests,
                                 size_t most, size_t *count) {
    *count = 0;
    TRY(refit(table, FIT_ROUGH));
    return suggest_timings(table, overhead, requests, most, count);
}

hone_status timing_table_suggest_held_out(timing_table *table, timing_request *requests,
                                          size_t most, size_t *count) {
    *count = 0;
    TRY(refit(table, FIT_THOROUGH));
    *count = held_out_suggest(table, requests, most);
    return HONE_OK;
}

hone_status timing_table_portfolio(timing_table *table, portfolio **learnt) {
    *learnt = NULL;
    TRY(refit(table, FIT_THOROUGH));
    if (table->member_count == 0) {
        return FAIL(HONE_ERROR_NOT_FOUND, "no candidate has run at any of the sizes");
    }
    portfolio *folio = *learnt = portfolio_allocate(table->member_count);
    REQUIRE_MEMORY(folio);
    table_range(table, &folio->low, &folio->high);
    memcpy(folio->categorical, table->settings.categorical, sizeof folio->categorical);
    folio->units = table->settings.units;
    for (size_t s = 0; s < table->size_count; s++) {
        folio->learnt_sizes += !table->sizes[s].held_out && isfinite(table->sizes[s].best);
    }
    folio->held_out = held_out_judge(table);
    for (size_t i = 0; i < folio->count; i++) {
        const table_candidate *member = &table->candidates[table->members[i]];
        folio->members[i] = (portfolio_member){hone_config_retain(member->config), table->rules[i]};
    }
    return HONE_OK;
}
