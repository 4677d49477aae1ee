#include "measure/job.h"

#include <stdlib.h>

hone_status job_create(trial_kind kind, job **created) {
    *created = calloc(1, sizeof **created);
    REQUIRE_MEMORY(*created);
    (*created)->kind = kind;
    return HONE_OK;
}

void job_free(job *work) {
    if (!work) {
        return;
    }
    for (size_t i = 0; i < work->count; i++) {
        hone_config_release(work->configs[i]);
        launch_spec_free(&work->entries[i].spec);
        text_free(&work->results[i].log);
    }
    for (size_t i = 0; i < work->size_count; i++) {
        launch_spec_free(&work->sizes[i].spec);
    }
    free(work->sizes);
    text_free(&work->binary);
    free(work);
}

size_t job_free_list(job *first) {
    size_t count = 0;
    for (job *work = NULL; (work = first); count++) {
        first = work->next;
        job_free(work);
    }
    return count;
}

static hone_status specify_launch(const instance *sized, const hone_device *device,
                                  const hone_config *config, launch_spec *spec) {
    value_index point[SPACE_MAX_PARAMETERS];
    TRY(instance_launch_spec(sized, config, hone_device_backend(device), spec));
    space_point(instance_space(sized), config, point);
    TRY(instance_fits(sized, point, device));
    for (size_t i = 0; i < spec->stage_count; i++) {
        const size_t *groups = spec->stages[i].geometry.groups;
        if (groups[0] > 0 && groups[1] > 0 && groups[2] > 0) {
            return HONE_OK;
        }
    }
    return FAIL(HONE_ERROR_LAUNCH, "the global size is 0, so nothing would run");
}

hone_status job_add_reference(job *work, const instance *sized, const hone_device *device,
                              const hone_config *config) {
    const size_t index = work->count++;
    work->configs[index] = hone_config_retain(config);
    return instance_reference_launch_spec(sized, config, hone_device_backend(device),
                                          &work->entries[index].spec);
}

hone_status job_add(job *work, const instance *sized, const hone_device *device,
                    const hone_config *config) {
    if (work->kind == TRIAL_REFERENCE) {
        return job_add_reference(work, sized, device, config);
    }
    const size_t index = work->count++;
    launch_spec *spec = &work->entries[index].spec;
    work->configs[index] = hone_config_retain(config);
    const hone_status status = specify_launch(sized, device, config, spec);
    if (status != HONE_OK && status != HONE_ERROR_MEMORY) {
        trial_result_fail(&work->results[index], HONE_OUTCOME_LAUNCH);
        work->state = JOB_DONE;
        return HONE_OK;
    }
    return status;
}

bool job_take_results(job *work, const trial_result *received) {
    bool spoiled = false;
    for (size_t i = 0; i < work->count; i++) {
        trial_result *kept = &work->results[i];
        const double built_ms = kept->compile_ms;
        text log = kept->log;
        text_clear(&log);
        text_append(&log, text_string(&received[i].log));
        *kept = received[i];
        kept->log = log;
        kept->compile_ms += built_ms;
        spoiled |= kept->spoiled;
    }
    return spoiled;
}

void job_append(job **list, job *work) {
    while (*list) {
        list = &(*list)->next;
    }
    work->next = NULL;
    *list = work;
}
