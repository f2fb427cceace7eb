/* The completion of work on a GPU's stream. */
#include "accel/runtime/gpu/driver.h"

struct tp_event {
    tp_heap heap;
    tp_gpu *gpu;
    void *handle;
};

tp_status tp_event_record(tp_context *ctx, tp_gpu *gpu, tp_event **out) {
    *out = NULL;
    if (!gpu)
        return TP_OK;
    tp_heap heap = tp_heap_make(&ctx->heap.allocator);
    tp_event *event = tp_heap_try_resize(&heap, NULL, 1, sizeof *event);
    if (!event)
        return tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS, "out of memory for an event");
    *event = (tp_event){heap, tp_gpu_retain(gpu), NULL};
    int error = TP_WITH_GPU_CONTEXT(gpu, gpu->driver->record_event(gpu, &event->handle));
    if (error)
        tp_event_free(event);
    else
        *out = event;
    return tp_gpu_check(ctx, gpu, "record an event", error);
}

bool tp_event_is_complete(const tp_event *event) {
    return !event || TP_WITH_GPU_CONTEXT(event->gpu, event->gpu->driver->is_event_complete(
                                                         event->gpu, event->handle));
}

tp_status tp_event_wait(tp_context *ctx, const tp_event *event) {
    if (!event)
        return TP_OK;
    tp_gpu *gpu = event->gpu;
    return tp_gpu_check(ctx, gpu, "complete the work",
                        TP_WITH_GPU_CONTEXT(gpu, gpu->driver->wait_for_event(gpu, event->handle)));
}

void tp_event_free(tp_event *event) {
    if (!event)
        return;
    tp_gpu *gpu = event->gpu;
    if (event->handle && !gpu->driver->push_context(gpu)) {
        gpu->driver->release_event(gpu, event->handle);
        gpu->driver->pop_context(gpu);
    }
    tp_gpu_close(gpu);
    tp_heap heap = event->heap;
    tp_heap_destroy(&heap);
}
