/* Tuning on many devices: one search for each kind. */
#ifndef CLUSTER_MULTI_DEVICE_H
#define CLUSTER_MULTI_DEVICE_H

#include "cluster/schedule.h"

/* hone_tune_devices for a cluster, which must outlive the results. */
hone_status multi_device_run(hone_tuner *tuner, const cluster *ranks, const device_choice *choice,
                             hone_db *db, hone_result **results);

#endif
