#include "cli/escape_control_characters.h"

#include "base/text.h"

#include <unistd.h>

typedef struct escaping_stream {
    FILE *target;
    unsigned char held[4]; /* the start of a UTF-8 character, which a write may cut in two */
    size_t held_count;
} escaping_stream;

static escaping_stream output, errors;

/* 0 if no character starts so. */
static size_t character_bytes(unsigned char lead) {
    if (lead < 0xc2) {
        return lead < 0x80;
    }
    return lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
}

/* Overlong forms are refused, as they could hide a control character. */
static bool continues(const escaping_stream *stream, unsigned char byte) {
    const unsigned char lead = stream->held_count == 1 ? stream->held[0] : 0;
    return byte < 0xc0 && byte >= (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80);
}

static void show_as_bytes(escaping_stream *stream, text *shown) {
    for (size_t i = 0; i < stream->held_count; i++) {
        text_format(shown, "\\x%02x", stream->held[i]);
    }
    stream->held_count = 0;
}

static void show(escaping_stream *stream, unsigned char byte, text *shown) {
    if (!continues(stream, byte)) {
        show_as_bytes(stream, shown);
    }
    stream->held[stream->held_count++] = byte;
    const size_t bytes = character_bytes(stream->held[0]);
    if (bytes == 0) {
        show_as_bytes(stream, shown);
    } else if (stream->held_count == bytes) {
        const bool is_c0 = (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f;
        const bool is_c1 = stream->held[0] == 0xc2 && byte < 0xa0;
        if (is_c0 || is_c1) {
            text_format(shown, "\\u%04x", byte);
        } else {
            text_append_bytes(shown, stream->held, bytes);
        }
        stream->held_count = 0;
    }
}

static ssize_t write_printable(void *cookie, const char *data, size_t bytes) {
    escaping_stream *stream = cookie;
    text shown = {0};
    for (size_t i = 0; i < bytes; i++) {
        show(stream, (unsigned char)data[i], &shown);
    }
    const bool written =
        !shown.failed &&
        fwrite(text_string(&shown), 1, shown.length, stream->target) == shown.length &&
        fflush(stream->target) == 0;
    text_free(&shown);
    return written ? (ssize_t)bytes : 0;
}

static hone_status replace(FILE **stream, escaping_stream *through) {
    FILE *filtered = fopencookie(through, "w", (cookie_io_functions_t){.write = write_printable});
    REQUIRE_MEMORY(filtered);
    through->target = *stream;
    *stream = filtered;
    return HONE_OK;
}

hone_status terminal_protect(void) {
    TRY(replace(&stdout, &output));
    TRY(replace(&stderr, &errors));
    setvbuf(stdout, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
    setvbuf(stderr, NULL, _IONBF, 0);
    return HONE_OK;
}

FILE *terminal_data_stream(void) {
    fflush(stdout);
    return isatty(STDOUT_FILENO) ? stdout : output.target;
}

static bool flush(FILE *stream) {
    return !stream || (fflush(stream) == 0 && !ferror(stream));
}

bool terminal_flush(void) {
    return flush(stdout) && flush(output.target);
}

void terminal_erase_line(void) {
    dprintf(STDERR_FILENO, "\r\033[K");
}
