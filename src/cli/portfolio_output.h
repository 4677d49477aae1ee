/* What `hone tune --sizes` prints of a portfolio. */
#ifndef CLI_PORTFOLIO_OUTPUT_H
#define CLI_PORTFOLIO_OUTPUT_H

#include "cli/cli.h"
#include "tune/result.h"

enum {
    RANGE_TEXT_BYTES = 2 * SHAPE_TEXT_BYTES + 2 * SHAPE_MAX_RANK
};

/* As in 64..4096x512. */
void portfolio_format_range(const portfolio *folio, char range[RANGE_TEXT_BYTES]);

/* These take the result of a class of sizes. Only the second needs it to have a portfolio. */
void portfolio_add_json(const hone_result *result, json_t *report);
void portfolio_print(const hone_result *result);

#endif
