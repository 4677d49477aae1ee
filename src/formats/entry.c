#include "formats/entry.h"

#include "base/array.h"
#include "base/number.h"
#include "formats/timestamp.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

const entry_field entry_fields[ENTRY_FIELD_COUNT] = {
    {"kernel", ENTRY_STRING, offsetof(entry, series.kernel)},
    {"variant", ENTRY_STRING, offsetof(entry, series.variant)},
    {"size", ENTRY_SIZE, offsetof(entry, series.size)},
    {"device", ENTRY_STRING, offsetof(entry, series.device.name)},
    {"vendor", ENTRY_STRING, offsetof(entry, series.device.vendor)},
    {"type", ENTRY_STRING, offsetof(entry, series.device.type)},
    {"architecture", ENTRY_STRING, offsetof(entry, series.device.architecture)},
    {"backend", ENTRY_STRING, offsetof(entry, series.device.backend)},
    {"driver", ENTRY_STRING, offsetof(entry, series.device.driver)},
    {"params", ENTRY_PARAMS, offsetof(entry, record.config)},
    {"status", ENTRY_STATUS, offsetof(entry, record.outcome)},
    {"time_ms", ENTRY_REAL, offsetof(entry, record.time_ms)},
    {"spread_ms", ENTRY_REAL, offsetof(entry, record.spread_ms)},
    {"samples", ENTRY_INTEGER, offsetof(entry, record.samples)},
    {"confirmed", ENTRY_FLAG, offsetof(entry, record.confirmed)},
    {"compile_ms", ENTRY_REAL, offsetof(entry, record.compile_ms)},
    {"limit_s", ENTRY_REAL, offsetof(entry, record.limit_s)},
    {"in_compiler", ENTRY_FLAG, offsetof(entry, record.in_compiler)},
    {"position", ENTRY_INTEGER, offsetof(entry, record.position)},
    {"measured_at", ENTRY_DATE, offsetof(entry, record.measured_at)},
    {"tuned_at", ENTRY_DATE, offsetof(entry, series.tuned_at)},
    {"fingerprint", ENTRY_STRING, offsetof(entry, series.fingerprint)},
    {"check", ENTRY_STRING, offsetof(entry, series.check)},
    {"cold_cache", ENTRY_FLAG, offsetof(entry, series.cold_cache)},
    {"log", ENTRY_STRING, offsetof(entry, record.log)},
    {"sketch", ENTRY_STRING, offsetof(entry, record.sketch)}};

const entry_field *entry_field_named(const char *name) {
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++) {
        if (strcasecmp(entry_fields[i].name, name) == 0) {
            return &entry_fields[i];
        }
    }
    return NULL;
}

entry entry_blank(void) {
    return (entry){.series = {"", "", "", .device = {"", "", "", "", "", ""}, .check = ""},
                   .record = {.config = "", .log = "", .sketch = ""}};
}

const char *entry_get(const entry *from, const entry_field *field, char buffer[ENTRY_TEXT_BYTES]) {
    const void *at = (const char *)from + field->offset;
    buffer[0] = '\0';
    switch (field->kind) {
    case ENTRY_STRING:
    case ENTRY_PARAMS:
        return *(const char *const *)at;
    case ENTRY_STATUS:
        return outcome_name(*(const hone_outcome *)at);
    case ENTRY_FLAG:
        return *(const bool *)at ? "1" : "";
    case ENTRY_SIZE:
        shape_format(at, buffer);
        break;
    case ENTRY_REAL:
        if (*(const double *)at != 0) {
            number_format_real(*(const double *)at, buffer);
        }
        break;
    case ENTRY_INTEGER:
        if (*(const int64_t *)at != 0) {
            snprintf(buffer, ENTRY_TEXT_BYTES, "%" PRId64, *(const int64_t *)at);
        }
        break;
    case ENTRY_DATE:
        if (*(const int64_t *)at != 0) {
            timestamp_format(*(const int64_t *)at, buffer);
        }
        break;
    }
    return buffer;
}

hone_status entry_set_number(entry *into, const entry_field *field, double number) {
    void *at = (char *)into + field->offset;
    TRY(figure_validate(field->name, number));
    if (field->kind == ENTRY_REAL) {
        *(double *)at = number;
    } else if (field->kind == ENTRY_FLAG) {
        *(bool *)at = number != 0;
    } else if ((field->kind == ENTRY_INTEGER || field->kind == ENTRY_DATE) &&
               number == floor(number)) {
        *(int64_t *)at = (int64_t)number;
    } else {
        return FAIL(HONE_ERROR_INPUT, "%s cannot be the number %g", field->name, number);
    }
    return HONE_OK;
}

hone_status entry_set(entry *into, const entry_field *field, const char *spelling) {
    void *at = (char *)into + field->offset;
    switch (field->kind) {
    case ENTRY_STRING:
    case ENTRY_PARAMS:
        *(const char **)at = spelling;
        return HONE_OK;
    case ENTRY_SIZE:
        return shape_parse(spelling, at);
    case ENTRY_STATUS:
        return entry_parse_outcome(spelling, at)
                   ? HONE_OK
                   : FAIL(HONE_ERROR_INPUT,
                          "the status is \"%s\", not ok, compile, launch, wrong, timeout or crash",
                          spelling);
    case ENTRY_DATE:
        return !*spelling || timestamp_parse(spelling, at)
                   ? HONE_OK
                   : FAIL(HONE_ERROR_INPUT, "%s is \"%s\", not a date such as 2025-03-11T22:08:00Z",
                          field->name, spelling);
    default:
        break;
    }
    const bool is_true = field->kind == ENTRY_FLAG && strcasecmp(spelling, "true") == 0;
    const bool is_false = field->kind == ENTRY_FLAG && strcasecmp(spelling, "false") == 0;
    double number = is_true;
    if (*spelling && !is_true && !is_false && !number_parse_real(spelling, &number)) {
        return FAIL(HONE_ERROR_INPUT, "%s is \"%s\", not a number such as 1234.5", field->name,
                    spelling);
    }
    return entry_set_number(into, field, number);
}

bool entry_parse_outcome(const char *word, hone_outcome *outcome) {
    static const struct {
        const char *word;
        hone_outcome outcome;
    } foreign[] = {{"correct", HONE_OUTCOME_OK},
                   {"runtime", HONE_OUTCOME_LAUNCH},
                   {"correctness", HONE_OUTCOME_WRONG},
                   {"CompilationFailedConfig", HONE_OUTCOME_COMPILE},
                   {"RuntimeFailedConfig", HONE_OUTCOME_LAUNCH},
                   {"ErrorConfig", HONE_OUTCOME_LAUNCH},
                   {"CompilationFailed", HONE_OUTCOME_COMPILE},
                   {"ComputationFailed", HONE_OUTCOME_LAUNCH},
                   {"DeviceLimitsExceeded", HONE_OUTCOME_LAUNCH},
                   {"ValidationFailed", HONE_OUTCOME_WRONG}};
    for (int i = 0; i < OUTCOME_COUNT; i++) {
        if (strcasecmp(word, outcome_name((hone_outcome)i)) == 0) {
            *outcome = (hone_outcome)i;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        if (strcasecmp(word, foreign[i].word) == 0) {
            *outcome = foreign[i].outcome;
            return true;
        }
    }
    return false;
}

bool entry_was_ruled_out(const char *word) {
    return strcasecmp(word, "constraints") == 0 || strcasecmp(word, "InvalidConfig") == 0;
}
