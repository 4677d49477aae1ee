/* A batch sweep's curves, with knee and peak. */
#include "report/views.h"

#include "batch_size/sweep_result.h"
#include "report/html.h"
#include "report/plot.h"

#include <math.h>

typedef double (*point_figure)(const sweep_point *point);

static double per_second(const sweep_point *point) {
    return 1e3 * (double)point->items / point->ms;
}

static double wall_ms(const sweep_point *point) {
    return point->ms;
}

static void mark_size(const plot *chart, const char *name, uint64_t items, int row) {
    plot_mark_begin(chart, name, (double)items, row);
    text_format(chart->out, "%s ", name);
    html_count(chart->out, items);
    plot_mark_end(chart);
}

static void draw(const plot *chart, const hone_batch *batch, point_figure figure) {
    const sweep_curve *curve = &batch->outcome.curve;
    plot_path line = path_begin(chart, "curve");
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        path_to(&line, (double)point->items, figure(point));
    }
    path_end(&line);
    mark_size(chart, "knee", batch->knee, 1);
    mark_size(chart, "peak", batch->peak, 0);
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        const char *style = point->items == batch->peak   ? "peak"
                            : point->items == batch->knee ? "knee"
                                                          : "point";
        plot_dot(chart, style, (double)point->items, figure(point));
    }
}

static void put_sweep(text *out, const hone_batch *batch) {
    const sweep_curve *curve = &batch->outcome.curve;
    double best_rate = 0;
    double quickest = INFINITY;
    double slowest = 0;
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        best_rate = fmax(best_rate, per_second(point));
        quickest = fmin(quickest, point->ms);
        slowest = fmax(slowest, point->ms);
    }
    plot_axis sizes =
        axis_logarithmic((double)curve->points[0].items,
                         (double)curve->points[curve->count - 1].items, html_quantity);
    sizes.whole = true;

    const plot rates = {out, sizes, axis_from_zero(best_rate, html_quantity)};
    plot_begin(&rates, "throughput", "Throughput");
    draw(&rates, batch, per_second);
    plot_end(&rates, "Items a second against the batch size. The peak is the smallest size "
                     "that is about as fast as any.");

    const plot times = {out, sizes, axis_logarithmic(quickest, slowest, html_time)};
    plot_begin(&times, "latency", "Time of one batch");
    draw(&times, batch, wall_ms);
    plot_end(&times, "Up to the knee, a larger batch takes hardly longer.");

    text_append(out, batch->saturated ? "<p class=\"note\">The curve has flattened."
                                      : "<p class=\"note\">The curve has not flattened, so larger "
                                        "batches may be faster still.");
    if (*batch->outcome.reason) {
        text_append(out, " Why the sweep stopped: ");
        html_text(out, batch->outcome.reason);
    }
    text_append(out, "</p>\n");
}

hone_status view_sweep(text *out, const shown_series *shown) {
    if (!shown->is_sweep) {
        return HONE_OK;
    }
    hone_batch *batch = NULL;
    TRY(batch_create(&batch));
    const char *json = shown->winner->sweep;
    const hone_status status = batch_read_json(batch, json ? json : "");
    if (status == HONE_OK) {
        put_sweep(out, batch);
    } else if (status == HONE_ERROR_INPUT) {
        text_append(out, "<p class=\"note\">This record is not a whole sweep: ");
        html_text(out, hone_error_message());
        text_append(out, "</p>\n");
    }
    hone_batch_release(batch);
    return status == HONE_ERROR_INPUT ? HONE_OK : status;
}
