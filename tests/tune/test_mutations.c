/* Plants faults in the kernels of mutants/, each in the fastest candidate, and tunes. Wherever a
 * lookup then answers with the fault, the test runs it beside the correct kernel and compares.
 *
 * Without arguments it plants one fault of each kind. `all [SEED [KERNEL]]` plants every one. */
#include "support/fixture.h"

#include "base/array.h"
#include "base/random.h"
#include "base/text.h"
#include "db/store.h"

#include <hone/hone.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FAULTS = 256,
    ASKED_SIZES = 40,
    PADDING = 1 << 16 /* numbers after each buffer */
};

typedef struct subject {
    const char *name, *type;
    const char *a, *b, *out; /* their lengths */
    const char *global, *local;
    bool accumulates;
    size_t rank;
    int64_t size[3]; /* whole tiles, and square, so that as many faults as can be are hidden */
} subject;

#define LINE "{'X': 'TILE'}"
#define SQUARE "{'X': 'TILE', 'Y': 'TILE'}"
#define PLANE "{'X': 'n', 'Y': 'm'}"
#define ROWS "{'X': 'TILE', 'Y': 'm'}"

static const subject subjects[] = {
    {"axpy", "float", "n", "n", "n", "{'X': '(n + 3) // 4'}", LINE, false, 1, {65536}},
    {"dot", "float", "n", "n", "1", "{'X': '(n + 15) // 16'}", LINE, true, 1, {262144}},
    {"histogram", "int32", "n", "1", "64", "{'X': '(n + 15) // 16'}", LINE, true, 1, {32768}},
    {"transpose", "float", "n * m", "1", "n * m", PLANE, SQUARE, false, 2, {128, 128}},
    {"gemm", "float", "m * k", "k * n", "n * m", PLANE, SQUARE, false, 3, {64, 64, 64}},
    {"stencil", "float", "n * m", "1", "n * m", PLANE, SQUARE, false, 2, {128, 128}},
    {"scan", "float", "n * m", "1", "n * m", ROWS, LINE, false, 2, {1024, 16}},
    {"particles", "float", "4 * n", "1", "4 * n", "{'X': 'n'}", LINE, false, 1, {16384}},
    {"maximum", "float", "n * m", "1", "m", ROWS, LINE, false, 2, {2048, 16}},
    {"filter", "float", "n", "m", "n", "{'X': 'n'}", LINE, false, 2, {512, 256}}};

/* A race comes last, as the quick part leaves it out: a busy machine may hide it. */
static const char *const kinds[] = {"TAIL",  "BOUND", "BARRIER", "ATOMIC",
                                    "INDEX", "WRITE", "FIELD",   "RACE"};

typedef struct fault {
    const subject *in;
    size_t kind;
    int number;
} fault;

static uint64_t seed = 1;
static bool plants_all;
static const char *only_kernel;
static hone_queue *queue;

static size_t list_faults(fault *faults) {
    size_t count = 0;
    for (const subject *in = subjects; in < subjects + COUNT_OF(subjects); in++) {
        char word[256];
        snprintf(word, sizeof word, SOURCE_DIR "/tests/tune/mutants/%s.cl", in->name);
        char *source = read_file(word);
        for (size_t i = 0; i < 16 * COUNT_OF(kinds); i++) {
            const fault planted = {in, i % COUNT_OF(kinds), (int)(i / COUNT_OF(kinds))};
            snprintf(word, sizeof word, "%s(%d)", kinds[planted.kind], planted.number);
            if (strstr(source, word)) {
                faults[count++] = planted;
            }
        }
        free(source);
    }
    return count;
}

static hone_problem *make_problem(const fault *planted) {
    static const char *const names[] = {"['n']", "['n', 'm']", "['n', 'm', 'k']"};
    const subject *in = planted->in;
    text json = {0};
    text_format(&json,
                "{'ConfigurationSpace': {'TuningParameters': ["
                "{'Name': 'FAULT', 'Values': [0, %d], 'Default': 0},"
                "{'Name': 'TILE', 'Values': [16, 32], 'Default': 16}],"
                " 'Conditions': [{'Expression': 'FAULT == 0 or TILE == 32'}]},"
                "'Hone': {'SizeNames': %s, 'RandomFill': 'normal'},"
                " 'KernelSpecification': {'Language': 'OpenCL',"
                " 'KernelName': 'mutant', 'KernelFile': '%s.cl', 'CompilerOptions': ['-DSPOT=%d'],"
                " 'GlobalSize': %s, 'LocalSize': %s, 'ProblemSize': [",
                planted->number, names[in->rank - 1], in->name, (int)(random_mix(seed) % 1000000),
                in->global, in->local);
    for (size_t axis = 0; axis < in->rank; axis++) {
        text_format(&json, "%s%d", axis ? "," : "", (int)in->size[axis]);
    }
    text_append(&json, "], 'Arguments': [");
    for (size_t axis = 0; axis < 3; axis++) {
        text_format(&json, "{'Type': 'int32', 'MemoryType': 'Scalar', 'FillValue': '%c'},",
                    axis < in->rank ? "nmk"[axis] : '1');
    }
    for (size_t i = 0; i < 2; i++) {
        text_format(&json,
                    "{'Name': '%c', 'Type': '%s', 'MemoryType': 'Vector', 'AccessType': 'ReadOnly',"
                    " 'Size': '%s', 'FillType': 'Random', 'FillValue': %d, 'RandomSeed': %d},",
                    "ab"[i], in -> type, i ? in -> b : in -> a, *in -> type == 'f' ? 1 : 1000,
                    (int)(2 * seed + i));
    }
    text_format(&json, "{'Name': 'out', 'Type': '%s', 'MemoryType': 'Vector', 'Size': '%s', %s}]}}",
                in->type, in->out,
                in->accumulates
                    ? "'AccessType': 'ReadWrite', 'FillType': 'Constant', 'FillValue': 0"
                    : "'AccessType': 'WriteOnly'");
    for (char *quote = json.data; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    hone_problem *problem = NULL;
    assert_ok(hone_problem_parse(json.data, json.length, SOURCE_DIR "/tests/tune/mutants", NULL,
                                 &problem));
    text_free(&json);
    return problem;
}

/* Small integers, so that sums are exact in any order. They are the same for every plan. */
static hone_buffer *make_buffer(const subject *in, const hone_plan *plan, const char *name,
                                size_t *count) {
    size_t bytes = 0;
    assert_ok(hone_plan_argument_bytes(plan, name, &bytes));
    *count = bytes / 4 + PADDING;
    union {
        float real;
        int32_t integer;
    } *numbers = calloc(*count, 4);
    assert_non_null(numbers);
    random_state random = {seed + (uint64_t)*name};
    for (size_t i = 0; i < *count && !(*name == 'o' && in->accumulates); i++) {
        const int64_t range = strcmp(in->name, "maximum") == 0 || *in->type != 'f' ? 100000 : 3;
        const int64_t number = (int64_t)random_below(&random, (uint64_t)(2 * range + 1)) - range;
        if (*in->type == 'f') {
            numbers[i].real = (float)number;
        } else {
            numbers[i].integer = (int32_t)number;
        }
    }
    hone_buffer *buffer = NULL;
    assert_ok(hone_buffer_create(queue, *count * 4, &buffer));
    assert_ok(hone_buffer_write(queue, buffer, 0, numbers, *count * 4));
    assert_ok(hone_queue_finish(queue));
    free(numbers);
    return buffer;
}

static void *compute(const subject *in, const hone_plan *plan, const int64_t *size, size_t *count) {
    int32_t extents[3];
    hone_argument arguments[6];
    hone_buffer *buffers[3];
    for (size_t i = 0; i < 3; i++) {
        extents[i] = i < in->rank ? (int32_t)size[i] : 1;
        buffers[i] = make_buffer(in, plan, (const char *[]){"a", "b", "out"}[i], count);
        arguments[i] = (hone_argument){.value = &extents[i], .bytes = 4};
        arguments[3 + i] = (hone_argument){.buffer = buffers[i]};
    }
    void *out = malloc(*count * 4);
    assert_ok(
        hone_launch(queue, hone_plan_kernel(plan, 0), hone_plan_geometry(plan, 0), arguments, 6));
    assert_ok(hone_buffer_read(queue, buffers[2], 0, out, *count * 4));
    for (size_t i = 0; i < 3; i++) {
        hone_buffer_release(buffers[i]);
    }
    return out;
}

static bool changes_result(const subject *in, const hone_problem *problem, const hone_plan *plan,
                           const int64_t *size) {
    hone_db *empty = NULL;
    hone_plan *correct = NULL;
    assert_ok(db_open_in_memory(&empty));
    assert_ok(hone_prepare(empty, problem, queue, size, in->rank, &correct));
    size_t count = 0;
    void *got = compute(in, plan, size, &count);
    void *wanted = compute(in, correct, size, &count);
    const bool changes = memcmp(got, wanted, count * 4) != 0;
    free(got);
    free(wanted);
    hone_plan_release(correct);
    hone_db_release(empty);
    return changes;
}

static int64_t draw_extent(random_state *random, int64_t tuned) {
    switch (random_below(random, 5)) {
    case 0:
        return 1 + (int64_t)random_below(random, 9);
    case 1:
        return tuned;
    case 2:
        return 32 * (1 + (int64_t)random_below(random, (uint64_t)tuned / 16)) - 1 +
               (int64_t)random_below(random, 3);
    default:
        return 1 + (int64_t)random_below(random, 3 * (uint64_t)tuned);
    }
}

static bool is_faulty(const hone_config *config) {
    return strcmp(hone_config_value(config, "FAULT"), "0") != 0;
}

typedef struct tally {
    size_t planted, rejected, held_to_size, harmless, served_wrongly, correct_rejected, not_fastest;
} tally;

static hone_status count_correct_rejected(const db_series *series, const db_record *record,
                                          void *counts) {
    (void)series;
    if (strstr(record->config, "FAULT=0,") && record->outcome != HONE_OUTCOME_OK) {
        printf("  %s is correct, but: %s\n", record->config, record->log);
        ((tally *)counts)->correct_rejected++;
    }
    return HONE_OK;
}

/* Gives at how many sizes the fault was the answer. */
static size_t ask_sizes(const subject *in, const hone_problem *problem, hone_db *db,
                        tally *counts) {
    random_state random = {seed};
    size_t served = 0;
    bool wrong = false;
    for (size_t i = 0; i < ASKED_SIZES && !wrong; i++) {
        int64_t size[3] = {0};
        for (size_t axis = 0; axis < in->rank; axis++) {
            size[axis] = i == 0 ? in->size[axis] : draw_extent(&random, in->size[axis]);
        }
        hone_plan *plan = NULL;
        assert_ok(hone_prepare(db, problem, queue, size, in->rank, &plan));
        /* The correct candidates must not be held to the tuned size either. */
        counts->correct_rejected += !hone_plan_checked(plan);
        served += is_faulty(hone_plan_config(plan));
        wrong = is_faulty(hone_plan_config(plan)) && changes_result(in, problem, plan, size);
        if (wrong) {
            printf("  served, and wrong, at %dx%dx%d\n", (int)size[0], (int)size[1], (int)size[2]);
        }
        hone_plan_release(plan);
    }
    counts->served_wrongly += wrong;
    return served;
}

static void plant(const fault *planted, tally *counts) {
    hone_problem *problem = make_problem(planted);
    hone_db *db = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    assert_ok(db_open_in_memory(&db));
    assert_ok(hone_tuner_create(problem, &tuner));
    assert_ok(hone_tuner_set_device(tuner, hone_queue_device(queue)));
    assert_ok(hone_tune(tuner, db, &result));
    assert_ok(db_visit_kernel(db, hone_problem_name(problem), count_correct_rejected, counts));
    const size_t served = ask_sizes(planted->in, problem, db, counts);
    const bool rejected = hone_result_count(result, HONE_OUTCOME_OK) < 3;
    counts->planted++;
    counts->rejected += rejected;
    counts->not_fastest += !rejected && !is_faulty(hone_result_config(result));
    counts->harmless += served == ASKED_SIZES;
    counts->held_to_size += served > 0 && served < ASKED_SIZES;
    printf("%s %s(%d): %s at %zu of %d sizes\n", planted->in->name, kinds[planted->kind],
           planted->number, rejected ? "rejected, and served" : "served", served, ASKED_SIZES);
    fflush(stdout);
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_db_release(db);
    hone_problem_release(problem);
}

static void no_fault_is_served_where_it_changes_the_result(void **state) {
    (void)state;
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    assert_ok(hone_queue_create(device, &queue));
    fault faults[MOST_FAULTS];
    const size_t count = list_faults(faults);
    assert_true(count >= 100);
    tally counts = {0};
    random_state random = {seed};
    for (size_t i = 0; i < (plants_all ? count : COUNT_OF(kinds) - 1); i++) {
        size_t chosen = i;
        while (!plants_all && faults[chosen = random_below(&random, count)].kind != i) {
        }
        if (!only_kernel || strcmp(only_kernel, faults[chosen].in->name) == 0) {
            plant(&faults[chosen], &counts);
        }
    }
    hone_queue_release(queue);
    printf(
        "%zu planted: %zu rejected, %zu held to the tuned size, %zu harmless at every size asked\n",
        counts.planted, counts.rejected, counts.held_to_size, counts.harmless);
    assert_int_equal(counts.served_wrongly, 0);
    assert_int_equal(counts.correct_rejected, 0);
    assert_int_equal(counts.not_fastest, 0);
}

int main(int argc, char **argv) {
    plants_all = argc > 1 && strcmp(argv[1], "all") == 0;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    only_kernel = argc > 3 ? argv[3] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_fault_is_served_where_it_changes_the_result)};
    return RUN_TESTS(tests);
}
