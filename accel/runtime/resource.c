/* Variables that stay on the device. */
#include "accel/runtime/resource.h"

tp_status tp_resource_new(tp_context *ctx, const tp_type *type, const void *initial,
                          tp_resource **out) {
    *out = NULL;
    tp_buffer *value;
    TP_TRY(tp_buffer_new(ctx, NULL, type, &value));
    tp_heap heap = tp_heap_make(&ctx->heap.allocator);
    tp_resource *resource = tp_heap_try_resize(&heap, NULL, 1, sizeof *resource);
    if (!resource) {
        tp_buffer_release(value);
        return tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS, "out of memory for a resource");
    }
    *resource = (tp_resource){.heap = heap, .value = value};
    if (initial)
        memcpy(value->data, initial, value->size);
    else
        memset(value->data, 0, value->size);
    /* Otherwise a stream of readers would starve every update. */
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&resource->lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    *out = resource;
    return TP_OK;
}

void tp_resource_free(tp_resource *resource) {
    if (!resource)
        return;
    pthread_rwlock_destroy(&resource->lock);
    tp_buffer_release(resource->value);
    tp_buffer_release(resource->back_buffer);
    tp_heap heap = resource->heap;
    tp_heap_destroy(&heap);
}

tp_status tp_resource_read(tp_resource *resource, void *to) {
    pthread_rwlock_rdlock(&resource->lock);
    tp_status status = tp_buffer_read(NULL, resource->value, to);
    pthread_rwlock_unlock(&resource->lock);
    return status;
}

tp_status tp_resource_write(tp_resource *resource, const void *from) {
    pthread_rwlock_wrlock(&resource->lock);
    tp_status status = tp_buffer_write(NULL, resource->value, from);
    pthread_rwlock_unlock(&resource->lock);
    return status;
}

/* From one GPU to another it goes through the host. */
tp_status tp_resource_move(tp_context *ctx, tp_resource *resource, tp_gpu *gpu) {
    if (tp_buffer_is_on(resource->value, gpu))
        return TP_OK;
    if (gpu && resource->value->gpu)
        TP_TRY(tp_resource_move(ctx, resource, NULL));
    tp_buffer *moved;
    TP_TRY(tp_buffer_new_like(ctx, resource->value, gpu, &moved));
    tp_status status = gpu ? tp_buffer_write(ctx, moved, resource->value->data)
                           : tp_buffer_read(ctx, resource->value, moved->data);
    if (status != TP_OK) {
        tp_buffer_release(moved);
        return status;
    }
    tp_buffer_release(resource->value);
    tp_buffer_release(resource->back_buffer);
    resource->value = moved;
    resource->back_buffer = NULL;
    return TP_OK;
}

tp_status tp_resource_add_back_buffer(tp_context *ctx, tp_resource *resource) {
    return resource->back_buffer ? TP_OK
                                 : tp_buffer_new_like(ctx, resource->value, resource->value->gpu,
                                                      &resource->back_buffer);
}
