/* OpenCL's images and samplers in a problem file's words. */
#ifndef CAPTURE_IMAGES_H
#define CAPTURE_IMAGES_H

#include "capture/draft.h"

/* Sets Type and Image, from the argument at each size. */
hone_status draft_describe_image(const problem_draft *draft,
                                 const recorded_argument *const at[RECORDING_SIZES], json_t *json);
void draft_describe_sampler(const recorded_argument *sampler, json_t *json);

#endif
