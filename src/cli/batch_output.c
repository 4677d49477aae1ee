#include "cli/batch_output.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    COLUMN = 10
};

static int width_of(const sweep_stage *stage) {
    const int length = (int)strlen(stage->name);
    return length > COLUMN ? length : COLUMN;
}

/* About four digits, and never an exponent. */
static void print_ms(int width, double ms) {
    printf(" %*.*f", width, ms >= 1000 ? 0 : ms >= 100 ? 1 : ms >= 10 ? 2 : 3, ms);
}

static void print_table(const hone_batch *batch) {
    printf("%*s", COLUMN, "items");
    for (size_t i = 0; i < batch->stage_count; i++) {
        printf(" %*s", width_of(&batch->stages[i]), batch->stages[i].name);
    }
    printf(" %*s %12s\n", COLUMN, "wall ms", "items/s");
    const sweep_curve *curve = &batch->outcome.curve;
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        printf("%*" PRIu64, COLUMN, point->items);
        for (size_t i = 0; i < batch->stage_count; i++) {
            print_ms(width_of(&batch->stages[i]), point->stage_ms[i]);
        }
        print_ms(COLUMN, point->ms);
        printf(" %12.0f%s%s\n", 1e3 * (double)point->items / point->ms,
               point->items == batch->knee ? "  knee" : "",
               point->items == batch->peak ? "  peak" : "");
    }
}

static double rate_at(const hone_batch *batch, uint64_t items) {
    return 1e3 * (double)items / hone_batch_time_ms(batch, items);
}

static void print_launches(const hone_batch *batch) {
    const uint64_t iterations = batch_peak_iterations(batch);
    if (iterations > 0) {
        printf("  loop     %" PRIu64 " of %" PRIu64 " iterations a launch at the peak\n",
               iterations, batch_loop(batch)->iterations);
    }
    if (batch->max_launch_ms > 0) {
        printf("  sweep    %.2f s; the longest launch took %.3g ms, %s the cap of %g\n",
               batch->sweep_seconds, batch->outcome.longest_launch_ms,
               batch->outcome.longest_launch_ms > batch->max_launch_ms ? "OVER" : "within",
               batch->max_launch_ms);
    }
    if (batch->whole_run_ms > 0) {
        const double measured = 1e3 * (double)batch->peak / batch->whole_run_ms;
        const double predicted = rate_at(batch, batch->peak);
        printf(
            "  verified %.0f items/s in a whole run at the peak, %+.1f%% from the predicted %.0f\n",
            measured, 100 * (measured / predicted - 1), predicted);
    }
}

void batch_print(const hone_batch *batch) {
    print_table(batch);
    printf("\n  knee     %" PRIu64 " items in %.4g ms, at %.0f%% of the peak's rate\n", batch->knee,
           hone_batch_time_ms(batch, batch->knee),
           100 * rate_at(batch, batch->knee) / rate_at(batch, batch->peak));
    printf("  peak     %" PRIu64 " items in %.4g ms, %.0f a second%s\n", batch->peak,
           hone_batch_time_ms(batch, batch->peak), rate_at(batch, batch->peak),
           batch->saturated ? "" : "; not saturated, so larger batches may be faster");
    print_launches(batch);
    printf("  stopped  %s\n", batch->outcome.reason);
}
