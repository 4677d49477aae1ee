/* Tuning one problem at one size or many, and printing the result. */
#ifndef CLI_TUNE_ONE_H
#define CLI_TUNE_ONE_H

#include "cli/cli.h"
#include "cluster/assign_devices.h"
#include <hone/db.h>

/* All but the path may be NULL or 0. */
typedef struct tune_request {
    const char *path, *variant, *size, *device;
    double seconds; /* in place of --time */

    /* Narrows the choice where there are many devices or ranks. */
    bool (*admits)(const hone_device *device, const void *context);
    const void *context;

    const char *ranges; /* unless --sizes gives others */
} tune_request;

/* For a --device that may be NULL. */
bool is_all_devices(const char *id);
bool is_for_many(const char *id);
device_choice choice_of_devices(const char *id);

/* With --json each search's result is appended to `reports` rather than printed. */
hone_status tune_one(const cli_arguments *arguments, const tune_request *request, hone_db *db,
                     json_t *reports);

#endif
