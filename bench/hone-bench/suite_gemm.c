/* GEMM at many shapes that nobody tuned for. The operands are filled once for each precision. */
#include "base/array.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/string_set.h"
#include "blas/gemm.h"
#include "blas/precision.h"
#include "blas_players.h"
#include "build_ahead.h"
#include "device/device.h"
#include "gemm_shapes.h"
#include "measure/timing_samples.h"
#include "peers/turns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 64,
    ROUNDS = 5,
    TRANSPOSE_PAIRS = 4
};

static const char *const precision_names[TASK_PRECISIONS] = {"half", "single", "double",
                                                             "complex_single", "complex_double"};

/* The cases of one precision. */
typedef struct series {
    const gemm_shape *shapes;
    size_t count;
    contest whole, *parts;
    contender filled[PLAYERS];
    double *speeds[PLAYERS]; /* Hone's over that peer's, in the cases that both got right */
    size_t compared[PLAYERS];
    string_set programs[TRANSPOSE_PAIRS];
} series;

typedef struct suite {
    bench_run *run;
    peer players[PLAYERS];
    double batch_ms;
    series all[TASK_PRECISIONS];
    size_t failures;
} suite;

static void draw_answers(size_t start, size_t end, void *context) {
    series *cases = context;
    for (size_t i = start; i < end; i++) {
        contest_share(&cases->whole, &cases->shapes[i].task, SAMPLES, &cases->parts[i]);
    }
}

static hone_status prepare(suite *self, series *cases) {
    const blas_task least = {TASK_GEMM, cases->shapes->task.precision, 1, 1, 1, .batch = 1};
    TRY(contest_create(&least, &cases->whole));
    cases->parts = calloc(cases->count, sizeof *cases->parts);
    REQUIRE_MEMORY(cases->parts);
    parallel_for(cases->count, 1, draw_answers, cases);
    for (const contest *part = cases->parts; part < cases->parts + cases->count; part++) {
        for (size_t i = 0; i < 3; i++) {
            size_t *most = &cases->whole.elements[i];
            *most = part->elements[i] > *most ? part->elements[i] : *most;
        }
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        cases->speeds[i] = calloc(cases->count, sizeof(double));
        REQUIRE_MEMORY(cases->speeds[i]);
        const hone_status status =
            self->players[i].library
                ? contender_fill(&cases->whole, &self->players[i], &cases->filled[i])
                : HONE_ERROR_NOT_FOUND;
        if (status == HONE_ERROR_NOT_FOUND) {
            contender_leave(&cases->filled[i]);
        } else {
            TRY_WITHIN(status, "the operands of %s", player_libraries[i]->name);
        }
    }
    return HONE_OK;
}

static hone_status play(suite *self, series *cases, size_t index) {
    const gemm_shape *shape = &cases->shapes[index];
    contender entered[PLAYERS];
    memcpy(entered, cases->filled, sizeof entered);
    TRY(contender_enter_shared(&cases->parts[index], &entered[HONE]));
    for (size_t i = FIRST_PEER; i < PLAYERS; i++) {
        if (entered[i].player &&
            contender_enter_shared(&cases->parts[index], &entered[i]) != HONE_OK) {
            log_warning("%s is left out of %s: %s", player_libraries[i]->name, shape->name,
                        hone_error_message());
            entered[i].player = NULL;
        }
    }
    TRY(time_in_turn(entered, PLAYERS, ROUNDS, self->batch_ms * 1e-3));
    for (size_t i = FIRST_PEER; i < PLAYERS; i++) {
        if (entered[i].player) {
            cases->speeds[i][cases->compared[i]++] = entered[i].ms / entered[HONE].ms;
        }
    }
    TRY(string_set_add(&cases->programs[2 * shape->task.transpose_a + shape->task.transpose_b],
                       hone_plan_build_options(players_latest_plan(entered)), NULL));
    const bench_row row = players_row(shape->name, entered);
    return bench_report(self->run, &row);
}

/* A case that fails does not keep the others from running. */
static hone_status run_series(suite *self, series *cases) {
    const hone_status status = prepare(self, cases);
    for (size_t i = 0; status == HONE_OK && i < cases->count; i++) {
        if (play(self, cases, i) != HONE_OK) {
            log_warning("%s failed: %s", cases->shapes[i].name, hone_error_message());
            self->failures++;
        }
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        contender_leave(&cases->filled[i]);
    }
    free(cases->parts);
    contest_free(&cases->whole);
    return status;
}

static hone_status summarise_speeds(suite *self, size_t precision, size_t player) {
    double *speeds = self->all[precision].speeds[player], logarithms = 0;
    const size_t count = self->all[precision].compared[player];
    qsort(speeds, count, sizeof *speeds, bench_ascending);
    for (size_t i = 0; i < count; i++) {
        logarithms += log(speeds[i]);
    }
    const char *name = precision_names[precision], *peer_name = player_libraries[player]->name;
    const char *const kinds[] = {"", "_p5", "_worst"};
    const double figures[] = {exp(logarithms / (double)count), sorted_quantile(speeds, count, 0.05),
                              speeds[0]};
    for (size_t i = 0; i < 3; i++) {
        char key[64];
        snprintf(key, sizeof key, "%s%s_over_%s", name, kinds[i], peer_name);
        TRY(bench_summarise(self->run, key, NULL, figures[i]));
    }
    if (!cli_flag(self->run->arguments, "json")) {
        printf("%s, %s: speed over %s's in %zu cases: geometric mean %.3f, 5th percentile %.3f, "
               "worst %.3f\n",
               device_backend(self->run->device)->title, name, peer_name, count, figures[0],
               figures[1], figures[2]);
    }
    return HONE_OK;
}

static hone_status summarise(suite *self, size_t precision) {
    const series *cases = &self->all[precision];
    for (size_t i = FIRST_PEER; i < PLAYERS; i++) {
        TRY(cases->compared[i] > 0 ? summarise_speeds(self, precision, i) : HONE_OK);
    }
    const bool prints = !cli_flag(self->run->arguments, "json");
    if (prints) {
        printf("%s, %s: programs built", device_backend(self->run->device)->title,
               precision_names[precision]);
    }
    for (size_t pair = 0; pair < TRANSPOSE_PAIRS; pair++) {
        const char ops[] = {"NT"[pair / 2], "NT"[pair % 2], '\0'};
        char key[64];
        snprintf(key, sizeof key, "%s_programs_%s", precision_names[precision], ops);
        TRY(bench_summarise(self->run, key, NULL, (double)cases->programs[pair].count));
        if (prints) {
            printf("%s %s %zu%s", pair ? "," : ":", ops, cases->programs[pair].count,
                   pair + 1 < TRANSPOSE_PAIRS ? "" : "\n");
        }
    }
    return HONE_OK;
}

/* The plan that hone_blas_gemm asks for. */
static plan_name plan_of(const suite *self, const blas_task *task) {
    char variant[16];
    snprintf(variant, sizeof variant, "%d", (int)task->precision);
    const size_t leading = (size_t)task_leading_a(task) | (size_t)task_leading_b(task);
    const hone_blas *blas = self->players[HONE].handle;
    const gemm_regularity regularity =
        leading * precision_bytes(task->precision) % 16 ? GEMM_UNALIGNED : GEMM_ALIGNED_AND_STRIDED;
    const int64_t size[] = {task->m,
                            task->n,
                            task->k,
                            task->batch,
                            1 + task->transpose_a,
                            1 + task->transpose_b,
                            gemm_regularity_extent(blas, task->precision, regularity)};
    return name_plan("gemm", variant, size, COUNT_OF(size));
}

static hone_status build_kernels(const suite *self, const gemm_shapes *shapes) {
    plan_name *plans = calloc(shapes->count + 1, sizeof *plans);
    REQUIRE_MEMORY(plans);
    for (size_t i = 0; i < shapes->count; i++) {
        plans[i] = plan_of(self, &shapes->items[i].task);
    }
    build_ahead(self->run, self->players[HONE].queue, plans, shapes->count);
    free(plans);
    return HONE_OK;
}

static hone_status run_all(suite *self, gemm_shapes *shapes) {
    TRY(cli_positive(self->run->arguments, "batch-ms", &self->batch_ms));
    TRY(gemm_shapes_get(self->run->arguments, shapes));
    TRY(players_open(self->run, false, self->players));
    TRY(build_kernels(self, shapes));
    const gemm_shape *next = shapes->items, *end = next + shapes->count;
    for (size_t i = 0; i < TASK_PRECISIONS; i++) {
        series *cases = &self->all[i];
        for (cases->shapes = next; next < end && next->task.precision == task_precisions[i];
             next++) {
            cases->count++;
        }
        TRY(cases->count > 0 ? run_series(self, cases) : HONE_OK);
    }
    for (size_t i = 0; i < TASK_PRECISIONS; i++) {
        TRY(self->all[i].count > 0 ? summarise(self, i) : HONE_OK);
    }
    return self->failures == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "Hone failed in %zu of the cases", self->failures);
}

hone_status suite_gemm(bench_run *run) {
    suite self = {run, .batch_ms = device_is_cpu(run->device) ? 20 : 1.5};
    gemm_shapes shapes = {0};
    const hone_status status = run_all(&self, &shapes);
    for (series *cases = self.all; cases < self.all + TASK_PRECISIONS; cases++) {
        for (size_t i = 0; i < PLAYERS; i++) {
            free(cases->speeds[i]);
        }
        for (size_t pair = 0; pair < TRANSPOSE_PAIRS; pair++) {
            string_set_free(&cases->programs[pair]);
        }
    }
    players_close(self.players);
    free(shapes.items);
    return status;
}
