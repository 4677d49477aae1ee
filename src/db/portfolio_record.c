/* A portfolio's record. Its log is the portfolio's text. Its sketch is a checksum, then "
 * SIZE/STEP" for each member. */
#include "db/portfolios.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKSUM_DIGITS = HASH_TEXT_BYTES - 1
};

static void checksum(const char *rule, const char *checks, char digits[HASH_TEXT_BYTES]) {
    hash sum = hash_start();
    hash_string(&sum, rule);
    hash_string(&sum, checks);
    hash_format(&sum, digits);
}

hone_status portfolio_record_sketch(const char *rule, const member_check *checks, size_t count,
                                    text *sketch) {
    text_format(sketch, "%*s", CHECKSUM_DIGITS, "");
    for (size_t i = 0; i < count; i++) {
        char size[SHAPE_TEXT_BYTES];
        char step[SHAPE_TEXT_BYTES];
        shape_format(&checks[i].size, size);
        shape_format(&checks[i].step, step);
        REQUIRE(!*step || step_divides(step, NULL));
        text_format(sketch, " %s/%s", size, step);
    }
    TRY(text_status(sketch));
    char digits[HASH_TEXT_BYTES];
    checksum(rule, sketch->data + CHECKSUM_DIGITS, digits);
    memcpy(sketch->data, digits, CHECKSUM_DIGITS);
    return HONE_OK;
}

hone_status portfolio_record_validate(const db_record *record) {
    char digits[HASH_TEXT_BYTES];
    checksum(record_pack(record).log, record->sketch + strnlen(record->sketch, CHECKSUM_DIGITS),
             digits);
    return strncmp(record->sketch, digits, CHECKSUM_DIGITS) == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "the portfolio does not match its checksum, so it was cut "
                                        "or changed");
}

static hone_status read_checks(char *rest, stored_portfolio *stored) {
    strsep(&rest, " ");
    for (size_t i = 0; i < stored->folio->count; i++) {
        char *step = strsep(&rest, " ");
        const char *size = strsep(&step, "/");
        if (!step || (*step && !step_divides(step, NULL))) {
            return FAIL(HONE_ERROR_INPUT, "the portfolio's member %zu has no size and step", i + 1);
        }
        TRY(shape_parse(size, &stored->checks[i].size));
        TRY(shape_parse(step, &stored->checks[i].step));
    }
    return HONE_OK;
}

hone_status portfolio_record_read(const db_record *record, stored_portfolio *stored) {
    stored->folio = NULL;
    TRY(portfolio_record_validate(record));
    TRY(portfolio_parse(record_pack(record).log, &stored->folio));
    char *checks = strdup(record->sketch);
    const hone_status status = checks ? read_checks(checks, stored) : FAIL_MEMORY();
    free(checks);
    if (status != HONE_OK) {
        portfolio_free(stored->folio);
        stored->folio = NULL;
    }
    return status;
}

void portfolio_record_summarise(const db_record *record, char summary[PORTFOLIO_SUMMARY_BYTES]) {
    size_t members = 0;
    for (const char *at = record->sketch; *at; at++) {
        members += *at == '/';
    }
    /* FNV mixes its last digits least. The letter keeps the hash from reading as a number. */
    snprintf(summary, PORTFOLIO_SUMMARY_BYTES, "members=%zu,rule=h%.8s", members, record->sketch);
}
