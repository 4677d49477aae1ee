/* One file an entry, and a ledger of their total size. The folder is scanned only when the ledger
 * passes the bound or is unreadable, and a scan frees a quarter of the bound. */
#include "device/binary_cache.h"

#include "base/array.h"
#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define SUFFIX ".hone-binary"
#define LEDGER "size.hone-ledger"

enum {
    BLOCK_BYTES = 4096,
    NAME_BYTES = HASH_TEXT_BYTES - 1 + sizeof SUFFIX,
    ABANDONED_SECONDS = 3600
};

typedef struct cache_header {
    hash key;
    uint64_t bytes, checksum;
} cache_header;

typedef struct cache_file {
    char name[NAME_BYTES];
    struct timespec used;
    uint64_t bytes;
} cache_file;

static cache_header header_for(const hash *key, const void *binary, size_t bytes) {
    return (cache_header){*key, bytes, crc32_z(0, binary, bytes)};
}

static uint64_t on_disk(uint64_t bytes) {
    return (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

static char *entry_path(const hash *key) {
    char *root = settings_cache_directory();
    char digits[HASH_TEXT_BYTES];
    hash_format(key, digits);
    char *path = root ? string_format("%s/binaries/%s" SUFFIX, root, digits) : NULL;
    free(root);
    return path;
}

/* The time is explicit, because the kernel's own stamps are too coarse to order quick uses. */
static void mark_used(const char *path) {
    struct timespec now[2];
    clock_gettime(CLOCK_REALTIME, &now[0]);
    now[1] = now[0];
    utimensat(AT_FDCWD, path, now, 0);
}

bool cache_load(const hash *key, text *binary) {
    const uint64_t bound = settings_cache_bytes();
    char *path = bound ? entry_path(key) : NULL;
    text entry = {0};
    bool sound =
        path && file_read(path, bound, &entry) == HONE_OK && entry.length > sizeof(cache_header);
    if (sound) {
        const char *content = entry.data + sizeof(cache_header);
        const cache_header expected = header_for(key, content, entry.length - sizeof expected);
        sound = memcmp(entry.data, &expected, sizeof expected) == 0;
        if (sound) {
            text_append_bytes(binary, content, expected.bytes);
            mark_used(path);
        }
    }
    text_free(&entry);
    free(path);
    return sound && !binary->failed;
}

/* What follows an entry's name in `name`, or NULL if the file is not the cache's. */
static const char *after_entry_name(const char *name) {
    const size_t digits = HASH_TEXT_BYTES - 1;
    const bool ours =
        strspn(name, "0123456789abcdef") == digits && string_starts(name + digits, SUFFIX);
    return ours ? name + NAME_BYTES - 1 : NULL;
}

/* file_replace's temporary file, which a killed process leaves behind. */
static bool is_abandoned(const char *tail, const struct stat *facts) {
    return tail[0] == '.' && strcmp(tail + 1 + strspn(tail + 1, "0123456789-"), ".part") == 0 &&
           time(NULL) - facts->st_mtime > ABANDONED_SECONDS;
}

static int by_use(const void *left, const void *right) {
    const struct timespec a = ((const cache_file *)left)->used;
    const struct timespec b = ((const cache_file *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Returns the size of what is left. */
static uint64_t scan_and_evict(DIR *folder, uint64_t bound) {
    cache_file *files = NULL;
    size_t count = 0;
    size_t capacity = 0;
    uint64_t total = 0;
    for (const struct dirent *found; (found = readdir(folder));) {
        const char *tail = after_entry_name(found->d_name);
        struct stat facts;
        if (!tail || fstatat(dirfd(folder), found->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(facts.st_mode)) {
            continue;
        }
        if (is_abandoned(tail, &facts)) {
            unlinkat(dirfd(folder), found->d_name, 0);
        } else if (!*tail && ARRAY_RESERVE(files, capacity, count + 1) == HONE_OK && files) {
            files[count] = (cache_file){"", facts.st_mtim, on_disk((uint64_t)facts.st_size)};
            memcpy(files[count].name, found->d_name, NAME_BYTES);
            total += files[count++].bytes;
        }
    }
    if (files && total > bound) {
        qsort(files, count, sizeof *files, by_use);
        for (size_t i = 0; i + 1 < count && total > bound / 4 * 3; i++) {
            if (unlinkat(dirfd(folder), files[i].name, 0) == 0 || errno == ENOENT) {
                total -= files[i].bytes;
            }
        }
    }
    free(files);
    return total;
}

/* The ledger holds the total and its complement, so that damage shows. A replaced entry counts
 * twice, which only brings the next scan forward. */
static void account(const char *folder_path, uint64_t added, uint64_t bound) {
    DIR *folder = opendir(folder_path);
    if (!folder) {
        return;
    }
    const int ledger =
        openat(dirfd(folder), LEDGER, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    while (ledger >= 0 && flock(ledger, LOCK_EX) != 0 && errno == EINTR) {
    }
    uint64_t total[2] = {0};
    const bool known = ledger >= 0 && pread(ledger, total, sizeof total, 0) == sizeof total &&
                       total[0] == ~total[1];
    total[0] =
        known && total[0] + added <= bound ? total[0] + added : scan_and_evict(folder, bound);
    total[1] = ~total[0];
    if (ledger >= 0) {
        if (pwrite(ledger, total, sizeof total, 0) != sizeof total) {
            unlinkat(dirfd(folder), LEDGER, 0);
        }

        /* Closing would not unlock while a child that another thread forked holds a copy. */
        flock(ledger, LOCK_UN);
        close(ledger);
    }
    closedir(folder);
}

static hone_status write_entry(const char *path, const hash *key, const void *binary,
                               size_t bytes) {
    TRY(file_make_parents(path));
    const cache_header header = header_for(key, binary, bytes);
    text entry = {0};
    text_append_bytes(&entry, &header, sizeof header);
    text_append_bytes(&entry, binary, bytes);
    const hone_status status =
        entry.failed ? FAIL_MEMORY() : file_replace(path, entry.data, entry.length);
    text_free(&entry);
    return status;
}

void cache_store(const hash *key, const void *binary, size_t bytes) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const uint64_t bound = settings_cache_bytes();
    const uint64_t size = on_disk(sizeof(cache_header) + bytes);
    char *path = bytes && size <= bound ? entry_path(key) : NULL;
    if (!path) {
        return;
    }
    if (write_entry(path, key, binary, bytes) == HONE_OK) {
        mark_used(path);
        *strrchr(path, '/') = '\0';
        account(path, size, bound);
    } else if (!atomic_flag_test_and_set(&warned)) {
        log_warning("compiled kernels are not cached: %s", hone_error_message());
    }
    free(path);
}
