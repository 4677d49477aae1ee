/* The binary cache on disk. */
#include "device/binary_cache.h"

#include "base/file.h"
#include "base/random.h"
#include "support/support.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ENTRY_BYTES = 100000,
    BOUND_BYTES = 1 << 20
};

static hash key_of(int number) {
    hash key = hash_start();
    hash_integer(&key, number);
    return key;
}

static const char *content_of(int number) {
    static char content[ENTRY_BYTES];
    random_state random = {(uint64_t)number};
    for (size_t i = 0; i < sizeof content; i++) {
        content[i] = (char)random_next(&random);
    }
    return content;
}

static const char *path_of(int number) {
    static char path[128];
    char digits[HASH_TEXT_BYTES];
    const hash key = key_of(number);
    hash_format(&key, digits);
    snprintf(path, sizeof path, "binaries/%s.hone-binary", digits);
    return path;
}

static void store(int number) {
    const hash key = key_of(number);
    cache_store(&key, content_of(number), ENTRY_BYTES);
}

typedef enum answer {
    MISS,
    HIT,
    WRONG
} answer;

static answer load(int number) {
    const hash key = key_of(number);
    text binary = {0};
    const bool found = cache_load(&key, &binary);
    const bool right = binary.length == (found ? ENTRY_BYTES : 0) &&
                       (!found || memcmp(binary.data, content_of(number), ENTRY_BYTES) == 0);
    text_free(&binary);
    return !right ? WRONG : found ? HIT : MISS;
}

static size_t stored_bytes(void) {
    glob_t found = {0};
    glob("binaries/????????????????????????????????.hone-binary*", 0, NULL, &found);
    size_t total = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat facts;
        assert_int_equal(stat(found.gl_pathv[i], &facts), 0);
        total += (size_t)facts.st_size;
    }
    globfree(&found);
    return total;
}

static int enter_own_cache(void **state) {
    (void)state;
    char folder[] = "cache-XXXXXX";
    return !mkdtemp(folder) || chdir(folder) || setenv("HONE_CACHE_DIR", ".", 1) ||
           setenv("HONE_CACHE_MB", "1", 1);
}

static void damage_is_a_miss_and_is_mended(void **state) {
    (void)state;
    assert_int_equal(load(1), MISS);
    store(1);
    text entry = {0};
    assert_ok(file_read(path_of(1), SIZE_MAX, &entry));
    random_state random = {7};
    for (size_t round = 0; round < 80; round++) {
        const size_t at = round < 40 ? round : random_below(&random, entry.length);
        entry.data[at] ^= 1;
        assert_ok(file_replace(path_of(1), entry.data, entry.length));
        assert_int_equal(load(1), MISS);
        entry.data[at] ^= 1;
        assert_ok(file_replace(path_of(1), entry.data, at));
        assert_int_equal(load(1), MISS);
    }
    assert_ok(file_replace(path_of(2), entry.data, entry.length));
    assert_int_equal(load(2), MISS);
    store(1);
    assert_int_equal(load(1), HIT);
    text_free(&entry);
}

static void the_least_recently_used_go_first(void **state) {
    (void)state;
    store(0);
    for (int i = 1; i <= 40; i++) {
        if (i % 7 == 0) {
            write_file("binaries/size.hone-ledger", i % 2 ? "" : "a damaged ledger of some length");
        }
        store(i);
        assert_int_equal(load(0), HIT);
        assert_true(stored_bytes() <= BOUND_BYTES);
    }
    assert_int_equal(load(1), MISS);
    for (int i = 36; i <= 40; i++) {
        assert_int_equal(load(i), HIT);
    }
}

static void write_old_file(const char *path) {
    write_file(path, "old");
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[2]){{1, 0}, {1, 0}}, 0), 0);
}

static void only_its_own_files_are_deleted(void **state) {
    (void)state;
    const char *const others[] = {"notes.txt", "binaries/notes.hone-binary", "binaries/a.1-1.part",
                                  "binaries/0123456789abcdef0123456789abcdef",
                                  "binaries/0123456789abcdef0123456789abcdef.hone-binary.saved"};
    const char *abandoned = "binaries/0123456789abcdef0123456789abcdef.hone-binary.12-0.part";
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        write_old_file(others[i]);
    }
    write_old_file(abandoned);
    for (int i = 0; i < 20; i++) {
        store(i);
    }
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        assert_int_equal(access(others[i], F_OK), 0);
    }
    assert_int_not_equal(access(abandoned, F_OK), 0);
}

static void count_warning(hone_log_level level, const char *message, void *count) {
    *(int *)count += level == HONE_LOG_WARNING && strstr(message, "not cached");
}

static void an_unusable_cache_only_misses(void **state) {
    (void)state;
    setenv("HONE_CACHE_MB", "0", 1);
    store(1);
    assert_int_not_equal(access("binaries", F_OK), 0);

    int warnings = 0;
    setenv("HONE_CACHE_MB", "1", 1);
    write_file("binaries", "a file where the folder belongs");
    hone_set_log_handler(count_warning, &warnings);
    store(1);
    store(2);
    hone_set_log_handler(NULL, NULL);
    assert_int_equal(load(1), MISS);
    assert_int_equal(warnings, 1);
}

static bool use_at_random(uint64_t seed) {
    random_state random = {seed};
    int hits = 0;
    for (int step = 0; step < 150; step++) {
        const int number = (int)random_below(&random, 16);
        const answer got = load(number);
        if (got == WRONG) {
            return false;
        }
        if (got == MISS) {
            store(number);
        }
        hits += got == HIT;
    }
    return hits > 0;
}

static void processes_share_it(void **state) {
    (void)state;
    enum {
        PROCESSES = 4
    };
    for (uint64_t i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            _exit(!use_at_random(i));
        }
    }
    for (int i = 0; i < PROCESSES; i++) {
        int status = -1;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_in_range(stored_bytes(), BOUND_BYTES / 2, BOUND_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(damage_is_a_miss_and_is_mended, enter_own_cache),
        cmocka_unit_test_setup(the_least_recently_used_go_first, enter_own_cache),
        cmocka_unit_test_setup(only_its_own_files_are_deleted, enter_own_cache),
        cmocka_unit_test_setup(an_unusable_cache_only_misses, enter_own_cache),
        cmocka_unit_test_setup(processes_share_it, enter_own_cache),
    };
    return RUN_TESTS(tests);
}
