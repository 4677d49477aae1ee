/* A portfolio as one line: a heading, and "; CONFIGURATION TILING TIME" for each member.
 *
 *   rule1 units=132 low=8x8x1 high=4096x4096x1 categorical=001 sizes=90
 * held_out=20,0.01,0.2,0.1,2.0 ; TILE=64 1*x0/64,x1/192>192<2.0ft 3.1e-06+2e-09*g2*w2,x0>900.0:1.3
 *
 * The tiling is the groups for a tile, then the axes, then after a comma the split's depth, saving,
 * limit and the initials of its flags. The time is the terms, then the steps. time_model.h names
 * the factors; `w` is the waves. */
#include "select/portfolio.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

static const char version[] = "rule1";

static void put_real(text *out, const char *before, double real) {
    char digits[NUMBER_TEXT_BYTES];
    number_format_real(real, digits);
    text_format(out, "%s%s", before, digits);
}

static void put_config(text *out, const hone_config *config) {
    for (const char *at = hone_config_text(config); *at; at++) {
        if (*at == ' ' || *at == ';') {
            text_format(out, "%%%02X", (unsigned)*at);
        } else {
            text_append_bytes(out, at, 1);
        }
    }
}

static void put_tiling(text *out, const tiling *tiles) {
    text_format(out, " %d", tiles->copies);
    for (size_t a = 0; a < tiles->axis_count; a++) {
        text_append(out, "*");
        for (unsigned rest = tiles->axes[a].extents; rest; rest &= rest - 1) {
            text_format(out, "x%d", __builtin_ctz(rest));
        }
        text_format(out, "/%d", tiles->axes[a].tile);
    }
    const extent_split *split = &tiles->split;
    if (split->depth) {
        text_format(out, ",x%d/%d>%d", split->extent, split->depth, split->saving);
        put_real(out, "<", split->limit);
        text_format(out, "%s%s%s", split->fills ? "f" : "", split->tail ? "t" : "",
                    split->uneven ? "u" : "");
    }
}

static void put_factor(text *out, const char *before, uint8_t factor) {
    text_format(out, "%s%c%d", before, FACTOR_LETTERS[factor / 8], factor % 8);
}

static void put_time(text *out, const time_model *model) {
    for (size_t t = 0; t < model->count; t++) {
        const model_term *term = &model->terms[t];
        put_real(out, t ? "+" : " ", term->coefficient);
        for (size_t i = 0; i < term->count; i++) {
            put_factor(out, "*", term->factors[i]);
        }
        if (term->residency) {
            text_format(out, "*w%d", term->residency);
        }
    }
    for (const model_step *step = model->steps; step < model->steps + model->step_count; step++) {
        put_factor(out, ",", step->factor);
        put_real(out, ">", step->threshold);
        put_real(out, ":", step->ratio);
    }
}

void portfolio_format(const portfolio *folio, text *out) {
    char low[SHAPE_TEXT_BYTES];
    char high[SHAPE_TEXT_BYTES];
    shape_format(&folio->low, low);
    shape_format(&folio->high, high);
    text_format(out, "%s units=%zu low=%s high=%s categorical=", version, folio->units, low, high);
    for (size_t e = 0; e < folio->low.rank; e++) {
        text_append(out, folio->categorical[e] ? "1" : "0");
    }
    text_format(out, " sizes=%zu held_out=%zu", folio->learnt_sizes, folio->held_out.sizes);
    put_real(out, ",", folio->held_out.mean);
    put_real(out, ",", folio->held_out.worst);
    put_real(out, ",", folio->held_out.nearest_mean);
    put_real(out, ",", folio->held_out.nearest_worst);
    for (size_t i = 0; i < folio->count; i++) {
        text_append(out, "; ");
        put_config(out, folio->members[i].config);
        put_tiling(out, &folio->members[i].model.tiles);
        put_time(out, &folio->members[i].model);
    }
}

/* After a failure it stays where that was, and reads only least values. */
typedef struct reader {
    const char *at;
    const char *expected; /* NULL until a failure */
    size_t rank;
} reader;

static void demand(reader *in, bool holds, const char *expected) {
    if (!holds && !in->expected) {
        in->expected = expected;
    }
}

static bool accept(reader *in, const char *word) {
    const bool found = !in->expected && string_starts(in->at, word);
    in->at += found ? strlen(word) : 0;
    return found;
}

static void expect(reader *in, const char *word) {
    demand(in, accept(in, word), word);
}

static int64_t read_integer(reader *in, int64_t least, int64_t most) {
    const char *end = in->at;
    int64_t integer = 0;
    bool fits = isdigit((unsigned char)*end);
    for (; fits && isdigit((unsigned char)*end); end++) {
        fits = !__builtin_mul_overflow(integer, 10, &integer) &&
               !__builtin_add_overflow(integer, *end - '0', &integer);
    }
    demand(in, fits && integer >= least && integer <= most, "a whole number within its limits");
    in->at = in->expected ? in->at : end;
    return in->expected ? least : integer;
}

static double read_real(reader *in) {
    char *end = NULL;
    const double real = number_scan_real(in->at, &end);
    demand(in, isdigit((unsigned char)*in->at) && real < 1e200, "a number from 0 to 1e200");
    in->at = in->expected ? in->at : end;
    return in->expected ? 0 : real;
}

static void read_shape(reader *in, const char *name, shape *size) {
    expect(in, name);
    do {
        size->extent[size->rank++] = read_integer(in, 0, INT64_MAX);
    } while (size->rank < SHAPE_MAX_RANK && accept(in, "x"));
}

static void read_heading(reader *in, portfolio *folio) {
    expect(in, version);
    expect(in, " units=");
    folio->units = (size_t)read_integer(in, 1, INT32_MAX);
    read_shape(in, " low=", &folio->low);
    read_shape(in, " high=", &folio->high);
    in->rank = folio->low.rank;
    demand(in, folio->high.rank == in->rank, "a range of one rank");
    expect(in, " categorical=");
    for (size_t e = 0; e < in->rank; e++) {
        folio->categorical[e] = accept(in, "1");
        demand(in, folio->categorical[e] || accept(in, "0"), "0 or 1 for each extent");
        const int64_t span = folio->high.extent[e] - folio->low.extent[e];
        demand(in, folio->categorical[e] ? span == 0 : span >= 0, "a range of one class");
    }
    expect(in, " sizes=");
    folio->learnt_sizes = (size_t)read_integer(in, 0, INT32_MAX);
    expect(in, " held_out=");
    held_out_loss *loss = &folio->held_out;
    loss->sizes = (size_t)read_integer(in, 0, INT32_MAX);
    double *figures[] = {&loss->mean, &loss->worst, &loss->nearest_mean, &loss->nearest_worst};
    for (size_t i = 0; i < 4; i++) {
        expect(in, ",");
        *figures[i] = read_real(in);
    }
}

static uint8_t read_extent(reader *in) {
    expect(in, "x");
    return (uint8_t)read_integer(in, 0, (int64_t)in->rank - 1);
}

static void read_tiling(reader *in, tiling *tiles) {
    expect(in, " ");
    tiles->copies = (int32_t)read_integer(in, 1, INT32_MAX);
    while (tiles->axis_count < TILING_MAX_AXES && accept(in, "*")) {
        tile_axis *axis = &tiles->axes[tiles->axis_count++];
        do {
            axis->extents |= (uint8_t)(1U << read_extent(in));
        } while (!in->expected && !accept(in, "/"));
        axis->tile = (int32_t)read_integer(in, 1, INT32_MAX);
    }
    if (accept(in, ",")) {
        extent_split *split = &tiles->split;
        split->extent = read_extent(in);
        expect(in, "/");
        split->depth = (int32_t)read_integer(in, 1, INT32_MAX);
        expect(in, ">");
        split->saving = (int32_t)read_integer(in, 1, INT32_MAX);
        expect(in, "<");
        split->limit = read_real(in);
        demand(in, split->limit >= 0.125, "a limit of 1/8 or more");
        split->fills = accept(in, "f");
        split->tail = split->fills && accept(in, "t");
        split->uneven = split->fills && accept(in, "u");
    }
}

static uint8_t read_factor(reader *in, const tiling *tiles) {
    const char *letter = *in->at ? strchr(FACTOR_LETTERS, *in->at) : NULL;
    demand(in, letter != NULL, "a factor");
    if (!letter) {
        return 0;
    }
    in->at++;
    const int64_t row = 8 * (int64_t)strcspn(FACTOR_LETTERS, (const char[]){*letter, '\0'});
    const int64_t length = row < FACTOR_AXIS_TILES ? (int64_t)in->rank
                           : row < FACTOR_PER_UNIT ? (int64_t)tiles->axis_count
                                                   : FACTOR_COUNT - row;
    return (uint8_t)(row + read_integer(in, 0, length - 1));
}

static void read_time(reader *in, time_model *model) {
    expect(in, " ");
    do {
        model_term *term = &model->terms[model->count++];
        term->coefficient = read_real(in);
        while (!term->residency && accept(in, "*")) {
            if (accept(in, "w")) {
                term->residency = (uint8_t)read_integer(in, 1, UINT8_MAX);
            } else if (term->count < TERM_MAX_FACTORS) {
                term->factors[term->count++] = read_factor(in, &model->tiles);
            } else {
                demand(in, false, "fewer factors");
            }
        }
    } while (model->count < MODEL_MAX_TERMS && accept(in, "+"));
    while (model->step_count < MODEL_MAX_STEPS && accept(in, ",")) {
        model_step *step = &model->steps[model->step_count++];
        step->factor = read_factor(in, &model->tiles);
        expect(in, ">");
        step->threshold = read_real(in);
        expect(in, ":");
        step->ratio = read_real(in);
    }
}

static hone_status read_member(reader *in, portfolio_member *member) {
    expect(in, "; ");
    if (in->expected) {
        return HONE_OK;
    }
    const size_t length = strcspn(in->at, " ;");
    char *spelling = strndup(in->at, length);
    REQUIRE_MEMORY(spelling);
    const hone_status status = hone_config_parse(spelling, &member->config);
    free(spelling);
    in->at += length;
    read_tiling(in, &member->model.tiles);
    read_time(in, &member->model);
    return status;
}

static hone_status read_portfolio(const char *line, portfolio *folio) {
    reader in = {.at = line};
    read_heading(&in, folio);
    for (size_t i = 0; i < folio->count; i++) {
        TRY_WITHIN(read_member(&in, &folio->members[i]), "member %zu of a portfolio", i + 1);
    }
    demand(&in, !*in.at, "the end");
    return in.expected ? FAIL(HONE_ERROR_INPUT, "a portfolio needs \"%s\" at character %zu",
                              in.expected, (size_t)(in.at - line) + 1)
                       : HONE_OK;
}

hone_status portfolio_parse(const char *line, portfolio **parsed) {
    *parsed = NULL;
    size_t members = 0;
    for (size_t i = 0; line[i]; i++) {
        members += line[i] == ';';
        if (i >= PORTFOLIO_MAX_TEXT_BYTES || (unsigned char)line[i] < ' ') {
            return FAIL(HONE_ERROR_INPUT,
                        "a portfolio is one line of at most %d bytes, without tabs",
                        PORTFOLIO_MAX_TEXT_BYTES);
        }
    }
    if (members < 1 || members > PORTFOLIO_MAX_MEMBERS) {
        return FAIL(HONE_ERROR_INPUT, "a portfolio has 1 to %d members, not %zu",
                    PORTFOLIO_MAX_MEMBERS, members);
    }
    portfolio *folio = portfolio_allocate(members);
    REQUIRE_MEMORY(folio);
    const hone_status status = read_portfolio(line, folio);
    if (status != HONE_OK) {
        portfolio_free(folio);
        return status;
    }
    *parsed = folio;
    return HONE_OK;
}
