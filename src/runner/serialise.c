#include "runner/serialise.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* A runaway kernel can corrupt its worker, so no received length is trusted. */
enum {
    MAX_MESSAGE_BYTES = 1 << 30
};

static bool can_read(wire *message, size_t bytes) {
    message->damaged |= bytes > message->bytes.length - message->position;
    return !message->damaged;
}

void wire_plain(wire *message, void *data, size_t bytes) {
    if (!message->reading) {
        text_append_bytes(&message->bytes, data, bytes);
    } else if (can_read(message, bytes)) {
        memcpy(data, message->bytes.data + message->position, bytes);
        message->position += bytes;
    } else {
        memset(data, 0, bytes);
    }
}

void wire_blob(wire *message, const void **data, size_t *bytes) {
    uint8_t present = !message->reading && *data;
    WIRE(message, present);
    WIRE(message, *bytes);
    if (!message->reading) {
        text_append_bytes(&message->bytes, *data, present ? *bytes : 0);
        return;
    }
    void *copy =
        present && can_read(message, *bytes) ? arena_allocate(&message->pool, *bytes + 1, 1) : NULL;
    message->damaged |= present && !copy;
    if (copy) {
        wire_plain(message, copy, *bytes);
    }
    *data = copy;
}

void wire_string(wire *message, const char **string) {
    const void *data = message->reading ? NULL : *string;
    size_t bytes = data ? strlen(data) : 0;
    wire_blob(message, &data, &bytes);
    if (message->reading) {
        *string = data ? data : "";
    }
}

void *wire_list(wire *message, const void *items, size_t *count, size_t item_bytes) {
    WIRE(message, *count);
    if (!message->reading) {
        return (void *)items;
    }
    void *made =
        can_read(message, *count) ? arena_allocate(&message->pool, *count, item_bytes) : NULL;
    if (!made) {
        message->damaged = true;
        *count = 0;
    }
    return made;
}

static hone_status transfer(int socket, void *data, size_t bytes, bool sending) {
    for (char *at = data; bytes > 0;) {
        const ssize_t moved =
            sending ? send(socket, at, bytes, MSG_NOSIGNAL) : recv(socket, at, bytes, 0);
        if (moved > 0) {
            at += moved;
            bytes -= (size_t)moved;
        } else if (moved == 0 || errno != EINTR) {
            return FAIL(HONE_ERROR_SYSTEM, "the other process has gone");
        }
    }
    return HONE_OK;
}

hone_status wire_send(int socket, const wire *message) {
    TRY(text_status(&message->bytes));
    uint64_t length = message->bytes.length;
    TRY(transfer(socket, &length, sizeof length, true));
    return transfer(socket, message->bytes.data, length, true);
}

hone_status wire_frame(const wire *message, text *stream) {
    TRY(text_status(&message->bytes));
    const uint64_t length = message->bytes.length;
    text_append_bytes(stream, &length, sizeof length);
    text_append_bytes(stream, message->bytes.data, length);
    return text_status(stream);
}

hone_status wire_receive(int socket, wire *message) {
    *message = (wire){.reading = true};
    uint64_t length = 0;
    TRY(transfer(socket, &length, sizeof length, false));
    if (length > MAX_MESSAGE_BYTES) {
        return FAIL(HONE_ERROR_SYSTEM, "a damaged message came from the other process");
    }
    message->bytes = (text){malloc(length + 1), length, length + 1, false};
    return message->bytes.data ? transfer(socket, message->bytes.data, length, false)
                               : FAIL_MEMORY();
}

static hone_status transfer_descriptor(int socket, int *descriptor, bool sending) {
    _Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr carrier = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = room,
                             .msg_controllen = sizeof room};
    struct cmsghdr *header = CMSG_FIRSTHDR(&carrier);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), descriptor, sizeof(int));
    ssize_t moved = 0;
    do {
        moved = sending ? sendmsg(socket, &carrier, MSG_NOSIGNAL)
                        : recvmsg(socket, &carrier, MSG_CMSG_CLOEXEC);
    } while (moved < 0 && errno == EINTR);
    memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    return moved == 1 && *descriptor >= 0
               ? HONE_OK
               : FAIL(HONE_ERROR_SYSTEM, "cannot pass a file between the processes");
}

hone_status wire_send_descriptor(int socket, int descriptor) {
    return transfer_descriptor(socket, &descriptor, true);
}

hone_status wire_receive_descriptor(int socket, int *descriptor) {
    *descriptor = -1;
    return transfer_descriptor(socket, descriptor, false);
}

hone_status wire_status(const wire *message) {
    return message->damaged
               ? FAIL(HONE_ERROR_SYSTEM, "a damaged message came from the other process")
               : text_status(&message->bytes);
}

void wire_free(wire *message) {
    text_free(&message->bytes);
    arena_free(&message->pool);
    *message = (wire){0};
}
