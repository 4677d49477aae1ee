/* Letters between ranks. Nothing here waits, since MPI spins while it does. One thread at a time.
 */
#ifndef MPI_POST_H
#define MPI_POST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LETTER_BYTES = 256 << 10
};

typedef enum letter_kind {
    LETTER_OPEN,
    LETTER_DATA,
    LETTER_END, /* of a channel's data in this direction */
    LETTER_PULSE,
    LETTER_EXIT /* its number is the exit status */
} letter_kind;

typedef struct letter {
    letter_kind kind;
    uint32_t number; /* of the channel */
    size_t bytes;
    char data[LETTER_BYTES];
} letter;

void post_open(int *rank, int *size);

/* Copies the letter. Those to one rank arrive in order. */
void post_send(int rank, const letter *sent);

/* Sees to the letters under way, and tells whether any were delivered. */
bool post_progress(void);
size_t post_under_way(int rank);

/* NULL if none has come. It is valid until the next call. */
const letter *post_receive(int *rank);

void post_close(void);

/* Ends the job without waiting for the other ranks. */
_Noreturn void post_abort(int status);

/* calloc, or the end of the job. */
void *post_allocate(size_t bytes);

#endif
