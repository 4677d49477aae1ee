/* Finding the macros that build options can set, and what the source does with them. */
#ifndef INSPECT_MACROS_H
#define INSPECT_MACROS_H

#include "inspect/inspect.h"
#include "inspect/tokens.h"

/* Starts as {0}. Names belong to the unit's pool. */
typedef struct macro_list {
    kernel_macro *items;
    size_t count, capacity;
    string_set undefined_names; /* all that an error has named */
} macro_list;

/* Appends to `prelude` a definition for each new name that the unit's errors call undefined, so
 * that the next pass gets further. Those that stand for numbers join the list. */
hone_status macros_define_missing(macro_list *list, const translation_unit *unit,
                                  const token_list *tokens, text *prelude);

/* Whether the error is only for want of a built-in name that the preludes leave out. */
bool macros_error_is_built_in(const unit_error *error);

/* Adds those that options define, that have a fallback or that are only tested, and gives each
 * its role, but for MACRO_TYPE. The tokens that the kernel reaches must be marked. */
hone_status macros_classify(macro_list *list, const translation_unit *unit,
                            const token_list *tokens, const word_list *options);

void macros_free(macro_list *list);

#endif
