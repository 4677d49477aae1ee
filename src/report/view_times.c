/* The best time so far, and the spread of all times. */
#include "report/views.h"

#include "report/html.h"
#include "report/plot.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_BINS = 50,
    FEWEST_BINS = 20,
    MOST_EVEN_TRIES = 100 /* more go on a logarithmic axis, as most is gained early */
};

static int by_position(const void *first, const void *second) {
    const db_record *a = *(const db_record *const *)first;
    const db_record *b = *(const db_record *const *)second;
    return a->position != b->position ? COMPARE(a->position, b->position) : COMPARE(a, b);
}

static void time_range(const shown_series *shown, double *fastest, double *slowest) {
    *fastest = INFINITY;
    *slowest = 0;
    for (const db_record *record = shown->records; record < shown->records + shown->count;
         record++) {
        if (record_is_timed(record)) {
            *fastest = fmin(*fastest, record_time_ms(record));
            *slowest = fmax(*slowest, record_time_ms(record));
        }
    }
}

static plot_axis axis_of_tries(size_t count) {
    plot_axis tries = count > MOST_EVEN_TRIES ? axis_logarithmic(1, (double)count, html_quantity)
                                              : axis_from_zero((double)count, html_quantity);
    tries.whole = true;
    return tries;
}

static void draw_progress(text *out, const shown_series *shown, const db_record *const *tries,
                          size_t count) {
    double fastest = INFINITY;
    double highest = record_is_timed(shown->winner) ? record_time_ms(shown->winner) : 0;
    for (size_t i = 0; i < count; i++) {
        if (record_is_timed(tries[i])) {
            fastest = fmin(fastest, record_time_ms(tries[i]));
            highest = fmax(highest, fastest);
        }
    }
    const plot chart = {out, axis_of_tries(count), axis_logarithmic(fastest, highest, html_time)};
    plot_begin(&chart, "progress", "Best so far");
    plot_path line = path_begin(&chart, "curve");
    double best = INFINITY;
    size_t winning_try = 0;
    for (size_t i = 0; i < count; i++) {
        winning_try = tries[i] == shown->winner ? i + 1 : winning_try;
        if (record_is_timed(tries[i]) && record_time_ms(tries[i]) < best) {
            path_to(&line, (double)(i + 1), line.started ? best : record_time_ms(tries[i]));
            best = record_time_ms(tries[i]);
            path_to(&line, (double)(i + 1), best);
        }
    }
    path_to(&line, (double)count, best);
    path_end(&line);
    if (record_is_timed(shown->winner)) {
        plot_mark_begin(&chart, "winner", (double)winning_try, 0);
        text_append(out, "winner at try ");
        html_count(out, winning_try);
        plot_mark_end(&chart);
        plot_dot(&chart, "winner", (double)winning_try, record_time_ms(shown->winner));
    }
    plot_end(&chart, *shown->source.series.fingerprint
                         ? "Time against tries."
                         : "Time against tries, in the file's order.");
}

hone_status view_progress(text *out, const shown_series *shown) {
    if (shown->timed == 0) {
        return HONE_OK;
    }
    const db_record **tries = calloc(shown->count, sizeof *tries);
    REQUIRE_MEMORY(tries);
    size_t count = 0;
    for (const db_record *record = shown->records; record < shown->records + shown->count;
         record++) {
        if (record_is_timed(record) || record->outcome != HONE_OUTCOME_OK) {
            tries[count++] = record;
        }
    }
    qsort(tries, count, sizeof *tries, by_position);
    draw_progress(out, shown, tries, count);
    free(tries);
    return HONE_OK;
}

static void mark_time(const plot *chart, const char *name, const db_record *record, int row) {
    if (record_is_timed(record)) {
        plot_mark_begin(chart, name, record_time_ms(record), row);
        text_format(chart->out, "%s ", name);
        html_time(chart->out, record_time_ms(record));
        plot_mark_end(chart);
    }
}

void view_spread(text *out, const shown_series *shown) {
    if (shown->timed == 0) {
        return;
    }
    double fastest = 0;
    double slowest = 0;
    time_range(shown, &fastest, &slowest);
    const plot_axis times = axis_logarithmic(fastest, slowest, html_time);
    const size_t bins = shown->timed > 500 ? MOST_BINS : FEWEST_BINS;
    double heights[MOST_BINS] = {0};
    double tallest = 0;
    for (const db_record *record = shown->records; record < shown->records + shown->count;
         record++) {
        if (record_is_timed(record)) {
            const size_t place = (size_t)axis_place(&times, record_time_ms(record));
            tallest = fmax(tallest, ++heights[place * bins / (PLOT_UNITS + 1)]);
        }
    }
    plot chart = {out, times, axis_from_zero(tallest, html_quantity)};
    chart.y.whole = true;
    plot_begin(&chart, "spread", "Spread of times");
    plot_path outline = path_begin(&chart, "bars");
    path_to(&outline, times.low, 0);
    const double growth = pow(times.high / times.low, 1 / (double)bins);
    for (size_t i = 0; i < bins; i++) {
        /* A lone outlier still shows. */
        const double height = heights[i] > 0 ? fmax(heights[i], tallest / 100) : 0;
        path_to(&outline, times.low * pow(growth, (double)i), height);
        path_to(&outline, times.low * pow(growth, (double)(i + 1)), height);
    }
    path_to(&outline, times.high, 0);
    path_end(&outline);
    mark_time(&chart, "default", shown->default_record, 0);
    mark_time(&chart, "winner", shown->winner, record_is_timed(shown->default_record));
    plot_end(&chart, record_is_timed(shown->default_record)
                         ? "Correct configurations by their time."
                         : "Correct configurations by their time. No default's time is known.");
}
