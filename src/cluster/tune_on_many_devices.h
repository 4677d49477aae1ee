/* Tuning on many devices: one search for each kind. */
#ifndef CLUSTER_TUNE_ON_MANY_DEVICES_H
#define CLUSTER_TUNE_ON_MANY_DEVICES_H

#include "cluster/assign_devices.h"

/* hone_tune_devices for a cluster, which must outlive the results. */
hone_status multi_device_run(hone_tuner *tuner, const cluster *ranks, const device_choice *choice,
                             hone_db *db, hone_result **results);

#endif
