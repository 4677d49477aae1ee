/* How a run divides its time, and the progress that it reports. */
#include "tune/tuning.h"

#include "base/clock.h"
#include "search/search.h"

#include <math.h>

/* For launches at the tuned size. What they leave of VERIFIED_LAUNCHES goes to smaller sizes. */
double verification_seconds(const tuning *run) {
    const double limit = run->settings.time_limit_s;
    return limit > 0 ? fmax(0.04 * limit, 0.1) : fmax(0.04 * (clock_seconds() - run->started), 2);
}

/* How much longer the search goes on even if it has converged. It counts only tries, and so stops
 * too early where they are cheap. 0 for a run that has measured nothing new, or nothing correct. */
double patience_seconds(const tuning *run, double now) {
    static const double after_a_gain[] = {
        [HONE_EFFORT_QUICK] = 0, [HONE_EFFORT_NORMAL] = 10, [HONE_EFFORT_THOROUGH] = 60};
    const bool applies =
        run->result->measured > 0 && run->result->config && run->settings.budget == 0;
    return applies ? fmax(run->gained_at + after_a_gain[run->settings.effort] - now, 0) : 0;
}

static double seconds_left(tuning *run, double now) {
    const double limit = run->settings.time_limit_s;
    double left = limit > 0 ? fmax(run->started + limit - now, 0) : INFINITY;
    if (run->result->measured >= 3) {
        const double each = (now - run->first_result_at) / (double)(run->result->measured - 1);
        const double tries = (double)search_tries_left(run->search);
        const double searching = tries > 0 ? each * tries : patience_seconds(run, now);
        left = fmin(left, searching + each * (double)(run->workers ? run->workers->pending : 0));
    }
    return left < 1e8 ? left : -1;
}

hone_status tuning_report_progress(tuning *run) {
    const tune_settings *settings = &run->settings;
    if (!settings->progress) {
        return HONE_OK;
    }
    const double now = clock_seconds();
    run->result->seconds = now - run->started;
    run->result->seconds_left = seconds_left(run, now);
    return settings->progress(run->result, settings->progress_context)
               ? HONE_OK
               : FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
}
