/* libhone-kdf against the RFCs' vectors and OpenSSL, on every device. */
#include "base/random.h"
#include "device/each_device.h"
#include "kdf/pbkdf2.h"

#include <dlfcn.h>
#include <string.h>

enum {
    HASHES = 3,
    GUARD = 0xA5
};
static const size_t digest_bytes[HASHES] = {20, 32, 64};

/* Shared by a device's tests, since a handle takes seconds to compile. */
static hone_pbkdf2 *handles[HASHES];

static hone_pbkdf2 *handle(hone_kdf_hash hash) {
    if (!handles[hash]) {
        assert_ok(hone_pbkdf2_create(NULL, tested_device, hash, &handles[hash]));
    }
    return handles[hash];
}

static int release_handles(void **state) {
    (void)state;
    for (size_t i = 0; i < HASHES; i++) {
        hone_pbkdf2_release(handles[i]);
        handles[i] = NULL;
    }
    return 0;
}

static struct {
    int (*derive)(const void *password, int password_bytes, const void *salt, int salt_bytes,
                  int iterations, const void *hash, int key_bytes, void *key);
    const void *(*hash_named)(const char *name);
} openssl;

static void need_openssl(void) {
    void *library = dlopen("libcrypto.so.3", RTLD_NOW);
    library = library ? library : dlopen("libcrypto.so", RTLD_NOW);
    if (!library) {
        skip();
    }
    *(void **)&openssl.derive = dlsym(library, "PKCS5_PBKDF2_HMAC");
    *(void **)&openssl.hash_named = dlsym(library, "EVP_get_digestbyname");
    assert_true(openssl.derive && openssl.hash_named);
}

static bool openssl_agrees(hone_kdf_hash hash, const hone_kdf_input *input, uint32_t iterations,
                           const unsigned char *key, size_t key_bytes) {
    static const char *const names[HASHES] = {"SHA1", "SHA256", "SHA512"};
    void *wanted = malloc(key_bytes);
    const bool agrees = wanted &&
                        openssl.derive(input->password, (int)input->password_bytes, input->salt,
                                       (int)input->salt_bytes, (int)iterations,
                                       openssl.hash_named(names[hash]), (int)key_bytes, wanted) &&
                        memcmp(wanted, key, key_bytes) == 0;
    free(wanted);
    return agrees;
}

/* Derives all keys, and has OpenSSL check each `stride`th, counted from the last. */
static void check(hone_kdf_hash hash, const hone_kdf_input *inputs, size_t count,
                  uint32_t iterations, size_t key_bytes, size_t stride) {
    unsigned char *keys = malloc(count * key_bytes + 1);
    assert_non_null(keys);
    memset(keys, GUARD, count * key_bytes + 1);
    assert_ok(hone_pbkdf2_derive(handle(hash), inputs, count, iterations, keys, key_bytes));
    assert_int_equal(keys[count * key_bytes], GUARD);
    for (size_t i = (count - 1) % stride; i < count; i += stride) {
        if (!openssl_agrees(hash, &inputs[i], iterations, keys + i * key_bytes, key_bytes)) {
            fail_msg("hash %d, key %zu of %zu: password %zu, salt %zu, key %zu, %u iterations",
                     hash, i, count, inputs[i].password_bytes, inputs[i].salt_bytes, key_bytes,
                     iterations);
        }
    }
    free(keys);
}

static unsigned char noise[1 << 20];
static random_state draws;

static const void *some_noise(size_t bytes) {
    return bytes ? noise + random_below(&draws, sizeof noise - bytes) : NULL;
}

static hone_kdf_input input_of(size_t password_bytes, size_t salt_bytes) {
    const void *password = some_noise(password_bytes);
    return (hone_kdf_input){password, password_bytes, some_noise(salt_bytes), salt_bytes};
}

/* The caller frees them. */
static hone_kdf_input *mixed_inputs(size_t count, size_t longest) {
    hone_kdf_input *inputs = calloc(count, sizeof *inputs);
    assert_non_null(inputs);
    for (size_t i = 0; i < count; i++) {
        const size_t password_bytes = random_below(&draws, longest + 1);
        inputs[i] = input_of(password_bytes, random_below(&draws, longest + 1));
    }
    return inputs;
}

static void check_vector(hone_kdf_hash hash, hone_kdf_input input, uint32_t iterations,
                         const char *wanted) {
    unsigned char key[64];
    char spelled[2 * sizeof key + 1];
    assert_ok(hone_pbkdf2_derive(handle(hash), &input, 1, iterations, key, strlen(wanted) / 2));
    for (size_t i = 0; i < strlen(wanted) / 2; i++) {
        snprintf(spelled + 2 * i, 3, "%02x", key[i]);
    }
    assert_string_equal(spelled, wanted);
}

#define INPUT(password, salt)                                                                      \
    ((hone_kdf_input){password, sizeof(password) - 1, salt, sizeof(salt) - 1})

static void rfc_6070(void **state) {
    (void)state;
    const hone_kdf_input plain = INPUT("password", "salt");
    check_vector(HONE_KDF_SHA1, plain, 1, "0c60c80f961f0e71f3a9b524af6012062fe037a6");
    check_vector(HONE_KDF_SHA1, plain, 2, "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957");
    check_vector(HONE_KDF_SHA1, plain, 4096, "4b007901b765489abead49d926f721d065a429c1");
    check_vector(HONE_KDF_SHA1,
                 INPUT("passwordPASSWORDpassword", "saltSALTsaltSALTsaltSALTsaltSALTsalt"), 4096,
                 "3d2eec4fe41c849b80c8d83662c0e44a8b291a964cf2f07038");
    check_vector(HONE_KDF_SHA1, INPUT("pass\0word", "sa\0lt"), 4096,
                 "56fa6aa75548099dcc37d7f03425e0c3");
}

/* One lane does all the work, for some ten seconds. */
static void rfc_6070s_longest_if_hone_slow_tests_is_set(void **state) {
    (void)state;
    if (!getenv("HONE_SLOW_TESTS")) {
        skip();
    }
    check_vector(HONE_KDF_SHA1, INPUT("password", "salt"), 16777216,
                 "eefe3d61cd4da4e4e9945b3d6ba2158c2634e984");
}

static void rfc_7914(void **state) {
    (void)state;
    check_vector(HONE_KDF_SHA256, INPUT("passwd", "salt"), 1,
                 "55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc"
                 "49ca9cccf179b645991664b39d77ef317c71b845b1e30bd509112041d3a19783");
    check_vector(HONE_KDF_SHA256, INPUT("Password", "NaCl"), 80000,
                 "4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56"
                 "a1d425a1225833549adb841b51c9b3176a272bdebba1d078478f62b397f33c8d");
}

static void every_length_around_the_blocks_agrees(void **state) {
    (void)state;
    need_openssl();
    hone_kdf_input inputs[3 * 270];
    for (size_t bytes = 0; bytes < 270; bytes++) {
        inputs[3 * bytes] = input_of(bytes, 8);
        inputs[3 * bytes + 1] = input_of(8, bytes);
        inputs[3 * bytes + 2] = input_of(bytes, bytes);
    }
    for (hone_kdf_hash hash = 0; (int)hash < HASHES; hash++) {
        check(hash, inputs, sizeof inputs / sizeof *inputs, 3, digest_bytes[hash], 1);
        check(hash, inputs, 1, 3, digest_bytes[hash], 1); /* no bytes at all */
        for (size_t key_bytes = 1; key_bytes <= 2 * digest_bytes[hash] + 1; key_bytes++) {
            check(hash, inputs, 3, 2, key_bytes, 1);
        }
    }
}

static void random_calls_agree(void **state) {
    (void)state;
    need_openssl();
    for (int call = 0; call < 45; call++) {
        const size_t count = 1 + random_below(&draws, 70);
        const uint32_t iterations = 1 + (uint32_t)random_below(&draws, 200);
        hone_kdf_input *inputs = mixed_inputs(count, call % 5 ? 200 : 20000);
        check((hone_kdf_hash)(call % HASHES), inputs, count, iterations,
              1 + random_below(&draws, 200), 1);
        free(inputs);
    }
}

static void keys_cross_batches(void **state) {
    (void)state;
    need_openssl();
    for (hone_kdf_hash hash = 0; (int)hash < HASHES; hash++) {
        const size_t batch = hone_pbkdf2_batch(handle(hash));
        hone_kdf_input *inputs = mixed_inputs(3 * batch + 1, 30);
        check(hash, inputs, 3 * batch + 1, 20, digest_bytes[hash], 1 + batch / 1000);
        check(hash, inputs, 3, 1, batch * 5 / 7 * digest_bytes[hash] + 3, 1);
        free(inputs);
    }
    const hone_kdf_input input = input_of(10, 10);
    check(HONE_KDF_SHA1, &input, 1, 2, (2 * hone_pbkdf2_batch(handle(HONE_KDF_SHA1)) + 1) * 20, 1);
}

static void long_inputs_end_a_batch_early(void **state) {
    (void)state;
    need_openssl();
    hone_kdf_input inputs[290];
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        inputs[i] = input_of(150000 + i, 90000);
    }
    check(HONE_KDF_SHA512, inputs, sizeof inputs / sizeof *inputs, 2, 64, 1);
    const kdf_slot *slots = handle(HONE_KDF_SHA512)->slots;
    assert_int_equal(slots[0].items + slots[1].items, sizeof inputs / sizeof *inputs);
}

static bool is_zero(const void *data, size_t bytes) {
    const char *at = data;
    return at[0] == 0 && memcmp(at, at + 1, bytes - 1) == 0;
}

enum {
    SECRETS = 1 + 3 * KDF_SLOTS
};

static void list_buffers(const hone_pbkdf2 *kdf, hone_buffer **buffers) {
    *buffers++ = kdf->state.buffer;
    for (size_t i = 0; i < KDF_SLOTS; i++) {
        *buffers++ = kdf->slots[i].bounds.buffer;
        *buffers++ = kdf->slots[i].data.buffer;
        *buffers++ = kdf->slots[i].keys.buffer;
    }
}

static void assert_wiped(const hone_pbkdf2 *kdf, hone_buffer *const *buffers) {
    assert_true(is_zero(kdf->data.data, kdf->data.capacity));
    assert_true(is_zero(kdf->bounds.data, kdf->bounds.capacity));
    for (size_t i = 0; i < SECRETS; i++) {
        const size_t bytes = hone_buffer_bytes(buffers[i]);
        char *content = malloc(bytes);
        assert_non_null(content);
        assert_ok(hone_buffer_read(kdf->transfer, buffers[i], 0, content, bytes));
        assert_true(is_zero(content, bytes));
        free(content);
    }
}

static void secrets_are_wiped_after_a_failure_too(void **state) {
    (void)state;
    hone_pbkdf2 *kdf = handle(HONE_KDF_SHA256);
    const size_t count = 3 * hone_pbkdf2_batch(kdf) + 5, key_bytes = 31;
    hone_kdf_input *inputs = mixed_inputs(count, 40);
    char *keys = malloc(count * key_bytes);
    assert_ok(hone_pbkdf2_derive(kdf, inputs, count, 2, keys, key_bytes));

    /* New device memory may hold anything past the part that is used. */
    hone_buffer *buffers[SECRETS];
    list_buffers(kdf, buffers);
    for (size_t i = 0; i < SECRETS; i++) {
        assert_ok(
            hone_buffer_fill(kdf->compute, buffers[i], 0, hone_buffer_bytes(buffers[i]), "", 1));
    }
    assert_ok(hone_queue_finish(kdf->compute));
    assert_ok(hone_pbkdf2_derive(kdf, inputs, count, 2, keys, key_bytes));
    assert_wiped(kdf, buffers);

    memset(keys, 0, count * key_bytes);
    inputs[count - 1] = (hone_kdf_input){.salt_bytes = 1};
    assert_fails(hone_pbkdf2_derive(kdf, inputs, count, 2, keys, key_bytes), HONE_ERROR_ARGUMENT,
                 "NULL password or salt");
    assert_wiped(kdf, buffers);
    assert_true(is_zero(keys, count * key_bytes));
    free(keys);
    free(inputs);
    rfc_7914(state);
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    hone_pbkdf2 *kdf = handle(HONE_KDF_SHA1), *none = kdf;
    hone_kdf_input input = INPUT("a", "b");
    char key[20];
    const hone_status refused = HONE_ERROR_ARGUMENT;
    assert_fails(hone_pbkdf2_create(NULL, NULL, (hone_kdf_hash)HASHES, &none), refused, "hash");
    assert_null(none);
    assert_null(hone_pbkdf2_config(none));
    assert_int_equal(hone_pbkdf2_batch(none), 0);
    assert_fails(hone_pbkdf2_derive(NULL, &input, 1, 1, key, 20), refused, "kdf");
    assert_fails(hone_pbkdf2_derive(kdf, NULL, 1, 1, key, 20), refused, "inputs");
    assert_fails(hone_pbkdf2_derive(kdf, &input, 1, 0, key, 20), refused, "iterations");
    assert_fails(hone_pbkdf2_derive(kdf, &input, 1, 1, key, 0), refused, "key_bytes");
    assert_fails(hone_pbkdf2_derive(kdf, &input, 1, 1, key, 20ULL << 32), refused, "2^32 - 1");
    assert_fails(hone_pbkdf2_derive(kdf, &input, SIZE_MAX, 1, key, 20), refused, "in memory");
    input.password_bytes = SIZE_MAX;
    assert_fails(hone_pbkdf2_derive(kdf, &input, 1, 1, key, 20), refused, "input 0");
    assert_ok(hone_pbkdf2_derive(kdf, NULL, 0, 1, NULL, 20));
}

static void an_input_that_keys_overwrote_is_refused(void **state) {
    (void)state;
    hone_pbkdf2 *kdf = handle(HONE_KDF_SHA1);
    const size_t count = 2 * hone_pbkdf2_batch(kdf) + 1, key_bytes = 20;
    hone_kdf_input *inputs = mixed_inputs(count, 8);
    char *keys = calloc(count, key_bytes);
    assert_non_null(keys);
    const hone_kdf_input overlapping[] = {{keys, 4, "salt", 4}, {"word", 4, keys + 1, 4}};
    for (size_t i = 0; i < 2; i++) {
        inputs[count - 1] = overlapping[i];
        assert_fails(hone_pbkdf2_derive(kdf, inputs, count, 1, keys, key_bytes),
                     HONE_ERROR_ARGUMENT, "keys overlap input");
        assert_true(is_zero(keys, count * key_bytes));
    }
    free(keys);
    free(inputs);
}

typedef struct caller {
    pthread_t thread;
    hone_kdf_input input;
    int right;
} caller;

static void *derive_ten_times(void *context) {
    caller *self = context;
    unsigned char key[50];
    for (uint32_t iterations = 1; iterations <= 10; iterations++) {
        const hone_status status = hone_pbkdf2_derive(handles[HONE_KDF_SHA1], &self->input, 1,
                                                      iterations, key, sizeof key);
        self->right += status == HONE_OK &&
                       openssl_agrees(HONE_KDF_SHA1, &self->input, iterations, key, sizeof key);
    }
    return NULL;
}

static void threads_share_a_handle(void **state) {
    (void)state;
    need_openssl();
    handle(HONE_KDF_SHA1);
    caller callers[4];
    for (size_t i = 0; i < 4; i++) {
        callers[i] = (caller){.input = input_of(5 + i, 3000 * i)};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, derive_ten_times, &callers[i]),
                         0);
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(callers[i].thread, NULL);
        assert_int_equal(callers[i].right, 10);
    }
}

int main(void) {
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = (unsigned char)random_next(&draws);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rfc_6070),
        cmocka_unit_test(rfc_6070s_longest_if_hone_slow_tests_is_set),
        cmocka_unit_test(rfc_7914),
        cmocka_unit_test(every_length_around_the_blocks_agrees),
        cmocka_unit_test(random_calls_agree),
        cmocka_unit_test(keys_cross_batches),
        cmocka_unit_test(long_inputs_end_a_batch_early),
        cmocka_unit_test(secrets_are_wiped_after_a_failure_too),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(an_input_that_keys_overwrote_is_refused),
        cmocka_unit_test_teardown(threads_share_a_handle, release_handles),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
