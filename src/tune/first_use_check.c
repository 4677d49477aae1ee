#include "tune/first_use_check.h"

#include "base/array.h"
#include "base/fork_safe_lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "device/binary_cache.h"
#include "runner/idle_workers.h"
#include "tune/first_use_run.h"
#include "tune/long_sizes.h"

enum {
    /* Stored answers tend to share their fault, and each try is a compilation. */
    MOST_STORED_FAILURES = 6,
    MOST_FAILURES = 12,
    FIRST_USE_OF_SIZE = FIRST_USE_OF_PROGRAM << 1,
    FIRST_USE_OF_LAUNCHES = FIRST_USE_OF_PROGRAM << 2
};

/* This process's results, as an outcome's letter and a key. The cache on disk has the letter, and
 * then the reason. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static string_set known;

typedef struct answer_trial {
    const instance *sized;
    const hone_device *device;
    lookup_answer *answer;
    bool only_recalls;
    bool avoids_spills;
    bool ran;    /* some check, just now */
    bool spills; /* heavily, as a check of this answer has shown */
    text reason;
} answer_trial;

/* Members of a portfolio that compile to one program share a check of the compiler. */
static void hash_program(const answer_trial *run, check_kind kind, hash *key) {
    const lookup_answer *answer = run->answer;
    instance *example = NULL;
    launch_spec spec = {0};
    const bool by_options =
        kind == CHECK_ONE_AWKWARD_SIZE && answer->from_portfolio && answer->checked &&
        instance_resize(run->sized, &answer->size, &example) == HONE_OK &&
        instance_launch_spec(example, answer->config, hone_device_backend(run->device), &spec) ==
            HONE_OK;
    hash_string(key, by_options ? spec.recipe.options : hone_config_text(answer->config));
    launch_spec_free(&spec);
    instance_release(example);
}

static hash key_of(const answer_trial *run, check_kind kind) {
    static const char *const names[] = {"one awkward size", "awkward sizes", "long size",
                                        "asked size", "many launches"};
    const hone_problem *problem = instance_problem(run->sized);
    const shape *size = instance_size(run->sized);
    const device_identity identity = device_identify(run->device);
    const char *const parts[] = {names[kind],   problem->fingerprint, problem->variant,
                                 identity.name, identity.backend,     identity.driver};
    hash key = hash_start();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        hash_string(&key, parts[i]);
    }
    hash_program(run, kind, &key);
    for (size_t axis = 0; axis < size->rank; axis++) {
        const bool matters =
            problem->categorical[axis] || kind == CHECK_ASKED_SIZE || kind == CHECK_MANY_LAUNCHES;
        hash_integer(&key, matters ? size->extent[axis] : 0);
        hash_integer(&key, run->answer->step.extent[axis]);
    }
    if (kind == CHECK_LONG_SIZE) {
        const shape base = first_use_base_size(problem, size, run->answer);
        hash_integer(&key, long_extents(problem, &base, size));
    }
    return key;
}

/* 0 if this process knows none. */
static check_outcome recall(const hash *key) {
    static const char outcomes[] = {CHECK_PASSED,         CHECK_PASSED_BUT_SPILLS, CHECK_FAILED,
                                    CHECK_DOES_NOT_BUILD, CHECK_IMPOSSIBLE,        0};
    char entry[HASH_TEXT_BYTES + 1];
    hash_format(key, entry + 1);
    fork_safe_lock(&lock);
    const char *outcome = outcomes;
    while ((entry[0] = *outcome) && !string_set_has(&known, entry)) {
        outcome++;
    }
    fork_safe_unlock(&lock);
    return (check_outcome)*outcome;
}

static hone_status remember(const hash *key, check_outcome outcome) {
    char entry[HASH_TEXT_BYTES + 1] = {(char)outcome};
    hash_format(key, entry + 1);
    fork_safe_lock(&lock);
    const hone_status status = string_set_add(&known, entry, NULL);
    fork_safe_unlock(&lock);
    return status;
}

static void run_and_store(answer_trial *run, check_kind kind, const hash *key, text *entry) {
    check_result result = {0};
    first_use_run(run->sized, run->device, run->answer, kind, &result);
    run->ran = true;
    text_format(entry, "%c%s", result.outcome, text_string(&result.reason));
    if (result.lasting && !entry->failed) {
        cache_store(key, text_string(entry), entry->length);
    }
    text_free(&result.reason);
}

static hone_status find_outcome(answer_trial *run, check_kind kind, check_outcome *outcome) {
    const hash key = key_of(run, kind);
    *outcome = recall(&key);
    if (*outcome == CHECK_PASSED || *outcome == CHECK_PASSED_BUT_SPILLS) {
        return HONE_OK;
    }
    text entry = {0};
    if (!cache_load(&key, &entry) || entry.length == 0) {
        text_clear(&entry);
        if (*outcome) {
            text_format(&entry, "%cit did not pass earlier", *outcome);
        } else if (run->only_recalls) {
            text_free(&entry);
            return HONE_ERROR_NOT_FOUND;
        } else {
            run_and_store(run, kind, &key, &entry);
        }
    }
    hone_status status = text_status(&entry);
    if (status == HONE_OK) {
        *outcome = (check_outcome)*text_string(&entry);
        text_clear(&run->reason);
        text_format(&run->reason, "%s: %s", hone_config_text(run->answer->config),
                    text_string(&entry) + 1);
        status = remember(&key, *outcome);
    }
    text_free(&entry);
    return status;
}

static hone_status check(answer_trial *run, check_kind kind, check_outcome *outcome) {
    TRY(find_outcome(run, kind, outcome));
    if (*outcome == CHECK_PASSED_BUT_SPILLS) {
        *outcome = CHECK_PASSED;
        run->spills = true;
    }
    return HONE_OK;
}

/* Categorical extents pick other code. */
static bool is_of_other_class(const hone_problem *problem, const shape *size,
                              const lookup_answer *answer) {
    bool differs = false;
    for (size_t axis = 0; answer->step.rank > 0 && axis < answer->size.rank; axis++) {
        differs |= problem->categorical[axis] && answer->size.extent[axis] != size->extent[axis];
    }
    return differs;
}

unsigned first_use_checks(const hone_problem *problem, const shape *size,
                          const lookup_answer *answer) {
    const bool stored = answer->match != HONE_MATCH_DECLARED;
    const bool tuned_here = answer->match == HONE_MATCH_DEVICE && answer->checked &&
                            !answer->stale && !answer->owes_sizes;
    const bool distrusted = answer->has_shipped || answer->owes_check ||
                            (answer->from_portfolio && answer->step.rank > 0);
    unsigned checks = (distrusted && !tuned_here) || is_of_other_class(problem, size, answer)
                          ? FIRST_USE_OF_PROGRAM
                          : 0;
    if (stored && (answer->step.rank > 0 || answer->owes_sizes)) {
        const shape base = first_use_base_size(problem, size, answer);
        checks |= long_extents(problem, &base, size);
    }
    checks |= !stored && answer->tuned_only_at.rank > 0 ? FIRST_USE_OF_SIZE : 0;
    checks |= answer->owes_launches ? FIRST_USE_OF_LAUNCHES : 0;
    return checks && problem->stage_count > 0 && settings_check_first_use() ? checks : 0;
}

/* Whether passing it over for the defaults would be no safer. */
static bool stands_unchecked(const lookup_answer *answer) {
    return answer->match == HONE_MATCH_DECLARED || (answer->checked && !answer->owes_sizes);
}

/* What fails at other sizes may still be right at the asked one, unless it claimed to be right at
 * those. */
static hone_status run_checks(answer_trial *run, unsigned checks, check_outcome *outcome) {
    lookup_answer *answer = run->answer;
    *outcome = CHECK_PASSED;
    if (checks & FIRST_USE_OF_LAUNCHES) {
        TRY(check(run, CHECK_MANY_LAUNCHES, outcome));
        if (*outcome == CHECK_FAILED || *outcome == CHECK_DOES_NOT_BUILD) {
            return HONE_OK;
        }
        *outcome = CHECK_PASSED;
    }
    if (checks & FIRST_USE_OF_PROGRAM) {
        TRY(check(run, answer->owes_sizes ? CHECK_AWKWARD_SIZES : CHECK_ONE_AWKWARD_SIZE, outcome));
        const bool claimed = answer->step.rank > 0 || (answer->owes_sizes && !answer->owes_check);
        if (*outcome == CHECK_DOES_NOT_BUILD || (*outcome != CHECK_PASSED && claimed)) {
            return HONE_OK;
        }
    }
    if (*outcome == CHECK_PASSED && checks % FIRST_USE_OF_PROGRAM != 0) {
        TRY(check(run, CHECK_LONG_SIZE, outcome));
    }
    answer->only_this_size = *outcome != CHECK_PASSED || checks & FIRST_USE_OF_SIZE;
    const bool failed = *outcome == CHECK_FAILED;
    TRY(answer->only_this_size ? check(run, CHECK_ASKED_SIZE, outcome) : HONE_OK);
    *outcome = failed && *outcome == CHECK_IMPOSSIBLE ? CHECK_FAILED : *outcome;
    return HONE_OK;
}

static hone_status judge(answer_trial *run, bool *usable) {
    const hone_problem *problem = instance_problem(run->sized);
    lookup_answer *answer = run->answer;
    const unsigned checks = first_use_checks(problem, instance_size(run->sized), answer);
    check_outcome outcome = CHECK_PASSED;
    run->ran = run->spills = *usable = false;
    TRY(run_checks(run, checks, &outcome));
    *usable = outcome == CHECK_PASSED || (outcome == CHECK_IMPOSSIBLE && stands_unchecked(answer));
    answer->checked |= checks && outcome == CHECK_PASSED && answer->owes_sizes;
    if (run->ran && !*usable) {
        log_warning("%s: another configuration answers, as one did not pass its check: %s",
                    problem->name, text_string(&run->reason));
    } else if (run->ran && outcome != CHECK_PASSED && checks & FIRST_USE_OF_PROGRAM) {
        log_warning("%s: a configuration could not be checked here: %s", problem->name,
                    text_string(&run->reason));
    }
    return HONE_OK;
}

/* Where it was measured on this architecture, its time has the spills in it. A stand-in's code was
 * assembled for another. */
static bool loses_by_spills(const answer_trial *run) {
    const hone_match measured =
        run->answer->from_stand_in ? HONE_MATCH_DEVICE : HONE_MATCH_ARCHITECTURE;
    return run->avoids_spills && run->spills && run->answer->match > measured;
}

/* Counts the correct answers that were passed over in `spilled`. */
static hone_status find_usable(hone_db *db, answer_trial *run, text *explanation,
                               lookup_checker *checks, size_t *spilled) {
    const hone_problem *problem = instance_problem(run->sized);
    const device_identity identity = device_identify(run->device);
    lookup_answer *answer = run->answer;
    shape doubted = {0}; /* once set, the defaults are no safe way out */
    for (size_t failures = 0; failures < MOST_FAILURES; failures++) {
        checks->skips_stored = failures >= MOST_STORED_FAILURES;
        if (explanation) {
            text_clear(explanation);
        }
        TRY(lookup_problem(db, run->sized, run->device, &identity, checks, explanation, answer));
        doubted = answer->tuned_only_at = doubted.rank ? doubted : answer->tuned_only_at;
        const char *config = hone_config_text(answer->config);
        const bool exhausted = string_set_has(&checks->failed, config);
        bool usable = false;
        hone_status status = exhausted ? HONE_OK : judge(run, &usable);
        const bool is_default = answer->match == HONE_MATCH_DECLARED;
        if (status == HONE_OK && usable && (!loses_by_spills(run) || (is_default && !*spilled))) {
            return HONE_OK;
        }
        *spilled += usable;
        if (answer->only_this_size && !usable) {
            doubted = first_use_base_size(problem, instance_size(run->sized), answer);
        }
        status = status == HONE_OK ? string_set_add(&checks->failed, config, NULL) : status;
        hone_config_release(answer->config);
        answer->config = NULL;
        TRY(status);
        if (exhausted || (usable && is_default)) {
            break;
        }
    }
    return FAIL(HONE_ERROR_NO_RESULT,
                "%s: none of %zu configurations works at this size on %s with the driver %s; `hone "
                "tune` searches further. The last was %s",
                problem->name, checks->failed.count, identity.name, identity.driver,
                text_string(&run->reason));
}

hone_status first_use_lookup(hone_db *db, const instance *sized, const hone_device *device,
                             text *explanation, lookup_answer *answer) {
    lookup_checker checks = {.checks_shipped = settings_check_first_use()};
    answer_trial run = {sized, device, .answer = answer, .avoids_spills = true};
    size_t spilled = 0;
    idle_workers_open();
    hone_status status = find_usable(db, &run, explanation, &checks, &spilled);
    if (status == HONE_ERROR_NO_RESULT && spilled > 0) {
        /* All that work spill, so the first of them answers after all. */
        string_set_free(&checks.failed);
        run.avoids_spills = false;
        status = find_usable(db, &run, explanation, &checks, &spilled);
    } else if (explanation && spilled > 0) {
        text_format(explanation, "spills: %zu passed over, for spilling registers here\n", spilled);
    }
    idle_workers_close();
    text_free(&run.reason);
    string_set_free(&checks.failed);
    return status;
}

static hone_status judge_one(const instance *sized, const hone_device *device, lookup_answer answer,
                             bool only_recalls, bool *usable) {
    answer_trial run = {sized, device, &answer, .only_recalls = only_recalls};
    const hone_status status = judge(&run, usable);
    text_free(&run.reason);
    return status;
}

hone_status first_use_check(const instance *sized, const hone_device *device,
                            const lookup_answer *answer, bool *usable) {
    return judge_one(sized, device, *answer, false, usable);
}

bool first_use_has_passed(const instance *sized, const hone_device *device,
                          const lookup_answer *answer) {
    bool usable = false;
    return judge_one(sized, device, *answer, true, &usable) == HONE_OK && usable;
}
