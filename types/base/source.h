/* The sources of a context, and positions in them.
 *
 * Sources lie one after another in a single range of positions, so a position is four bytes and a
 * lexer makes one by an addition. Lines are counted only when a position is shown. */
#ifndef TP_BASE_SOURCE_H
#define TP_BASE_SOURCE_H

#include <tupelo/context.h>

#include "types/base/map.h"

typedef struct tp_source {
    const char *name;
    const char *text; /* without a byte-order mark, and followed by a zero byte */
    size_t length;
    const char *block; /* what `text` lies in */
    uint64_t hash;     /* while it is shelved, when `text` is NULL */
    uint32_t first_pos;
    bool is_library; /* not the user's own code, so optimisation remarks leave it out */
    TP_VEC(uint32_t) line_starts;
} tp_source;

typedef struct tp_sources {
    TP_VEC(tp_source *) files;
    uint32_t positions_used;
    TP_VEC(tp_location) places; /* from tp_pos_new */
    tp_map place_files;
} tp_sources;

static inline const char *tp_after_byte_order_mark(const char *text) {
    return strncmp(text, "\xEF\xBB\xBF", 3) ? text : text + 3;
}

/* Reads a whole file or pipe into a block of the context's heap, followed by a zero byte. Needs no
 * guard. A file of more than `limit` bytes is refused. */
tp_status tp_read_file(tp_context *ctx, const char *path, size_t limit, char **bytes,
                       size_t *length);

/* Both keep the text for as long as the context lasts; tp_source_add copies it. */
tp_status tp_source_read(tp_context *ctx, const char *path, const tp_source **out);
tp_status tp_source_add(tp_context *ctx, const char *name, const char *text, size_t length,
                        const tp_source **out);

/* Frees the text of a source that tp_source_read gave, until tp_source_restore reads it again. That
 * fails, with no diagnostic, if the file has changed. */
void tp_source_shelve(tp_context *ctx, const tp_source *source);
bool tp_source_restore(tp_context *ctx, const tp_source *source);

static inline tp_pos tp_source_pos(const tp_source *source, const char *at) {
    return (tp_pos){source->first_pos + (uint32_t)(at - source->text)};
}

/* The source that holds a position, with its text; or NULL. */
const tp_source *tp_source_of(tp_context *ctx, tp_pos pos);

bool tp_pos_is_in_library(tp_context *ctx, tp_pos pos);

#endif
