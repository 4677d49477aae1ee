/* One question put to both layers, and the steps that answer it. */
#ifndef DB_INQUIRY_H
#define DB_INQUIRY_H

#include "db/bars.h"
#include "db/chain.h"
#include "db/connection.h"
#include "db/names.h"

enum {
    LAYER_USER,
    LAYER_SHIPPED,
    LAYER_COUNT
};

typedef struct layer {
    connection *link;
    int64_t kernel; /* 0 if the layer has nothing on it */
} layer;

struct place;

typedef struct inquiry {
    chain_query query;
    device_keys keys;
    hone_db *db;
    layer layers[LAYER_COUNT];
    const char *source; /* the fingerprint that is fresh; "" if none is */
    string_set unfit;
    size_t refused; /* configurations, at this level */
    chain_answer answer;
    const char *answer_backend;
    arena pool;

    /* May be NULL. Takes the place of the verdict: it is shown each configuration in turn, until it
     * sets `last`. One that is `size_bound` answers only at the size of its origin. */
    hone_status (*collect)(void *context, const struct place *origin, const char *config,
                           bool size_bound, bool *last);
    void *collect_context;
} inquiry;

/* Locks the layers and begins to read them. Call inquiry_end only after success. */
hone_status inquiry_begin(hone_db *db, const chain_query *query, bool with_shipped, inquiry *asked);
hone_status inquiry_end(inquiry *asked, hone_status status);

/* Whether the level has its answer, or has refused too much to go on. */
bool inquiry_is_over(const inquiry *asked);

/* A series of the asked device. Each figure is better when lower. */
typedef struct place {
    int64_t distance;
    int spelling;
    bool stale, other_backend, other_source, other_driver;
    bool unconfirmed; /* it had no final round, and is not known to be of the asked driver */
    int layer;
    int64_t id;
    db_series series;
} place;

/* Fills in the figures from the place's series. */
void place_judge(const inquiry *asked, place *one);
int place_compare(const place *a, const place *b);

/* The larger first. */
int size_compare(const shape *a, const shape *b);

/* Each sets the answer if it finds a configuration that can be used. */
hone_status inquiry_try_series(inquiry *asked, const place *one);
hone_status inquiry_try_default(inquiry *asked, int layer_index, hone_match level,
                                const char *scope, const shape *size);

/* Why a configuration from this series must not be the answer, or NULL. */
const char *verdict_against(const inquiry *asked, const char *config, const db_series *origin,
                            bool as_default);

/* Appends the bars that keep a configuration to one size, and to questions that name none. */
hone_status verdict_bar_other_sizes(const inquiry *asked, const shape *size, db_bars *bars);

/* Appends what verdict_against would say to any question about this kernel and variant. */
hone_status verdict_list_bars(const inquiry *asked, const char *config, const db_series *origin,
                              bool as_default, db_bars *bars);

#endif
