/* Errors after which Clang goes on with parameters that are not the source's. */
#ifndef INSPECT_CHECK_DECLARATION_H
#define INSPECT_CHECK_DECLARATION_H

#include "inspect/tokens.h"

/* Marks the tokens that the kernel's parameters reach, and fails on such an error among the marked.
 */
hone_status declaration_check(const translation_unit *unit, token_list *tokens,
                              const unit_definition *kernel);

#endif
