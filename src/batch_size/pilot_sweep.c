/* The pilot sweep, which finds the batch size at which configurations are compared. */
#include "batch_size/sweep_api.h"

#include "base/log.h"

#include <inttypes.h>
#include <math.h>

hone_status batch_pilot(const sweep_job *job, const sweep_limits *limits, hone_batch *pilot) {
    sweep_limits rough = *limits;
    rough.tolerance = 0.1;
    rough.seconds = limits->seconds / 4;
    return batch_sweep(job, &rough, pilot);
}

uint64_t batch_full_load(const hone_batch *pilot, uint64_t units, uint64_t widest_step,
                         double most) {
    const double wanted = fmax(4 * (double)pilot->peak, 3 * (double)widest_step);
    const sweep_outcome *outcome = &pilot->outcome;
    if (outcome->stopped != SWEEP_STOP_PLATEAU && outcome->stopped != SWEEP_STOP_TIME) {
        most = fmin(most, (double)outcome->curve.points[outcome->curve.count - 1].items);
    }
    uint64_t load = 3 * units;
    while ((double)load < wanted && 2 * (double)load <= most) {
        load *= 2;
    }
    if (load < pilot->peak) {
        log_warning("the parameters are tuned at %" PRIu64 " items, below the %" PRIu64
                    " that fill the device, to stay within the cap and the memory",
                    load, pilot->peak);
    }
    return load;
}
