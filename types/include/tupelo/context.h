/* Universes own types. Contexts borrow a universe, and own sources, diagnostics and everything
 * else that is made in them. */
#ifndef TUPELO_CONTEXT_H
#define TUPELO_CONTEXT_H

#include <tupelo/base.h>

/* The types of one target architecture. Any number of threads may share one. */
typedef struct tp_universe tp_universe;

/* One thread at a time may use a context and what it owns. Contexts are independent. */
typedef struct tp_context tp_context;

/* Makes a universe for `arch`, one of Go's names, or NULL for this machine. `allocator` may be
 * NULL. Fails with TP_ERR_USAGE for an unknown name. The caller owns *out. */
TP_API tp_status tp_universe_new(const char *arch, const tp_allocator *allocator,
                                 tp_universe **out);

/* Frees the universe and its types. Free its contexts first. NULL is ignored. */
TP_API void tp_universe_free(tp_universe *universe);

typedef struct tp_context_options {
    tp_universe *universe;  /* NULL: the context makes and owns one for this machine */
    tp_allocator allocator; /* zero: the C library's */
} tp_context_options;

/* `options` may be NULL. Returns NULL when memory runs out. */
TP_API tp_context *tp_context_new(const tp_context_options *options);

/* Frees the context and everything made in it. NULL is ignored. */
TP_API void tp_context_free(tp_context *ctx);

TP_API tp_universe *tp_context_universe(const tp_context *ctx);

/* A place in a source of one context. Zero is no place. */
typedef struct tp_pos {
    uint32_t id;
} tp_pos;

typedef struct tp_location {
    const char *file; /* NULL for no place */
    uint32_t line;    /* from 1 */
    uint32_t column;  /* in bytes, from 1 */
    const char *text; /* the source line, not terminated; NULL if the source is not at hand */
    size_t text_length;
} tp_location;

/* A position in a file that the context has not read. Gives no place when memory runs out. */
TP_API tp_pos tp_pos_new(tp_context *ctx, const char *file, uint32_t line, uint32_t column);

/* The strings belong to the context. */
TP_API tp_location tp_pos_locate(tp_context *ctx, tp_pos pos);

typedef struct tp_diagnostic {
    tp_status status;
    tp_location where;
    const char *message;
} tp_diagnostic;

/* The status of the first diagnostic, or TP_OK if there is none. */
TP_API tp_status tp_context_status(const tp_context *ctx);

/* Diagnostics are kept in order until tp_diagnostics_clear, which ends their strings' lives. */
TP_API size_t tp_diagnostic_count(const tp_context *ctx);
TP_API tp_diagnostic tp_diagnostic_at(tp_context *ctx, size_t index);
TP_API void tp_diagnostics_clear(tp_context *ctx);

/* Every diagnostic as `file:line:column: message`, with its source line and a caret. The text
 * lasts until the next call of this function or of tp_diagnostics_clear. Never NULL. */
TP_API const char *tp_diagnostics_text(tp_context *ctx);

/* Writes a file, which appears whole or not at all. A failure leaves a diagnostic. */
TP_API tp_status tp_write_file(tp_context *ctx, const char *path, const void *bytes, size_t size);

/* Frees text or data that a function of this context gave to its caller. NULL is ignored. */
TP_API void tp_release(tp_context *ctx, const void *block);

#endif
