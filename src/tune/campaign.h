/* Tuning on many devices: one search for each kind. */
#ifndef TUNE_CAMPAIGN_H
#define TUNE_CAMPAIGN_H

#include "tune/roster.h"

/* hone_tune_devices for a cluster, which must outlive the results. */
hone_status campaign_run(hone_tuner *tuner, const cluster *ranks, const device_choice *choice,
                         hone_db *db, hone_result **results);

#endif
