/* Drafting a T1 problem file from what a compiler says of a kernel. */
#ifndef FORMATS_T1_DRAFT_H
#define FORMATS_T1_DRAFT_H

#include "base/string_set.h"
#include "formats/json_text.h"
#include "inspect/inspect.h"

/* Appends the draft to `out`, to be saved as `problem_path`. It passes T1's schema. Each guess, and
 * each thing left out, adds a sentence to `notes`. */
hone_status t1_draft(const kernel_request *request, const kernel_facts *facts,
                     const char *problem_path, text *out, string_set *notes);

/* Sets Type, and where T1 has no name for it TypeSize and Fields, with no fills. Not for images. */
void t1_describe_type(json_t *argument, const kernel_type *type);

/* Integer arithmetic in C, as an expression. NULL if it is more than that, or without memory. */
const char *t1_expression_from_c(const char *c, const kernel_facts *facts, arena *pool);

/* Appends what follows -D or -I, in quotes if it needs them. */
void t1_append_option_value(text *out, const char *word);

/* Appends JSON for people to edit: what fits on a line is on one. */
hone_status t1_format(const json_t *problem, text *out);

json_t *json_strings(const char *const *strings, size_t count);

/* The draft's Arguments, for t1_draft. `group` is the work-items of one group, and `items` all. */
typedef struct draft_sizes {
    size_t dimensions;
    const char *group, *items;
} draft_sizes;

extern const char *const draft_size_names[3];

hone_status t1_draft_arguments(const kernel_facts *facts, const draft_sizes *sizes, json_t *list,
                               string_set *notes);

/* Adds `start`, the list and `end` as one note, unless the list is empty, and frees the list. */
hone_status draft_note(string_set *notes, const char *start, text *list, const char *end);

#endif
