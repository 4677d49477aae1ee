/* Two locked bytes of an empty file: a turnstile that all must pass, and the room behind it. */
#include "runner/device_lock.h"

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

static bool lock(const device_lock *turns, int byte, short type) {
    struct flock range = {.l_type = type, .l_start = turns->offset + byte, .l_len = 1};
    return fcntl(turns->descriptor, F_OFD_SETLK, &range) == 0;
}

hone_status device_lock_open(uint64_t key, device_lock *opened) {
    char name[64];
    snprintf(name, sizeof name, "/hone-turns-%u", (unsigned)geteuid());
    *opened = (device_lock){.descriptor = shm_open(name, O_RDWR | O_CREAT, 0600),
                            .offset = (int64_t)(key >> 3U) * 2};
    struct stat facts;
    const bool usable = opened->descriptor >= 0 && fstat(opened->descriptor, &facts) == 0 &&
                        lock(opened, ROOM, F_UNLCK);
    if (usable && facts.st_uid == geteuid()) {
        return HONE_OK;
    }
    hone_set_error_message("cannot take turns on a shared device through /dev/shm%s: %s", name,
                           usable ? "it is another user's" : strerror(errno));
    device_lock_close(opened);
    return HONE_ERROR_SYSTEM;
}

void device_lock_close(device_lock *opened) {
    if (opened->descriptor >= 0) {
        close(opened->descriptor);
    }
    *opened = (device_lock){.descriptor = -1};
}

bool device_lock_try(device_lock *turns, bool alone) {
    if (!turns->queued && !lock(turns, TURNSTILE, F_WRLCK)) {
        return false;
    }
    turns->queued = true;
    const bool entered = lock(turns, ROOM, alone ? F_WRLCK : F_RDLCK);
    turns->inside |= entered;
    if (entered || !alone) {
        device_lock_cancel(turns);
    }
    return entered;
}

void device_lock_unlock(device_lock *turns) {
    if (turns->inside) {
        lock(turns, ROOM, F_UNLCK);
    }
    turns->inside = false;
}

void device_lock_cancel(device_lock *turns) {
    if (turns->queued) {
        lock(turns, TURNSTILE, F_UNLCK);
    }
    turns->queued = false;
}
