/* Writing and reading a sweep's result as JSON. */
#include "batch_size/sweep_result.h"

#include "base/array.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"transfer", "kernel", "loop"};
static const char *const stop_names[] = {"plateau",   "max_launch", "memory",
                                         "resources", "max_items",  "time",
                                         "recording", "crash",      "timeout"};

/* Takes over both, and gives NULL if either is. */
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

static json_t *real_or_null(double real) {
    return real > 0 ? json_real(real) : json_null();
}

static json_t *count_or_null(uint64_t count) {
    return count > 0 ? json_integer((json_int_t)count) : json_null();
}

static json_t *write_point(const hone_batch *batch, const sweep_point *point) {
    json_t *stage_ms = json_array();
    for (size_t i = 0; i < batch->stage_count; i++) {
        stage_ms = append(stage_ms, json_real(point->stage_ms[i]));
    }
    return json_pack("{sIsfsfsosIsososo}", "items", (json_int_t)point->items, "wall_ms", point->ms,
                     "per_second", 1e3 * (double)point->items / point->ms, "error",
                     real_or_null(point->error), "samples", (json_int_t)point->samples, "stage_ms",
                     stage_ms, "iteration_ms", real_or_null(point->iteration_ms), "launches",
                     count_or_null(point->launches));
}

static json_t *write_verified(const hone_batch *batch) {
    const double items = (double)batch->peak;
    return batch->whole_run_ms == 0
               ? json_null()
               : json_pack("{sfsfsf}", "wall_ms", batch->whole_run_ms, "measured_per_second",
                           1e3 * items / batch->whole_run_ms, "predicted_per_second",
                           1e3 * items / hone_batch_time_ms(batch, batch->peak));
}

/* A driver's message may be in any encoding, and may have been cut within a character. */
static json_t *write_reason(char *reason) {
    json_t *valid = json_string(reason);
    for (char *at = reason; !valid && *at; at++) {
        *at = (char)((unsigned char)*at > 127 ? '?' : *at);
    }
    return valid ? valid : json_string(reason);
}

hone_status batch_write_json(hone_batch *batch) {
    sweep_outcome *outcome = &batch->outcome;
    json_t *stages = json_array();
    json_t *curve = json_array();
    for (const sweep_stage *stage = batch->stages; stage < batch->stages + batch->stage_count;
         stage++) {
        stages = append(stages,
                        json_pack("{ssssso}", "name", stage->name, "kind", kind_names[stage->kind],
                                  "iterations", count_or_null(stage->iterations)));
    }
    for (size_t i = 0; i < outcome->curve.count; i++) {
        curve = append(curve, write_point(batch, &outcome->curve.points[i]));
    }
    json_t *document =
        json_pack("{sI sI sb ss so sf so so so so so so so ss? so so}", "knee",
                  (json_int_t)batch->knee, "peak", (json_int_t)batch->peak, "saturated",
                  batch->saturated, "stopped", stop_names[outcome->stopped], "stop_reason",
                  write_reason(outcome->reason), "tolerance", batch->tolerance, "step",
                  count_or_null(batch->step), "full_load", count_or_null(batch->full_load),
                  "iterations_per_launch", count_or_null(batch_peak_iterations(batch)),
                  "max_launch_ms", real_or_null(batch->max_launch_ms), "longest_launch_ms",
                  real_or_null(outcome->longest_launch_ms), "sweep_seconds",
                  real_or_null(batch->sweep_seconds), "verified", write_verified(batch), "timer",
                  batch->timer, "stages", stages, "curve", curve);
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(7);
    const size_t bytes = document ? json_dumpb(document, NULL, 0, flags) : 0;
    batch->json = bytes > 0 ? arena_allocate(&batch->pool, bytes + 1, 1) : NULL;
    const bool written = batch->json && json_dumpb(document, batch->json, bytes, flags) == bytes;
    json_decref(document);
    return written ? HONE_OK : FAIL_MEMORY();
}

/* What is missing, null or negative reads as 0. */
static double read_real(const json_t *number) {
    return json_number_value(number) > 0 ? json_number_value(number) : 0;
}

static double real_at(const json_t *object, const char *key) {
    return read_real(json_object_get(object, key));
}

static uint64_t count_at(const json_t *object, const char *key) {
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

static const char *string_at(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

/* An unknown word, as a later release may store, gives position 0. */
static size_t position_of(const char *word, const char *const *words, size_t count) {
    while (count-- > 1 && strcmp(words[count], word) != 0) {
    }
    return count;
}

static hone_status read_curve(hone_batch *batch, const json_t *points) {
    sweep_curve *curve = &batch->outcome.curve;
    if (json_array_size(points) == 0 || json_array_size(points) > SWEEP_MAX_POINTS) {
        return FAIL(HONE_ERROR_INPUT, "its curve must have 1 to %d points", SWEEP_MAX_POINTS);
    }
    for (uint64_t before = 0; curve->count < json_array_size(points); curve->count++) {
        const json_t *from = json_array_get(points, curve->count);
        sweep_point *point = &curve->points[curve->count];
        *point = (sweep_point){.items = count_at(from, "items"),
                               .ms = real_at(from, "wall_ms"),
                               .error = real_at(from, "error"),
                               .samples = count_at(from, "samples"),
                               .iteration_ms = real_at(from, "iteration_ms"),
                               .launches = count_at(from, "launches")};
        for (size_t i = 0; i < batch->stage_count; i++) {
            point->stage_ms[i] = read_real(json_array_get(json_object_get(from, "stage_ms"), i));
        }
        if (point->items <= before || point->ms == 0) {
            return FAIL(HONE_ERROR_INPUT, "point %zu of its curve is out of order or has no time",
                        curve->count + 1);
        }
        before = point->items;
    }
    return HONE_OK;
}

static hone_status read_document(hone_batch *batch, const json_t *document) {
    const json_t *stages = json_object_get(document, "stages");
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *from = json_array_get(stages, i);
        const size_t kind = position_of(string_at(from, "kind"), kind_names, COUNT_OF(kind_names));
        TRY(batch_add_stage(batch, &(sweep_stage){string_at(from, "name"), (hone_stage_kind)kind,
                                                  count_at(from, "iterations")}));
    }
    TRY(read_curve(batch, json_object_get(document, "curve")));
    sweep_outcome *outcome = &batch->outcome;
    outcome->stopped =
        (sweep_stop)position_of(string_at(document, "stopped"), stop_names, COUNT_OF(stop_names));
    snprintf(outcome->reason, sizeof outcome->reason, "%s", string_at(document, "stop_reason"));
    outcome->longest_launch_ms = real_at(document, "longest_launch_ms");

    batch->knee = count_at(document, "knee");
    batch->peak = count_at(document, "peak");
    batch->saturated = json_is_true(json_object_get(document, "saturated"));
    batch->tolerance = real_at(document, "tolerance");
    batch->step = count_at(document, "step");
    batch->full_load = count_at(document, "full_load");
    batch->max_launch_ms = real_at(document, "max_launch_ms");
    batch->sweep_seconds = real_at(document, "sweep_seconds");
    batch->whole_run_ms = real_at(json_object_get(document, "verified"), "wall_ms");
    return batch->knee > 0 && batch->peak >= batch->knee
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "its knee or peak is missing");
}

hone_status batch_read_json(hone_batch *batch, const char *json) {
    json_error_t error;
    json_t *document = json_loads(json, 0, &error);
    if (!document) {
        return json_error_code(&error) == json_error_out_of_memory
                   ? FAIL_MEMORY()
                   : FAIL(HONE_ERROR_INPUT, "its log is not JSON: %s", error.text);
    }
    const hone_status status = read_document(batch, document);
    json_decref(document);
    TRY(status);
    batch->json = arena_string(&batch->pool, json);
    return batch->json ? HONE_OK : FAIL_MEMORY();
}
