#include "cli/portfolio_output.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const BASELINE = "the fastest of this run's candidates at each";

void portfolio_format_range(const portfolio *folio, char range[RANGE_TEXT_BYTES]) {
    int length = 0;
    for (size_t axis = 0; axis < folio->low.rank; axis++) {
        const int64_t low = folio->low.extent[axis], high = folio->high.extent[axis];
        length += sprintf(range + length, "%s%" PRId64, axis ? "x" : "", low);
        length += high > low ? sprintf(range + length, "..%" PRId64, high) : 0;
    }
}

static json_t *held_out_json(const hone_result *result) {
    const held_out_loss *loss = &result->folio->held_out;
    return json_pack("{sI sf sf sf sf ss sb}", "sizes", (json_int_t)loss->sizes, "mean_loss",
                     loss->mean, "worst_loss", loss->worst, "nearest_mean_loss", loss->nearest_mean,
                     "nearest_worst_loss", loss->nearest_worst, "baseline", BASELINE, "complete",
                     result->judged_fully);
}

void portfolio_add_json(const hone_result *result, json_t *report) {
    const portfolio *folio = result->folio;
    json_t *members = json_array();
    for (size_t i = 0; folio && i < folio->count; i++) {
        json_array_append_new(
            members, json_pack("{so}", "params", cli_json_params(folio->members[i].config)));
    }
    char range[RANGE_TEXT_BYTES] = "";
    if (folio) {
        portfolio_format_range(folio, range);
    }
    json_object_update_new(
        report, json_pack("{ss so so sI sI sI}", "range", range, "portfolio", members, "held_out",
                          folio && folio->held_out.sizes > 0 ? held_out_json(result) : json_null(),
                          "sizes", (json_int_t)result->sizes, "timings",
                          (json_int_t)result->timings, "replaced", (json_int_t)result->replaced));
}

void portfolio_print(const hone_result *result) {
    const portfolio *folio = result->folio;
    const held_out_loss *loss = &folio->held_out;
    for (size_t i = 0; i < folio->count; i++) {
        printf("  %-8s %s\n", i ? "" : "members", hone_config_text(folio->members[i].config));
    }
    if (loss->sizes > 0) {
        printf("  loss     %.1f%% on average and %.1f%% at worst, at %zu held-out size%s,\n"
               "           against %s%s\n"
               "           (the nearest size's winner loses %.1f%% and %.1f%%)\n",
               100 * loss->mean, 100 * loss->worst, loss->sizes, loss->sizes == 1 ? "" : "s",
               BASELINE, result->judged_fully ? "" : ", though time ran out before all were timed",
               100 * loss->nearest_mean, 100 * loss->nearest_worst);
    } else {
        puts("  loss     not known, as no size was held out and timed");
    }
    printf("  timed    %zu pairs of a candidate and one of %zu sizes\n", result->timings,
           result->sizes);
    if (result->replaced > 0) {
        printf("  replaced %zu that failed a member's checks, the last %s\n", result->replaced,
               text_string(&result->size_limit));
    }
}
