#include "formats/read_results_file.h"

#include "base/file.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    CHUNK_BYTES = 32768,
    GZIP_WINDOW = MAX_WBITS + 16
};

static bool is_gzip(const char *data, size_t bytes) {
    return bytes >= 2 && memcmp(data, "\x1f\x8b", 2) == 0;
}

typedef struct gzip_reader {
    size_t limit, bytes;
    bool is_utf16;
    text *plain; /* NULL to count the bytes alone */
} gzip_reader;

/* False for what is not text, of which the start is enough to tell. */
static bool take_chunk(gzip_reader *state, const unsigned char *chunk, size_t bytes) {
    if (state->bytes == 0 && bytes > 0) {
        state->is_utf16 = *chunk >= 0xfe;
    }
    state->bytes += bytes;
    if (state->plain) {
        text_append_bytes(state->plain, chunk, bytes);
    }
    return state->is_utf16 || !memchr(chunk, 0, bytes);
}

/* Files joined with cat are one gzip file, of several members. */
static hone_status inflate_members(z_stream *stream, const text *packed, gzip_reader *state) {
    const unsigned char *end = (const unsigned char *)packed->data + packed->length;
    stream->next_in = (const unsigned char *)packed->data;
    for (;;) {
        unsigned char chunk[CHUNK_BYTES];
        const size_t unread = (size_t)(end - stream->next_in);
        stream->avail_in = unread < CHUNK_BYTES ? (uInt)unread : CHUNK_BYTES;
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        const int result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR) {
            return FAIL_MEMORY();
        }
        if (result != Z_OK && result != Z_STREAM_END) {
            return FAIL(HONE_ERROR_INPUT, "the gzip data is %s",
                        result == Z_BUF_ERROR ? "cut short" : "damaged");
        }
        const size_t bytes = sizeof chunk - stream->avail_out;
        if (bytes > state->limit - state->bytes) {
            return FAIL(HONE_ERROR_INPUT, "it unpacks to more than the limit of %zu bytes",
                        state->limit);
        }
        if (!take_chunk(state, chunk, bytes)) {
            return HONE_OK;
        }
        if (result == Z_STREAM_END) {
            if (!is_gzip((const char *)stream->next_in, (size_t)(end - stream->next_in))) {
                return HONE_OK;
            }
            inflateReset(stream);
        }
    }
}

/* The first pass keeps nothing, so a small file that unpacks to too much costs no memory. */
static hone_status unpack(text *content, size_t limit) {
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) {
        return FAIL_MEMORY();
    }
    text packed = *content;
    *content = (text){0};
    hone_status status = inflate_members(&stream, &packed, &(gzip_reader){.limit = limit});
    if (status == HONE_OK) {
        inflateReset(&stream);
        status =
            inflate_members(&stream, &packed, &(gzip_reader){.limit = limit, .plain = content});
    }
    inflateEnd(&stream);
    text_free(&packed);
    return status == HONE_OK ? text_status(content) : status;
}

static hone_status decode(text *content, size_t limit) {
    if (is_gzip(content->data, content->length)) {
        TRY(unpack(content, limit));
    }
    TRY(file_normalise_text(content));
    if (strlen(text_string(content)) != content->length) {
        size_t line = 1;
        for (const char *at = content->data; *at; at++) {
            line += *at == '\n';
        }
        return FAIL(HONE_ERROR_INPUT, "line %zu holds zero bytes, so it is not UTF-8 text", line);
    }
    return HONE_OK;
}

hone_status input_read(const char *path, size_t limit, text *content) {
    TRY(file_read(path, limit, content));
    const hone_status status = decode(content, limit);
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", path);
}
