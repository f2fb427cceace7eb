/* OpenCL 2 and 3, through the system's loader. Buffers are coarse-grained shared virtual memory, so
 * that a device's address is a pointer, as it is in CUDA. */
#include "accel/runtime/gpu/driver.h"
#include "accel/target/library.h"

/* From the OpenCL specification's headers. */
enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_BUILD_PROGRAM_FAILURE = -11,
    CL_DEVICE_TYPE_GPU = 1 << 2,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,
    CL_COMPLETE = 0,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
    CL_DEVICE_NAME = 0x102B,
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
    CL_DEVICE_SVM_CAPABILITIES = 0x1053,
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1 << 0,
    CL_FP_DENORM = 1 << 0,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
    CL_MEM_READ_WRITE = 1 << 0,
    CL_QUEUE_CONTEXT = 0x1090,
    CL_QUEUE_DEVICE = 0x1091,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
    CL_PROGRAM_BUILD_LOG = 0x1183,
};

static constexpr uint64_t CL_DEVICE_TYPE_ALL = 0xFFFFFFFF;

enum { MAX_PLATFORM_COUNT = 16, MAX_DEVICE_COUNT = 64, MAX_LOG_LENGTH = 2000 };

/* The last three parameters of a command are events, which an in-order queue does without. */
#define EVENTS uint32_t, const void *, void *
#define NO_EVENTS 0, NULL, NULL

typedef int32_t info_call(void *object, uint32_t name, size_t size, void *value, size_t *written);

typedef struct opencl_api {
    int32_t (*get_platforms)(uint32_t capacity, void **platforms, uint32_t *count);
    int32_t (*get_devices)(void *platform, uint64_t type, uint32_t capacity, void **devices,
                           uint32_t *count);
    info_call *get_device_info, *get_queue_info, *get_event_info;
    void *(*create_context)(const intptr_t *properties, uint32_t count, void *const *devices,
                            void *notify, void *user, int32_t *error);
    void *(*create_queue)(void *context, void *device, const uint64_t *properties, int32_t *error);
    void *(*allocate)(void *context, uint64_t flags, size_t size, uint32_t alignment);
    void (*free)(void *context, void *address);
    void *(*create_program)(void *context, uint32_t count, const char **texts,
                            const size_t *lengths, int32_t *error);
    int32_t (*build_program)(void *program, uint32_t count, void *const *devices,
                             const char *options, void *notify, void *user);
    int32_t (*get_build_info)(void *program, void *device, uint32_t name, size_t size, void *value,
                              size_t *written);
    void *(*create_kernel)(void *program, const char *name, int32_t *error);
    int32_t (*set_scalar)(void *kernel, uint32_t index, size_t size, const void *value);
    int32_t (*set_address)(void *kernel, uint32_t index, const void *address);
    int32_t (*run)(void *queue, void *kernel, uint32_t dims, const size_t *offset,
                   const size_t *global, const size_t *local, EVENTS);
    int32_t (*copy)(void *queue, uint32_t blocking, void *to, const void *from, size_t size,
                    EVENTS);
    int32_t (*enqueue_marker)(void *queue, EVENTS);
    int32_t (*wait_for_events)(uint32_t count, void *const *events);
    int32_t (*flush)(void *queue), (*finish)(void *queue);
    int32_t (*release_event)(void *), (*release_kernel)(void *), (*release_program)(void *),
        (*release_queue)(void *), (*release_context)(void *);
} opencl_api;

static const char symbols[] =
    "clGetPlatformIDs clGetDeviceIDs clGetDeviceInfo clGetCommandQueueInfo clGetEventInfo "
    "clCreateContext "
    "clCreateCommandQueueWithProperties clSVMAlloc clSVMFree clCreateProgramWithSource "
    "clBuildProgram clGetProgramBuildInfo clCreateKernel clSetKernelArg clSetKernelArgSVMPointer "
    "clEnqueueNDRangeKernel clEnqueueSVMMemcpy clEnqueueMarkerWithWaitList clWaitForEvents clFlush "
    "clFinish clReleaseEvent clReleaseKernel clReleaseProgram "
    "clReleaseCommandQueue clReleaseContext";

typedef struct opencl_state {
    opencl_api cl;
    void *device;
    bool owns_queue; /* and its context */
} opencl_state;

static const opencl_api *get_api(const tp_gpu *gpu) {
    return &((const opencl_state *)gpu->state)->cl;
}

static const char *describe_error(const tp_gpu *, int error) {
    return error == CL_MEM_OBJECT_ALLOCATION_FAILURE ? "out of memory" : "the driver failed";
}

/* For properties of up to 8 bytes. */
static uint64_t query_device(const opencl_api *cl, void *device, uint32_t name) {
    uint64_t value = 0;
    cl->get_device_info(device, name, sizeof value, &value, NULL);
    return value;
}

/* Returns NULL if the device has all that kernels need. */
static const char *find_missing_feature(const opencl_api *cl, void *device) {
    constexpr uint64_t exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (!query_device(cl, device, CL_DEVICE_DOUBLE_FP_CONFIG))
        return "float64";
    if ((query_device(cl, device, CL_DEVICE_SINGLE_FP_CONFIG) & exact) != exact)
        return "subnormal numbers or correctly rounded division";
    if (!(query_device(cl, device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return "shared virtual memory";
    if (query_device(cl, device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < TP_BLOCK_THREADS)
        return "work-block_count of 256 work-items";
    if (query_device(cl, device, CL_DEVICE_LOCAL_MEM_SIZE) < 32 << 10)
        return "32 KiB of local memory";
    return NULL;
}

/* Devices are ordered by rank: usable GPUs, other usable devices, and then the rest. */
enum { USABLE_GPU, USABLE_OTHER, UNUSABLE };

static int rank_device(const opencl_api *cl, void *device) {
    return find_missing_feature(cl, device)                                ? UNUSABLE
           : query_device(cl, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU ? USABLE_GPU
                                                                           : USABLE_OTHER;
}

static void *find_device(const opencl_api *cl, uint32_t index) {
    void *platforms[MAX_PLATFORM_COUNT], *devices[MAX_DEVICE_COUNT];
    uint32_t platform_count = 0;
    cl->get_platforms(MAX_PLATFORM_COUNT, platforms, &platform_count);
    for (int rank = USABLE_GPU; rank <= UNUSABLE; rank++) {
        for (uint32_t p = 0; p < platform_count && p < MAX_PLATFORM_COUNT; p++) {
            uint32_t count = 0;
            cl->get_devices(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICE_COUNT, devices, &count);
            for (uint32_t d = 0; d < count && d < MAX_DEVICE_COUNT; d++)
                if (rank_device(cl, devices[d]) == rank && !index--)
                    return devices[d];
        }
    }
    return NULL;
}

static tp_status borrow_queue(tp_context *ctx, tp_gpu *gpu, opencl_state *state) {
    info_call *query = state->cl.get_queue_info;
    uint64_t properties = 0;
    TP_TRY(tp_gpu_check(
        ctx, gpu, "use the queue",
        query(gpu->stream, CL_QUEUE_CONTEXT, sizeof gpu->context, &gpu->context, NULL)
            ?: query(gpu->stream, CL_QUEUE_DEVICE, sizeof state->device, &state->device, NULL)
               ?: query(gpu->stream, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL)));
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
               ? tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "the OpenCL queue must run in order")
               : TP_OK;
}

static tp_status create_queue(tp_context *ctx, tp_gpu *gpu, opencl_state *state, uint32_t index) {
    state->device = find_device(&state->cl, index);
    if (!state->device)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "OpenCL has no device %u", index);
    int32_t error;
    state->owns_queue = true;
    gpu->context = state->cl.create_context(NULL, 1, &state->device, NULL, NULL, &error);
    if (!error)
        gpu->stream = state->cl.create_queue(gpu->context, state->device, NULL, &error);
    return tp_gpu_check(ctx, gpu, "open the device", error);
}

static tp_status open_device(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *options) {
    opencl_state *state = (opencl_state *)gpu->state;
    const char *error = tp_bind_library("libOpenCL.so.1", symbols, &state->cl);
    if (error)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "OpenCL is not installed, or too old: %s",
                        error);
    TP_TRY(gpu->stream ? borrow_queue(ctx, gpu, state)
                       : create_queue(ctx, gpu, state, options->index));
    state->cl.get_device_info(state->device, CL_DEVICE_NAME, sizeof gpu->name - 1, gpu->name, NULL);
    gpu->target = *tp_target_get_for_gpu(TP_DEVICE_OPENCL, 0);
    const char *missing = find_missing_feature(&state->cl, state->device);
    return missing ? tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "the OpenCL device %s lacks %s",
                              gpu->name, missing)
                   : TP_OK;
}

static void close_device(tp_gpu *gpu) {
    const opencl_state *state = (opencl_state *)gpu->state;
    if (state->owns_queue && gpu->stream)
        state->cl.release_queue(gpu->stream);
    if (state->owns_queue && gpu->context)
        state->cl.release_context(gpu->context);
}

/* Every call names its context. */
static int push_context(tp_gpu *) {
    return 0;
}

static void pop_context(tp_gpu *) {}

static int allocate_memory(tp_gpu *gpu, size_t size, void **out) {
    *out = get_api(gpu)->allocate(gpu->context, CL_MEM_READ_WRITE, size, 0);
    return *out ? 0 : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static void free_memory(tp_gpu *gpu, void *address) {
    get_api(gpu)->free(gpu->context, address);
}

static int copy_memory(tp_gpu *gpu, void *to, const void *from, size_t size) {
    return get_api(gpu)->copy(gpu->stream, false, to, from, size, NO_EVENTS);
}

static int finish_queue(tp_gpu *gpu) {
    return get_api(gpu)->finish(gpu->stream);
}

static int record_event(tp_gpu *gpu, void **event) {
    return get_api(gpu)->enqueue_marker(gpu->stream, 0, NULL, event)
               ?: get_api(gpu)->flush(gpu->stream);
}

/* The status of a failed command is negative. */
static bool is_event_complete(tp_gpu *gpu, void *event) {
    int32_t status = CL_COMPLETE;
    get_api(gpu)->get_event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                 NULL);
    return status <= CL_COMPLETE;
}

static int wait_for_event(tp_gpu *gpu, void *event) {
    return get_api(gpu)->wait_for_events(1, &event);
}

static void release_event(tp_gpu *gpu, void *event) {
    get_api(gpu)->release_event(event);
}

static tp_status load_module(tp_context *ctx, tp_gpu *gpu, const tp_gpu_program *program,
                             void **module) {
    tp_blob image = program->image;
    const opencl_state *state = (opencl_state *)gpu->state;
    const char *source = image.bytes;
    int32_t error;
    *module = state->cl.create_program(gpu->context, 1, &source, NULL, &error);
    TP_TRY(tp_gpu_check(ctx, gpu, "create the program", error));
    error = state->cl.build_program(*module, 1, &state->device,
                                    "-w -cl-fp32-correctly-rounded-divide-sqrt", NULL, NULL);
    size_t size = 0;
    if (error != CL_BUILD_PROGRAM_FAILURE ||
        state->cl.get_build_info(*module, state->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return tp_gpu_check(ctx, gpu, "compile the program", error);
    TP_SCRATCH(scratch, &ctx->heap);
    char *log = TP_NEW(&scratch, char, size + 1);
    state->cl.get_build_info(*module, state->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "OpenCL could not compile the program: %.*s",
                    MAX_LOG_LENGTH, log);
}

static void unload_module(tp_gpu *gpu, void *module) {
    get_api(gpu)->release_program(module);
}

static int find_kernel(tp_gpu *gpu, void *module, const char *name, void **kernel) {
    int32_t error;
    *kernel = get_api(gpu)->create_kernel(module, name, &error);
    return error;
}

static void release_kernel(tp_gpu *gpu, void *kernel) {
    get_api(gpu)->release_kernel(kernel);
}

static int launch_kernel(tp_gpu *gpu, const tp_gpu_kernel *kernel, uint64_t *operands,
                         int64_t block_count) {
    const opencl_api *cl = get_api(gpu);
    int32_t error = 0;
    for (uint32_t i = 0; i < kernel->info.operand_count && !error; i++)
        error = i < kernel->info.address_count
                    ? cl->set_address(kernel->handle, i, (void *)(uintptr_t)operands[i])
                    : cl->set_scalar(kernel->handle, i, sizeof *operands, &operands[i]);
    size_t local = TP_BLOCK_THREADS, global = local * (size_t)block_count;
    return error ?: cl->run(gpu->stream, kernel->handle, 1, NULL, &global, &local, NO_EVENTS);
}

const tp_gpu_driver tp_opencl_driver = {
    .kind = TP_DEVICE_OPENCL,
    .name = "OpenCL",
    .state_size = sizeof(opencl_state),
    .open = open_device,
    .close = close_device,
    .describe_error = describe_error,
    .push_context = push_context,
    .pop_context = pop_context,
    .allocate = allocate_memory,
    .free = free_memory,
    .copy = copy_memory,
    .synchronize = finish_queue,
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
