/* Reading a sweep from John the Ripper's log. For each size it has the stages and then the result:
 *
 *     xfer: 50.1us, init: 40.2us, loop: 78x335.3us, final: 58.4us, xfer: 12.5us
 *     gws: 2560 97000c/s 1590000000 rounds/s 26.4ms per crypt_all()! */
#include "formats/sweep_import.h"

#include "base/log.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct log_unit {
    const char *spelling;
    double factor;
} log_unit;

static const log_unit times[] = {
    {"ns", 1e-6}, {"us", 1e-3}, {"\xc2\xb5s", 1e-3}, {"\xce\xbcs", 1e-3}, {"ms", 1},
    {"s", 1e3},   {0}};
static const log_unit rates[] = {{"c/s", 1}, {"Kc/s", 1e3}, {"Mc/s", 1e6}, {"Gc/s", 1e9}, {0}};

static char *skip_spaces(char *at) {
    return at + strspn(at, " \t");
}

/* Reads a number and its unit, and moves past them. */
static bool read_quantity(char **cursor, const log_unit *units, double *quantity) {
    char *at = skip_spaces(*cursor);
    if (!isdigit((unsigned char)*at)) {
        return false;
    }
    const double number = number_scan_real(at, &at);
    at = skip_spaces(at);
    for (; units->spelling; units++) {
        const size_t length = strlen(units->spelling);
        if (strncmp(at, units->spelling, length) == 0 && !isalpha((unsigned char)at[length]) &&
            isfinite(number * units->factor)) {
            *quantity = number * units->factor;
            *cursor = at + length;
            return true;
        }
    }
    return false;
}

typedef struct stage_line {
    sweep_stage stages[SWEEP_MAX_STAGES];
    size_t count;
    sweep_point point;
    double longest_launch_ms;
} stage_line;

/* "NAME: TIME" or "NAME: LAUNCHESxTIME". */
static bool read_stage(char *part, stage_line *line) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-/+.()";
    char *name = part;
    while (*name && !isalpha((unsigned char)*name)) {
        name++;
    }
    char *at = name + strspn(name, letters);
    if (*at != ':' || line->count == SWEEP_MAX_STAGES) {
        return false;
    }
    *at = '\0';
    at = skip_spaces(at + 1);
    const size_t digits = strspn(at, "0123456789");
    const bool loops = digits > 0 && digits < 10 && at[digits] == 'x';
    double launches = 1;
    if (loops) {
        at[digits] = '\0';
        launches = number_scan_real(at, NULL);
        at += digits + 1;
    }
    double ms = 0;
    if (!read_quantity(&at, times, &ms) || ms > 1e12) {
        return false;
    }
    const bool transfers = strstr(name, "xfer") != NULL;
    line->stages[line->count] = (sweep_stage){name,
                                              loops       ? HONE_STAGE_LOOP
                                              : transfers ? HONE_STAGE_TRANSFER
                                                          : HONE_STAGE_KERNEL,
                                              0};
    line->point.stage_ms[line->count++] = launches * ms;
    line->point.launches += loops ? (uint64_t)launches : 0;
    line->longest_launch_ms = fmax(line->longest_launch_ms, transfers ? 0 : ms);
    return true;
}

static bool read_stages(char *content, stage_line *line) {
    *line = (stage_line){0};
    char *rest = NULL;
    for (char *part = strtok_r(content, ",", &rest); part; part = strtok_r(NULL, ",", &rest)) {
        if (*skip_spaces(part) && !read_stage(part, line)) {
            return false;
        }
    }
    return line->count > 0;
}

/* The time decides, as the rate counts keys and salts rather than work-items. A line that was
 * wrapped or cut may have only the rate. */
static hone_status read_result(char *at, double *items, double *ms) {
    *items = number_scan_real(at, &at);
    double rate = 0;
    *ms = 0;
    while (*(at = skip_spaces(at)) && !read_quantity(&at, times, ms)) {
        if (!read_quantity(&at, rates, &rate)) {
            at += strcspn(at, " \t");
        }
    }
    *ms = *ms == 0 && rate > 0 ? 1e3 * *items / rate : *ms;
    return *ms > 0 ? HONE_OK : FAIL(HONE_ERROR_INPUT, "it has neither a time nor a rate");
}

typedef struct log_result {
    double items;
    stage_line stages;
    size_t line;
} log_result;

static hone_status add_result(const log_result *read, hone_batch *batch) {
    for (size_t i = batch->stage_count; i < read->stages.count; i++) {
        TRY(batch_add_stage(batch, &read->stages.stages[i]));
    }
    batch->outcome.longest_launch_ms =
        fmax(batch->outcome.longest_launch_ms, read->stages.longest_launch_ms);
    return sweep_import_point(batch, read->items, &read->stages.point);
}

/* John sweeps again once it has chosen a local size, and reports hold several devices' logs. */
static void start_new_sweep(hone_batch *batch, size_t number) {
    log_info("the log has several sweeps; one starts at line %zu, and the last is taken", number);
    batch->outcome = (sweep_outcome){0};
    batch->stage_count = 0;
    sweep_import_stop(batch, SWEEP_STOP_RECORDING, "the recording ends");
}

typedef struct log_reader {
    hone_batch *batch;
    stage_line stages; /* since the last result */
    size_t heading;    /* the line of a new sweep's heading, until its first result */
    log_result last;
    bool falling; /* the last size was smaller than the one before it */
} log_reader;

/* A sweep goes up and then down, so a size that rises again is the second of another. */
static hone_status take_result(log_reader *reader, char *figures, size_t number) {
    log_result read = {.stages = reader->stages, .line = number};
    TRY(read_result(figures, &read.items, &read.stages.point.ms));
    const bool headed = reader->heading > 0 && reader->last.line > 0;
    if (headed) {
        start_new_sweep(reader->batch, reader->heading);
    } else if (reader->falling && read.items > reader->last.items) {
        start_new_sweep(reader->batch, reader->last.line);
        TRY(add_result(&reader->last, reader->batch));
    }
    const bool falling = !headed && read.items < reader->last.items;
    *reader = (log_reader){.batch = reader->batch, .last = read, .falling = falling};
    return add_result(&read, reader->batch);
}

/* What follows "gws:", unless the line only speaks of it. */
static char *find_figures(char *line) {
    char *mark = strstr(line, "gws:");
    if (!mark) {
        return NULL;
    }
    char *figures = skip_spaces(mark + strlen("gws:"));
    const bool is_result = strstr(figures, "c/s") || strstr(figures, "crypt_all") ||
                           strspn(line, " \t>") == (size_t)(mark - line);
    return is_result && isdigit((unsigned char)*figures) ? figures : NULL;
}

static hone_status read_line(log_reader *reader, char *line, size_t number) {
    hone_batch *batch = reader->batch;
    char *figures = find_figures(line);
    if (figures) {
        return take_result(reader, figures, number);
    }
    const bool exceeds = strstr(line, "(exceeds") != NULL;
    stage_line stages;
    if (exceeds) {
        sweep_import_stop(batch, SWEEP_STOP_MAX_LAUNCH, "a launch took longer than John's cap");
    }
    if (strstr(line, "Calculating best GWS") || strstr(line, "Calculating best global work")) {
        reader->heading = number;
    } else if (strstr(line, "resources exhausted")) {
        sweep_import_stop(batch, SWEEP_STOP_RESOURCES, "the device ran out of resources");
    } else if (read_stages(line, &stages)) {
        reader->stages = exceeds ? (stage_line){0} : stages;
        batch->outcome.longest_launch_ms =
            fmax(batch->outcome.longest_launch_ms, exceeds ? stages.longest_launch_ms : 0);
    }
    return HONE_OK;
}

hone_status sweep_read_john_log(char *content, hone_batch *batch) {
    log_reader reader = {.batch = batch};
    for (size_t number = 1; content; number++) {
        TRY_WITHIN(read_line(&reader, strsep(&content, "\n"), number), "line %zu", number);
    }
    return HONE_OK;
}
