/* Tuning one class of sizes: searching, learning, judging, verifying and storing. */
#include "tune/range_tuning.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_REQUESTS = 1536,
    MOST_MEMBERS = 16, /* each costs its checks */
    CANDIDATES_A_SECOND = 6,
    LEAST_CANDIDATES = 30,
    MOST_REPLACED = 48
};

static double elapsed(const range_tuning *run) {
    return clock_seconds() - run->base.started;
}

static hone_status open_table(range_tuning *run) {
    const tune_settings *settings = &run->base.settings;
    timing_table_settings chosen = {
        .units = (size_t)hone_device_limit(settings->device, HONE_LIMIT_COMPUTE_UNITS),
        .max_programs = run->programs,
        .max_members = run->programs > MOST_MEMBERS ? run->programs : MOST_MEMBERS};
    memcpy(chosen.categorical, settings->problem->categorical, sizeof chosen.categorical);
    TRY(timing_table_create(&chosen, &run->table));
    for (const drawn_size *drawn = run->sizes; drawn < run->sizes + run->size_count; drawn++) {
        TRY(timing_table_add_size(run->table, instance_size(drawn->sized), drawn->weight,
                                  drawn->held_out));
    }
    return HONE_OK;
}

static hone_status open_class(range_tuning *run) {
    tuning *base = &run->base;
    const tune_settings given = base->settings;
    run->timings_name = string_format("%s" DB_TIMINGS_SUFFIX, given.problem->name);
    REQUIRE_MEMORY(run->timings_name);
    TRY(range_draw_sizes(run));
    base->settings.size = *instance_size(run->sizes[run->base_size].sized);
    TRY(tuning_open(base));
    base->settings.budget = given.budget; /* a problem's own Budget is meant for one size */
    base->result->size = run->key;
    TRY(range_load_portfolios(run));
    base->result->sizes = run->size_count;
    TRY(open_table(run));
    TRY(range_load_stored(run));
    range_open_searches(run);
    TRY(workload_create(base->sized, base->anchor, given.device, given.check, given.cold_cache,
                        &base->data));
    base->data.device_bytes += range_timing_bytes(run);
    TRY(tuning_start(base, NULL, &(bool){false}));
    /* Each candidate then looks like a loser at the base size, and gets only two samples. */
    base->workers->best_ms = 1e-9;
    return HONE_OK;
}

static bool has_times(const range_tuning *run) {
    bool any = false;
    for (size_t i = 0; i < run->size_count; i++) {
        any |= run->sizes[i].best_ms > 0 && !run->sizes[i].held_out;
    }
    return any;
}

/* Those that have yet to be checked and screened. */
static size_t count_arriving(const range_tuning *run, bool only_incumbents) {
    size_t count = 0;
    for (const range_candidate *one = run->candidates; one < run->candidates + run->names.count;
         one++) {
        const bool unscreened =
            one->state == CANDIDATE_BUILDING || one->state == CANDIDATE_BUILT ||
            ((one->state == CANDIDATE_READY || one->state == CANDIDATE_TIMING) &&
             one->screenings < 2);
        count += unscreened && (one->incumbent || !only_incumbents);
    }
    return count;
}

typedef struct request_batch {
    range_tuning *run;
    bool held_out;
    double overhead;
    size_t most, count;
    timing_request requests[MOST_REQUESTS];
} request_batch;

static hone_status suggest(void *context) {
    request_batch *batch = context;
    timing_table *table = batch->run->table;
    return batch->held_out
               ? timing_table_suggest_held_out(table, batch->requests, MOST_REQUESTS, &batch->count)
               : timing_table_suggest(table, batch->overhead, batch->requests, batch->most,
                                      &batch->count);
}

static size_t count_wishes(const range_tuning *run) {
    size_t count = 0;
    for (const range_candidate *one = run->candidates; one < run->candidates + run->names.count;
         one++) {
        for (size_t size = 0; one->row != SIZE_MAX && size < run->size_count; size++) {
            count += one->wishes[size] != WISH_NONE;
        }
    }
    return count;
}

/* Wishes for the table's next timings. A job costs as much as several of them, so a batch should
 * have many for each candidate. The table asks again for those that are `waiting`. */
static hone_status request_timings(range_tuning *run, bool held_out, size_t waiting) {
    request_batch batch = {run, held_out, .overhead = run->on_cpu ? 2e-3 : 3e-4};
    double seconds = run->seconds / (count_arriving(run, false) > 0 ? 60 : 25);
    batch.most = (size_t)fmin((double)waiting + fmax(seconds / batch.overhead, 64), MOST_REQUESTS);
    const double start = clock_seconds();
    TRY(has_times(run) ? range_compute(run, suggest, &batch) : HONE_OK);
    seconds = fmax(seconds, 4 * (clock_seconds() - start));
    /* A launch that ran into its time-out would cost the candidate at every size. */
    const double longest = fmin(fmax(run->seconds / 8, 0.1), run->base.settings.launch_limit_s / 4);
    run->last_batch = 0;
    for (const timing_request *one = batch.requests;
         one < batch.requests + batch.count && seconds > 0; one++) {
        range_candidate *candidate = range_candidate_in_row(run, one->candidate);
        if (candidate->wishes[one->size] == WISH_NONE && one->seconds < longest) {
            range_wish(run, candidate, one->size);
            seconds -= batch.overhead + one->seconds;
            run->last_batch++;
        }
    }
    return HONE_OK;
}

/* Keeps the device busy: more is requested while a GPU still has work, once there is news. */
static hone_status learn_meanwhile(range_tuning *run, bool held_out) {
    const uint64_t news = run->base.result->timings + run->rows + run->base.result->replaced + 1;
    const size_t waiting = count_wishes(run);
    if (waiting > (run->on_cpu ? 0 : run->last_batch / 3) || run->satisfied_at == news) {
        return HONE_OK;
    }
    TRY(request_timings(run, held_out, waiting));
    run->satisfied_at = run->last_batch == 0 ? news : 0;
    return HONE_OK;
}

/* Why no more candidates are to be tried, or NULL. */
static const char *why_search_ends(const range_tuning *run, double end) {
    static const size_t patience[] = {
        [HONE_EFFORT_QUICK] = 30, [HONE_EFFORT_NORMAL] = 80, [HONE_EFFORT_THOROUGH] = 250};
    const tune_settings *settings = &run->base.settings;
    const bool until_limit =
        settings->budget > 0 || (settings->time_limit_s > 0 && !settings->effort_given);
    if (range_has_seed(run, true)) {
        return NULL;
    }
    if (settings->budget > 0 && run->tried >= settings->budget) {
        return "budget";
    }
    if (elapsed(run) > end && (has_times(run) || count_arriving(run, false) > 0)) {
        return "time";
    }
    if (range_has_seed(run, false)) {
        return NULL;
    }
    /* More candidates than can be timed well would make the portfolio worse. */
    if (settings->no_search ||
        (isfinite(end) && (double)(run->tried - run->base.result->reused) >=
                              fmax(CANDIDATES_A_SECOND * run->seconds, LEAST_CANDIDATES))) {
        return settings->no_search ? "seeds" : "time";
    }
    return range_searches_are_exhausted(run) ? "exhausted"
           : !until_limit && run->tried > run->tried_at_gain + patience[settings->effort]
               ? "converged"
               : NULL;
}

static hone_status search(range_tuning *run, double end) {
    const size_t jobs = run->base.settings.jobs;
    const size_t capacity = run->on_cpu ? jobs : jobs + jobs / 4 + 1;
    for (;;) {
        const char *ended = why_search_ends(run, end);
        const bool late = elapsed(run) > end && has_times(run);
        if (ended && count_arriving(run, late) == 0 &&
            (run->base.reference.ready || run->base.workers->pending == 0)) {
            run->base.result->stopped = ended;
            return HONE_OK;
        }
        const bool proposes = !ended && range_count_state(run, CANDIDATE_BUILDING) +
                                                range_count_state(run, CANDIDATE_BUILT) <
                                            capacity;
        TRY(!proposes                    ? HONE_OK
            : range_has_seed(run, false) ? range_try_seed(run)
                                         : range_ask(run));
        /* On a CPU, timing keeps the compilers waiting. */
        TRY(!run->on_cpu || run->timing_seconds < 0.35 * elapsed(run) ? learn_meanwhile(run, false)
                                                                      : HONE_OK);
        /* On a CPU they had better start together, as a timing waits for them all. */
        const bool fills_up =
            proposes && run->on_cpu && range_count_state(run, CANDIDATE_BUILDING) < capacity;
        TRY(range_step(run, fills_up ? 0 : proposes ? 1e-4 : 0.05));
    }
}

/* Measures what the table asks for, until it is content or the time is up. */
static hone_status learn_until(range_tuning *run, bool held_out, double end, bool *content) {
    run->satisfied_at = 0;
    for (*content = false; !*content && elapsed(run) < end;) {
        TRY(learn_meanwhile(run, held_out));
        *content = run->satisfied_at && !range_is_timing(run) &&
                   (run->closed || count_arriving(run, false) == 0);
        TRY(range_step(run, *content ? 0 : 0.05));
    }
    return HONE_OK;
}

/* The same, and then takes no more candidates, and leaves no timing under way. */
static hone_status learn(range_tuning *run, bool held_out, double end, bool *content) {
    TRY(learn_until(run, held_out, end, content));
    for (bool timing = true; timing;) {
        for (size_t i = 0; i < run->names.count; i++) {
            uint8_t *wishes = run->candidates[i].wishes;
            for (size_t size = 0; size < run->size_count; size++) {
                wishes[size] = wishes[size] == WISH_OPEN ? WISH_NONE : wishes[size];
            }
        }
        run->closed = true;
        timing = range_count_state(run, CANDIDATE_TIMING) > 0;
        TRY(timing ? range_step(run, 0.05) : HONE_OK);
    }
    return HONE_OK;
}

static hone_status make_portfolio(void *context) {
    const range_tuning *run = context;
    return timing_table_portfolio(run->table, &run->base.result->folio);
}

static hone_status choose_members(range_tuning *run) {
    hone_result *result = run->base.result;
    portfolio_free(result->folio);
    result->folio = NULL;
    const hone_status status = result->replaced > MOST_REPLACED
                                   ? HONE_ERROR_NOT_FOUND
                                   : range_compute(run, make_portfolio, run);
    if (status != HONE_ERROR_NOT_FOUND) {
        return status;
    }
    return result->replaced > 0
               ? FAIL(HONE_ERROR_NO_RESULT, "%s: no candidate passed at all the sizes checked: %s",
                      run->base.settings.problem->label, text_string(&result->size_limit))
               : tuning_explain_failure(&run->base);
}

/* Until all the members have passed. Sizes that a failed one leaves weak get a little time. */
static hone_status settle_members(range_tuning *run, bool judges) {
    hone_result *result = run->base.result;
    for (bool passed = false; !passed;) {
        TRY(judges ? learn(run, true, elapsed(run) + fmax(0.1 * run->seconds, 1),
                           &result->judged_fully)
                   : HONE_OK);
        TRY(choose_members(run));
        if (run->next_key) {
            TRY(range_prebuild(run, result->folio, run->next_key));
            TRY(run->owes_starts ? range_prebuild(run, NULL, run->next_key) : HONE_OK);
            run->next_key = NULL;
        }
        const double start = clock_seconds();
        result->in_finals = true;
        TRY(range_verify_members(run, result->folio, &passed));
        result->verification_seconds += clock_seconds() - start;
        TRY(passed || !judges
                ? HONE_OK
                : learn(run, false,
                        fmax(elapsed(run) + fmax(0.05 * run->seconds, 1), 0.8 * run->seconds),
                        &(bool){false}));
    }
    return HONE_OK;
}

/* The user wants the very sizes that they listed, so once those have judged they teach too. */
static hone_status learn_listed_sizes(range_tuning *run) {
    const held_out_loss judged = run->base.result->folio->held_out;
    size_t column = run->size_count;
    for (size_t size = 0; size < run->size_count; size++) {
        const drawn_size *drawn = &run->sizes[size];
        if (!drawn->held_out || !drawn->listed) {
            continue;
        }
        TRY(timing_table_add_size(run->table, instance_size(drawn->sized), drawn->weight, false));
        for (size_t row = 0; row < run->rows; row++) {
            const double seconds = timing_table_get(run->table, row, size);
            if (!isnan(seconds)) {
                timing_table_set(run->table, row, column, seconds);
            }
        }
        column++;
    }
    TRY(column > run->size_count ? settle_members(run, false) : HONE_OK);
    run->base.result->folio->held_out = judged;
    return HONE_OK;
}

static hone_status store(range_tuning *run) {
    hone_result *result = run->base.result;
    member_check checks[PORTFOLIO_MAX_MEMBERS];
    for (size_t i = 0; i < result->folio->count; i++) {
        range_candidate *member = NULL;
        TRY(range_find_candidate(run, result->folio->members[i].config, &member));
        checks[i] = member->check;
        if (run->base.settings.override_count > 0 &&
            !space_point(instance_space(run->base.anchor), member->config,
                         (value_index[SPACE_MAX_PARAMETERS]){0})) {
            log_warning("%s does not list a value of %s; add it there, or lookups will pass that "
                        "member over",
                        run->base.settings.problem->label, hone_config_text(member->config));
        }
    }
    return db_store_portfolio(run->base.db, &run->base.series, result->folio, checks);
}

static hone_status tune_class(range_tuning *run, const shape *next_key, double *finishing) {
    const tune_settings *settings = &run->base.settings;
    const bool untimed = settings->time_limit_s == 0 && settings->budget > 0;
    const double learning = run->seconds * (1 - *finishing);
    TRY(open_class(run));
    TRY(search(run, untimed ? INFINITY : 0.6 * learning));
    /* Where the workers that compile also time, that must wait until nothing is timed. */
    const bool builds_early = next_key && device_backend(settings->device)->compile;
    const bool builds_late = next_key && !builds_early && !run->on_cpu;
    TRY(builds_early ? range_prebuild(run, NULL, next_key) : HONE_OK);
    const double end = fmax(learning, elapsed(run) + fmax(0.3 * learning, 1));
    TRY(learn_until(run, false, elapsed(run) + 0.4 * (end - elapsed(run)), &(bool){false}));
    TRY(choose_members(run));
    TRY(settings->budget == 0 ? range_try_neighbours(run, run->base.result->folio) : HONE_OK);
    TRY(learn(run, false, end, &(bool){false}));
    run->next_key = builds_early || builds_late ? next_key : NULL;
    run->owes_starts = builds_late;
    const double learnt_at = elapsed(run);
    TRY(settle_members(run, true));
    TRY(learn_listed_sizes(run));
    *finishing = fmin((elapsed(run) - learnt_at) / run->seconds, 0.5);
    return store(run);
}

static void close_class(range_tuning *run) {
    tuning_stop_workers(&run->base);
    job_free_list(run->arrived);
    for (size_t i = 0; i < SIZE_SEARCHES; i++) {
        hone_search_release(run->searches[i].search);
    }
    for (size_t i = 0; i < run->names.count; i++) {
        launch_template_free(run->candidates[i].launches);
        hone_config_release(run->candidates[i].config);
    }
    for (size_t i = 0; i < run->seed_count; i++) {
        hone_config_release(run->seeds[i].config);
    }
    free(run->seeds);
    free(run->candidates);
    free(run->timings_name);
    string_set_free(&run->names);
    string_set_free(&run->excluded);
    timing_table_free(run->table);
    range_free_sizes(run);
    tuning_close(&run->base);
}

static const char *stop_in_words(const char *stopped) {
    static const char *const words[][2] = {
        {"budget", "the budget is spent"},
        {"time", "the search's share of the time is up"},
        {"seeds", "all the seeds were tried, and no search was wanted"},
        {"exhausted", "the searches find no untried candidate"},
        {"converged", "new candidates have stopped gaining"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(stopped, words[i][0]) == 0) {
            return words[i][1];
        }
    }
    return stopped;
}

/* What the base run left in the result was of its own size. */
static void conclude(const range_tuning *run, hone_status status) {
    hone_result *result = run->base.result;
    if (status != HONE_OK) {
        portfolio_free(result->folio);
        result->folio = NULL;
    }
    hone_config_release(result->config);
    result->config = result->folio ? hone_config_retain(result->folio->members[0].config) : NULL;
    result->best = result->baseline = (measurement){0};
    result->stopped = status == HONE_ERROR_INTERRUPTED ? "interrupted"
                      : result->stopped                ? result->stopped
                                                       : "failed";
    text_append(&result->stop_reason, stop_in_words(result->stopped));
    result->seconds = elapsed(run);
}

hone_status range_tune_class(const tune_settings *settings, hone_db *db, const size_ranges *ranges,
                             const range_class *tuned, const shape *next_key, double seconds,
                             double *finishing, hone_result *result) {
    range_tuning *run = calloc(1, sizeof *run);
    REQUIRE_MEMORY(run);
    run->base = (tuning){*settings,        db,
                         clock_seconds(),  .default_index = SIZE_MAX,
                         .result = result, .verified_index = SIZE_MAX};
    run->ranges = ranges;
    run->key = result->size = tuned->key;
    run->programs = tuned->programs;
    run->seconds = seconds;
    run->on_cpu = device_is_cpu(settings->device);
    run->repeatable = workload_is_repeatable(settings->problem);
    run->random = (random_state){settings->seed};
    result->device = settings->device;
    result->of_range = true;
    const hone_status status = tune_class(run, next_key, finishing);
    conclude(run, status);
    close_class(run);
    free(run);
    TRY(status == HONE_ERROR_DATABASE ? HONE_OK : db_flush(db));
    return status == HONE_ERROR_INTERRUPTED
               ? FAIL(status,
                      "interrupted; every finished timing is stored, and the next run resumes")
               : status;
}
