/* The on-disk cache of compiled code. */
#ifndef TP_ACCEL_BACKEND_CACHE_H
#define TP_ACCEL_BACKEND_CACHE_H

#include <limits.h>

#include <tupelo/ssa.h>

#include "types/base/context.h"

/* Names the machine code that this compiler makes of a program on this processor. */
typedef struct tp_code_key {
    uint64_t low, high;
} tp_code_key;

/* False if the path would be too long. */
bool tp_path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* False, with errno set, if not all could be written. */
bool tp_write_all(int file, const void *bytes, size_t size);

/* Makes the cache's directory if need be. False if there is none that only this user can write. */
bool tp_cache_open(const char *chosen, char directory[PATH_MAX]);

/* Each gives the entry's path, and says whether a whole entry is there now. */
bool tp_cache_find(const char *directory, tp_code_key key, char path[PATH_MAX]);
bool tp_cache_store(const char *directory, tp_code_key key, const char *object,
                    char path[PATH_MAX]);

/* The same for code that is not loaded from a file. Reading needs no guard. */
bool tp_cache_read(const char *directory, tp_code_key key, tp_arena *arena, tp_blob *out);
bool tp_cache_write(const char *directory, tp_code_key key, const void *bytes, size_t size,
                    char path[PATH_MAX]);

/* Removes the entries that were used longest ago, until the rest take at most so many bytes. */
void tp_cache_trim(const char *directory, int64_t most_bytes);

#endif
