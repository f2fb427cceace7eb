/* Typed, reference-counted memory on the host or on a GPU. */
#include "accel/runtime/buffer.h"

#include "accel/runtime/gpu/driver.h"
#include "ssa/core/shape.h"

/* Creates a buffer that has no data yet. */
static tp_status create_buffer(tp_context *ctx, const tp_allocator *allocator, tp_gpu *gpu,
                               tp_kind element_kind, tp_ints shape, size_t size, tp_buffer **out) {
    tp_heap heap = tp_heap_make(allocator);
    tp_buffer *buffer = *out =
        tp_heap_try_resize(&heap, NULL, 1, sizeof *buffer + shape.count * sizeof *shape.at);
    if (!buffer)
        return tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS, "out of memory for a buffer");
    *buffer = (tp_buffer){heap,
                          1,
                          tp_gpu_retain(gpu),
                          .size = size,
                          .element_kind = element_kind,
                          .rank = (uint32_t)shape.count};
    memcpy(buffer->dims, shape.at, shape.count * sizeof *shape.at);
    return TP_OK;
}

static tp_status create_typed_buffer(tp_context *ctx, tp_gpu *gpu, const tp_type *type,
                                     tp_buffer **out) {
    *out = NULL;
    if (!type || tp_rank_of(type) > TP_MAX_RANK ||
        !tp_is(tp_leaf_of(type), TP_SCALAR_KINDS | TP_COMPLEX_KINDS))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "a buffer or resource must be a number, a bool or an array of them");
    tp_dims shape = tp_shape_of(type);
    return create_buffer(ctx, &ctx->heap.allocator, gpu, tp_kind_of(tp_leaf_of(type)),
                         (tp_ints){shape.at, shape.rank}, (size_t)tp_size_of(type), out);
}

/* On failure, releases *out and sets it to NULL. */
static tp_status allocate_data(tp_context *ctx, tp_buffer **out) {
    tp_buffer *buffer = *out;
    tp_status status = TP_OK;
    if (buffer->gpu) {
        buffer->owns_gpu_memory = true;
        status = tp_gpu_alloc(ctx, buffer->gpu, buffer->size, &buffer->data);
    } else {
        void *block = tp_heap_try_resize(&buffer->heap, NULL, buffer->size + TP_BUFFER_ALIGN, 1);
        buffer->data = block ? tp_buffer_in(block) : NULL;
        if (!block)
            status = tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS,
                              "out of memory for a buffer of %zu bytes", buffer->size);
    }
    if (status != TP_OK) {
        tp_buffer_release(buffer);
        *out = NULL;
    }
    return status;
}

tp_status tp_buffer_new(tp_context *ctx, tp_gpu *gpu, const tp_type *type, tp_buffer **out) {
    return create_typed_buffer(ctx, gpu, type, out) ?: allocate_data(ctx, out);
}

tp_status tp_buffer_new_like(tp_context *ctx, const tp_buffer *model, tp_gpu *gpu,
                             tp_buffer **out) {
    return create_buffer(ctx, &model->heap.allocator, gpu, model->element_kind,
                         tp_buffer_get_shape(model), model->size, out)
               ?: allocate_data(ctx, out);
}

tp_status tp_buffer_wrap(tp_context *ctx, tp_gpu *gpu, const tp_type *type, void *data,
                         void (*release)(void *state), void *state, tp_buffer **out) {
    TP_TRY(create_typed_buffer(ctx, gpu, type, out));
    (*out)->data = data;
    (*out)->release = release;
    (*out)->state = state;
    return TP_OK;
}

tp_buffer *tp_buffer_retain(tp_buffer *buffer) {
    if (buffer)
        __atomic_add_fetch(&buffer->reference_count, 1, __ATOMIC_RELAXED);
    return buffer;
}

void tp_buffer_release(tp_buffer *buffer) {
    if (!buffer || __atomic_sub_fetch(&buffer->reference_count, 1, __ATOMIC_ACQ_REL))
        return;
    if (buffer->owns_gpu_memory)
        tp_gpu_free(buffer->gpu, buffer->data);
    else if (buffer->gpu && buffer->release)
        tp_gpu_wait(NULL, buffer->gpu);
    if (buffer->release)
        buffer->release(buffer->state);
    tp_gpu_close(buffer->gpu);
    tp_heap heap = buffer->heap;
    tp_heap_destroy(&heap);
}

void *tp_buffer_get_data(const tp_buffer *buffer) {
    return buffer->data;
}

size_t tp_buffer_get_size(const tp_buffer *buffer) {
    return buffer->size;
}

tp_gpu *tp_buffer_get_gpu(const tp_buffer *buffer) {
    return buffer->gpu;
}

tp_kind tp_buffer_get_element_kind(const tp_buffer *buffer) {
    return buffer->element_kind;
}

tp_ints tp_buffer_get_shape(const tp_buffer *buffer) {
    return (tp_ints){buffer->dims, buffer->rank};
}

static tp_status copy_contents(tp_context *ctx, const tp_buffer *buffer, void *destination,
                               const void *source) {
    if (buffer->gpu)
        return tp_gpu_copy(ctx, buffer->gpu, destination, source, buffer->size);
    if (buffer->size)
        memmove(destination, source, buffer->size);
    return TP_OK;
}

tp_status tp_buffer_read(tp_context *ctx, const tp_buffer *buffer, void *destination) {
    return copy_contents(ctx, buffer, destination, buffer->data);
}

tp_status tp_buffer_write(tp_context *ctx, tp_buffer *buffer, const void *source) {
    return copy_contents(ctx, buffer, buffer->data, source);
}

bool tp_buffer_has_type(const tp_buffer *buffer, const tp_type *type) {
    if (tp_rank_of(type) != buffer->rank)
        return false;
    for (uint32_t d = 0; d < buffer->rank; d++, type = tp_elem_of(type))
        if (tp_length_of(type) != buffer->dims[d])
            return false;
    return tp_kind_of(type) == buffer->element_kind;
}

bool tp_buffer_is_on(const tp_buffer *buffer, const tp_gpu *gpu) {
    return buffer->gpu == gpu || (buffer->gpu && gpu && buffer->gpu->context == gpu->context);
}
