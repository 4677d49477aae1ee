/* Putting text of any encoding into JSON. */
#ifndef FORMATS_JSON_TEXT_H
#define FORMATS_JSON_TEXT_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Unlike json_string, it takes text that is not UTF-8, whose bytes past ASCII become `?`. */
static inline json_t *json_string_lenient(const char *string) {
    json_t *valid = json_string(string);
    if (valid) {
        return valid;
    }
    char *plain = strdup(string);
    for (char *at = plain; at && *at; at++) {
        if ((unsigned char)*at > 127) {
            *at = '?';
        }
    }
    valid = json_string(plain);
    free(plain);
    return valid;
}

#endif
