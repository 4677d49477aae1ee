#include "formats/clblast_xdot.h"

#include "base/number.h"
#include "db/device_key.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HALVES = 2,
    MOST_VALUES = 64 /* the tuner tries six */
};

static const char KERNEL[] = "Xdot";
static const char *const stages[HALVES] = {"Xdot", "XdotEpilogue"};
static const char *const parameters[HALVES] = {"WGS1", "WGS2"};

typedef struct xdot_half {
    int64_t value[MOST_VALUES];
    double time_ms[MOST_VALUES]; /* 0 if only the value is known */
    size_t count;
    bool from_file;
} xdot_half;

typedef struct xdot_run {
    db_series series;
    xdot_half halves[HALVES];
    int64_t winner[HALVES]; /* of another series of the device; 0 if there is none */
    size_t least_stored;    /* the fewest values and times in a stored record; 0 without one */
    struct xdot_run *next;
    arena pool;
} xdot_run;

static bool parse_half(const char *config, size_t *which, int64_t *value) {
    for (*which = 0; *which < HALVES; ++*which) {
        const size_t length = strlen(parameters[*which]);
        if (strncmp(config, parameters[*which], length) == 0 && config[length] == '=') {
            return number_parse_integer(config + length + 1, value);
        }
    }
    return false;
}

bool xdot_is_half(const result_row *result) {
    size_t which = 0;
    int64_t value = 0;
    return strcmp(result->series.kernel, KERNEL) == 0 &&
           parse_half(result->record.config, &which, &value);
}

static hone_status add_value(xdot_half *to, int64_t value, double time_ms) {
    for (size_t i = 0; i < to->count; i++) {
        if (to->value[i] == value) {
            to->time_ms[i] = fmin(to->time_ms[i], time_ms);
            return HONE_OK;
        }
    }
    if (to->count == MOST_VALUES) {
        return FAIL(HONE_ERROR_INPUT, "%s has more than %d work-group sizes", KERNEL, MOST_VALUES);
    }
    to->value[to->count] = value;
    to->time_ms[to->count++] = time_ms;
    return HONE_OK;
}

hone_status xdot_hold(importer *in, result_row result) {
    TRY(importer_complete(in, &result));
    TRY(db_import_check(&result.series, &result.record, NULL));
    xdot_run *run = in->xdots;
    while (run && !db_series_equal(&run->series, &result.series)) {
        run = run->next;
    }
    if (!run) {
        run = calloc(1, sizeof *run);
        REQUIRE_MEMORY(run);
        run->next = in->xdots;
        in->xdots = run;
        TRY(series_copy(&result.series, &run->pool, &run->series));
    }
    size_t which = 0;
    int64_t value = 0;
    REQUIRE(parse_half(result.record.config, &which, &value));
    run->halves[which].from_file = true;
    in->records++;
    return add_value(&run->halves[which], value, result.record.measured.time_ms.median);
}

/* Reads NAME=NUMBER from a configuration or a log; 0 if it is not there. */
static double find_number(const char *list, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncmp(at, name, length) == 0 && at[length] == '=') {
            const double number = number_scan_real(at + length + 1, NULL);
            return number > 0 && number < INT32_MAX ? number : 0;
        }
    }
    return 0;
}

static hone_status load_halves(xdot_run *run, const db_record *record) {
    size_t known = 0;
    for (size_t i = 0; i < HALVES; i++) {
        const int64_t value = (int64_t)find_number(record->config, parameters[i]);
        const double time_ms = find_number(record->log, stages[i]);
        known += (size_t)(value > 0) + (time_ms > 0);
        if (value > 0 && time_ms > 0 && !run->halves[i].from_file) {
            TRY(add_value(&run->halves[i], value, time_ms));
        }
    }
    if (*record->log && (run->least_stored == 0 || known < run->least_stored)) {
        run->least_stored = known;
    }
    return HONE_OK;
}

static hone_status load_stored(const db_series *series, const db_record *records, size_t count,
                               void *runs) {
    const db_record *winner = db_winner(records, count);
    device_keys stored_keys;
    device_keys_make(&series->device, &stored_keys);
    for (xdot_run *run = runs; run; run = run->next) {
        if (strcmp(series->variant, run->series.variant) != 0) {
            continue;
        }
        for (size_t i = 0; i < count && db_series_equal(series, &run->series); i++) {
            TRY(load_halves(run, &records[i]));
        }
        device_keys keys;
        device_keys_make(&run->series.device, &keys);
        for (size_t i = 0; winner && i < HALVES && device_keys_same_hardware(&keys, &stored_keys);
             i++) {
            const int64_t value = (int64_t)find_number(winner->config, parameters[i]);
            run->winner[i] = value > 0 ? value : run->winner[i];
        }
    }
    return HONE_OK;
}

static hone_status add_pair(importer *in, const xdot_run *run, const size_t picks[HALVES]) {
    text config = {0};
    text log = {0};
    db_record record = result_row_blank().record;
    size_t known = 0;
    for (size_t i = 0; i < HALVES; i++) {
        const xdot_half *from = &run->halves[i];
        char digits[NUMBER_TEXT_BYTES];
        if (from->count > 0) {
            snprintf(digits, sizeof digits, "%" PRId64, from->value[picks[i]]);
            params_append(&config, parameters[i], digits);
            known++;
        }
        if (from->time_ms[picks[i]] > 0) {
            number_format_real(from->time_ms[picks[i]], digits);
            params_append(&log, stages[i], digits);
            record.measured.time_ms.median += from->time_ms[picks[i]];
            known++;
        }
    }
    /* To whole picoseconds, so that sums read as they would on paper. */
    record.measured.time_ms.median = fmax(round(record.measured.time_ms.median * 1e9), 1) / 1e9;
    record.config = text_string(&config);
    record.log = text_string(&log);
    hone_status status = config.failed || log.failed
                             ? FAIL_MEMORY()
                             : db_import_add(&run->series, &record, in->import);
    /* The time of one half would beat that of any pair. */
    if (status == HONE_OK && run->least_stored > 0 && run->least_stored < known) {
        db_import_start_afresh(in->import);
    }
    text_free(&config);
    text_free(&log);
    return status;
}

static hone_status add_pairs(importer *in, xdot_run *run) {
    for (size_t i = 0; i < HALVES; i++) {
        if (run->halves[i].count == 0 && run->winner[i] > 0) {
            TRY(add_value(&run->halves[i], run->winner[i], 0));
        }
    }
    for (size_t first = 0; first == 0 || first < run->halves[0].count; first++) {
        for (size_t second = 0; second == 0 || second < run->halves[1].count; second++) {
            TRY(add_pair(in, run, (size_t[]){first, second}));
        }
    }
    return HONE_OK;
}

hone_status xdot_join(importer *in, hone_db *db) {
    if (in->xdots) {
        TRY(db_visit_all(db, KERNEL, load_stored, in->xdots));
    }
    for (xdot_run *run = in->xdots; run; run = run->next) {
        TRY(add_pairs(in, run));
    }
    xdot_free(in);
    return HONE_OK;
}

void xdot_free(importer *in) {
    while (in->xdots) {
        xdot_run *run = in->xdots;
        in->xdots = run->next;
        arena_free(&run->pool);
        free(run);
    }
}
