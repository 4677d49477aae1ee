/* What the code that a kernel reaches tells of how to launch it. */
#ifndef INSPECT_USAGE_H
#define INSPECT_USAGE_H

#include "inspect/inspect.h"
#include "inspect/tokens.h"

/* Whether anything in the source launches a kernel with <<< >>>. */
bool usage_has_host_code(const token_list *tokens);

/* These read the tokens that are marked as reached. */
size_t usage_dimensions(const token_list *tokens);
bool usage_dynamic_shared_memory(const token_list *tokens);
bool usage_mentions(const token_list *tokens, const char *name);

/* Sets the pixel's type, and a texture's kind, from the first call that is given the image. */
void usage_refine_image(const token_list *tokens, kernel_argument *image);

#endif
