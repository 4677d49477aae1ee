/* Key derivation in batches. Link with -lhone-kdf -lhone. docs/kdf.md has more. */
#ifndef HONE_KDF_H
#define HONE_KDF_H

#include <hone/config.h>
#include <hone/db.h>
#include <hone/device.h>

HONE_BEGIN

/* PBKDF2 of RFC 8018 with HMAC of one hash, on one device. Calls on one handle take turns. */
typedef struct hone_pbkdf2 hone_pbkdf2;

typedef enum hone_kdf_hash {
    HONE_KDF_SHA1 = 0,
    HONE_KDF_SHA256 = 1,
    HONE_KDF_SHA512 = 2
} hone_kdf_hash;

/* Any bytes. A pointer may be NULL where its length is 0. */
typedef struct hone_kdf_input {
    const void *password;
    size_t password_bytes;
    const void *salt;
    size_t salt_bytes;
} hone_kdf_input;

/* Builds the kernels as `db` knows best for the device. It measures nothing, and is done with `db`
 * when it returns. A NULL `db` is the default database, and a NULL `device` the best one. */
HONE_API hone_status hone_pbkdf2_create(hone_db *db, const hone_device *device, hone_kdf_hash hash,
                                        hone_pbkdf2 **kdf);
HONE_API void hone_pbkdf2_release(hone_pbkdf2 *kdf);

/* Derives a key of `key_bytes` from each of `count` inputs, and puts them one after another in
 * `keys`, which must not overlap the inputs: it fails rather than read an input that it has
 * overwritten. It blocks until the keys are there. Whatever it returns, it first wipes its own
 * buffers, on the host and, unless that has failed, on the device; and after a failure it leaves no
 * key in `keys`. */
HONE_API hone_status hone_pbkdf2_derive(hone_pbkdf2 *kdf, const hone_kdf_input *inputs,
                                        size_t count, uint32_t iterations, void *keys,
                                        size_t key_bytes);

/* The parameters of its kernels. */
HONE_API const hone_config *hone_pbkdf2_config(const hone_pbkdf2 *kdf);

/* How many digest-sized blocks of keys it sends to the device at once. A call needs that many to
 * fill the device, and several times as many to hide the transfers. */
HONE_API size_t hone_pbkdf2_batch(const hone_pbkdf2 *kdf);

HONE_END

#endif
