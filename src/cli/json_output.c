/* Printing JSON. */
#include "cli/cli.h"

#include "base/number.h"

#include <stdio.h>

static json_t *typed_value(const char *spelling) {
    int64_t integer = 0;
    double real = 0;
    if (number_parse_integer(spelling, &integer)) {
        return json_integer(integer);
    }
    return number_parse_real(spelling, &real) ? json_real(real) : json_string_lenient(spelling);
}

json_t *cli_json_params(const hone_config *config) {
    json_t *params = json_object();
    for (size_t i = 0; params && i < hone_config_count(config); i++) {
        const char *name = hone_config_name(config, i);
        if (json_object_set_new(params, name, typed_value(hone_config_value(config, name))) != 0) {
            json_decref(params);
            return NULL;
        }
    }
    return params;
}

hone_status cli_print_json(json_t *document) {
    REQUIRE_MEMORY(document);
    json_dumpf(document, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(document);
    return HONE_OK;
}
