/* A JSON object with one long member: "results", "Results" or "cache". That one is parsed an item
 * at a time, so that memory stays small, errors have a line, and a file may lack its end. */
#ifndef FORMATS_LISTING_H
#define FORMATS_LISTING_H

#include "base/text.h"

#include <jansson.h>

typedef struct listing {
    json_t *head;     /* the other members */
    const char *list; /* at the [ of the results or the { of the cache; NULL without either */
    const char *list_name;
    bool unclosed; /* the file ends before the object does */

    const char *start, *end;
    size_t *line; /* receives the line of a fault */
} listing;

/* The content starts with a brace and must outlive the listing. Python's NaN and Infinity are
 * overwritten with "". Close the listing whatever the status. */
hone_status listing_open(listing *file, text *content, size_t *line);
void listing_close(listing *file);

typedef hone_status (*listing_visitor)(json_t *item, void *context);

/* Visits the objects in the list. Unless `torn` is NULL, the file may end anywhere in the list, and
 * `torn` tells whether that was in the middle of an item. */
hone_status listing_each(const listing *file, bool *torn, listing_visitor visit, void *context);

/* Makes the line of this member the line of the fault. */
void listing_blame(const listing *file, const char *name);

#endif
