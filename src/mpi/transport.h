/* Packets between ranks. No call blocks, since MPI's waits spin. One thread at a time. */
#ifndef MPI_TRANSPORT_H
#define MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PACKET_BYTES = 256 << 10
};

typedef enum packet_kind {
    PACKET_OPEN,
    PACKET_DATA,
    PACKET_END, /* of a channel's data in this direction */
    PACKET_HEARTBEAT,
    PACKET_EXIT
} packet_kind;

typedef struct packet {
    packet_kind kind;
    uint32_t number; /* of the channel */
    int exit_status; /* of the job, in PACKET_EXIT */
    size_t bytes;
    char data[PACKET_BYTES];
} packet;

void transport_open(int *rank, int *size);

/* Copies the packet. Those to one rank arrive in order. */
void transport_send(int rank, const packet *sent);

/* Tests the sends in flight, and tells whether any were delivered. */
bool transport_progress(void);
size_t transport_in_flight(int rank);

/* NULL if none has come. It is valid until the next call. */
const packet *transport_receive(int *rank);

void transport_close(void);

/* Ends the job without waiting for the other ranks. */
_Noreturn void transport_abort(int status);

/* calloc, or the end of the job. */
void *transport_allocate(size_t bytes);

#endif
