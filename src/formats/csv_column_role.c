#include "formats/csv_column_role.h"

#include "formats/csv.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_TO_CORRELATE = 3
};

/* Spreadsheets round what they show. */
static const double RATE_TOLERANCE = 0.02;

/* Titles that end in one of these words. */
static const char TIMES[] = "time times duration runtime elapsed latency";
static const char TIME_UNITS[] = "s sec seconds ms us ns \xc2\xb5s \xce\xbcs";
static const char MEASUREMENTS[] =
    "flops mflops gflops tflops gflop gops gbps gbs bandwidth throughput performance speedup "
    "efficiency occupancy utilization energy joules watts temperature cycles stddev stdev std "
    "variance score";

/* Whole titles, whatever the column holds. */
static const char REMARKS[] = "note notes remark remarks comment comments description date "
                              "timestamp id no nr # run trial unnamed:_0";

void column_note(table_column *self, const char *cell, size_t line, double time) {
    double number = 0;
    if (decimal_note(&self->clues, cell, &number)) {
        self->last_number_line = line;
        self->has_fractions |= number != floor(number);
        if (time > 0 && self->sample_count < COLUMN_SAMPLES) {
            self->samples[self->sample_count] = number;
            self->sample_times[self->sample_count++] = time;
        }
    } else if (*cell) {
        self->first_word_line = self->first_word_line > 0 ? self->first_word_line : line;
        self->last_word_line = line;
        self->has_sentences |= strchr(cell, ' ') != NULL;
    }
}

bool column_is_numeric(const table_column *self) {
    return self->last_number_line > 0 &&
           (self->first_word_line == 0 || self->first_word_line > self->last_number_line);
}

static bool samples_differ(const table_column *self) {
    size_t repeats = 0;
    for (size_t i = 0; i < self->sample_count; i++) {
        bool seen = false;
        for (size_t j = 0; j < i; j++) {
            seen |= self->samples[i] == self->samples[j];
        }
        repeats += seen;
    }
    return repeats * 4 < self->sample_count;
}

/* Whether it is in proportion to the time or to its inverse, over times that differ enough. */
static bool follows_time(const table_column *self) {
    double least[3] = {INFINITY, INFINITY, INFINITY};
    double most[3] = {0};
    for (size_t i = 0; i < self->sample_count; i++) {
        const double time = self->sample_times[i];
        const double figures[] = {time, self->samples[i] * time, self->samples[i] / time};
        for (size_t j = 0; j < 3; j++) {
            least[j] = fmin(least[j], figures[j]);
            most[j] = fmax(most[j], figures[j]);
        }
    }
    return self->sample_count >= LEAST_TO_CORRELATE && least[1] > 0 &&
           most[0] > least[0] * (1 + 10 * RATE_TOLERANCE) &&
           fmin(most[1] / least[1], most[2] / least[2]) < 1 + RATE_TOLERANCE;
}

/* The plain title's last word, leaving out a unit. */
static const char *last_word(const char *title, char plain[CSV_TITLE_BYTES], bool *has_time_unit) {
    const size_t length = strlen(title);
    csv_plain_title(length < CSV_TITLE_BYTES ? title : title + length - (CSV_TITLE_BYTES - 1),
                    plain);
    char *word = strrchr(plain, '_');
    *has_time_unit = csv_is_among(word ? word + 1 : plain, TIME_UNITS);
    if (word && (*has_time_unit || (length > 0 && strchr(")]", title[length - 1])))) {
        *word = '\0';
        word = strrchr(plain, '_');
    }
    return word ? word + 1 : plain;
}

bool column_is_titled_as_time(const table_column *self) {
    char plain[CSV_TITLE_BYTES];
    return csv_is_among(last_word(self->name, plain, &(bool){0}), TIMES);
}

bool column_is_outcome(const table_column *self, bool after_time) {
    char plain[CSV_TITLE_BYTES];
    if (csv_is_among(csv_plain_title(self->name, plain), REMARKS) || strpbrk(self->name, "/%")) {
        return true;
    }
    bool has_time_unit = false;
    const char *word = last_word(self->name, plain, &has_time_unit);
    const bool is_name = string_is_identifier(self->name);
    /* OCCUPANCY or SLEEP_NS may be a parameter too: whole numbers, among the others. */
    if (csv_is_among(word, TIMES) || csv_is_among(word, MEASUREMENTS)) {
        return after_time || !is_name || self->has_fractions || follows_time(self) ||
               self->last_number_line == 0 ||
               (self->sample_count == COLUMN_SAMPLES && samples_differ(self));
    }
    if (after_time &&
        (has_time_unit || strpbrk(self->name, "([") || (self->has_sentences && !is_name) ||
         (self->last_number_line == 0 && self->first_word_line == 0))) {
        return true;
    }
    return self->has_fractions &&
           (has_time_unit || follows_time(self) || (after_time && samples_differ(self)));
}
