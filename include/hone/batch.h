/* How many items to launch at once, for jobs that have no fixed size. docs/batch.md has more. */
#ifndef HONE_BATCH_H
#define HONE_BATCH_H

#include <hone/tune.h>

HONE_BEGIN

/* A job, and the settings of a sweep over its batch sizes. */
typedef struct hone_sweep hone_sweep;

/* What a sweep has found. Immutable. */
typedef struct hone_batch hone_batch;

/* The job of a problem that has a Hone.Batch object. The sweep keeps the problem alive. */
HONE_API hone_status hone_sweep_create(const hone_problem *problem, hone_sweep **sweep);
HONE_API void hone_sweep_release(hone_sweep *sweep);

/* The default is the best device that can run the problem. A custom job has no default, and
 * without a device its result is not stored. */
HONE_API hone_status hone_sweep_set_device(hone_sweep *sweep, const hone_device *device);

/* The cap on one launch (200 ms). */
HONE_API hone_status hone_sweep_set_max_launch(hone_sweep *sweep, double milliseconds);

/* How far below the best throughput the peak may be (0.02). */
HONE_API hone_status hone_sweep_set_tolerance(hone_sweep *sweep, double share);

/* The largest batch to try (2^30). */
HONE_API hone_status hone_sweep_set_max_items(hone_sweep *sweep, uint64_t items);

/* The time that one sweep may spend measuring (10 s). Only a noisy device needs all of it. */
HONE_API hone_status hone_sweep_set_time_limit(hone_sweep *sweep, double seconds);

/* Ends with one whole run at the peak, to compare its rate with the prediction. */
HONE_API hone_status hone_sweep_set_verify(hone_sweep *sweep, bool verify);

/* For a problem's job: its other extents, such as the iterations. The batch extent is ignored. */
HONE_API hone_status hone_sweep_set_size(hone_sweep *sweep, const int64_t *size, size_t rank);

/* For a problem's job: first tunes its parameters at full load, with this tuner's settings but for
 * device and size. The tuner is of the same problem, and must live until the last run has ended.
 * With NULL, the default, the sweep takes the configuration that hone_lookup gives. */
HONE_API hone_status hone_sweep_set_tuner(hone_sweep *sweep, hone_tuner *tuner);

/* Sweeps, in this process, and stores the result. A NULL `db` is the default database, and `batch`
 * may be NULL. Running out of memory, resources or time is no failure once one size has run. */
HONE_API hone_status hone_sweep_run(hone_sweep *sweep, hone_db *db, hone_batch **batch);

/* Custom jobs: the application runs its own kernels when Hone calls. */

typedef enum hone_stage_kind {
    HONE_STAGE_TRANSFER = 0, /* an upload, a download or work on the host; the cap does not apply */
    HONE_STAGE_KERNEL = 1,
    HONE_STAGE_LOOP = 2 /* launched until its iterations are done; a job has at most one */
} hone_stage_kind;

/* Fields may be added at the end. */
typedef struct hone_stage_call {
    uint64_t items;
    const hone_config *config; /* NULL unless the job has a space */
    size_t stage;              /* counted in the order they were added */
    uint64_t first, count;     /* of the loop's iterations; `count` is at least 1 */
} hone_stage_call;

/* Gets ready for `items` and `config`: allocates, compiles. It is not part of the job's time. */
typedef hone_status (*hone_prepare_job)(uint64_t items, const hone_config *config, void *context);

/* Runs one stage to its end. Hone times the call, unless it sets `milliseconds`. Stages come in
 * order, but the loop is only sampled, so the job's output means nothing. */
typedef hone_status (*hone_run_stage)(const hone_stage_call *call, double *milliseconds,
                                      void *context);

/* The result is stored under `name` and `variant` (NULL is ""). `prepare` may be NULL. From either
 * callback, HONE_ERROR_MEMORY, _LAUNCH and _DEVICE mean that the batch is too large, and _NO_RESULT
 * that it is too slow; they end the sweep with the sizes before it. Any other failure is returned
 * by hone_sweep_run. */
HONE_API hone_status hone_sweep_create_custom(const char *name, const char *variant,
                                              hone_prepare_job prepare, hone_run_stage run,
                                              void *context, hone_sweep **sweep);

/* `iterations` is the whole job's for the loop, and ignored for other stages. */
HONE_API hone_status hone_sweep_add_stage(hone_sweep *sweep, const char *name, hone_stage_kind kind,
                                          uint64_t iterations);

/* Every size is a multiple of this (1): as a rule, compute units times items in a work-group. */
HONE_API hone_status hone_sweep_set_step(hone_sweep *sweep, uint64_t items);

/* First searches the space at full load, trying at most `budget` configurations (0: until it stops
 * improving). One that fails in a callback is skipped, so `prepare` is the place to test its
 * output, which Hone never sees. `group` may be NULL, or an expression such as "LOCAL * WIDTH" that
 * multiplies the step. The sweep keeps the space alive. */
HONE_API hone_status hone_sweep_set_space(hone_sweep *sweep, hone_space *space, const char *group,
                                          uint64_t budget);

/* Results. */

/* The latest sweep on this hardware, the user's or a shipped one, at the nearest other extents.
 * HONE_ERROR_NOT_FOUND if there is none: another device's sizes and launch times say too little. */
HONE_API hone_status hone_batch_lookup(hone_db *db, const hone_problem *problem,
                                       const hone_device *device, const int64_t *size, size_t rank,
                                       hone_batch **batch);
HONE_API hone_status hone_batch_lookup_custom(hone_db *db, const char *name, const char *variant,
                                              const hone_device *device, hone_batch **batch);
HONE_API void hone_batch_release(hone_batch *batch);

/* The largest size that takes about as long as a small batch: the least worth launching. */
HONE_API uint64_t hone_batch_knee(const hone_batch *batch);

/* The smallest size within the tolerance of the best throughput. */
HONE_API uint64_t hone_batch_peak(const hone_batch *batch);

/* False if the sweep ended before the curve flattened. */
HONE_API bool hone_batch_saturated(const hone_batch *batch);

/* The most iterations that one launch of the loop should run for a batch of this size, to stay
 * within the cap. At least 1, and it may be more than the job has; 0 if it has no loop. */
HONE_API uint64_t hone_batch_iterations(const hone_batch *batch, uint64_t items);

/* The predicted time of the whole job, as it was swept, for a batch of this size. */
HONE_API double hone_batch_time_ms(const hone_batch *batch, uint64_t items);

/* The parameters that it ran with; NULL if the job has none. */
HONE_API const hone_config *hone_batch_config(const hone_batch *batch);

/* Whether it was measured with another driver, back end or source. */
HONE_API bool hone_batch_stale(const hone_batch *batch);

/* Why no larger size was tried, in words. */
HONE_API const char *hone_batch_stop_reason(const hone_batch *batch);

/* The whole sweep, with its curve and stage times, as one JSON object. */
HONE_API const char *hone_batch_json(const hone_batch *batch);

HONE_END

#endif
