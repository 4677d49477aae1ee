/* Choosing a configuration to hold the default against, where there is no reference kernel. */
#ifndef TUNE_CROSS_CHECK_CONFIG_H
#define TUNE_CROSS_CHECK_CONFIG_H

#include "problem/instance.h"
#include "tune/record_list.h"

/* The valid one with the smallest tiles and the same switches, which may not have been tried. NULL
 * if `usual` is that one. The caller releases it. */
hone_config *second_opinion_plainest(const instance *sized, const hone_device *device,
                                     const record_list *tried, const hone_config *usual);

/* Of the correct ones, that with the most other values; NULL if there is no other. */
const hone_config *second_opinion_most_different(const record_list *tried,
                                                 const hone_config *usual);

#endif
