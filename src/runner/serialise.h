/* Messages between the tuner and its workers, in the machine's own byte order.
 *
 * One function describes a structure for both directions: on a sending wire the calls below append
 * their field, and on a received one they fill it in. A failure sticks, and later fields read as
 * zero. */
#ifndef RUNNER_SERIALISE_H
#define RUNNER_SERIALISE_H

#include "base/arena.h"
#include "base/text.h"

/* Starts as {0}, ready for sending. Received strings and lists live as long as the wire. */
typedef struct wire {
    text bytes;
    bool reading, damaged;
    size_t position;
    arena pool;
} wire;

void wire_plain(wire *message, void *data, size_t bytes);
#define WIRE(message, field) wire_plain((message), &(field), sizeof(field))

/* NULL stays NULL. Received data is followed by a zero byte. */
void wire_blob(wire *message, const void **data, size_t *bytes);
void wire_string(wire *message, const char **string);

/* Carries the count. Returns the items to describe one by one, newly allocated when reading. */
void *wire_list(wire *message, const void *items, size_t *count, size_t item_bytes);

hone_status wire_send(int socket, const wire *message);

/* Appends what wire_send would send. */
hone_status wire_frame(const wire *message, text *stream);

/* Blocks for one whole message. Fails if the other side has gone. */
hone_status wire_receive(int socket, wire *message);

/* Passes an open file to the other process. */
hone_status wire_send_descriptor(int socket, int descriptor);
hone_status wire_receive_descriptor(int socket, int *descriptor);

hone_status wire_status(const wire *message);
void wire_free(wire *message);

#endif
