#include "space/config.h"

#include "base/arena.h"
#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct config_pair {
    const char *name, *value;
} config_pair;

struct hone_config {
    atomic_size_t owners;
    const char *text;
    size_t count;
    config_pair pairs[]; /* followed by the strings */
};

static int compare_pairs(const void *a, const void *b) {
    return strcmp(((const config_pair *)a)->name, ((const config_pair *)b)->name);
}

/* Spaces are escaped at the ends only, where parsing would trim them. */
static char *put_escaped(char *out, const char *string) {
    static const char hex[] = "0123456789ABCDEF";
    for (const char *at = string; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        const bool outer_space = byte == ' ' && (at == string || !at[1]);
        if (byte < ' ' || byte == ',' || byte == '=' || byte == '%' || outer_space) {
            *out++ = '%';
            *out++ = hex[byte >> 4U];
            *out++ = hex[byte & 15U];
        } else {
            *out++ = *at;
        }
    }
    return out;
}

static hone_status spell(hone_config *config, char *out) {
    config->text = out;
    for (size_t i = 0; i < config->count; i++) {
        const config_pair *item = &config->pairs[i];
        if (i > 0 && strcmp(item[-1].name, item->name) == 0) {
            return FAIL(HONE_ERROR_INPUT, "parameter %s is given twice", item->name);
        }
        if (i > 0) {
            *out++ = ',';
        }
        out = put_escaped(out, item->name);
        *out++ = '=';
        out = put_escaped(out, item->value);
    }
    *out = '\0';
    return HONE_OK;
}

hone_status config_create(const char *const *names, const char *const *values, size_t count,
                          hone_config **config) {
    *config = NULL;
    size_t string_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        string_bytes += strlen(names[i]) + strlen(values[i]) + 2;
    }
    /* Once as they are, and once escaped at up to three times the length. */
    hone_config *made = malloc(sizeof *made + count * sizeof(config_pair) + string_bytes * 4 + 1);
    REQUIRE_MEMORY(made);
    atomic_init(&made->owners, 1);
    made->count = count;
    char *out = (char *)(made->pairs + count);
    for (size_t i = 0; i < count; i++) {
        made->pairs[i].name = out;
        out = stpcpy(out, names[i]) + 1;
        made->pairs[i].value = out;
        out = stpcpy(out, values[i]) + 1;
    }
    qsort(made->pairs, count, sizeof(config_pair), compare_pairs);
    const hone_status status = spell(made, out);
    if (status != HONE_OK) {
        free(made);
        return status;
    }
    *config = made;
    return HONE_OK;
}

/* Trims and unescapes in place. */
static char *decode(char *string) {
    string += strspn(string, " \t");
    size_t length = strlen(string);
    while (length > 0 && isblank((unsigned char)string[length - 1])) {
        string[--length] = '\0';
    }
    char *out = string;
    for (const char *at = string; *at; at++) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            const char digits[] = {at[1], at[2], '\0'};
            *out++ = (char)strtol(digits, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return string;
}

static hone_status parse_within(const char *spelling, arena *pool, hone_config **config) {
    size_t most = 1;
    for (const char *at = spelling; *at; at++) {
        most += *at == ',';
    }
    char *copy = arena_string(pool, spelling);
    const char **names = arena_allocate(pool, most, sizeof *names);
    const char **values = arena_allocate(pool, most, sizeof *values);
    REQUIRE_MEMORY(copy && names && values);
    size_t count = 0;
    char *rest = NULL;
    for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        char *equals = strchr(item, '=');
        if (!equals || equals == item + strspn(item, " \t")) {
            return FAIL(HONE_ERROR_INPUT, "\"%s\" is not NAME=VALUE", item);
        }
        *equals = '\0';
        names[count] = decode(item);
        if (!*names[count]) {
            return FAIL(HONE_ERROR_INPUT, "a parameter's name cannot start with a zero byte");
        }
        values[count++] = decode(equals + 1);
    }
    return config_create(names, values, count, config);
}

hone_status hone_config_parse(const char *spelling, hone_config **config) {
    REQUIRE(config != NULL);
    *config = NULL;
    REQUIRE(spelling != NULL);
    arena pool = {0};
    const hone_status status = parse_within(spelling, &pool, config);
    arena_free(&pool);
    return status;
}

hone_config *hone_config_retain(const hone_config *config) {
    hone_config *shared = (hone_config *)config;
    if (shared) {
        shared->owners++;
    }
    return shared;
}

void hone_config_release(hone_config *config) {
    if (config && --config->owners == 0) {
        free(config);
    }
}

const char *hone_config_text(const hone_config *config) {
    return config ? config->text : "";
}

size_t hone_config_count(const hone_config *config) {
    return config ? config->count : 0;
}

const char *hone_config_name(const hone_config *config, size_t index) {
    return config && index < config->count ? config->pairs[index].name : NULL;
}

const char *config_value_at(const hone_config *config, size_t index) {
    return config->pairs[index].value;
}

const char *hone_config_value(const hone_config *config, const char *name) {
    if (!config || !name) {
        return NULL;
    }
    const config_pair key = {name, NULL};
    const config_pair *found =
        bsearch(&key, config->pairs, config->count, sizeof key, compare_pairs);
    return found ? found->value : NULL;
}

static hone_status find_value(const hone_config *config, const char *name, const char **spelling) {
    *spelling = hone_config_value(config, name);
    return *spelling ? HONE_OK
                     : FAIL(HONE_ERROR_NOT_FOUND, "no parameter %s in %s", name, config->text);
}

hone_status hone_config_integer(const hone_config *config, const char *name, int64_t *value) {
    REQUIRE(config != NULL && name != NULL && value != NULL);
    const char *spelling = NULL;
    TRY(find_value(config, name, &spelling));
    return number_parse_integer(spelling, value)
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT, "%s is %s, not an integer", name, spelling);
}

hone_status hone_config_real(const hone_config *config, const char *name, double *value) {
    REQUIRE(config != NULL && name != NULL && value != NULL);
    const char *spelling = NULL;
    TRY(find_value(config, name, &spelling));
    return number_parse_real(spelling, value)
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT, "%s is %s, not a number", name, spelling);
}
