/* Compiled code on disk.
 *
 * An entry is a shared object followed by a seal: the hash of its bytes, mixed with its key. It
 * gets its name by rename, so a reader sees all of it or none, and one that was cut short or put
 * under another's name does not match its seal. Whatever fails here only costs a compilation. */
#define XXH_INLINE_ALL
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "accel/backend/cache.h"

enum {
    MOST_BYTES = 256 << 20,
    TRIM_EVERY = 16,       /* stores, on average */
    LARGE_ENTRY = 1 << 20, /* after which it is trimmed at once */
    TOUCH_AFTER = 60 * 60, /* seconds */
    KEY_DIGITS = 32,
};

static bool is_private(const struct stat *info) {
    return info->st_uid == geteuid() && !(info->st_mode & (S_IWGRP | S_IWOTH));
}

static bool choose_directory(const char *chosen, char directory[PATH_MAX]) {
    const char *named = chosen && *chosen ? chosen : secure_getenv("TUPELO_CACHE_DIR");
    const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (named && *named)
        return tp_path_format(directory, "%s", named);
    if (caches && *caches == '/')
        return tp_path_format(directory, "%s/tupelo", caches);
    return home && *home && tp_path_format(directory, "%s/.cache/tupelo", home);
}

bool tp_cache_open(const char *chosen, char directory[PATH_MAX]) {
    if (!choose_directory(chosen, directory))
        return false;
    struct stat info;
    if (stat(directory, &info)) {
        for (char *slash = directory; (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(directory, 0700);
        }
        mkdir(directory, 0700);
    }
    return !stat(directory, &info) && S_ISDIR(info.st_mode) && is_private(&info);
}

static bool name_entry(const char *directory, tp_code_key key, char path[PATH_MAX]) {
    return tp_path_format(path, "%s/%016llx%016llx.so", directory, (unsigned long long)key.high,
                          (unsigned long long)key.low);
}

static tp_code_key seal_of(tp_code_key key, const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (tp_code_key){hash.low64 ^ key.low, hash.high64 ^ key.high};
}

/* NULL unless it is a file of this user's with more than a seal in it. */
static const char *map_file(const char *path, struct stat *info) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    void *bytes = MAP_FAILED;
    if (!fstat(file, info) && S_ISREG(info->st_mode) && info->st_uid == geteuid() &&
        info->st_size > (off_t)sizeof(tp_code_key))
        bytes = mmap(NULL, info->st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* The entry's mapping, if it is whole. */
static const char *map_entry(const char *directory, tp_code_key key, char path[PATH_MAX],
                             struct stat *info) {
    const char *bytes = name_entry(directory, key, path) ? map_file(path, info) : NULL;
    if (!bytes)
        return NULL;
    size_t size = info->st_size - sizeof key;
    tp_code_key seal = seal_of(key, bytes, size);
    if (!is_private(info) || memcmp(bytes + size, &seal, sizeof seal) != 0) {
        munmap((void *)bytes, info->st_size);
        return NULL;
    }
    if (time(NULL) - info->st_mtime > TOUCH_AFTER)
        utimensat(AT_FDCWD, path, NULL, 0);
    return bytes;
}

bool tp_cache_find(const char *directory, tp_code_key key, char path[PATH_MAX]) {
    struct stat info;
    const char *bytes = map_entry(directory, key, path, &info);
    if (bytes)
        munmap((void *)bytes, info.st_size);
    return bytes;
}

static bool copy_mapping(const char *bytes, size_t mapped_size, size_t size, tp_arena *arena,
                         tp_blob *out) {
    TP_ON_HEAP_FAILURE(arena->heap, true) {
        munmap((void *)bytes, mapped_size);
        return false;
    }
    *out = (tp_blob){tp_arena_copy(arena, bytes, size, 1), size};
    munmap((void *)bytes, mapped_size);
    return true;
}

bool tp_cache_read(const char *directory, tp_code_key key, tp_arena *arena, tp_blob *out) {
    struct stat info;
    char path[PATH_MAX];
    const char *bytes = map_entry(directory, key, path, &info);
    return bytes && copy_mapping(bytes, info.st_size, info.st_size - sizeof key, arena, out);
}

bool tp_cache_write(const char *directory, tp_code_key key, const void *bytes, size_t size,
                    char path[PATH_MAX]) {
    char draft[PATH_MAX];
    if (key.low % TRIM_EVERY == 0 || size > LARGE_ENTRY)
        tp_cache_trim(directory, MOST_BYTES - (int64_t)size);
    int file = name_entry(directory, key, path) && tp_path_format(draft, "%s.XXXXXX", path)
                   ? mkostemp(draft, O_CLOEXEC)
                   : -1;
    if (file < 0)
        return false;
    tp_code_key seal = seal_of(key, bytes, size);
    bool stored = tp_write_all(file, bytes, size) && tp_write_all(file, &seal, sizeof seal);
    stored = !close(file) && stored && !rename(draft, path);
    if (!stored)
        unlink(draft);
    return stored;
}

bool tp_cache_store(const char *directory, tp_code_key key, const char *object,
                    char path[PATH_MAX]) {
    struct stat info;
    const char *bytes = map_file(object, &info);
    if (!bytes)
        return false;
    bool stored = tp_cache_write(directory, key, bytes, info.st_size, path);
    munmap((void *)bytes, info.st_size);
    return stored;
}

/* Removes the entries, and drafts of them, that are older than a time, and sums up the rest. */
static int64_t sweep(DIR *listing, time_t before, time_t *oldest) {
    int64_t total = 0;
    rewinddir(listing);
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat info;
        if (strspn(item->d_name, "0123456789abcdef") != KEY_DIGITS ||
            strncmp(item->d_name + KEY_DIGITS, ".so", 3) != 0 ||
            fstatat(dirfd(listing), item->d_name, &info, AT_SYMLINK_NOFOLLOW))
            continue;
        if (info.st_mtime < before && !unlinkat(dirfd(listing), item->d_name, 0))
            continue;
        total += info.st_size;
        *oldest = info.st_mtime < *oldest ? info.st_mtime : *oldest;
    }
    return total;
}

/* Each sweep takes the older half of the span of time that is left, so no list has to be kept. */
void tp_cache_trim(const char *directory, int64_t most_bytes) {
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    time_t now = time(NULL);
    for (time_t before = 0, oldest = now;
         sweep(listing, before, &oldest) > most_bytes && before <= now; oldest = now) {
        before = oldest > before ? oldest : before;
        before += (now - before) / 2 + 1;
    }
    closedir(listing);
}
