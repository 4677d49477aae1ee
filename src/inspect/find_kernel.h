/* Choosing among a source's kernels and the instances of its templates. */
#ifndef INSPECT_FIND_KERNEL_H
#define INSPECT_FIND_KERNEL_H

#include "inspect/tokens.h"

/* Appended to the source, this makes Clang instantiate the templates of a CUDA kernel. */
#define INSTANCE_FORMAT                                                                            \
    "\n#line 1 \"the kernel's name\"\nauto *const hone_instance = &%s;\n"                          \
    "decltype(hone_complete_all(hone_instance)) hone_completed;\n"

/* Template arguments are ignored, and namespaces may be left out. NULL means the first kernel. */
hone_status kernel_definition(const translation_unit *unit, const char *wanted,
                              const unit_definition **found);

/* With their namespaces. */
hone_status kernels_list(const translation_unit *unit, word_list *names);

/* The full name of the kernel that `wanted` means, or with NULL of the first. A template without
 * arguments gets those of its first instance in the source, else "<>". */
hone_status kernel_full_name(const translation_unit *unit, const token_list *tokens,
                             const char *wanted, const char **name);

/* By its full name. For a template the source must end in INSTANCE_FORMAT. */
hone_status kernel_function(const translation_unit *unit, const char *name, cx_cursor *function);

#endif
