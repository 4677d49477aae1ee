#include "formats/c_header_rules.h"

#include "base/number.h"

_Static_assert(FACTOR_PER_UNIT == 56 && FACTOR_COUNT == 63 && TILING_MAX_AXES == 8 &&
                   TERM_MAX_FACTORS == 10 && PORTFOLIO_MAX_MEMBERS == 32,
               "c_header_rules.h.in repeats these, and time_model.c");

static void put_real(text *out, double real) {
    char digits[NUMBER_TEXT_BYTES];
    number_format_real(real, digits);
    text_format(out, "%s, ", digits);
}

static void put_term(text *out, const model_term *term) {
    text_append(out, "    {");
    put_real(out, term->coefficient);
    text_format(out, "%d, %d, {", term->residency, term->count);
    for (size_t i = 0; i == 0 || i < term->count; i++) {
        text_format(out, "%s%d", i ? ", " : "", term->factors[i]);
    }
    text_append(out, "}},\n");
}

static void put_tiling(text *out, const tiling *tiles) {
    text_format(out, "%d, %zu, {", tiles->copies, tiles->axis_count);
    for (size_t a = 0; a == 0 || a < tiles->axis_count; a++) {
        text_format(out, "%s{%d, %d}", a ? ", " : "", tiles->axes[a].extents, tiles->axes[a].tile);
    }
    const extent_split *split = &tiles->split;
    text_format(out, "}, {%d, %d, ", split->depth, split->saving);
    put_real(out, split->limit);
    text_format(out, "%d, %d, %d, %d}", split->extent, split->fills, split->tail, split->uneven);
}

void rule_tables_add(rule_tables *tables, const time_model *model) {
    text_format(&tables->models, "    {%zu, %zu, %zu, %zu, ", tables->term_count, model->count,
                tables->step_count, model->step_count);
    put_tiling(&tables->models, &model->tiles);
    text_append(&tables->models, "},\n");
    for (size_t i = 0; i < model->count; i++) {
        put_term(&tables->terms, &model->terms[i]);
    }
    for (const model_step *step = model->steps; step < model->steps + model->step_count; step++) {
        text_append(&tables->steps, "    {");
        put_real(&tables->steps, step->threshold);
        put_real(&tables->steps, step->ratio);
        text_format(&tables->steps, "%d},\n", step->factor);
    }
    tables->model_count++;
    tables->term_count += model->count;
    tables->step_count += model->step_count;
}

void rule_tables_free(rule_tables *tables) {
    text_free(&tables->models);
    text_free(&tables->terms);
    text_free(&tables->steps);
}
