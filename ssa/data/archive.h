/* The inside of an archive, for the readers of its two formats. */
#ifndef TP_SSA_ARCHIVE_H
#define TP_SSA_ARCHIVE_H

#include <tupelo/archive.h>

#include "ssa/data/mapping.h"
#include "ssa/data/npy.h"

enum { TP_MAX_ENTRY_NAME = 1024, TP_MAX_ENTRY_COUNT = 1 << 20 };

typedef struct tp_archive_entry {
    const char *path, *name;
    tp_npy_header header;
    char *elements;
    size_t size; /* of what lies at `elements` */
} tp_archive_entry;

struct tp_archive {
    tp_finalizer finalizer;
    tp_context *ctx;
    tp_arena arena;
    TP_VEC(tp_mapping) mappings;
    TP_VEC(tp_archive_entry) entries;
    tp_map indices; /* from a normalized name to 1 + the index of its entry */
    TP_VEC(tp_data *) values;
};

/* Checks the entry's name and size, and adds it. */
tp_status tp_archive_add(tp_archive *archive, tp_archive_entry entry);

tp_status tp_read_safetensors(tp_archive *archive, const char *path, tp_mapping file);
tp_status tp_read_npz(tp_archive *archive, const char *path, tp_mapping file);

#endif
