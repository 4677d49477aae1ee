/* The exported header is compiled, loaded, and asked what the library is asked. */
#include "formats/hostile.h"
#include "formats/imports.h"

#include "base/number.h"
#include "db/device_key.h"
#include "db/text_format.h"
#include "lookup/fallback_levels.h"
#include "space/config.h"

#include <dlfcn.h>

enum {
    SEEDS = 4,
    KERNELS = 6,
    SERIES = 400,
    QUERIES = 1500
};

/* Linked with no library, not even that of mathematics. */
static const char WRAPPER[] =
    "#include \"tuned.h\"\n"
    "#include \"tuned.h\"\n"
    "static tuned_answer answer;\n"
    "const char *ask(const char *const *names, const long long *size, size_t rank, const char "
    "**config, int *flags) {\n"
    "    const tuned_device device = {names[2], names[3], names[4], names[5], names[6]};\n"
    "    flags[0] = tuned_lookup(names[0], names[1], &device, size, rank, &answer);\n"
    "    flags[1] = answer.exact_size;\n"
    "    flags[2] = answer.stale;\n"
    "    *config = answer.config;\n"
    "    return answer.match;\n"
    "}\n"
    "const char *value(const char *name, long long *integer) {\n"
    "    *integer = tuned_integer(&answer, name, -7);\n"
    "    return tuned_value(&answer, name);\n"
    "}\n";

static const char LONG_NAME[] =
    "A name that is longer than a key: 0123456789012345678901234567890123456789"
    "0123456789012345678901234567890123456789012345678901234567890123456789";

static const char CUT_NAME[] = "A name that is longer than a key: 0123456789012345";

typedef struct compiled {
    void *library;
    const char *(*ask)(const char *const *names, const long long *size, size_t rank,
                       const char **config, int *flags);
    const char *(*value)(const char *name, long long *integer);
} compiled;

typedef struct world {
    random_state random;
    arena pool;
    const char *kernels[KERNELS], *variants[2], *names[16], *vendors[8], *configs[5];
    size_t matches[HONE_MATCH_DECLARED + 1];
} world;

static compiled compile_header(hone_db *db) {
    char *header = export_string(db, export_c_header);
    write_file("tuned.h", header);
    free(header);
    write_file("wrapper.c", WRAPPER);
    assert_int_equal(system("cc -std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror "
                            "-shared -fPIC -Wl,--no-undefined wrapper.c -o tuned.so"),
                     0);
    compiled made = {.library = dlopen("./tuned.so", RTLD_NOW)};
    assert_non_null(made.library);
    *(void **)&made.ask = dlsym(made.library, "ask");
    *(void **)&made.value = dlsym(made.library, "value");
    return made;
}

static void create_world(uint64_t seed, world *made) {
    *made = (world){.random = {seed},
                    .variants = {""},
                    .names = {"NVIDIA GeForce X", "GeForce X", "geforce  x", "AMD Radeon(TM) Y",
                              "Radeon Y", "pthread-znver-3-AMD EPYC 7", "cpu-AMD EPYC 7", "EPYC 7",
                              "Arc\xc2\xae Z", "default", "", LONG_NAME, CUT_NAME},
                    .vendors = {"", "NVIDIA Corporation", "NVIDIA", "Advanced Micro Devices, Inc.",
                                "GenuineIntel", "default", "Pharm"}};
    for (size_t i = 0; i < KERNELS; i++) {
        made->kernels[i] = hostile_text(&made->random, &made->pool);
    }
    for (size_t i = 13; i < COUNT_OF(made->names); i++) {
        made->names[i] = hostile_text(&made->random, &made->pool);
    }
    for (size_t i = 0; i < COUNT_OF(made->configs); i++) {
        made->configs[i] = hostile_config(&made->random, &made->pool);
    }
    made->configs[0] = "least=-9223372036854775808,most=9223372036854775807";
    made->variants[1] = hostile_text(&made->random, &made->pool);
    made->vendors[7] = hostile_text(&made->random, &made->pool);
}

static db_series random_subject(world *in) {
    static const char *const types[] = {"", "GPU", "gpu", "CPU"};
    static const char *const architectures[] = {"",       "default",     "SM9.0",
                                                "sm_90a", "gfx1:xnack-", "GFX1"};
    static const char *const backends[] = {"", "opencl", "cuda"};
    static const int64_t extents[] = {0, 1, 3, 64, 128, 256, 1000, 4096, INT64_MAX};
    random_state *random = &in->random;
    db_series series = result_row_blank().series;
    series.kernel = PICK(random, in->kernels);
    series.variant = PICK(random, in->variants);
    series.device.name = PICK(random, in->names);
    series.device.vendor = PICK(random, in->vendors);
    series.device.type = PICK(random, types);
    series.device.architecture = PICK(random, architectures);
    series.device.backend = PICK(random, backends);
    for (uint64_t rank = random_below(random, 3); series.size.rank < rank;) {
        series.size.extent[series.size.rank++] = PICK(random, extents);
    }
    return series;
}

static void add_series(world *in, db_import *import) {
    static const char *const sources[] = {"", "old", "new", "new"};
    static const hone_outcome failures[] = {HONE_OUTCOME_WRONG, HONE_OUTCOME_COMPILE,
                                            HONE_OUTCOME_LAUNCH};
    static const char *const drivers[] = {"", "1", "2"};
    static const char *const steps[] = {"1", "1", "1x1", "2", NULL};
    random_state *random = &in->random;
    db_series series = random_subject(in);
    device_keys keys;
    device_keys_make(&series.device, &keys);
    series.fingerprint = PICK(random, sources);
    series.device.driver = PICK(random, drivers);
    series.check = PICK(random, drivers);
    series.tuned_at = (int64_t)random_below(random, 50) + (*series.fingerprint == 'n');
    const bool timed = *keys.name && random_below(random, 4);
    for (int i = 0; i < (timed ? 3 : 1); i++) {
        db_record record = result_row_blank().record;
        record.config = PICK(random, in->configs);
        if (timed && random_below(random, 12) == 0) {
            record.outcome = PICK(random, failures);
        } else if (timed) {
            record.measured.time_ms.median = 1 + random_unit(random);
            record.confirmed = random_below(random, 6) == 0;
            record.verified = random_below(random, 3) == 0;
            record.size_step = PICK(random, steps);
        }
        assert_ok(db_import_add(&series, &record, import));
    }
}

static void compare_values(const compiled *header, const hone_config *config) {
    long long integer = 0;
    for (size_t i = 0; i < hone_config_count(config); i++) {
        int64_t expected = 0;
        const char *value = config_value_at(config, i);
        assert_string_equal(header->value(hone_config_name(config, i), &integer), value);
        assert_true(integer == (number_parse_integer(value, &expected) ? expected : -7));
    }
    assert_null(header->value("absent", &integer));
}

static void compare_answers(world *in, hone_db *db, const compiled *header) {
    db_series asked = random_subject(in);
    if (random_below(&in->random, 3) == 0) {
        asked.device.name = hostile_text(&in->random, &in->pool);
    }
    if (random_below(&in->random, 10) == 0) {
        asked.device.name = LONG_NAME;
    }
    if (random_below(&in->random, 50) == 0) {
        asked.variant = "unknown";
    }
    long long size[SHAPE_MAX_RANK] = {0};
    for (size_t i = 0; i < asked.size.rank; i++) {
        if (random_below(&in->random, 3) == 0) {
            asked.size.extent[i] = (int64_t)random_below(&in->random, 5000);
        }
        size[i] = asked.size.extent[i];
    }
    text explanation = {0};
    const lookup_query query = {asked.kernel, asked.variant,          "",
                                asked.size,   .device = asked.device, .explanation = &explanation};
    lookup_answer expected;
    assert_ok(lookup_resolve(db, &query, &expected));
    const device_identity *device = &asked.device;
    const char *names[] = {asked.kernel, asked.variant,        device->name,   device->vendor,
                           device->type, device->architecture, device->backend};
    for (size_t i = 1; i < COUNT_OF(names); i++) {
        names[i] = *names[i] || random_below(&in->random, 2) ? names[i] : NULL;
    }
    const char *config = NULL;
    int flags[3];
    const char *match = header->ask(names, size, asked.size.rank, &config, flags);
    if (strcmp(config, hone_config_text(expected.config)) != 0) {
        tunings_format_series(&asked, &explanation);
        print_error("%s\n", text_string(&explanation));
    }
    text_free(&explanation);
    assert_string_equal(match, match_name(expected.match));
    assert_string_equal(config, hone_config_text(expected.config));
    assert_int_equal(flags[0], expected.config != NULL);
    assert_int_equal(flags[1], expected.exact_size);
    assert_int_equal(flags[2], expected.stale);
    compare_values(header, expected.config);
    in->matches[expected.match]++;
    hone_config_release(expected.config);
}

static void answers_as_the_library_does(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        world in;
        create_world(seed, &in);
        db_import *import = NULL;
        assert_ok(db_import_create(&import));
        for (int i = 0; i < SERIES; i++) {
            add_series(&in, import);
        }
        hone_db *db = fresh_db();
        db_import_counts counts;
        assert_ok(db_import_commit(import, db, false, &counts));
        db_import_release(import);
        const compiled header = compile_header(db);
        for (int i = 0; i < QUERIES; i++) {
            compare_answers(&in, db, &header);
        }
        for (size_t level = 0; level < COUNT_OF(in.matches); level++) {
            assert_true(in.matches[level] >= 10);
        }
        dlclose(header.library);
        hone_db_release(db);
        arena_free(&in.pool);
    }
}

static void an_empty_database_compiles_and_knows_nothing(void **state) {
    (void)state;
    hone_db *db = fresh_db();
    const compiled header = compile_header(db);
    const char *config = NULL;
    int flags[3];
    assert_string_equal(header.ask((const char *[7]){"k"}, NULL, 0, &config, flags), "declared");
    assert_int_equal(flags[0], 0);
    dlclose(header.library);
    hone_db_release(db);
}

static void shipped_results_lie_beneath_the_users(void **state) {
    (void)state;
    static const char shipped[] = "#hone-tunings 1\n"
                                  "k\t\tShipped\t\t\t\t\t\t\t\t\twarm\tx=9\tok\n"
                                  "unused\t\tShipped\t\t\t\t\t\t\t\t\twarm\tx=9\tok\n";
    assert_ok(hone_register_tunings(shipped, sizeof shipped - 1));
    hone_db *db = fresh_db();
    assert_ok(import_string(db, "x,time_ms\n1,1\n", true));
    const compiled header = compile_header(db);
    const char *config = NULL;
    int flags[3];
    assert_string_equal(header.ask((const char *[7]){"k", "", "Shipped"}, NULL, 0, &config, flags),
                        "device");
    assert_string_equal(config, "x=9");
    assert_string_equal(header.ask((const char *[7]){"unused"}, NULL, 0, &config, flags),
                        "declared");
    dlclose(header.library);
    hone_db_release(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_as_the_library_does),
        cmocka_unit_test(an_empty_database_compiles_and_knows_nothing),
        cmocka_unit_test(shipped_results_lie_beneath_the_users),
    };
    return RUN_TESTS(tests);
}
