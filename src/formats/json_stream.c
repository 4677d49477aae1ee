#include "formats/json_stream.h"

#include "base/array.h"

#include <string.h>

static const char *skip_space(const char *at) {
    return at + strspn(at, " \t\n");
}

/* Past the string that starts here, or at the end of the text. */
static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
    }
    return at + (*at != '\0');
}

/* Past the bracket that closes this one, or NULL. */
static const char *skip_brackets(const char *at) {
    for (size_t depth = 0; *(at += strcspn(at, "\"[]{}"));) {
        if (*at == '"') {
            at = skip_string(at);
        } else if (*at == '[' || *at == '{') {
            depth++;
            at++;
        } else if (at++, --depth == 0) {
            return at;
        }
    }
    return NULL;
}

static void blank_non_numbers(char *at) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    while (*(at += strcspn(at, "\"NI-"))) {
        size_t length = *at == '"' ? (size_t)(skip_string(at) - at) : 1;
        for (size_t i = 0; *at != '"' && i < COUNT_OF(words); i++) {
            if (strncmp(at, words[i], strlen(words[i])) == 0) {
                length = strlen(words[i]);
                memset(at, ' ', length);
                memset(at, '"', 2);
            }
        }
        at += length;
    }
}

static hone_status blame(const json_stream *file, const char *place, hone_status status) {
    *file->line = 1;
    for (const char *at = file->start; at < place && at < file->end; at++) {
        *file->line += *at == '\n';
    }
    return status;
}

void json_stream_blame(const json_stream *file, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = file->start; (at = strchr(at, '"')); at = skip_string(at)) {
        if (strncmp(at + 1, name, length) == 0 && at[length + 1] == '"') {
            blame(file, at, HONE_OK);
            return;
        }
    }
}

/* These move `at` past what they read, or to the fault. */
static hone_status expect(const json_stream *file, const char **at, char mark) {
    *at = skip_space(*at);
    if (**at == mark) {
        ++*at;
        return HONE_OK;
    }
    return blame(file, *at,
                 **at ? FAIL(HONE_ERROR_INPUT, "the JSON needs a '%c' here", mark)
                      : FAIL(HONE_ERROR_INPUT, "the JSON is cut short"));
}

static hone_status read_value(const json_stream *file, const char **at, json_t **parsed) {
    json_error_t error;
    *parsed = json_loadb(*at, *at < file->end ? (size_t)(file->end - *at) : 0,
                         JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
    *at += error.position;
    if (*parsed) {
        return HONE_OK;
    }
    if (!*error.text || json_error_code(&error) == json_error_out_of_memory) {
        return FAIL_MEMORY();
    }
    return blame(file, *at,
                 *at >= file->end && file->unclosed
                     ? FAIL(HONE_ERROR_INPUT, "the JSON is cut short")
                     : FAIL(HONE_ERROR_INPUT, "bad JSON: %s", error.text));
}

static hone_status read_key(const json_stream *file, const char **at, json_t **key) {
    TRY(expect(file, at, '"'));
    --*at;
    TRY(read_value(file, at, key));
    return expect(file, at, ':');
}

static hone_status read_item(const json_stream *file, const char **at, json_stream_visitor visit,
                             void *context, bool *parsed) {
    const char *start = *at;
    json_t *key = NULL;
    json_t *item = NULL;
    hone_status status = *file->list == '{' ? read_key(file, at, &key) : HONE_OK;
    status = status == HONE_OK ? read_value(file, at, &item) : status;
    *parsed = status == HONE_OK;
    if (*parsed && visit) {
        status = json_is_object(item) ? visit(item, context)
                                      : FAIL(HONE_ERROR_INPUT, "a result must be a JSON object");
        status = status == HONE_OK ? HONE_OK : blame(file, start, status);
    }
    json_decref(key);
    json_decref(item);
    return status;
}

static bool is_in_last_word(const json_stream *file, const char *at) {
    return at >= file->end || !strpbrk(at, "\",:[]{}\n");
}

hone_status json_stream_each(const json_stream *file, bool *torn, json_stream_visitor visit,
                             void *context) {
    const bool may_end = torn && file->unclosed;
    const char closer = *file->list == '{' ? '}' : ']';
    const char *at = skip_space(file->list + 1);
    while (*at != closer && !(may_end && !*at)) {
        bool parsed = false;
        const hone_status status = read_item(file, &at, visit, context, &parsed);
        if (status == HONE_ERROR_INPUT && !parsed && may_end && is_in_last_word(file, at)) {
            *torn = true;
            return HONE_OK;
        }
        TRY(status);
        at = skip_space(at);
        if (*at != closer && !(may_end && !*at)) {
            TRY(expect(file, &at, ','));
            at = skip_space(at);
        }
    }
    return file->unclosed && !torn
               ? blame(file, file->end, FAIL(HONE_ERROR_INPUT, "the JSON is cut short"))
               : HONE_OK;
}

/* The lasting name of the long member, if this is it. */
static const char *name_list(const char *name, char opening) {
    static const struct {
        const char *name;
        char opening;
    } lists[] = {{"results", '['}, {"Results", '['}, {"cache", '{'}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (strcmp(name, lists[i].name) == 0 && opening == lists[i].opening) {
            return lists[i].name;
        }
    }
    return NULL;
}

static hone_status read_member(json_stream *file, const char **at, const char *name) {
    *at = skip_space(*at);
    const char *list_name = name_list(name, **at);
    if (list_name) {
        if (file->list) {
            return blame(file, *at, FAIL(HONE_ERROR_INPUT, "a second list of results"));
        }
        file->list = *at;
        file->list_name = list_name;
        const char *after = skip_brackets(*at);
        *at = after ? after : file->end;
        return HONE_OK;
    }
    json_t *member = NULL;
    TRY(read_value(file, at, &member));
    return json_object_set_new(file->head, name, member) == 0 ? HONE_OK : FAIL_MEMORY();
}

static hone_status read_head(json_stream *file) {
    const char *at = file->start;
    TRY(expect(file, &at, '{'));
    for (at = skip_space(at); *at != '}'; at = skip_space(at)) {
        json_t *key = NULL;
        hone_status status = read_key(file, &at, &key);
        status = status == HONE_OK ? read_member(file, &at, json_string_value(key)) : status;
        json_decref(key);
        TRY(status);
        at = skip_space(at);
        if (!*at && file->list) {
            file->unclosed = true;
            return HONE_OK;
        }
        if (*at != '}') {
            TRY(expect(file, &at, ','));
        }
    }
    at = skip_space(at + 1);
    return *at ? blame(file, at, FAIL(HONE_ERROR_INPUT, "more text follows the end of the JSON"))
               : HONE_OK;
}

hone_status json_stream_open(json_stream *file, text *content, size_t *line) {
    blank_non_numbers(content->data);
    while (content->length > 0 && strchr(" \t\n", content->data[content->length - 1])) {
        content->data[--content->length] = '\0';
    }
    *file = (json_stream){.head = json_object(),
                          .start = content->data,
                          .end = content->data + content->length,
                          .line = line};
    const hone_status status = file->head ? read_head(file) : FAIL_MEMORY();
    if (status == HONE_ERROR_INPUT && file->list) {
        /* A fault within the list would explain the one after it. */
        TRY(json_stream_each(file, NULL, NULL, NULL));
    }
    return status;
}

void json_stream_close(json_stream *file) {
    json_decref(file->head);
    file->head = NULL;
}
