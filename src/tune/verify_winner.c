/* The costly checks that a winner must pass at the tuned size. One that fails makes way for the
 * next, until one passes. */
#include "tune/tuning.h"

#include "base/clock.h"
#include "db/store.h"
#include "tune/cross_check_config.h"

#include <string.h>

enum {
    MOST_FINAL_ROUNDS = 3
};

static hone_status specify_job(const tuning *run, const hone_config *config, job *work) {
    const hone_device *device = run->settings.device;
    const hone_config *trusted = reference_trusted(run);
    /* A problem without a size has no smaller one to repeat its launches at. */
    work->final_seconds = run->series.size.rank > 0 ? verification_seconds(run) : 60;
    work->launches = VERIFIED_LAUNCHES;
    TRY(job_add(work, run->sized, device, config));
    if (run->settings.problem->reference) {
        return job_add_reference(work, run->anchor, device, run->default_config);
    }
    if (!trusted || strcmp(hone_config_text(trusted), hone_config_text(config)) == 0) {
        trusted = second_opinion_most_different(&run->tried, config);
    }
    return trusted ? job_add(work, tuning_home_of(run, trusted), device, trusted) : HONE_OK;
}

static hone_status verify(tuning *run, size_t index) {
    TRY(tuning_await_reference(run));
    job *work = NULL;
    TRY(job_create(TRIAL_VERIFY, &work));
    TRY(tuning_await(run, specify_job(run, run->tried.configs[index], work), &work));
    const trial_result *result = &work->results[0];
    hone_status status = HONE_OK;
    if (result->outcome != HONE_OUTCOME_OK) {
        status = record_reject(run, index, result);
    } else if (result->launches == 0) {
        status = FAIL(HONE_ERROR_COMPILE, "the reference no longer builds: %s",
                      text_string(&work->results[work->count - 1].log));
    } else {
        run->verified_launches = result->launches;
        run->verified_index = index;
        run->tried.records[index].verified = true;
        status = db_store(run->db, &run->series, &run->tried.records[index], 1);
    }
    const bool other_loses_terms = work->count > 1 && !run->settings.problem->reference &&
                                   work->results[1].outcome == HONE_OUTCOME_WRONG;
    const size_t other =
        other_loses_terms ? record_list_find(&run->tried, work->configs[1]) : SIZE_MAX;
    if (status == HONE_OK && other < run->tried.count) {
        /* The winner's own search for lost terms ended there. */
        run->tried.records[index].verified = false;
        status = record_reject(run, other, &work->results[1]);
    }
    job_free(work);
    return status;
}

static bool has_unverified_winner(const tuning *run, size_t *winner) {
    *winner = record_list_winner(&run->tried);
    return *winner < run->tried.count && !run->tried.records[*winner].verified;
}

hone_status verification_run(tuning *run) {
    for (size_t round = 0;; round++) {
        TRY(round < MOST_FINAL_ROUNDS ? finals_run(run) : HONE_OK);
        if (!run->settings.check || !run->result->config) {
            return HONE_OK;
        }
        const uint64_t correct = run->result->counts[HONE_OUTCOME_OK];
        const double start = clock_seconds();
        run->result->in_finals = true;
        for (size_t winner = 0; has_unverified_winner(run, &winner);) {
            TRY(verify(run, winner));
        }
        if (run->result->counts[HONE_OUTCOME_OK] == correct) {
            TRY(other_sizes_run(run));
        }
        run->result->verification_seconds += clock_seconds() - start;
        if (run->result->counts[HONE_OUTCOME_OK] == correct) {
            return HONE_OK;
        }
    }
}
