/* Two locked bytes of an empty file: a turnstile that all must pass, and the room behind it. */
#include "measure/gate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TURNSTILE,
    ROOM
};

static bool lock(const gate *turns, int byte, short type) {
    struct flock range = {.l_type = type, .l_start = turns->offset + byte, .l_len = 1};
    return fcntl(turns->descriptor, F_OFD_SETLK, &range) == 0;
}

hone_status gate_open(uint64_t key, gate *opened) {
    char name[64];
    snprintf(name, sizeof name, "/hone-turns-%u", (unsigned)geteuid());
    *opened = (gate){.descriptor = shm_open(name, O_RDWR | O_CREAT, 0600),
                     .offset = (int64_t)(key >> 3U) * 2};
    struct stat facts;
    const bool usable = opened->descriptor >= 0 && fstat(opened->descriptor, &facts) == 0 &&
                        lock(opened, ROOM, F_UNLCK);
    if (usable && facts.st_uid == geteuid()) {
        return HONE_OK;
    }
    hone_set_error_message("cannot take turns on a shared device through /dev/shm%s: %s", name,
                           usable ? "it is another user's" : strerror(errno));
    gate_close(opened);
    return HONE_ERROR_SYSTEM;
}

void gate_close(gate *opened) {
    if (opened->descriptor >= 0) {
        close(opened->descriptor);
    }
    *opened = (gate){.descriptor = -1};
}

bool gate_enter(gate *turns, bool alone) {
    if (!turns->queued && !lock(turns, TURNSTILE, F_WRLCK)) {
        return false;
    }
    turns->queued = true;
    const bool entered = lock(turns, ROOM, alone ? F_WRLCK : F_RDLCK);
    turns->inside |= entered;
    if (entered || !alone) {
        gate_give_up(turns);
    }
    return entered;
}

void gate_leave(gate *turns) {
    if (turns->inside) {
        lock(turns, ROOM, F_UNLCK);
    }
    turns->inside = false;
}

void gate_give_up(gate *turns) {
    if (turns->queued) {
        lock(turns, TURNSTILE, F_UNLCK);
    }
    turns->queued = false;
}
