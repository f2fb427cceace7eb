/* CUDA, through the driver API, in a device's primary context: the one that the CUDA runtime and
 * the frameworks use. It is current only during a call, so the host's own use of CUDA is not
 * disturbed. Addressing is unified on 64-bit Linux, so a device address is a pointer. */
#include "accel/runtime/gpu/driver.h"
#include "accel/target/library.h"

/* From cuda.h. */
enum {
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_EVENT_DISABLE_TIMING = 2,
    CUDA_ERROR_NOT_READY = 600,
};

typedef struct cuda_api {
    int (*init)(unsigned flags);
    int (*get_version)(int *version);
    int (*get_error_string)(int error, const char **text);
    int (*get_device)(int *device, int ordinal);
    int (*get_name)(char *name, int capacity, int device);
    int (*get_attribute)(int *value, int attribute, int device);
    int (*retain_context)(void **context, int device);
    int (*release_context)(int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*load_module)(void **module, const void *image);
    int (*unload_module)(void *module);
    int (*get_function)(void **function, void *module, const char *name);
    int (*allocate)(void **address, size_t size);
    int (*free)(void *address);
    int (*copy)(void *destination, const void *source, size_t size, void *stream);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **params, void **extra);
    int (*synchronize)(void *stream);
    int (*create_event)(void **event, unsigned flags);
    int (*record_event)(void *event, void *stream);
    int (*query_event)(void *event);
    int (*synchronize_event)(void *event);
    int (*destroy_event)(void *event);
} cuda_api;

/* cuda.h maps several names to their _v2 symbols. */
static const char symbols[] =
    "cuInit cuDriverGetVersion cuGetErrorString cuDeviceGet cuDeviceGetName cuDeviceGetAttribute "
    "cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxPushCurrent_v2 cuCtxPopCurrent_v2 "
    "cuModuleLoadData cuModuleUnload cuModuleGetFunction cuMemAlloc_v2 cuMemFree_v2 cuMemcpyAsync "
    "cuLaunchKernel cuStreamSynchronize cuEventCreate cuEventRecord cuEventQuery "
    "cuEventSynchronize cuEventDestroy_v2";

typedef struct cuda_state {
    cuda_api api;
    int device;
} cuda_state;

static cuda_state *get_state(const tp_gpu *gpu) {
    return (cuda_state *)gpu->state;
}

static const cuda_api *get_api(const tp_gpu *gpu) {
    return &get_state(gpu)->api;
}

static const char *describe_error(const tp_gpu *gpu, int error) {
    const char *text = NULL;
    get_api(gpu)->get_error_string(error, &text);
    return text ? text : "unknown error";
}

static int describe_device(tp_gpu *gpu) {
    const cuda_api *api = get_api(gpu);
    int device = get_state(gpu)->device, major = 0, minor = 0, multiprocessor_count = 0;
    int error =
        api->get_version(&gpu->driver_version)
            ?: api->get_name(gpu->name, sizeof gpu->name - 1, device)
            ?: api->get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)
            ?: api->get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)
            ?: api->get_attribute(&multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                  device);
    gpu->target = *tp_target_get_for_gpu(TP_DEVICE_CUDA, 10 * major + minor);
    gpu->target.compute_capability = 10 * major + minor;
    gpu->target.multiprocessor_count = multiprocessor_count;
    return error;
}

static tp_status open_device(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *options) {
    cuda_state *state = get_state(gpu);
    const cuda_api *api = &state->api;
    const char *error = tp_bind_library("libcuda.so.1", symbols, &state->api);
    if (error)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                        "the CUDA driver is not installed, or too old: %s", error);
    TP_TRY(tp_gpu_check(ctx, gpu, "find the device",
                        api->init(0) ?: api->get_device(&state->device, (int)options->index)));
    return tp_gpu_check(ctx, gpu, "open the device",
                        describe_device(gpu) ?: api->retain_context(&gpu->context, state->device));
}

static void close_device(tp_gpu *gpu) {
    if (gpu->context)
        get_api(gpu)->release_context(get_state(gpu)->device);
}

static int push_context(tp_gpu *gpu) {
    return get_api(gpu)->push_context(gpu->context);
}

static void pop_context(tp_gpu *gpu) {
    void *popped;
    get_api(gpu)->pop_context(&popped);
}

static int allocate_memory(tp_gpu *gpu, size_t size, void **out) {
    return get_api(gpu)->allocate(out, size);
}

static void free_memory(tp_gpu *gpu, void *address) {
    get_api(gpu)->free(address);
}

static int copy_memory(tp_gpu *gpu, void *destination, const void *source, size_t size) {
    return get_api(gpu)->copy(destination, source, size, gpu->stream);
}

static int synchronize_stream(tp_gpu *gpu) {
    return get_api(gpu)->synchronize(gpu->stream);
}

static int record_event(tp_gpu *gpu, void **event) {
    return get_api(gpu)->create_event(event, CU_EVENT_DISABLE_TIMING)
               ?: get_api(gpu)->record_event(*event, gpu->stream);
}

static bool is_event_complete(tp_gpu *gpu, void *event) {
    return get_api(gpu)->query_event(event) != CUDA_ERROR_NOT_READY;
}

static int wait_for_event(tp_gpu *gpu, void *event) {
    return get_api(gpu)->synchronize_event(event);
}

static void release_event(tp_gpu *gpu, void *event) {
    get_api(gpu)->destroy_event(event);
}

static tp_status load_module(tp_context *ctx, tp_gpu *gpu, const tp_gpu_program *program,
                             void **module) {
    tp_blob image = program->image;
    return tp_gpu_check(ctx, gpu, "load the module",
                        TP_WITH_GPU_CONTEXT(gpu, get_api(gpu)->load_module(module, image.bytes)));
}

static void unload_module(tp_gpu *gpu, void *module) {
    get_api(gpu)->unload_module(module);
}

static int find_kernel(tp_gpu *gpu, void *module, const char *name, void **kernel) {
    return get_api(gpu)->get_function(kernel, module, name);
}

/* A kernel is released with its module. */
static void release_kernel(tp_gpu *, void *) {}

static int launch_kernel(tp_gpu *gpu, const tp_gpu_kernel *kernel, uint64_t *operands,
                         int64_t block_count) {
    void *params[TP_GPU_MAX_OPERANDS];
    for (uint32_t i = 0; i < kernel->info.operand_count; i++)
        params[i] = &operands[i];
    return get_api(gpu)->launch(kernel->handle, (unsigned)block_count, 1, 1, TP_BLOCK_THREADS, 1, 1,
                                0, gpu->stream, params, NULL);
}

const tp_gpu_driver tp_cuda_driver = {
    .kind = TP_DEVICE_CUDA,
    .name = "CUDA",
    .state_size = sizeof(cuda_state),
    .open = open_device,
    .close = close_device,
    .describe_error = describe_error,
    .push_context = push_context,
    .pop_context = pop_context,
    .allocate = allocate_memory,
    .free = free_memory,
    .copy = copy_memory,
    .synchronize = synchronize_stream,
    .record_event = record_event,
    .is_event_complete = is_event_complete,
    .wait_for_event = wait_for_event,
    .release_event = release_event,
    .load_module = load_module,
    .unload_module = unload_module,
    .find_kernel = find_kernel,
    .release_kernel = release_kernel,
    .launch_kernel = launch_kernel,
};
