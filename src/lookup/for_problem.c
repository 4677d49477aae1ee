#include "lookup/for_problem.h"

#include "base/log.h"
#include "base/settings.h"
#include "db/wanted.h"

enum {
    MOST_EXCLUDED_DEFAULTS = 1000
};

typedef struct target {
    hone_db *db;
    const instance *sized;
    const hone_device *device;
    const lookup_query *query;
    const lookup_checker *checks;
    size_t excluded;
} target;

static bool is_excluded(const target *aim, const hone_config *config) {
    return aim->checks && string_set_has(&aim->checks->failed, hone_config_text(config));
}

static hone_status check_excluded(const target *aim, const hone_config *config, bool *excluded) {
    *excluded = is_excluded(aim, config);
    return *excluded ? HONE_OK
                     : lookup_excludes(aim->db, aim->query, hone_config_text(config), excluded);
}

static hone_status fit_to_target(const hone_config *stored, const void *context,
                                 hone_config **fitted) {
    const target *aim = context;
    TRY(instance_adapt(aim->sized, stored, aim->device, fitted));
    if (!is_excluded(aim, *fitted)) {
        return HONE_OK;
    }
    hone_config_release(*fitted);
    *fitted = NULL;
    return FAIL(HONE_ERROR_NOT_FOUND, "it failed its check on this device and driver");
}

/* Takes anything in the end, so that the search stops. */
static bool is_permitted(const value_index *point, void *context) {
    target *aim = context;
    if (aim->device && instance_fits(aim->sized, point, aim->device) != HONE_OK) {
        return false;
    }
    hone_config *config = NULL;
    bool excluded = false;
    if (space_config(instance_space(aim->sized), point, &config) != HONE_OK ||
        check_excluded(aim, config, &excluded) != HONE_OK) {
        aim->excluded = MOST_EXCLUDED_DEFAULTS;
    }
    hone_config_release(config);
    aim->excluded += excluded;
    return !excluded || aim->excluded >= MOST_EXCLUDED_DEFAULTS;
}

static hone_status avoid_excluded_default(target *aim, text *doubt, hone_config **config) {
    bool excluded = false;
    TRY(check_excluded(aim, *config, &excluded));
    hone_space *space = instance_space(aim->sized);
    value_index point[SPACE_MAX_PARAMETERS];
    if (!excluded || !space_point(space, *config, point)) {
        return HONE_OK;
    }
    text_format(doubt, "%s%s failed on this device", doubt->length ? "; " : "",
                hone_config_text(*config));
    if (space_nearest(space, is_permitted, aim, point) != HONE_OK ||
        aim->excluded >= MOST_EXCLUDED_DEFAULTS) {
        log_warning("%s: the default, %s, failed on this device, and so did the alternatives",
                    aim->query->kernel, hone_config_text(*config));
        return HONE_OK;
    }
    hone_config_release(*config);
    *config = NULL;
    return space_config(space, point, config);
}

static hone_status take_declared(target *aim, hone_config **config) {
    text doubt = {0};
    hone_status status = instance_default(aim->sized, aim->device, &doubt, config);
    status = status == HONE_OK ? avoid_excluded_default(aim, &doubt, config) : status;
    if (aim->query->explanation) {
        text_format(aim->query->explanation, "declared: %s%s\n",
                    doubt.length ? "the nearest to the problem's defaults, as "
                                 : "the problem's defaults",
                    text_string(&doubt));
    }
    text_free(&doubt);
    if (status != HONE_OK) {
        hone_config_release(*config);
        *config = NULL;
    }
    return status;
}

void lookup_note_wanted(hone_db *db, const lookup_query *query, const lookup_answer *answer,
                        const char *problem) {
    if ((answer->match == HONE_MATCH_DEVICE && answer->exact_size) || !settings_record_wanted()) {
        return;
    }
    const db_wanted wanted = {query->kernel, query->variant, query->size, query->device, problem};
    if (db_record_wanted(db, &wanted) != HONE_OK) {
        log_warning("the wanted size of %s was not recorded: %s", query->kernel,
                    hone_error_message());
    }
}

hone_status lookup_problem(hone_db *db, const instance *sized, const hone_device *device,
                           const device_identity *identity, const lookup_checker *checks,
                           text *explanation, lookup_answer *answer) {
    const hone_problem *problem = instance_problem(sized);
    target aim = {.db = db, .sized = sized, .device = device, .checks = checks};
    const lookup_query query = {.kernel = hone_problem_name(problem),
                                .variant = hone_problem_variant(problem),
                                .fingerprint = problem_fingerprint(problem),
                                .size = *instance_size(sized),
                                .device = *identity,
                                .first_level = checks && checks->skips_stored ? HONE_MATCH_DECLARED
                                                                              : HONE_MATCH_DEVICE,
                                .checks_shipped = checks && checks->checks_shipped,
                                .fit = fit_to_target,
                                .context = &aim,
                                .explanation = explanation};
    aim.query = &query;
    TRY(lookup_resolve(db, &query, answer));
    if (!answer->config) {
        TRY(take_declared(&aim, &answer->config));
    }
    if (device) {
        lookup_note_wanted(db, &query, answer, problem_path(problem));
    }
    return HONE_OK;
}
