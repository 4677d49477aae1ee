/* A JSON object with one long member: "results", "Results" or "cache". That one is parsed an item
 * at a time, so that memory stays small, errors have a line, and a file may lack its end. */
#ifndef FORMATS_JSON_STREAM_H
#define FORMATS_JSON_STREAM_H

#include "base/text.h"

#include <jansson.h>

typedef struct json_stream {
    json_t *head;     /* the other members */
    const char *list; /* at the [ of the results or the { of the cache; NULL without either */
    const char *list_name;
    bool unclosed; /* the file ends before the object does */

    const char *start, *end;
    size_t *line; /* receives the line of a fault */
} json_stream;

/* The content starts with a brace and must outlive the stream. Python's NaN and Infinity are
 * overwritten with "". Close the stream whatever the status. */
hone_status json_stream_open(json_stream *file, text *content, size_t *line);
void json_stream_close(json_stream *file);

typedef hone_status (*json_stream_visitor)(json_t *item, void *context);

/* Visits the objects in the list. Unless `torn` is NULL, the file may end anywhere in the list, and
 * `torn` tells whether that was in the middle of an item. */
hone_status json_stream_each(const json_stream *file, bool *torn, json_stream_visitor visit,
                             void *context);

/* Makes the line of this member the line of the fault. */
void json_stream_blame(const json_stream *file, const char *name);

#endif
