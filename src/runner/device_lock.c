/* Record locks on two bytes of an empty file. A caller must hold QUEUE_BYTE to lock DEVICE_BYTE, so
 * that shared holders cannot starve an exclusive one. */
#include "runner/device_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    QUEUE_BYTE,
    DEVICE_BYTE
};

static bool lock_byte(const device_lock *lock, int byte, short type) {
    struct flock range = {.l_type = type, .l_start = lock->offset + byte, .l_len = 1};
    return fcntl(lock->descriptor, F_OFD_SETLK, &range) == 0;
}

hone_status device_lock_open(uint64_t key, device_lock *opened) {
    char name[64];
    snprintf(name, sizeof name, "/hone-turns-%u", (unsigned)geteuid());
    *opened = (device_lock){.descriptor = shm_open(name, O_RDWR | O_CREAT, 0600),
                            .offset = (int64_t)(key >> 3U) * 2};
    struct stat facts;
    const bool usable = opened->descriptor >= 0 && fstat(opened->descriptor, &facts) == 0 &&
                        lock_byte(opened, DEVICE_BYTE, F_UNLCK);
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

bool device_lock_try(device_lock *lock, bool exclusive) {
    if (!lock->queued && !lock_byte(lock, QUEUE_BYTE, F_WRLCK)) {
        return false;
    }
    lock->queued = true;
    const bool acquired = lock_byte(lock, DEVICE_BYTE, exclusive ? F_WRLCK : F_RDLCK);
    lock->held |= acquired;
    if (acquired || !exclusive) {
        device_lock_cancel(lock);
    }
    return acquired;
}

void device_lock_unlock(device_lock *lock) {
    if (lock->held) {
        lock_byte(lock, DEVICE_BYTE, F_UNLCK);
    }
    lock->held = false;
}

void device_lock_cancel(device_lock *lock) {
    if (lock->queued) {
        lock_byte(lock, QUEUE_BYTE, F_UNLCK);
    }
    lock->queued = false;
}
