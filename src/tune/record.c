/* Passing a measurement on to the database, the search and the result. */
#include "tune/tuning.h"

#include "base/clock.h"
#include "db/store.h"

#include <math.h>
#include <string.h>

db_record record_from_measurement(const hone_config *config, const measurement *result) {
    return (db_record){.config = hone_config_text(config),
                       .outcome = result->outcome,
                       .time_ms = result->time_ms,
                       .spread_ms = result->spread_ms,
                       .samples = result->samples,
                       .compile_ms = result->compile_ms,
                       .limit_s = result->limit_s,
                       .in_compiler = result->in_compiler,
                       .measured_at = clock_unix_ms(),
                       .log = text_string(&result->log),
                       .sketch = result->sketch};
}

hone_status record_keep(tuning *run, size_t index, const hone_config *config,
                        const db_record *record) {
    hone_result *result = run->result;
    if (index < run->tried.count) {
        result->counts[run->tried.records[index].outcome]--;
    }
    result->counts[record->outcome]++;
    TRY(record_list_put(&run->tried, index, config, record));
    if (strcmp(record->config, hone_config_text(run->default_config)) == 0) {
        run->default_index = index;
    }
    const bool correct = record->outcome == HONE_OUTCOME_OK;
    failure_example *example = &result->failures[record->outcome];
    if (!correct && !example->config) {
        example->config = hone_config_retain(config);
        text_append(&example->log, record->log);
    }
    return hone_search_tell(run->search, config, correct ? record->time_ms : INFINITY);
}

void record_sum_up(tuning *run) {
    hone_result *result = run->result;
    const size_t index = record_list_winner(&run->tried);
    const bool found = index < run->tried.count;
    const db_record *winner = found ? &run->tried.records[index] : &(db_record){0};
    hone_config_release(result->config);
    result->config = found ? hone_config_retain(run->tried.configs[index]) : NULL;
    result->time_ms = winner->time_ms;
    result->spread_ms = winner->spread_ms;
    result->samples = winner->samples;
    result->default_time_ms =
        run->default_index < run->tried.count ? run->tried.records[run->default_index].time_ms : 0;
}

hone_status record_measured(tuning *run, const job *work) {
    db_record record = record_from_measurement(work->configs[0], &work->measurements[0]);
    record_mark_default(&record, hone_config_text(run->default_config));
    TRY(db_store_queued(run->db, &run->series, &record));
    if (run->result->measured++ == 0) {
        run->first_result_at = run->gained_at = clock_seconds();
        run->gained_time_ms = run->result->config ? run->result->time_ms : INFINITY;
    }
    if (record.outcome == HONE_OUTCOME_OK && record.time_ms < run->gained_time_ms * 0.99) {
        run->gained_at = clock_seconds();
        run->gained_time_ms = record.time_ms;
    }
    TRY(record_keep(run, run->tried.count, work->configs[0], &record));
    /* The winner is sought among all records, so only for one that could displace it. */
    const bool contender = !run->result->config || record.time_ms < run->result->time_ms * 1.5;
    if (record.outcome == HONE_OUTCOME_OK &&
        (contender || run->default_index + 1 == run->tried.count)) {
        record_sum_up(run);
    }
    return HONE_OK;
}

hone_status record_deferred(tuning *run) {
    while (run->deferred) {
        job *work = run->deferred;
        run->deferred = work->next;
        const hone_status status = record_measured(run, work);
        job_free(work);
        TRY(status);
    }
    return HONE_OK;
}

static hone_status blame_problem(const tuning *run, const job *work) {
    const hone_problem *problem = run->settings.problem;
    const measurement *result = &work->measurements[0];
    const char *section = work->kind == TRIAL_REFERENCE ? "Hone.Reference"
                          : problem->stage_count > 1    ? "Hone.Stages"
                                                        : "KernelSpecification";
    return FAIL(HONE_ERROR_INPUT, "%s: %s.%s: %s", problem->label, section,
                result->in_compiler ? "KernelName" : "Arguments", text_string(&result->log));
}

hone_status record_job(tuning *run, job *work) {
    const bool is_default =
        strcmp(hone_config_text(work->configs[0]), hone_config_text(run->default_config)) == 0;
    const hone_outcome outcome = work->measurements[0].outcome;
    const bool never_ran = outcome == HONE_OUTCOME_COMPILE || outcome == HONE_OUTCOME_LAUNCH;
    if (work->kind == TRIAL_CANDIDATE && !is_default && never_ran && run->default_under_way) {
        work->next = run->deferred;
        run->deferred = work;
        return HONE_OK;
    }
    run->default_under_way &= !is_default || work->kind == TRIAL_REFERENCE;
    hone_status status = HONE_OK;
    if (is_default && work->measurements[0].misdeclared) {
        status = blame_problem(run, work);
    } else {
        status = work->kind == TRIAL_CANDIDATE ? record_measured(run, work)
                                               : reference_finish(run, work);
    }
    job_free(work);
    return status == HONE_OK && !run->default_under_way ? record_deferred(run) : status;
}
