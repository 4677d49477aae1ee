#include "select/portfolio.h"

#include <stdlib.h>

portfolio *portfolio_allocate(size_t count) {
    portfolio *folio = calloc(1, sizeof *folio + count * sizeof folio->members[0]);
    if (folio) {
        folio->count = count;
    }
    return folio;
}

void portfolio_free(portfolio *folio) {
    for (size_t i = 0; folio && i < folio->count; i++) {
        hone_config_release(folio->members[i].config);
    }
    free(folio);
}

bool portfolio_spans(const portfolio *folio, const shape *size) {
    bool within = size->rank == folio->low.rank;
    for (size_t e = 0; within && e < size->rank; e++) {
        within =
            size->extent[e] >= folio->low.extent[e] && size->extent[e] <= folio->high.extent[e];
    }
    return within;
}

void portfolio_predict(const portfolio *folio, const shape *size, size_t units,
                       double seconds[PORTFOLIO_MAX_MEMBERS]) {
    model_factors factors;
    factors_set_size(&factors, size, folio->categorical, units ? units : folio->units);
    for (size_t i = 0; i < folio->count; i++) {
        seconds[i] = time_model_predict(&folio->members[i].model, &factors);
    }
}

void portfolio_rank(const portfolio *folio, const shape *size, size_t units,
                    uint8_t order[PORTFOLIO_MAX_MEMBERS]) {
    double seconds[PORTFOLIO_MAX_MEMBERS];
    portfolio_predict(folio, size, units, seconds);
    for (size_t i = 0; i < folio->count; i++) {
        size_t place = i;
        for (; place > 0 && seconds[i] < seconds[order[place - 1]]; place--) {
            order[place] = order[place - 1];
        }
        order[place] = (uint8_t)i;
    }
}
