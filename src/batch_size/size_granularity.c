/* Finding a problem's step: the batch size that gives each compute unit one work-group. */
#include "batch_size/device_job.h"

#include "tune/tuner_settings.h"

#include <math.h>

enum {
    PROBE_ITEMS =
        3 * 5 * 7 << 20, /* so large and divisible that rounding to groups does not show */
    SAMPLED_CONFIGURATIONS = 256
};

hone_status pipeline_instance(const batch_settings *settings, uint64_t items, instance **sized) {
    const tune_settings tuning =
        settings->tuner ? tuner_settings(settings->tuner) : (tune_settings){0};
    shape size = settings->size;
    size.extent[settings->problem->batch->extent] = (int64_t)items;
    return instance_create(settings->problem, &size, settings->device, tuning.overrides,
                           tuning.override_count, sized);
}

static double volume(const size_t extents[3]) {
    return (double)extents[0] * (double)extents[1] * (double)extents[2];
}

typedef struct probe_instances {
    instance *single, *twice;
} probe_instances;

static hone_status open_probes(const batch_settings *settings, probe_instances *sizes) {
    *sizes = (probe_instances){0};
    TRY(pipeline_instance(settings, PROBE_ITEMS, &sizes->single));
    return pipeline_instance(settings, 2 * (uint64_t)PROBE_ITEMS, &sizes->twice);
}

static void close_probes(const probe_instances *sizes) {
    instance_release(sizes->single);
    instance_release(sizes->twice);
}

/* How many more items make one more group, which covers vector widths. The loop decides, else the
 * stage with the largest groups. Where no grid follows the size, a work-item counts as an item. */
static hone_status measure_step(const batch_settings *settings, const probe_instances *sizes,
                                const hone_config *config, uint64_t *step) {
    const hone_problem *problem = settings->problem;
    double following = 0;
    double fixed = 1;
    for (size_t i = 0; i < problem->stage_count; i++) {
        hone_geometry single;
        hone_geometry twice;
        if (problem->batch->loop_stage != SIZE_MAX && problem->batch->loop_stage != i) {
            continue;
        }
        TRY(instance_geometry(sizes->single, config, i, &single));
        TRY(instance_geometry(sizes->twice, config, i, &twice));
        const double more = volume(twice.groups) - volume(single.groups);
        following = fmax(following, more > 0 ? fmax(round(PROBE_ITEMS / more), 1) : 0);
        fixed = fmax(fixed, volume(single.group_size));
    }
    const uint64_t units = hone_device_limit(settings->device, HONE_LIMIT_COMPUTE_UNITS);
    *step =
        (units > 0 ? units : 1) * (uint64_t)fmin(following > 0 ? following : fixed, PROBE_ITEMS);
    return HONE_OK;
}

hone_status pipeline_step(const batch_settings *settings, const hone_config *config,
                          uint64_t *step) {
    probe_instances sizes;
    hone_status status = open_probes(settings, &sizes);
    status = status == HONE_OK ? measure_step(settings, &sizes, config, step) : status;
    close_probes(&sizes);
    return status;
}

hone_status pipeline_widest_step(const batch_settings *settings, uint64_t *step) {
    probe_instances sizes;
    random_state random = {0};
    hone_status status = open_probes(settings, &sizes);
    *step = 1;
    for (size_t i = 0; status == HONE_OK && i < SAMPLED_CONFIGURATIONS; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        if (space_sample(instance_space(sizes.single), &random, point) != HONE_OK) {
            break;
        }
        hone_config *config = NULL;
        uint64_t own = 0;
        status = space_config(instance_space(sizes.single), point, &config);
        if (status == HONE_OK && instance_fits(sizes.single, point, settings->device) == HONE_OK &&
            measure_step(settings, &sizes, config, &own) == HONE_OK && own > *step) {
            *step = own;
        }
        hone_config_release(config);
    }
    close_probes(&sizes);
    return status;
}
