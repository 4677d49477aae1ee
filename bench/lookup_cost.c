/* The processor time of looking up a GEMM whose shape the process has not seen, on each device:
 * with what is stored and shipped, and with a made-up portfolio of the largest usual kind. */
#include "addon/addon.h"
#include "base/array.h"
#include "db/portfolios.h"
#include "problem/problem.h"

#include <hone/lookup.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    ROUNDS = 20,
    SHAPES = 1000,
    MEMBERS = 24
};

static hone_status measure(hone_db *db, const hone_problem *gemm, const hone_device *device,
                           const char *with) {
    random_state random = {1};
    shape size = gemm->size;
    double least = INFINITY;
    const clock_t deadline = clock() + 2 * CLOCKS_PER_SEC;
    for (int round = 0; round < ROUNDS && clock() < deadline; round++) {
        const clock_t start = clock();
        for (int i = 0; i < SHAPES; i++) {
            for (size_t axis = 0; axis < 3; axis++) {
                size.extent[axis] = 8 + (int64_t)random_below(&random, 8192);
            }
            hone_plan *plan = NULL;
            TRY(hone_lookup(db, gemm, device, size.extent, size.rank, &plan));
            hone_plan_release(plan);
        }
        /* The first rounds fill the plan cache, and so free no plan. */
        least = fmin(round <= 5 ? INFINITY : least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("%s (%s), %s: %.1f us a new shape\n", hone_device_name(device), hone_device_id(device),
           with, least / SHAPES * 1e6);
    return HONE_OK;
}

static hone_status write_rule(const instance *sized, text *rule) {
    const hone_problem *gemm = instance_problem(sized);
    char size[SHAPE_TEXT_BYTES];
    shape_format(&gemm->size, size);
    text_format(rule, "rule1 units=132 low=%s high=%s categorical=", size, size);
    for (size_t axis = 0; axis < gemm->size.rank; axis++) {
        text_append(rule, gemm->categorical[axis] ? "1" : "0");
    }
    text_append(rule, " sizes=1 held_out=0,0.0,0.0,0.0,0.0");
    random_state random = {1};
    for (int i = 0; i < MEMBERS; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        hone_config *config = NULL;
        TRY(space_sample(instance_space(sized), &random, point));
        TRY(space_config(instance_space(sized), point, &config));
        text_format(
            rule,
            "; %s 1*x0/%d*x1/%d,x2/192>192<2.0ft 3e-06+2e-09*g2*g3*w2+1e-09*g1*g0+1e-09*g4*g1*g0"
            "+1e-14*x0*x1*x2+1e-07*g5+1e-12*x0*x2*a0",
            hone_config_text(config), 32 + 8 * i, 216 - 8 * i);
        hone_config_release(config);
    }
    return text_status(rule);
}

static hone_status store_portfolio(hone_db *db, const hone_problem *gemm,
                                   const hone_device *device) {
    instance *sized = NULL;
    text rule = {0};
    portfolio *folio = NULL;
    TRY(instance_create(gemm, NULL, device, NULL, 0, &sized));
    hone_status status = write_rule(sized, &rule);
    status = status == HONE_OK ? portfolio_parse(text_string(&rule), &folio) : status;
    member_check checks[MEMBERS];
    for (size_t i = 0; i < MEMBERS; i++) {
        checks[i] = (member_check){gemm->size, {gemm->size.rank, {1, 1, 1, 1, 1, 1, 1, 1}}};
    }
    const db_series series = {gemm->name, gemm->variant, gemm->fingerprint,
                              .device = device_identify(device), .check = "made up"};
    status = status == HONE_OK ? db_store_portfolio(db, &series, folio, checks) : status;
    portfolio_free(folio);
    text_free(&rule);
    instance_release(sized);
    return status;
}

static hone_status measure_all(hone_db **db, hone_problem **gemm) {
    TRY(addon_register(blas_files));
    TRY(db_open_in_memory(db));
    TRY(hone_problem_load("hone/blas/gemm.json", "32", gemm));
    for (size_t i = 0; i < hone_device_count(); i++) {
        TRY(store_portfolio(*db, *gemm, hone_device_at(i)));
        TRY(measure(*db, *gemm, hone_device_at(i), "a made-up portfolio of 24"));
        TRY(measure(NULL, *gemm, hone_device_at(i), "as stored"));
    }
    return HONE_OK;
}

int main(void) {
    hone_db *db = NULL;
    hone_problem *gemm = NULL;
    const hone_status status = measure_all(&db, &gemm);
    if (status != HONE_OK) {
        fprintf(stderr, "lookup_cost: %s\n", hone_error_message());
    }
    hone_problem_release(gemm);
    hone_db_release(db);
    return status != HONE_OK;
}
