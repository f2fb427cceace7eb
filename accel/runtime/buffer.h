/* The inside of a buffer. */
#ifndef TP_RUNTIME_BUFFER_H
#define TP_RUNTIME_BUFFER_H

#include <tupelo/runtime.h>

#include "types/base/context.h"

/* Contexts of several universes may share it, so it holds a kind and a shape, and no type. */
struct tp_buffer {
    tp_heap heap;           /* holds the buffer itself, and the host memory that it owns */
    size_t reference_count; /* atomic */
    tp_gpu *gpu;            /* whose memory this is, or NULL for the host's */
    void *data;
    size_t size;
    bool owns_gpu_memory;
    void (*release)(void *state);
    void *state;
    tp_kind element_kind;
    uint32_t rank;
    int64_t dims[];
};

/* An uninitialised buffer on `gpu` with the type and the allocator of `model`. */
tp_status tp_buffer_new_like(tp_context *ctx, const tp_buffer *model, tp_gpu *gpu, tp_buffer **out);

bool tp_buffer_has_type(const tp_buffer *buffer, const tp_type *type);

/* Whether it is in the memory of `gpu`, or with NULL of the host. */
bool tp_buffer_is_on(const tp_buffer *buffer, const tp_gpu *gpu);

#endif
