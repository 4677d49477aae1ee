#include "support/portfolios.h"

#include "problem/instance.h"

#include <inttypes.h>
#include <stdio.h>

db_series fixture_series(device_identity device, int64_t n, int64_t kind) {
    static char fingerprint[64];
    hone_problem *problem = NULL;
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    snprintf(fingerprint, sizeof fingerprint, "%s", problem_fingerprint(problem));
    hone_problem_release(problem);
    return (db_series){"scale", "", fingerprint, {2, {n, kind}}, device, .check = "check"};
}

void store_members(const char *path, const db_series *series, const char *const *configs) {
    const int64_t kind = series->size.extent[1];
    text rule = {0};
    text_format(&rule,
                "rule1 units=4 low=16x%" PRId64 " high=65536x%" PRId64 " categorical=01 sizes=9 "
                "held_out=5,0.01,0.04,0.2,0.5",
                kind, kind);
    for (size_t i = 0; configs[i]; i++) {
        text_format(&rule, "; %s 1 %zue-6+%zue-9*x0", configs[i], 1 + i, 40 - i);
    }
    portfolio *folio = NULL;
    assert_ok(portfolio_parse(text_string(&rule), &folio));
    member_check checks[PORTFOLIO_MAX_MEMBERS];
    for (size_t i = 0; i < folio->count; i++) {
        checks[i] = (member_check){{2, {1024, kind}}, {2, {1, 1}}};
        assert_ok(hone_config_integer(folio->members[i].config, "WG", &checks[i].step.extent[0]));
    }
    hone_db *db = NULL;
    assert_ok(hone_db_open(path, &db));
    assert_ok(db_store_portfolio(db, series, folio, checks));
    hone_db_release(db);
    portfolio_free(folio);
    text_free(&rule);
}
