#include "db/device_key.h"

#include <stdio.h>
#include <string.h>

const char *const name_marks[] = {"(r)", "(tm)", "\xc2\xae", "\xe2\x84\xa2", "\xc2\xa0", NULL};

/* PoCL puts its driver and LLVM's name for the processor first. */
const char *const name_driver_prefixes[] = {"pthread-", "basic-", "cpu-", NULL};
const char *const name_vendor_prefixes[] = {"nvidia ", "amd ", NULL};

const vendor_word name_vendor_words[] = {{"nvidia", "nvidia"},
                                         {"intel", "intel"},
                                         {"genuineintel", "intel"},
                                         {"amd", "amd"},
                                         {"authenticamd", "amd"},
                                         {"advanced micro devices", "amd"},
                                         {"apple", "apple"},
                                         {"qualcomm", "qualcomm"},
                                         {"arm", "arm"},
                                         {"imagination", "imagination"},
                                         {"geforce", "nvidia"},
                                         {"quadro", "nvidia"},
                                         {"tesla", "nvidia"},
                                         {"radeon", "amd"},
                                         {"instinct", "amd"},
                                         {"adreno", "qualcomm"},
                                         {"mali", "arm"},
                                         {"powervr", "imagination"},
                                         {NULL, NULL}};

static char lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* The length of the first of these that the string starts with, in any case; else 0. */
static size_t prefix_length(const char *string, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        size_t length = 0;
        while ((*prefixes)[length] && (*prefixes)[length] == lower(string[length])) {
            length++;
        }
        if (!(*prefixes)[length]) {
            return length;
        }
    }
    return 0;
}

static bool in_word(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
}

static void fold(const char *string, char folded[KEY_BYTES]) {
    size_t length = 0;
    bool gap = false;
    while (*string && length < KEY_BYTES - 1) {
        size_t blank = *string == ' ' || *string == '\t';
        if (!blank && !in_word(lower(*string))) {
            blank = prefix_length(string, name_marks);
        }
        if (blank) {
            string += blank;
            gap = length > 0;
        } else if (gap) {
            folded[length++] = ' ';
            gap = false;
        } else {
            folded[length++] = lower(*string++);
        }
    }
    folded[length] = '\0';
    if (strcmp(folded, "default") == 0) {
        folded[0] = '\0';
    }
}

static const char *vendor_in(const char *folded) {
    for (const vendor_word *rule = name_vendor_words; rule->word; rule++) {
        for (const char *at = folded; (at = strstr(at, rule->word)); at++) {
            if ((at == folded || !in_word(at[-1])) && !in_word(at[strlen(rule->word)])) {
                return rule->vendor;
            }
        }
    }
    return NULL;
}

static void drop_prefixes(char *name) {
    const char *start = name + prefix_length(name, name_driver_prefixes);
    const char *space = start > name ? strchr(start, ' ') : NULL;
    const char *dash = space ? memrchr(start, '-', (size_t)(space - start)) : NULL;
    start = dash ? dash + 1 : start;
    start += prefix_length(start, name_vendor_prefixes);
    memmove(name, start, strlen(start) + 1);
}

/* NVIDIA's compilers write "sm_90a" for the "SM9.0" of its devices. */
static void respell_compute_capability(char *architecture) {
    const size_t digits =
        strncmp(architecture, "sm_", 3) == 0 ? strspn(architecture + 3, "0123456789") : 0;
    if (digits >= 2) {
        memmove(architecture + 2, architecture + 3, digits - 1);
        architecture[digits + 1] = '.';
        architecture[digits + 3] = '\0';
    }
}

void device_keys_make(const device_identity *device, device_keys *keys) {
    fold(device->name, keys->name);
    fold(device->vendor, keys->vendor);
    const char *vendor = vendor_in(*keys->vendor ? keys->vendor : keys->name);
    if (vendor) {
        fold(vendor, keys->vendor);
    }
    drop_prefixes(keys->name);
    fold(device->type, keys->type);
    if (!*keys->type) {
        fold("gpu", keys->type);
    }
    fold(device->architecture, keys->architecture);
    keys->architecture[strcspn(keys->architecture, ":")] = '\0';
    respell_compute_capability(keys->architecture);
}

bool cut_name_make(const device_identity *device, cut_name *cut) {
    if (strlen(device->name) <= CUT_NAME_LENGTH) {
        return false;
    }
    const int length = CUT_NAME_LENGTH - (device->name[CUT_NAME_LENGTH - 1] == ' ');
    snprintf(cut->spelling, sizeof cut->spelling, "%.*s", length, device->name);
    device_keys_make(device, &cut->keys);
    fold(cut->spelling, cut->keys.name);
    drop_prefixes(cut->keys.name);
    return true;
}

bool name_may_be_cut(const char *name) {
    const size_t length = strlen(name);
    return length == CUT_NAME_LENGTH || length == CUT_NAME_LENGTH - 1;
}

static bool agree(const char *a, const char *b) {
    return !*a || !*b || strcmp(a, b) == 0;
}

bool device_keys_same_hardware(const device_keys *a, const device_keys *b) {
    return *a->name && strcmp(a->name, b->name) == 0 && agree(a->vendor, b->vendor) &&
           agree(a->architecture, b->architecture);
}

hone_match device_keys_level(const device_keys *keys) {
    if (*keys->name) {
        return HONE_MATCH_DEVICE;
    }
    if (!*keys->vendor) {
        return HONE_MATCH_GLOBAL;
    }
    return *keys->architecture ? HONE_MATCH_ARCHITECTURE : HONE_MATCH_VENDOR;
}

bool device_is_nameless(const device_identity *device) {
    device_keys keys;
    device_keys_make(device, &keys);
    return !*keys.name;
}

bool device_keys_scope(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]) {
    scope[0] = '\0';
    if (level == HONE_MATCH_ARCHITECTURE && *keys->vendor && *keys->architecture) {
        snprintf(scope, SCOPE_BYTES, "%s\t%s\t%s", keys->vendor, keys->type, keys->architecture);
    } else if (level == HONE_MATCH_VENDOR && *keys->vendor) {
        snprintf(scope, SCOPE_BYTES, "%s\t%s", keys->vendor, keys->type);
    }
    return *scope || level == HONE_MATCH_GLOBAL;
}

bool device_keys_count_at(const device_keys *keys, hone_match level, char scope[SCOPE_BYTES]) {
    return (*keys->name || device_keys_level(keys) == level) &&
           device_keys_scope(keys, level, scope);
}

const char *match_name(hone_match match) {
    static const char *const names[] = {"device", "architecture", "vendor", "global", "declared"};
    return names[match];
}
