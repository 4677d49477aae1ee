#include <hone/predict.h>

#include "select/timing_table.h"

#include <math.h>
#include <string.h>

static double count_groups(void *context, size_t stage, const shape *size) {
    (void)stage;
    const int64_t *tiles = context;
    double groups = 1;
    for (size_t e = 0; e < size->rank; e++) {
        groups *= tiles[e] > 0 ? ceil((double)size->extent[e] / (double)tiles[e]) : 1;
    }
    return groups;
}

static hone_status add_config(timing_table *table, const hone_timings *timings, size_t index) {
    const geometry_probe probe = {count_groups, (void *)&timings->tiles[index * timings->rank], 1};
    hone_config *config = NULL;
    TRY(hone_config_parse(timings->configs[index], &config));
    const hone_status status = timing_table_add_candidate(table, config, index, &probe);
    hone_config_release(config);
    TRY(status);
    for (size_t s = 0; s < timings->size_count; s++) {
        const double time_ms = timings->times_ms[index * timings->size_count + s];
        REQUIRE(!(time_ms < 0));
        timing_table_set(table, index, s, time_ms / 1000);
    }
    return HONE_OK;
}

static hone_status learn(timing_table *table, const hone_timings *timings, portfolio **folio) {
    for (size_t s = 0; s < timings->size_count; s++) {
        shape size;
        TRY(shape_make(&timings->sizes[s * timings->rank], timings->rank, &size));
        TRY(timing_table_add_size(table, &size, 1, false));
    }
    for (size_t i = 0; i < timings->config_count; i++) {
        TRY(add_config(table, timings, i));
    }
    return timing_table_portfolio(table, folio);
}

static hone_status predict(const portfolio *folio, const hone_timings *timings, const shape *size,
                           double *times_ms) {
    double seconds[PORTFOLIO_MAX_MEMBERS];
    portfolio_predict(folio, size, 0, seconds);
    for (size_t i = 0; i < timings->config_count; i++) {
        hone_config *config = NULL;
        TRY(hone_config_parse(timings->configs[i], &config));
        times_ms[i] = INFINITY;
        for (size_t m = 0; m < folio->count; m++) {
            if (strcmp(hone_config_text(config), hone_config_text(folio->members[m].config)) == 0) {
                times_ms[i] = 1000 * seconds[m];
            }
        }
        hone_config_release(config);
    }
    return HONE_OK;
}

hone_status hone_predict_times(const hone_timings *timings, const int64_t *size, double *times_ms) {
    REQUIRE(timings != NULL && times_ms != NULL);
    REQUIRE(timings->configs && timings->tiles && timings->sizes && timings->times_ms);
    REQUIRE(timings->config_count > 0 && timings->size_count > 0 && timings->rank > 0);
    shape asked;
    TRY(shape_make(size, timings->rank, &asked));
    const timing_table_settings settings = {.units = timings->compute_units,
                                            .max_programs = PORTFOLIO_MAX_MEMBERS};
    timing_table *table = NULL;
    portfolio *folio = NULL;
    TRY(timing_table_create(&settings, &table));
    hone_status status = learn(table, timings, &folio);
    status = status == HONE_OK ? predict(folio, timings, &asked, times_ms) : status;
    portfolio_free(folio);
    timing_table_free(table);
    return status;
}
