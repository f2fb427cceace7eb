/* Files that are mapped into memory. */
#ifndef TP_SSA_MAPPING_H
#define TP_SSA_MAPPING_H

#include <stddef.h>

typedef struct tp_mapping {
    char *bytes; /* NULL for an empty file */
    size_t size;
} tp_mapping;

/* Maps a regular file copy-on-write, so writing to the bytes never changes it. Returns 0, or an
 * errno value. */
int tp_map_file(const char *path, tp_mapping *out);
void tp_unmap_file(tp_mapping *mapping);

#endif
