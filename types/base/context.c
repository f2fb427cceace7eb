/* A context's life. */
#include "types/base/context.h"

#include "types/universe.h"

const char *tp_version(void) {
    return TP_VERSION;
}

tp_context *tp_context_new(const tp_context_options *options) {
    tp_context_options given = options ? *options : (tp_context_options){};
    tp_heap heap = tp_heap_make(&given.allocator);
    tp_context *ctx = heap.allocator.resize(heap.allocator.state, NULL, 0, sizeof *ctx);
    if (!ctx)
        return NULL;
    *ctx = (tp_context){.heap = heap, .universe = given.universe, .owns_universe = !given.universe};
    ctx->arena.heap = ctx->report_arena.heap = ctx->rendered.heap = &ctx->heap;
    ctx->type_text.heap = &ctx->heap;
    if (!ctx->universe && tp_universe_new(NULL, &given.allocator, &ctx->universe) != TP_OK) {
        tp_context_free(ctx);
        return NULL;
    }
    ctx->basic_types = tp_universe_basic_types(ctx->universe);
    return ctx;
}

void tp_context_free(tp_context *ctx) {
    if (!ctx)
        return;
    while (ctx->finalizers) {
        tp_finalizer *newest = ctx->finalizers;
        tp_finalizer_remove(ctx, newest);
        newest->run(newest);
    }
    tp_heap_destroy(&ctx->heap);
    if (ctx->owns_universe)
        tp_universe_free(ctx->universe);
    tp_allocator allocator = ctx->heap.allocator;
    allocator.resize(allocator.state, ctx, sizeof *ctx, 0);
}

tp_universe *tp_context_universe(const tp_context *ctx) {
    return ctx->universe;
}

void tp_release(tp_context *ctx, const void *block) {
    tp_heap_free(&ctx->heap, block);
}

void tp_finalizer_add(tp_context *ctx, tp_finalizer *finalizer, void (*run)(tp_finalizer *)) {
    *finalizer = (tp_finalizer){.run = run, .next = ctx->finalizers};
    if (ctx->finalizers)
        ctx->finalizers->previous = finalizer;
    ctx->finalizers = finalizer;
}

void tp_finalizer_remove(tp_context *ctx, tp_finalizer *finalizer) {
    if (!finalizer->previous && ctx->finalizers != finalizer)
        return;
    *(finalizer->previous ? &finalizer->previous->next : &ctx->finalizers) = finalizer->next;
    if (finalizer->next)
        finalizer->next->previous = finalizer->previous;
    finalizer->previous = finalizer->next = NULL;
}
