/* A portfolio's members at one size: in the rule's order, and only those that are admitted. */
#include "lookup/class_portfolio_state.h"

#include "device/stand_in.h"

hone_status class_portfolio_prepare_member(class_portfolio *choice, size_t index) {
    member_state *member = &choice->members[index];
    if (member->model || member->refusal) {
        return HONE_OK;
    }
    const hone_status status = launch_template_create(
        choice->sized, choice->stored.folio->members[index].config, choice->device, &member->model);
    if (status != HONE_ERROR_NOT_FOUND) {
        return status;
    }
    member->refusal = arena_string(&choice->pool, hone_error_message());
    return member->refusal ? HONE_OK : FAIL_MEMORY();
}

void class_portfolio_drop_members(class_portfolio *choice) {
    for (size_t i = 0; i < PORTFOLIO_MAX_MEMBERS; i++) {
        launch_template_free(choice->members[i].model);
        choice->members[i] = (member_state){0};
    }
    portfolio_free(choice->stored.folio);
    choice->stored.folio = NULL;
}

static void explain_portfolio(const class_portfolio *choice, text *out) {
    const portfolio *folio = choice->stored.folio;
    char low[SHAPE_TEXT_BYTES];
    char high[SHAPE_TEXT_BYTES];
    shape_format(&folio->low, low);
    shape_format(&folio->high, high);
    text_format(out, "portfolio: %zu members on %s, learnt from %s to %s%s, from %s", folio->count,
                choice->origin.match.series.device.name, low, high,
                choice->origin.class_distance > 0 ? " (the nearest class)" : "",
                choice->layer_name);
    series_match_explain(&choice->origin.match, out);
    if (folio->held_out.sizes > 0) {
        text_format(out,
                    "portfolio: at %zu sizes held out it lost %.1f%% on average, %.1f%% at worst\n",
                    folio->held_out.sizes, 100 * folio->held_out.mean, 100 * folio->held_out.worst);
    }
}

/* The rule is asked about a size of its own class. */
static shape size_for_rule(const class_portfolio *choice, const shape *size) {
    return in_class_of(size, &choice->stored.folio->low, categorical_of(choice));
}

void class_portfolio_explain(const class_portfolio *choice, const member_walk *walk) {
    const portfolio *folio = choice->stored.folio;
    const shape size = size_for_rule(choice, &walk->size);
    double seconds[PORTFOLIO_MAX_MEMBERS];
    portfolio_predict(folio, &size, choice->units, seconds);
    for (size_t rank = walk->taken - 1; rank < folio->count && rank < walk->taken + 2; rank++) {
        const size_t index = walk->order[rank];
        text_format(walk->explanation, "portfolio: %s %zu, with %.4g ms predicted, is %s\n",
                    rank < walk->taken ? "the answer, ranked" : "ranked", rank + 1,
                    seconds[index] * 1e3, hone_config_text(folio->members[index].config));
    }
}

static hone_status admit(class_portfolio *choice, size_t index, const shape *size,
                         launch_spec *spec, const char **refusal) {
    TRY(class_portfolio_prepare_member(choice, index));
    const shape *step = &choice->stored.checks[index].step;
    *refusal = choice->members[index].refusal;
    for (size_t axis = 0; !*refusal && axis < step->rank; axis++) {
        if (size->extent[axis] % step->extent[axis] != 0) {
            *refusal = "it has not passed at sizes like this one";
        }
    }
    if (*refusal) {
        return HONE_OK;
    }
    const hone_status status = launch_template_apply(choice->members[index].model, size, spec);
    *refusal = status == HONE_OK ? NULL : hone_error_message();
    return status == HONE_ERROR_NOT_FOUND ? HONE_OK : status;
}

static lookup_answer answer_with(const class_portfolio *choice, size_t index) {
    const portfolio_origin *origin = &choice->origin;
    lookup_answer answer = {
        .config = hone_config_retain(choice->stored.folio->members[index].config),
        .match = origin->level,
        .stale = origin->match.stale || origin->class_distance > 0,
        .checked = *origin->match.series.check && !origin->match.other_source,
        .step = choice->stored.checks[index].step,
        .has_shipped = choice->has_shipped,
        .shipped = origin->match.layer == LAYER_SHIPPED,
        .other_source = origin->match.other_source,
        .other_backend = origin->match.other_backend,
        .from_stand_in = name_is_of_held_device(origin->match.series.device.name),
        .from_portfolio = true,
        .member = index};
    class_portfolio_example(choice, index, &answer.size);
    return answer;
}

hone_status class_portfolio_next(class_portfolio *choice, member_walk *walk, lookup_answer *answer,
                                 launch_spec *spec) {
    const portfolio *folio = choice->stored.folio;
    answer->config = NULL;
    if (walk->taken == 0) {
        const shape size = size_for_rule(choice, &walk->size);
        portfolio_rank(folio, &size, choice->units, walk->order);
        if (walk->explanation) {
            explain_portfolio(choice, walk->explanation);
        }
    }
    while (!answer->config && walk->taken < folio->count) {
        const size_t index = walk->order[walk->taken++];
        const char *refusal = "it failed on this device and driver";
        TRY(walk->skipped >> index & 1U ? HONE_OK
                                        : admit(choice, index, &walk->size, spec, &refusal));
        if (!refusal) {
            *answer = answer_with(choice, index);
        } else if (walk->explanation) {
            text_format(walk->explanation, "portfolio: not %s, as %s\n",
                        hone_config_text(folio->members[index].config), refusal);
        }
    }
    return HONE_OK;
}

bool class_portfolio_example(const class_portfolio *choice, size_t member, shape *size) {
    const portfolio *folio = choice->stored.folio;
    if (member < folio->count) {
        const shape *checked = &choice->stored.checks[member].size;
        *size = in_class_of(checked->rank == folio->low.rank ? checked : &folio->low,
                            instance_size(choice->sized), categorical_of(choice));
    }
    return member < folio->count;
}
