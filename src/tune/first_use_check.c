#include "tune/first_use_check.h"

#include "base/fork_safe_lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "device/binary_cache.h"
#include "problem/awkward_sizes.h"
#include "problem/problem.h"
#include "runner/idle_workers.h"
#include "tune/check_at_size.h"

enum {
    /* Stored answers tend to share their fault, and each try is a compilation. */
    MOST_STORED_FAILURES = 6,
    MOST_FAILURES = 12,
    LAUNCH_LIMIT_S = 30,
    BUILD_LIMIT_S = 120
};

/* This process's results, as a key and then one of the marks. The cache on disk has the mark, and
 * for a failure the reason. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static string_set known;
enum {
    USABLE = '+',
    FAILED = '-'
};

static hash key_of(const instance *sized, const hone_device *device, const lookup_answer *answer) {
    const hone_problem *problem = instance_problem(sized);
    const device_identity identity = device_identify(device);
    const char *const parts[] = {answer->owes_sizes ? "awkward sizes" : "first use",
                                 problem_fingerprint(problem),
                                 hone_problem_variant(problem),
                                 hone_config_text(answer->config),
                                 identity.name,
                                 identity.backend,
                                 identity.driver};
    hash key = hash_start();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        hash_string(&key, parts[i]);
    }
    const shape *size = instance_size(sized);
    for (size_t axis = 0; axis < size->rank; axis++) {
        hash_integer(&key, problem->categorical[axis] ? size->extent[axis] : 0);
    }
    return key;
}

static bool is_known(const hash *key, int mark) {
    char entry[HASH_TEXT_BYTES + 1] = {(char)mark};
    hash_format(key, entry + 1);
    fork_safe_lock(&lock);
    const bool found = string_set_has(&known, entry);
    fork_safe_unlock(&lock);
    return found;
}

static hone_status remember(const hash *key, int mark) {
    char entry[HASH_TEXT_BYTES + 1] = {(char)mark};
    hash_format(key, entry + 1);
    fork_safe_lock(&lock);
    const hone_status status = string_set_add(&known, entry, NULL);
    fork_safe_unlock(&lock);
    return status;
}

/* Awkward sizes stay near the size that they are made from, and the asked one may be trivial. */
static hone_status choose_sizes(const instance *sized, const lookup_answer *answer,
                                awkward_sizes *awkward) {
    const hone_problem *problem = instance_problem(sized);
    const shape *asked = instance_size(sized);
    shape typical = answer->size.rank == asked->rank ? answer->size : problem->size;
    shape multiple = {.rank = asked->rank};
    for (size_t axis = 0; axis < asked->rank; axis++) {
        typical.extent[axis] =
            problem->categorical[axis] ? asked->extent[axis] : typical.extent[axis];
        multiple.extent[axis] = axis < answer->step.rank ? answer->step.extent[axis] : 1;
    }
    instance *resized = NULL;
    TRY(instance_resize(sized, &typical, &resized));
    *awkward = awkward_sizes_find(instance_allows(resized, answer->config) ? resized : sized,
                                  answer->config, &multiple);
    instance_release(resized);
    if (awkward->count == 0 && !answer->owes_sizes) {
        awkward->sizes[awkward->count++] = *asked;
    }
    return HONE_OK;
}

static hone_status check_sizes(size_checker *checker, const lookup_answer *answer,
                               size_report *report) {
    const shape *asked = instance_size(checker->sized);
    awkward_sizes awkward;
    TRY(choose_sizes(checker->sized, answer, &awkward));
    report->outcome = awkward.count > 0 ? SIZE_PASSED : SIZE_UNCHECKED;
    const size_t count = answer->owes_sizes ? awkward.count : 1;
    for (size_t i = 0; i < count && report->outcome == SIZE_PASSED; i++) {
        TRY(size_check(checker, &awkward.sizes[i], answer->config, 0, 0, report));
    }
    const bool claims_other_sizes = answer->owes_sizes || answer->step.rank > 0;
    if (report->outcome == SIZE_FAILED && report->failure != HONE_OUTCOME_COMPILE &&
        !claims_other_sizes && !shape_equal(&awkward.sizes[0], asked)) {
        return size_check(checker, asked, answer->config, 0, 0, report);
    }
    return HONE_OK;
}

static hone_status run_check(const instance *sized, const hone_device *device,
                             const lookup_answer *answer, size_report *report) {
    hone_config *usual = NULL;
    TRY(instance_default(sized, device, NULL, &usual));
    size_checker checker = {.sized = sized,
                            .anchor = sized,
                            .usual = usual,
                            .workers = {device, NULL, 1, LAUNCH_LIMIT_S, BUILD_LIMIT_S, NULL, 1},
                            .probes_fail = true};
    const hone_status status = check_sizes(&checker, answer, report);
    hone_config_release(usual);
    return status;
}

/* Gives the mark and the reason. What may have been the machine's fault is not kept on disk. */
static hone_status check_and_store(const instance *sized, const hone_device *device,
                                   const lookup_answer *answer, const hash *key, text *result) {
    size_report report = {0};
    const hone_status status = run_check(sized, device, answer, &report);
    const bool ran = status == HONE_OK && report.outcome != SIZE_UNCHECKED;
    const bool failed = ran && report.outcome != SIZE_PASSED;
    const char *name = hone_problem_name(instance_problem(sized));
    const bool usable = ran ? !failed : !answer->owes_sizes;
    text_format(result, "%c%s", usable ? USABLE : FAILED,
                usable ? "" : text_string(&report.reason));
    if (failed) {
        log_warning("%s: %s fails on this device and driver, so another configuration answers: %s",
                    name, hone_config_text(answer->config), text_string(&report.reason));
    } else if (!ran) {
        log_warning("%s: %s could not be checked on this device and driver: %s", name,
                    hone_config_text(answer->config),
                    status == HONE_OK ? text_string(&report.reason) : hone_error_message());
    }
    if (ran && report.failure != HONE_OUTCOME_TIMEOUT) {
        cache_store(key, text_string(result), result->length);
    }
    text_free(&report.reason);
    return text_status(result);
}

static hone_status check_answer(const instance *sized, const hone_device *device,
                                const lookup_answer *answer, bool *usable, text *reason) {
    const hash key = key_of(sized, device, answer);
    *usable = is_known(&key, USABLE);
    if (*usable) {
        return HONE_OK;
    }
    text result = {0};
    hone_status status = HONE_OK;
    if (!cache_load(&key, &result)) {
        text_clear(&result);
        if (is_known(&key, FAILED)) {
            text_format(&result, "%cit failed earlier", FAILED);
        } else {
            status = check_and_store(sized, device, answer, &key, &result);
        }
    }
    if (status == HONE_OK && result.length > 0) {
        *usable = *text_string(&result) == USABLE;
        text_clear(reason);
        text_format(reason, "%s: %s", hone_config_text(answer->config), text_string(&result) + 1);
        status = remember(&key, *usable ? USABLE : FAILED);
    }
    text_free(&result);
    return status;
}

bool first_use_needs_check(const lookup_answer *answer) {
    const bool checked_here = answer->match == HONE_MATCH_DEVICE && answer->checked &&
                              !answer->stale && !answer->owes_sizes;
    return (answer->has_shipped || (answer->from_portfolio && answer->step.rank > 0)) &&
           !checked_here && settings_check_first_use();
}

static hone_status find_usable(hone_db *db, const instance *sized, const hone_device *device,
                               text *explanation, lookup_answer *answer, lookup_checker *checks,
                               text *reason) {
    const device_identity identity = device_identify(device);
    for (size_t failures = 0; failures < MOST_FAILURES; failures++) {
        checks->skips_stored = failures >= MOST_STORED_FAILURES;
        if (explanation) {
            text_clear(explanation);
        }
        TRY(lookup_problem(db, sized, device, &identity, checks, explanation, answer));
        const char *config = hone_config_text(answer->config);
        const bool exhausted = string_set_has(&checks->failed, config);
        bool usable = !exhausted && !first_use_needs_check(answer);
        hone_status status =
            usable || exhausted ? HONE_OK : check_answer(sized, device, answer, &usable, reason);
        if (status == HONE_OK && usable) {
            return HONE_OK;
        }
        status = status == HONE_OK ? string_set_add(&checks->failed, config, NULL) : status;
        hone_config_release(answer->config);
        answer->config = NULL;
        TRY(status);
        if (exhausted) {
            break;
        }
    }
    return FAIL(HONE_ERROR_NO_RESULT,
                "%s: none of %zu configurations works on %s with the driver %s; `hone tune` "
                "searches further. The last was %s",
                hone_problem_name(instance_problem(sized)), checks->failed.count, identity.name,
                identity.driver, text_string(reason));
}

bool first_use_has_passed(const instance *sized, const hone_device *device,
                          const lookup_answer *answer) {
    const hash key = key_of(sized, device, answer);
    text result = {0};
    const bool passed = !first_use_needs_check(answer) || is_known(&key, USABLE) ||
                        (cache_load(&key, &result) && *text_string(&result) == USABLE);
    text_free(&result);
    return passed;
}

hone_status first_use_check(const instance *sized, const hone_device *device,
                            const lookup_answer *answer, bool *usable) {
    *usable = !first_use_needs_check(answer);
    if (*usable) {
        return HONE_OK;
    }
    text reason = {0};
    idle_workers_open();
    const hone_status status = check_answer(sized, device, answer, usable, &reason);
    idle_workers_close();
    text_free(&reason);
    return status;
}

hone_status first_use_lookup(hone_db *db, const instance *sized, const hone_device *device,
                             text *explanation, lookup_answer *answer) {
    lookup_checker checks = {.checks_shipped = settings_check_first_use()};
    text reason = {0};
    idle_workers_open();
    const hone_status status =
        find_usable(db, sized, device, explanation, answer, &checks, &reason);
    idle_workers_close();
    text_free(&reason);
    string_set_free(&checks.failed);
    return status;
}
