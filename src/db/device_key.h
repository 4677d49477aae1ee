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
 * architecture  Folded, and cut at the first ':'. If it starts with "sm_" and two or more digits,
 * it becomes "sm" and those digits, with a point before the last. */
#ifndef DB_DEVICE_KEY_H
#define DB_DEVICE_KEY_H

#include "device/device.h"
#include <hone/lookup.h>

enum {
    KEY_BYTES = 128,
    SCOPE_BYTES = 3 * KEY_BYTES,
    CUT_NAME_LENGTH = 50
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

void device_keys_make(const device_identity *device, device_keys *keys);

/* Equal names that are not ""; and vendors and architectures that are equal where both known. */
bool device_keys_same_hardware(const device_keys *a, const device_keys *b);

/* CLBlast's headers keep the first CUT_NAME_LENGTH bytes of a name. Such a row is no key of the
 * longer name, as the rest may be all that tells two devices apart; it only stands in for one. */
typedef struct cut_name {
    char spelling[CUT_NAME_LENGTH + 1]; /* without a last space */
    device_keys keys;                   /* the device's, but for the name */
} cut_name;

/* False if the name is not that long. */
bool cut_name_make(const device_identity *device, cut_name *cut);
bool name_may_be_cut(const char *name);

/* A device with no name stands for a source's own default: for its architecture if it has that
 * and a vendor, else for its vendor and type, else for all. */
hone_match device_keys_level(const device_keys *keys);
bool device_is_nameless(const device_identity *device);

/* Names the devices that share a default with this one, at the architecture, vendor or global
 * level: "VENDOR\tTYPE\tARCHITECTURE", "VENDOR\tTYPE" or "". False if a key for that is unknown. */
bool device_keys_scope(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]);

/* device_keys_scope, if the results of such a device count there. A source's own default counts at
 * its own level only. */
bool device_keys_count_at(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]);

/* "device", "architecture", "vendor", "global", "declared". */
const char *match_name(hone_match match);

#endif
