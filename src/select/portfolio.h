/* A few configurations for one class of sizes, and the rule that ranks them at any size of it. A
 * class is the sizes of one rank whose categorical extents are equal. */
#ifndef SELECT_PORTFOLIO_H
#define SELECT_PORTFOLIO_H

#include "base/text.h"
#include "select/time_model.h"
#include <hone/config.h>

enum {
    PORTFOLIO_MAX_MEMBERS = 32,
    PORTFOLIO_MAX_TEXT_BYTES = 1 << 18
};

typedef struct portfolio_member {
    hone_config *config;
    time_model model;
} portfolio_member;

/* A loss is a time over the best known at that size, less 1. All are 0 if no size was held out. */
typedef struct held_out_loss {
    size_t sizes;
    double mean, worst;
    double nearest_mean, nearest_worst; /* of the winner at the nearest size that was learnt from */
} held_out_loss;

typedef struct portfolio {
    shape low, high; /* the range that was measured; equal in the categorical extents */
    bool categorical[SHAPE_MAX_RANK];
    size_t units; /* compute units of the device that was measured */
    size_t learnt_sizes;
    held_out_loss held_out;
    size_t count;
    portfolio_member members[]; /* the most useful first */
} portfolio;

/* Zeroed but for `count`; NULL without memory. */
portfolio *portfolio_allocate(size_t count);
void portfolio_free(portfolio *folio);

/* Whether the size is of the portfolio's class, and in its range. */
bool portfolio_spans(const portfolio *folio, const shape *size);

/* Each member's predicted seconds at a size of the class, on a device of `units` compute units (0:
 * the measured one's). */
void portfolio_predict(const portfolio *folio, const shape *size, size_t units,
                       double seconds[PORTFOLIO_MAX_MEMBERS]);

/* All the members, the fastest first. The rule knows nothing of conditions, so take the first that
 * is allowed at the size. */
void portfolio_rank(const portfolio *folio, const shape *size, size_t units,
                    uint8_t order[PORTFOLIO_MAX_MEMBERS]);

/* One line without tabs, which reads back as a portfolio that ranks exactly alike. */
void portfolio_format(const portfolio *folio, text *out);
hone_status portfolio_parse(const char *line, portfolio **parsed);

#endif
