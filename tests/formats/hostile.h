/* Seeded text that breaks careless quoting. */
#ifndef FORMATS_TEST_HOSTILE_H
#define FORMATS_TEST_HOSTILE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/random.h"
#include "formats/import_sink.h"
#include "support/support.h"

#define PICK(random, array) ((array)[random_below((random), COUNT_OF(array))])

/* Never empty. */
static inline const char *hostile_text(random_state *random, arena *pool) {
    static const char *const pieces[] = {"\"",
                                         "'",
                                         "\\",
                                         ",",
                                         ";",
                                         "\t",
                                         "\n",
                                         "\r",
                                         " ",
                                         "=",
                                         "+",
                                         "-",
                                         "@p",
                                         "@tables",
                                         "#",
                                         "%",
                                         "%0D",
                                         "%25",
                                         "%s",
                                         "?\?/",
                                         "*/",
                                         "//",
                                         "\xc2\xa0",
                                         "\xe2\x84\xa2",
                                         "\xff",
                                         "\x01",
                                         "007",
                                         "1",
                                         "1.10",
                                         "1e3",
                                         "2.0",
                                         "0,0",
                                         "0.500000",
                                         "true",
                                         "NaN",
                                         "params",
                                         "x",
                                         "Y",
                                         "');--",
                                         "=cmd|' /C calc'!A0",
                                         "-9223372036854775808",
                                         "DatabaseEntry"};
    text made = {0};
    for (uint64_t left = 1 + random_below(random, 3); left > 0; left--) {
        text_append(&made, PICK(random, pieces));
    }
    const char *kept = arena_string(pool, text_string(&made));
    text_free(&made);
    assert_non_null(kept);
    return kept;
}

static inline const char *hostile_config(random_state *random, arena *pool) {
    text made = {0};
    params_append(&made, hostile_text(random, pool), hostile_text(random, pool));
    params_append(&made, "other", random_below(random, 4) ? hostile_text(random, pool) : "");
    const char *kept = arena_string(pool, text_string(&made));
    text_free(&made);
    assert_non_null(kept);
    return kept;
}

#endif
