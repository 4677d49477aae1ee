/* Tuning in use: a program's own launches find the fastest of a portfolio's best few members for a
 * size that recurs. */
#ifndef HONE_ONLINE_H
#define HONE_ONLINE_H

#include <hone/lookup.h>

HONE_BEGIN

typedef struct hone_online hone_online;

/* As hone_prepare. The database and the queue must outlive it. */
HONE_API hone_status hone_online_create(hone_db *db, const hone_problem *problem, hone_queue *queue,
                                        const int64_t *size, size_t rank, hone_online **online);
HONE_API void hone_online_release(hone_online *online);

/* The plan for the next launch, which lives as long as `online`. Ask before each launch, and read
 * the geometry, scalars and scratch sizes from it each time, as hone_plan_launch does.
 *
 * The 8th call builds up to three more members, which then take turns with the first. Their
 * launches through Hone are timed on the device. Once those have finished, the fastest answers, and
 * is stored for this size. No call launches anything, starts a worker or waits for a launch.
 *
 * Nothing is tried while the queue is being captured, or if no portfolio gave the first answer. A
 * member that still owes its first-use check is left out; hone_prepare_portfolio makes those. */
HONE_API const hone_plan *hone_online_plan(hone_online *online);

HONE_END

#endif
