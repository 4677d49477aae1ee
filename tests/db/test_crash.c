/* Processes that share a database and die at random lose no record that was acknowledged. */
#include "db/fixtures.h"

#include "base/clock.h"
#include "base/random.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    WRITERS = 8,
    PROCESSES = 2 * WRITERS,
    KILLS = 200
};

/* For each writer, how many stores have returned; for each reader, how many reads. */
static atomic_long *acknowledged;

static db_series series_of(int writer) {
    db_series series = series_at("");
    series.size = (shape){1, {1 + writer / 2}}; /* two writers to a series */
    return series;
}

static void require(hone_status status) {
    if (status != HONE_OK) {
        fprintf(stderr, "%s\n", hone_error_message());
        _exit(1);
    }
}

static void write_next(hone_db *db, int writer) {
    const db_series series = series_of(writer);
    const long serial = acknowledged[writer];
    char configs[2][48];
    db_record pair[2];
    for (int i = 0; i < 2; i++) {
        snprintf(configs[i], sizeof configs[i], "HALF=%d,N=%ld,W=%d", i, serial, writer);
        pair[i] = timed(configs[i], 1 + (double)serial);
    }
    pair[0].confirmed = serial % 16 == 0;
    require(db_store(db, &series, pair, 2));
    acknowledged[writer]++;
}

typedef struct census {
    char suffix[16];
    long expected, found, records;
} census;

static hone_status count_record(const db_series *series, const db_record *record, void *context) {
    (void)series;
    census *count = context;
    const char *serial = strstr(record->config, "N=");
    char *rest = NULL;
    count->records++;
    count->found += serial && strtol(serial + 2, &rest, 10) < count->expected &&
                    strcmp(rest, count->suffix) == 0;
    return HONE_OK;
}

/* Every acknowledged pair must be there, and no half of one. */
static hone_status audit(hone_db *db, int writer) {
    const db_series series = series_of(writer);
    census count = {.expected = acknowledged[writer]};
    snprintf(count.suffix, sizeof count.suffix, ",W=%d", writer);
    TRY(db_visit_series(db, &series, count_record, &count));
    if (count.found != 2 * count.expected || count.records % 2 != 0) {
        return FAIL(HONE_ERROR_DATABASE,
                    "writer %d stored %ld pairs, but %ld of %ld records are its", writer,
                    count.expected, count.found, count.records);
    }
    lookup_query query = {"scale", "", "", series.size, .device = gpu("New", "NVIDIA", "")};
    lookup_answer answer;
    TRY(lookup_resolve(db, &query, &answer));
    hone_config_release(answer.config);
    return count.expected == 0 || answer.match == HONE_MATCH_VENDOR
               ? HONE_OK
               : FAIL(HONE_ERROR_DATABASE, "there is no default");
}

static void nap(uint64_t microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)microseconds * 1000}, NULL);
}

static pid_t start(int role) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0) {
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    hone_db *db = NULL;
    require(hone_db_open("shared.db", &db));
    while (true) {
        if (role < WRITERS) {
            write_next(db, role);
        } else {
            require(audit(db, role - WRITERS));
            acknowledged[role]++;
            nap(5000);
        }
    }
}

static bool dies_only_when_killed(pid_t child) {
    int status = 0;
    return kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child &&
           WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static void loses_nothing_to_kills(void **state) {
    (void)state;
    acknowledged = mmap(NULL, PROCESSES * sizeof *acknowledged, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(acknowledged != MAP_FAILED);
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        children[i] = start(i);
    }
    random_state random = {1};
    int failures = 0;
    for (int kills = 0; kills < KILLS; kills++) {
        nap(random_below(&random, 30000));
        const int role = (int)random_below(&random, PROCESSES);
        failures += !dies_only_when_killed(children[role]);
        children[role] = start(role);
    }
    /* However loaded the machine, each gets its turn. */
    const double deadline = clock_seconds() + 120;
    for (int i = 0; i < PROCESSES; i++) {
        while (failures == 0 && acknowledged[i] == 0 && clock_seconds() < deadline) {
            nap(10000);
        }
        failures += !dies_only_when_killed(children[i]);
    }
    assert_int_equal(failures, 0);

    hone_db *db = open_db("shared.db");
    assert_ok(db_check_writable(db));
    for (int i = 0; i < WRITERS; i++) {
        print_message("writer %d: %ld stores; reader: %ld audits\n", i, (long)acknowledged[i],
                      (long)acknowledged[WRITERS + i]);
        assert_true(acknowledged[i] > 0 && acknowledged[WRITERS + i] > 0);
        assert_ok(audit(db, i));
    }
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(loses_nothing_to_kills)};
    return RUN_TESTS(tests);
}
