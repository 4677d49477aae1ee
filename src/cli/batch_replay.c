#include "cli/batch_replay.h"

#include "formats/input.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_RECORDING_BYTES = 64 << 20
};

hone_status replay_add(hone_batch *batch, double items, const sweep_point *measured) {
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

void replay_stop(hone_batch *batch, sweep_stop why, const char *words) {
    batch->outcome.stopped = why;
    snprintf(batch->outcome.reason, sizeof batch->outcome.reason, "%s", words);
}

/* Web pages keep columns with no-break spaces, and spreadsheets group digits with them. */
static void make_spaces_plain(char *content) {
    const char *from = content;
    for (; *from; from++, content++) {
        const size_t more = strncmp(from, "\xc2\xa0", 2) == 0       ? 1
                            : strncmp(from, "\xe2\x80\xaf", 3) == 0 ? 2
                                                                    : 0;
        *content = (char)(more > 0 ? ' ' : *from);
        from += more;
    }
    *content = '\0';
}

hone_status replay_read(const char *path, hone_batch *batch) {
    text content = {0};
    hone_status status = input_read(path, MAX_RECORDING_BYTES, &content);
    if (status == HONE_OK) {
        if (content.data) {
            make_spaces_plain(content.data);
        }
        const char *all = text_string(&content);
        replay_stop(batch, SWEEP_STOP_RECORDING, "the recording ends");
        status = strstr(all, "gws:") && (strstr(all, "c/s") || strstr(all, "crypt_all"))
                     ? replay_read_log(content.data, batch)
                     : replay_read_csv(all, batch);
        if (status == HONE_OK && batch->outcome.curve.count == 0) {
            status = FAIL(HONE_ERROR_INPUT, "it has no measurements");
        }
        status = status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", path);
    }
    text_free(&content);
    return status;
}
