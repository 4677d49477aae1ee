#include "search/replay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void recorded_space_free(recorded_space *recorded) {
    hone_space_release(recorded->space);
    point_set_free(&recorded->points);
    free(recorded->rows);
    free(recorded->times);
    free(recorded->row_of);
}

static size_t row_of(const recorded_space *recorded, const hone_config *config) {
    value_index point[SPACE_MAX_PARAMETERS];
    space_point(recorded->space, config, point);
    return recorded->row_of[point_set_find(&recorded->points, point)];
}

static hone_status add_prior(hone_search *search, const recorded_space *prior) {
    for (size_t row = 0; row < prior->row_count; row++) {
        hone_config *config = NULL;
        TRY(space_config(prior->space, prior->rows + row * prior->points.width, &config));
        const hone_status status =
            hone_search_add_prior(search, prior->path, config, prior->times[row]);
        hone_config_release(config);
        TRY(status);
    }
    return HONE_OK;
}

static hone_status configure(hone_search *search, const replay_settings *settings) {
    TRY(hone_search_set_strategy(search, settings->strategy));
    TRY(hone_search_set_seed(search, settings->seed));
    TRY(hone_search_set_budget(search, settings->budget));
    TRY(hone_search_set_effort(search, settings->effort));
    for (size_t i = 0; i < settings->prior_count; i++) {
        TRY(add_prior(search, &settings->priors[i]));
    }
    return HONE_OK;
}

/* Keeps as many in flight as it may, and tells the oldest. `asked` has room for every row. */
static hone_status ask_and_tell(hone_search *search, const recorded_space *recorded,
                                size_t in_flight, hone_config **asked, replay_result *result) {
    double best_time = INFINITY;
    for (size_t told = 0;;) {
        hone_config *config = NULL;
        TRY(result->tries - told < in_flight ? hone_search_ask(search, &config) : HONE_OK);
        if (config) {
            result->rows[result->tries] = row_of(recorded, config);
            asked[result->tries++] = config;
        } else if (told < result->tries) {
            const double time = recorded->times[result->rows[told]];
            TRY(hone_search_tell(search, asked[told], time));
            hone_config_release(asked[told]);
            asked[told++] = NULL;
            best_time = fmin(best_time, time);
        } else {
            break;
        }
    }
    result->fraction_of_optimum = best_time < INFINITY ? recorded->best_time / best_time : 0;
    result->stop_reason = strdup(hone_search_stop_reason(search));
    return result->stop_reason ? HONE_OK : FAIL_MEMORY();
}

hone_status replay_search(const recorded_space *recorded, const replay_settings *settings,
                          replay_result *result) {
    *result = (replay_result){.rows = calloc(recorded->row_count, sizeof *result->rows)};
    hone_config **asked = calloc(recorded->row_count, sizeof *asked);
    hone_search *search = NULL;
    hone_status status =
        result->rows && asked ? hone_search_create(recorded->space, &search) : FAIL_MEMORY();
    status = status == HONE_OK ? configure(search, settings) : status;
    if (status == HONE_OK) {
        status = ask_and_tell(search, recorded, settings->in_flight, asked, result);
    }
    for (size_t i = 0; asked && i < result->tries; i++) {
        hone_config_release(asked[i]);
    }
    hone_search_release(search);
    free(asked);
    return status;
}

void replay_result_free(replay_result *result) {
    free(result->rows);
    free(result->stop_reason);
}
