/* Choosing the device and size that a problem is to run at. */
#include "problem/problem.h"

#include "base/number.h"

#include <string.h>

/* Without its source nobody can tell that a problem is not portable. */
static bool runs_anywhere(const hone_problem *problem) {
    return problem->code.portable || problem->stage_count == 0;
}

hone_status problem_check_device(const hone_problem *problem, const hone_device *device) {
    if (runs_anywhere(problem) || hone_device_backend(device) == problem->language) {
        return HONE_OK;
    }
    return FAIL(HONE_ERROR_ARGUMENT,
                "%s: %s is %s, which %s cannot run (a kernel that "
                "includes <hone/kernel.h> runs on both back ends)",
                problem->label, problem->terms->language, backend_at(problem->language)->title,
                hone_device_id(device));
}

hone_status problem_find_device(const hone_problem *problem, const char *id,
                                const hone_device **device) {
    if (id || runs_anywhere(problem)) {
        const hone_status found = hone_device_find(id, device);
        /* Naming a device that is not there is the caller's mistake. */
        TRY(found == HONE_ERROR_NO_DEVICE && id && strchr(id, ':') ? HONE_ERROR_ARGUMENT : found);
        return problem_check_device(problem, *device);
    }
    const backend_info *language = backend_at(problem->language);
    TRY_WITHIN(hone_device_find(language->name, device), "%s is written in %s", problem->label,
               language->title);
    return HONE_OK;
}

static hone_status set_named_extents(const hone_problem *problem, const hone_config *named,
                                     shape *size) {
    *size = problem->size;
    for (size_t given = 0; given < hone_config_count(named); given++) {
        const char *name = hone_config_name(named, given);
        size_t axis = 0;
        if (!problem_find_extent(problem, name, &axis)) {
            return FAIL(HONE_ERROR_INPUT, "%s: %s has no %s", problem->label,
                        problem->terms->size_names, name);
        }
        const char *spelling = hone_config_value(named, name);
        if (!number_parse_integer(spelling, &size->extent[axis]) || size->extent[axis] < 0) {
            return FAIL(HONE_ERROR_INPUT, "size %s must be a whole number, not \"%s\"", name,
                        spelling);
        }
    }
    return HONE_OK;
}

hone_status problem_parse_size(const hone_problem *problem, const char *string, shape *size) {
    for (size_t i = 0; i < problem->size_count; i++) {
        if (strcmp(problem->sizes[i].name, string) == 0) {
            *size = problem->sizes[i].size;
            return HONE_OK;
        }
    }
    if (strchr(string, '=')) {
        hone_config *named = NULL;
        TRY(hone_config_parse(string, &named));
        const hone_status status = set_named_extents(problem, named, size);
        hone_config_release(named);
        return status;
    }
    const hone_status status = shape_parse(string, size);
    for (size_t i = 0; status != HONE_OK && i < problem->size_count; i++) {
        hone_set_error_message("%s%s%s", hone_error_message(),
                               i ? ", " : ", or one of: ", problem->sizes[i].name);
    }
    return status;
}
