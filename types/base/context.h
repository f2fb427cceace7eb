/* The inside of a context: its memory, sources and diagnostics. */
#ifndef TP_BASE_CONTEXT_H
#define TP_BASE_CONTEXT_H

#include <tupelo/context.h>

#include "types/base/map.h"
#include "types/base/source.h"
#include "types/base/text.h"

typedef struct tp_report {
    tp_status status;
    tp_pos pos;
    const char *message;
} tp_report;

/* Something outside the heap, such as loaded code or a thread pool, that a context must give back.
 * Embed it in the object that holds the thing. */
typedef struct tp_finalizer {
    void (*run)(struct tp_finalizer *self);
    struct tp_finalizer *previous, *next;
} tp_finalizer;

struct tp_context {
    tp_heap heap;
    tp_arena arena; /* lasts as long as the context */
    tp_universe *universe;
    bool owns_universe;
    const struct tp_type *const *basic_types; /* by kind */
    tp_text type_text;                        /* what tp_type_format gave last */
    tp_sources sources;
    tp_finalizer *finalizers;
    struct tp_custom_ops *custom_ops; /* NULL until the SSA library defines one */
    tp_map custom_evaluations;        /* the instances of those that compiled code evaluates */

    tp_arena report_arena;
    TP_VEC(tp_report) reports;
    bool out_of_memory; /* stands for a last diagnostic that needs no memory */
    tp_text rendered;
};

/* Finalizers run, newest first, when the context is freed. */
void tp_finalizer_add(tp_context *ctx, tp_finalizer *finalizer, void (*run)(tp_finalizer *));
void tp_finalizer_remove(tp_context *ctx, tp_finalizer *finalizer);

/* Records a diagnostic and returns its status. Needs no guard. A message starts in lower case and
 * has no full stop. */
tp_status tp_error(tp_context *ctx, tp_status status, tp_pos pos, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
tp_status tp_verror(tp_context *ctx, tp_status status, tp_pos pos, const char *format, va_list args)
    __attribute__((format(printf, 4, 0)));

/* The status of the first diagnostic after the first `count`, or TP_OK. */
tp_status tp_status_since(const tp_context *ctx, size_t count);

/* Opens every public function that allocates. If memory runs out, the outermost such function
 * records it and returns the given value (nothing, for a void function). */
#define TP_GUARD(ctx, ...) TP_GUARD_AS(ctx, false, __VA_ARGS__)

/* As TP_GUARD, but this function itself returns, so its caller can give back a file or a lock. */
#define TP_GUARD_HERE(ctx, ...) TP_GUARD_AS(ctx, true, __VA_ARGS__)

#define TP_GUARD_AS(ctx, nested, ...)          \
    TP_ON_HEAP_FAILURE(&(ctx)->heap, nested) { \
        (ctx)->out_of_memory = true;           \
        return __VA_ARGS__;                    \
    }                                          \
    (void)0

/* For code that sets no guard: acts as if it had set one and an allocation had failed. */
static inline void *tp_out_of_memory(tp_context *ctx) {
    if (ctx->heap.guard)
        tp_heap_fail(&ctx->heap);
    ctx->out_of_memory = true;
    return NULL;
}

/* Returns from the caller unless the status is TP_OK. */
#define TP_TRY(...)                       \
    do {                                  \
        tp_status tried_ = (__VA_ARGS__); \
        if (tried_ != TP_OK)              \
            return tried_;                \
    } while (0)

#define TP_NO_POS ((tp_pos){})

#endif
