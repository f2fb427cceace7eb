/* An open GPU: its lifetime, memory and errors. */
#include "accel/runtime/gpu/driver.h"

tp_status tp_gpu_check(tp_context *ctx, const tp_gpu *gpu, const char *action, int error) {
    if (!error || !ctx)
        return error ? TP_ERR_DEVICE : TP_OK;
    return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "%s could not %s: %s (error %d)",
                    gpu->driver->name, action, gpu->driver->describe_error(gpu, error), error);
}

static tp_status open_guarded(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *options) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    return gpu->driver->open(ctx, gpu, options);
}

tp_status tp_gpu_open(tp_context *ctx, const tp_gpu_options *options, tp_gpu **out) {
    *out = NULL;
    static const tp_gpu_driver *const drivers[] = {[TP_DEVICE_OPENCL] = &tp_opencl_driver,
                                                   [TP_DEVICE_CUDA] = &tp_cuda_driver,
                                                   [TP_DEVICE_PJRT] = &tp_pjrt_driver};
    const tp_gpu_driver *driver =
        options && (unsigned)options->kind < TP_LENGTH(drivers) ? drivers[options->kind] : NULL;
    if (driver && options->simulate && driver != &tp_cuda_driver)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "only a CUDA device can be simulated");
    if (driver && options->simulate)
        driver = &tp_simulator_driver;
    if (!driver || (options->sibling && options->sibling->driver != driver))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "options.kind must be TP_DEVICE_CUDA, TP_DEVICE_OPENCL or TP_DEVICE_PJRT, "
                        "and that of any sibling");
    tp_heap heap = tp_heap_make(&ctx->heap.allocator);
    tp_gpu *gpu = tp_heap_try_resize(&heap, NULL, 1, sizeof *gpu + driver->state_size);
    if (!gpu)
        return tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS, "out of memory to open a GPU");
    *gpu = (tp_gpu){driver, heap, .reference_count = 1, .stream = options->stream};
    memset(gpu->state, 0, driver->state_size);
    tp_status status = open_guarded(ctx, gpu, options);
    if (status == TP_OK)
        *out = gpu;
    else
        tp_gpu_close(gpu);
    return status;
}

tp_gpu *tp_gpu_retain(tp_gpu *gpu) {
    if (gpu)
        __atomic_add_fetch(&gpu->reference_count, 1, __ATOMIC_RELAXED);
    return gpu;
}

void tp_gpu_close(tp_gpu *gpu) {
    if (!gpu || __atomic_sub_fetch(&gpu->reference_count, 1, __ATOMIC_ACQ_REL))
        return;
    gpu->driver->close(gpu);
    tp_heap heap = gpu->heap;
    tp_heap_destroy(&heap);
}

const char *tp_gpu_name(const tp_gpu *gpu) {
    return gpu->name;
}

tp_status tp_gpu_alloc(tp_context *ctx, tp_gpu *gpu, size_t size, void **out) {
    *out = NULL;
    int error = TP_WITH_GPU_CONTEXT(gpu, gpu->driver->allocate(gpu, size ? size : 1, out));
    if (!error || !ctx)
        return error ? TP_ERR_DEVICE : TP_OK;
    return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "%s could not allocate %zu bytes on %s: %s",
                    gpu->driver->name, size, gpu->name, gpu->driver->describe_error(gpu, error));
}

void tp_gpu_free(tp_gpu *gpu, void *address) {
    if (!address || gpu->driver->push_context(gpu))
        return;
    gpu->driver->synchronize(gpu);
    gpu->driver->free(gpu, address);
    gpu->driver->pop_context(gpu);
}

tp_status tp_gpu_copy(tp_context *ctx, tp_gpu *gpu, void *to, const void *from, size_t size) {
    const tp_gpu_driver *driver = gpu->driver;
    return tp_gpu_check(ctx, gpu, "copy",
                        TP_WITH_GPU_CONTEXT(gpu, (size ? driver->copy(gpu, to, from, size) : 0)
                                                     ?: driver->synchronize(gpu)));
}

tp_status tp_gpu_wait(tp_context *ctx, tp_gpu *gpu) {
    return tp_gpu_check(ctx, gpu, "complete the work",
                        TP_WITH_GPU_CONTEXT(gpu, gpu->driver->synchronize(gpu)));
}
