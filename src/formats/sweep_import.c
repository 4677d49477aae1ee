#include "formats/sweep_import.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

hone_status sweep_import_point(hone_batch *batch, double items, const sweep_point *measured) {
    if (!(items >= 1 && items <= 0x1p52) || items != floor(items)) {
        return FAIL(HONE_ERROR_INPUT, "the size %g is not a positive whole number", items);
    }
    if (!(measured->ms >= 1e-9 && measured->ms <= 1e12)) {
        return FAIL(HONE_ERROR_INPUT, "the time or rate is zero, negative or out of range");
    }
    sweep_curve *curve = &batch->outcome.curve;
    const size_t index = sweep_find(curve, (uint64_t)items);
    sweep_point *point = &curve->points[index];
    if (index == curve->count || point->items != (uint64_t)items) {
        if (curve->count == SWEEP_MAX_POINTS) {
            return FAIL(HONE_ERROR_INPUT, "there are more than %d sizes", SWEEP_MAX_POINTS);
        }
        memmove(point + 1, point, (curve->count++ - index) * sizeof *point);
        *point = (sweep_point){.ms = INFINITY};
    }
    const uint64_t samples = point->samples + 1;
    *point = measured->ms < point->ms ? *measured : *point;
    point->items = (uint64_t)items;
    point->samples = samples;
    return HONE_OK;
}

void sweep_import_stop(hone_batch *batch, sweep_stop why, const char *reason) {
    batch->outcome.stopped = why;
    snprintf(batch->outcome.reason, sizeof batch->outcome.reason, "%s", reason);
}
