/* Sweeps in the database. Each is an untimed winner of the kernel NAME:batch, so the latest one
 * answers, and exports, merges and lookups need no rules of their own. Its configuration is the
 * job's parameters with batch_knee and batch_peak, and its `sweep` is its JSON. */
#ifndef BATCH_SIZE_STORE_SWEEP_H
#define BATCH_SIZE_STORE_SWEEP_H

#include "batch_size/sweep_result.h"
#include "batch_size/sweep_settings.h"

/* These go by the settings' name, variant, device, problem and size. */
hone_status batch_store(hone_db *db, const batch_settings *settings, const hone_batch *batch);

/* `exact_size` may be NULL. */
hone_status batch_find(hone_db *db, const batch_settings *settings, bool *exact_size,
                       hone_batch **batch);

#endif
