/* The one normalisation of device names. Its rules are data, so that they can be exported.
 *
 * Keys are stored, so a change of rule needs a migration that computes them again.
 *
 * To fold a string: make ASCII letters lower-case; turn each of name_marks, and each tab, into a
 * space; join runs of spaces and trim them; cut it at KEY_BYTES - 1. "default" folds to "".
 *
 * name          Folded. If it starts with one of name_driver_prefixes, drop that, and then, if a
 *               space follows, all up to the last '-' before that space. Then drop the first of
 *               name_vendor_prefixes that it starts with.
 * vendor        The `vendor` of the first of name_vendor_words that is a word of the folded vendor
 *               (with no ASCII letter or digit on either side), else the folded vendor. If that
 *               is "", the same search is made in the folded name, else "".
 * type          Folded; "" becomes "gpu".
 * architecture  Folded, and cut at the first ':'. */
#ifndef DB_NAMES_H
#define DB_NAMES_H

#include "device/device.h"
#include <hone/lookup.h>

enum {
    KEY_BYTES = 128,
    SCOPE_BYTES = 3 * KEY_BYTES
};

typedef struct vendor_word {
    const char *word, *vendor;
} vendor_word;

/* Each ends with NULL. */
extern const char *const name_marks[];
extern const char *const name_driver_prefixes[];
extern const char *const name_vendor_prefixes[];
extern const vendor_word name_vendor_words[];

typedef struct device_keys {
    char name[KEY_BYTES], vendor[KEY_BYTES], type[KEY_BYTES], architecture[KEY_BYTES];
} device_keys;

void keys_make(const device_identity *device, device_keys *keys);

/* Equal names that are not ""; and vendors and architectures that are equal where both known. */
bool keys_same_hardware(const device_keys *a, const device_keys *b);

/* A device with no name stands for a source's own default: for its architecture if it has that
 * and a vendor, else for its vendor and type, else for all. */
hone_match keys_level(const device_keys *keys);

/* Names the devices that share a default with this one, at the architecture, vendor or global
 * level: "VENDOR\tTYPE\tARCHITECTURE", "VENDOR\tTYPE" or "". False if a key for that is unknown. */
bool keys_scope(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]);

/* keys_scope, if the results of such a device count there. A source's own default counts at its
 * own level only. */
bool keys_have_say(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]);

/* "device", "architecture", "vendor", "global", "declared". */
const char *match_name(hone_match match);

#endif
