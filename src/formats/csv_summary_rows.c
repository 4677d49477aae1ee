#include "formats/csv_summary_rows.h"

#include "base/array.h"
#include "formats/csv.h"

#include <math.h>
#include <string.h>

static const double ROUNDING = 0.01;

static const struct {
    summary_kind kind;
    const char *words;
} labels[] = {{SUMMARY_CERTAIN,
               "stddev stdev stdevp stderr deviation geomean percentile subtotal totals "
               "summary standardabweichung stabw mittelwert durchschnitt summe gesamt "
               "gesamtergebnis moyenne somme promedio"},
              {SUMMARY_SPREAD, "std sd variance var"},
              {SUMMARY_SUM, "sum total"},
              {SUMMARY_MEAN, "mean average avg median"},
              {SUMMARY_COUNT, "count"},
              {SUMMARY_EXTREME, "min minimum max maximum best worst fastest slowest"}};

/* A label is words, as in "Std. dev." or "Grand total:", where a value such as std_copy is one. */
summary_kind summary_kind_of(const char *label) {
    char copy[CSV_TITLE_BYTES];
    const size_t length = strlen(label);
    if (length >= sizeof copy || *label == '\'' || !label[strspn(label, "0123456789.,")]) {
        return SUMMARY_NONE;
    }
    char *rest = memcpy(copy, label, length + 1);
    for (const char *word = NULL; (word = strsep(&rest, " .:()"));) {
        for (size_t i = 0; i < COUNT_OF(labels); i++) {
            if (csv_is_among(word, labels[i].words)) {
                return labels[i].kind;
            }
        }
    }
    return SUMMARY_NONE;
}

void summary_add(summary_times *times, double time) {
    times->least = times->count++ == 0 ? time : fmin(times->least, time);
    times->most = fmax(times->most, time);
    times->sum += time;
    times->squares += time * time;
}

static bool is_near(double figure, double statistic) {
    return fabs(figure - statistic) <= ROUNDING * statistic;
}

/* A variance or a deviation, of a sample or of all. Small figures are rounded more coarsely. */
static bool is_spread(const summary_times *times, double figure) {
    const double count = (double)times->count;
    const double sum = fmax(times->squares - times->sum * times->sum / count, 0);
    const double least = sum / count * (1 - 10 * ROUNDING);
    const double most = sum / (count - 1) * (1 + 10 * ROUNDING);
    return (figure >= least && figure <= most) ||
           (figure * figure >= least && figure * figure <= most);
}

bool summary_matches(const summary_times *times, summary_kind kind, double figure) {
    switch (times->count > 1 ? kind : SUMMARY_NONE) {
    case SUMMARY_SUM:
        return is_near(figure, times->sum);
    case SUMMARY_MEAN:
        return is_near(figure, times->sum / (double)times->count);
    case SUMMARY_SPREAD:
        return is_spread(times, figure);
    case SUMMARY_COUNT:
        return figure == (double)times->count;
    case SUMMARY_EXTREME:
        return is_near(figure, times->least) || is_near(figure, times->most);
    default:
        return false;
    }
}
