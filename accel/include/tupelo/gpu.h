/* A GPU's memory and stream, for data that stays there between launches. */
#ifndef TUPELO_GPU_H
#define TUPELO_GPU_H

#include <tupelo/launch.h>

typedef struct tp_gpu_options {
    tp_device_kind kind; /* TP_DEVICE_CUDA, TP_DEVICE_OPENCL or TP_DEVICE_PJRT */
    uint32_t index;      /* which device of that kind; OpenCL's GPUs come before its others */
    /* If not NULL, where all work is queued: a CUstream or cudaStream_t of that device's primary
     * context, or an in-order cl_command_queue, which then also names the device. It stays the
     * caller's, and must outlive all that uses the GPU. */
    void *stream;
    /* For TP_DEVICE_PJRT: the path of the plugin, or NULL for $TUPELO_PJRT_PLUGIN; or else an open
     * device whose client to share, since a plugin may allow a process only one. */
    const char *plugin;
    tp_gpu *sibling;
    /* For TP_DEVICE_CUDA: interprets the kernels on the host, slowly. A data race, a divergent
     * barrier or an access out of bounds then fails the launch with TP_ERR_DEVICE. */
    bool simulate;
} tp_gpu_options;

/* On TP_OK the caller owns *out, which may outlive the context and be shared by threads. A missing
 * driver or device is TP_ERR_DEVICE. */
TP_API tp_status tp_gpu_open(tp_context *ctx, const tp_gpu_options *options, tp_gpu **out);

/* Executables and resources keep their GPU open for as long as they need it. NULL is ignored. */
TP_API void tp_gpu_close(tp_gpu *gpu);

/* What its driver calls it. */
TP_API const char *tp_gpu_name(const tp_gpu *gpu);

/* Memory on the device, as from cuMemAlloc or clSVMAlloc. The context only gets diagnostics. */
TP_API tp_status tp_gpu_alloc(tp_context *ctx, tp_gpu *gpu, size_t size, void **out);

/* Waits for the queued work first. NULL is ignored. */
TP_API void tp_gpu_free(tp_gpu *gpu, void *address);

/* Copies after the queued work, and waits for that. Each address is the host's or the device's. */
TP_API tp_status tp_gpu_copy(tp_context *ctx, tp_gpu *gpu, void *to, const void *from, size_t size);

/* Waits for the queued work, and gives its status. */
TP_API tp_status tp_gpu_wait(tp_context *ctx, tp_gpu *gpu);

/* The GPU in whose memory tp_enqueue takes an executable's operands, which lasts as long as the
 * executable. NULL if the entry is for another device, or has code that only the host can run. */
TP_API tp_gpu *tp_executable_gpu(const tp_executable *executable);

/* As tp_launch, with addresses on the device that are multiples of 16. They may come from the
 * caller's own allocator. It returns once the work is queued, and waits only for what a branch
 * tests and for routines that run on the host. */
TP_API tp_status tp_enqueue(tp_executable *executable, const void *const args[],
                            void *const results[]);

#endif
