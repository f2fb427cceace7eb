/* Writing files. */
#ifndef TP_BASE_FILE_H
#define TP_BASE_FILE_H

#include "types/base/context.h"

typedef struct tp_file_part {
    const void *bytes;
    size_t size;
} tp_file_part;

/* Writes the parts one after another. An ordinary file is replaced whole or not at all; a device,
 * a pipe or a link is written through. */
tp_status tp_write_parts(tp_context *ctx, const char *path, const tp_file_part *parts,
                         size_t count);

#endif
