/* What the commands that tune have in common. */
#ifndef CLI_TUNE_OPTIONS_H
#define CLI_TUNE_OPTIONS_H

#include "cli/set_option.h"
#include "cli/tune_output.h"
#include "search/search.h"

#include <signal.h>

/* clang-format off */
#define CLI_TIMEOUTS \
    {"timeout", "SECONDS", "the limit on one launch (default 30)"}, \
    {"compile-timeout", "SECONDS", "the limit on one build (default: 4 time-outs, at least 20)"}
#define CLI_TUNING \
    {"budget", "N", "try N configurations, counting those already stored"}, \
    {"time", "SECONDS", "stop after this long"}, \
    {"effort", "E", "without a budget: quick, normal (default) or thorough"}, \
    {"strategy", "S", SEARCH_STRATEGY_HELP}, \
    {"seed", "N", "the search's seed (default 0)"}, \
    CLI_SET, \
    {"jobs", "N", "candidates to compile at once (default: one a core)"}, \
    CLI_TIMEOUTS, \
    {"no-check", NULL, "do not compare outputs; results are stored as unchecked"}, \
    {"cold-cache", NULL, "evict the device's cache before each timed launch"}, \
    {"retry-failed", NULL, "measure stored failures again, except wrong results"}
/* clang-format on */

extern volatile sig_atomic_t cli_interrupted;

/* The first signal sets cli_interrupted. A second ends the process; stored results are safe. */
void cli_catch_interrupts(void);

/* Applies CLI_TIMEOUTS. */
hone_status cli_set_timeouts(const cli_arguments *arguments, hone_tuner *tuner);

/* Applies CLI_TUNING. The tuner shows its progress on `line`, and stops
 * once interrupted. */
hone_status cli_configure_tuner(const cli_arguments *arguments, progress_line *line,
                                hone_tuner *tuner);

#endif
