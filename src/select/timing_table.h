/* Times of candidates at sizes of one class, most of them unmeasured. A tuning loop adds sizes and
 * candidates, measures what timing_table_suggest asks for, and ends with timing_table_portfolio.
 * Sizes and candidates are numbered from 0 as they are added, which may be at any time. */
#ifndef SELECT_TIMING_TABLE_H
#define SELECT_TIMING_TABLE_H

#include "select/portfolio.h"
#include "select/tiling.h"

typedef struct timing_table timing_table;

typedef struct timing_table_settings {
    bool categorical[SHAPE_MAX_RANK];
    size_t units;        /* the device's compute units */
    size_t max_programs; /* 0 is 12 */
    size_t max_members;  /* 0 is PORTFOLIO_MAX_MEMBERS */
} timing_table_settings;

hone_status timing_table_create(const timing_table_settings *settings, timing_table **created);
void timing_table_free(timing_table *table);

/* The weight is the size's share of the mean loss. Nothing is learnt from a size that is held out:
 * its times serve only to judge the portfolio. */
hone_status timing_table_add_size(timing_table *table, const shape *size, double weight,
                                  bool held_out);

/* Candidates of one `program` (any hash of what is compiled) cost one compilation between them. A
 * size must have been added. The probe is called some tens of times for each extent, and not kept.
 */
hone_status timing_table_add_candidate(timing_table *table, const hone_config *config,
                                       uint64_t program, const geometry_probe *probe);

/* Replaces an earlier time. INFINITY says that the candidate cannot serve at this size: set it
 * beforehand wherever a condition forbids the pair, and wherever a launch fails. */
void timing_table_set(timing_table *table, size_t candidate, size_t size, double seconds);

/* NAN if it was never set. */
double timing_table_get(const timing_table *table, size_t candidate, size_t size);

/* For one that gave a wrong result: it is never again suggested, a member, or the best known. */
void timing_table_drop(timing_table *table, size_t candidate);

typedef struct timing_request {
    size_t candidate, size;
    double seconds; /* a guess at one launch; 0 if there is none */
} timing_request;

/* Up to `most` unmeasured pairs, those first that teach most for their cost: a launch's time and
 * `overhead` seconds. None when nothing is left that is likely to matter. It refits, which takes
 * milliseconds, so ask for tens or hundreds at once. Sizes that are held out are left alone. */
hone_status timing_table_suggest(timing_table *table, double overhead, timing_request *requests,
                                 size_t most, size_t *count);

/* The same for the sizes that are held out: what timing_table_portfolio needs to judge fairly,
 * which is the rule's choice, nearest-size lookup's, and whatever may beat them. Call it after
 * learning has ended, until it gives none. */
hone_status timing_table_suggest_held_out(timing_table *table, timing_request *requests,
                                          size_t most, size_t *count);

/* Chooses the members, fits their rule, and judges it at the held-out sizes where its choice was
 * measured. HONE_ERROR_NOT_FOUND if nothing has run. After any new time to learn from, this and
 * timing_table_suggest_held_out refit everything, which may take some tenths of a second. */
hone_status timing_table_portfolio(timing_table *table, portfolio **learnt);

#endif
