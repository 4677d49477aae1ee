#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

hone_status file_read(const char *path, size_t limit, text *content) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    }
    struct stat facts;
    bool too_long =
        fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode) && (size_t)facts.st_size > limit;
    char chunk[16384];
    size_t total = 0;
    text_append(content, "");
    for (size_t got = 0; !too_long && (got = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        text_append_bytes(content, chunk, got);
        total += got;
        too_long = total > limit;
    }
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause) {
        return FAIL(HONE_ERROR_INPUT, "cannot read %s: %s", path, strerror(cause));
    }
    if (too_long) {
        return FAIL(HONE_ERROR_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
    }
    return text_status(content);
}

hone_status file_replace(const char *path, const void *data, size_t bytes) {
    static atomic_uint serial;
    char *partial = string_format("%s.%ld-%u.part", path, (long)getpid(), serial++);
    REQUIRE_MEMORY(partial);
    FILE *file = fopen(partial, "wbe");
    bool written = file && fwrite(data, 1, bytes, file) == bytes;
    written = file && fclose(file) == 0 && written && rename(partial, path) == 0;
    const int cause = errno;
    if (!written) {
        unlink(partial);
    }
    free(partial);
    return written ? HONE_OK
                   : FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(cause));
}

hone_status file_make_parents(const char *path) {
    char *folder = strdup(path);
    REQUIRE_MEMORY(folder);
    hone_status status = HONE_OK;
    for (char *at = folder + (*folder == '/'); status == HONE_OK && (at = strchr(at, '/')); at++) {
        *at = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
            status = FAIL(HONE_ERROR_SYSTEM, "cannot create %s: %s", folder, strerror(errno));
        }
        *at = '/';
    }
    free(folder);
    return status;
}

static hone_status convert_utf16(text *content) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return FAIL(HONE_ERROR_INPUT, "the text is UTF-16; save it as UTF-8");
    }
    const size_t capacity = content->length * 2;
    char *converted = calloc(capacity + 1, 1);
    char *from = content->data;
    char *to = converted;
    size_t unread = content->length;
    size_t room = capacity;
    const bool whole = converted && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!whole) {
        free(converted);
        return FAIL(HONE_ERROR_INPUT, "the text is damaged UTF-16; save it as UTF-8");
    }
    free(content->data);
    *content = (text){converted, capacity - room, capacity + 1, false};
    return HONE_OK;
}

hone_status file_normalise_text(text *content) {
    if (content->length == 0) {
        return HONE_OK;
    }
    if (strncmp(content->data, "\xff\xfe", 2) == 0 || strncmp(content->data, "\xfe\xff", 2) == 0) {
        TRY(convert_utf16(content));
    }
    char *data = content->data;
    size_t length = 0;
    for (size_t i = strncmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < content->length; i++) {
        if (data[i] != '\r') {
            data[length++] = data[i];
        } else if (data[i + 1] != '\n') {
            data[length++] = '\n';
        }
    }
    data[length] = '\0';
    content->length = length;
    return HONE_OK;
}
