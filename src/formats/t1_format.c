/* Laying out a problem file for people to edit. */
#include "formats/t1_draft.h"

enum {
    LINE_COLUMNS = 100
};

static void append_compact(const json_t *json, text *out) {
    char *dumped = json_dumps(json, JSON_ENCODE_ANY);
    text_append(out, dumped ? dumped : "");
    out->failed |= !dumped;
    free(dumped);
}

static size_t compact_length(const json_t *json) {
    return json_dumpb(json, NULL, 0, JSON_ENCODE_ANY);
}

static size_t column(const text *out) {
    const char *line = strrchr(text_string(out), '\n');
    return line ? strlen(line + 1) : out->length;
}

/* An object in a list is a row, whose members flow on from line to line. */
static void append_value(const json_t *json, int indent, bool row, text *out) {
    const bool object = json_is_object(json);
    const size_t count = object ? json_object_size(json) : json_array_size(json);
    if (count == 0 || column(out) + compact_length(json) < LINE_COLUMNS) {
        append_compact(json, out);
        return;
    }
    row &= object;
    text_append(out, object ? "{" : "[");
    void *member = json_object_iter((json_t *)json);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next((json_t *)json, member)) {
        const json_t *item = object ? json_object_iter_value(member) : json_array_get(json, i);
        json_t *key = object ? json_string(json_object_iter_key(member)) : NULL;
        const int inner = indent + (row ? 1 : 2);
        text_append(out, i ? "," : "");
        if (row && (i == 0 ||
                    column(out) + compact_length(key) + compact_length(item) + 4 < LINE_COLUMNS)) {
            text_append(out, i ? " " : "");
        } else {
            text_format(out, "\n%*s", inner, "");
        }
        if (object) {
            append_compact(key, out);
            text_append(out, ": ");
            json_decref(key);
        }
        append_value(item, inner, !object, out);
    }
    if (!row) {
        text_format(out, "\n%*s", indent, "");
    }
    text_append(out, object ? "}" : "]");
}

hone_status t1_format(const json_t *problem, text *out) {
    REQUIRE_MEMORY(problem);
    append_value(problem, 0, false, out);
    text_append(out, "\n");
    return text_status(out);
}

void t1_append_option_value(text *out, const char *word) {
    const char *quote = strpbrk(word, " \t\n\"\\") ? "\"" : "";
    text_append(out, quote);
    for (const char *at = word; *at; at++) {
        text_format(out, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    }
    text_append(out, quote);
}

json_t *json_strings(const char *const *strings, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_string_lenient(strings[i]));
    }
    return list;
}
