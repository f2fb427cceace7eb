/* What every part of tupelo shares: statuses and allocators. */
#ifndef TUPELO_BASE_H
#define TUPELO_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TP_API extern "C" __attribute__((visibility("default")))
#else
#define TP_API __attribute__((visibility("default")))
#endif

typedef enum tp_status {
    TP_OK,
    TP_ERR_INPUT,       /* the program, type or data is invalid */
    TP_ERR_USAGE,       /* the API was called wrongly */
    TP_ERR_UNSUPPORTED, /* valid input that tupelo cannot handle */
    TP_ERR_LIMIT,       /* input past a documented limit */
    TP_ERR_MEMORY,      /* an allocation failed */
    TP_ERR_SYSTEM,      /* a file, a process or the C compiler failed */
    TP_ERR_DEVICE,      /* a device is missing or failed */
    TP_ERR_PANIC,       /* the program that was run failed a check or panicked */
    TP_ERR_CANCELLED,   /* a deadline passed, or the launch was cancelled */
} tp_status;

/* A few words for a status; the text is static. */
TP_API const char *tp_status_text(tp_status status);

/* The library's version, as "MAJOR.MINOR.PATCH". */
TP_API const char *tp_version(void);

/* Where memory comes from. `resize` acts as realloc: a NULL block allocates, a new size of zero
 * frees, and on failure it returns NULL and leaves the block alone. Blocks must be aligned as
 * malloc aligns them. It may be called from several threads. A zeroed table means the C library. */
typedef struct tp_allocator {
    void *(*resize)(void *state, void *block, size_t old_size, size_t new_size);
    void *state;
} tp_allocator;

#endif
