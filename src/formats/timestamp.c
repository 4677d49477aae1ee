#include "formats/timestamp.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

bool timestamp_parse(const char *string, int64_t *unix_ms) {
    struct tm parts = {0};
    const char *at = strptime(string, "%Y-%m-%d", &parts);
    at = at ? strptime(at + (*at == 'T'), " %H:%M:%S", &parts) : NULL;
    if (!at) {
        return false;
    }
    int64_t moment = (int64_t)timegm(&parts) * 1000;
    at += *at == '.';
    for (int64_t worth = 100; isdigit((unsigned char)*at); worth /= 10) {
        moment += (*at++ - '0') * worth;
    }
    at += strspn(at, " ");
    if (*at && strcmp(at, "UTC") != 0) {
        at = strptime(at, "%z", &parts);
        if (!at || *at) {
            return false;
        }
        moment -= (int64_t)parts.tm_gmtoff * 1000;
    }
    *unix_ms = moment > 0 ? moment : 0;
    return true;
}

void timestamp_format(int64_t unix_ms, char string[TIMESTAMP_BYTES]) {
    const time_t seconds = (time_t)(unix_ms / 1000);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    const size_t length = strftime(string, TIMESTAMP_BYTES, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(string + length, TIMESTAMP_BYTES - length, ".%03dZ", (int)(unix_ms % 1000));
}
