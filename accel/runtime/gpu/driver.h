/* What CUDA and OpenCL have in common. Both are opened at run time, so building needs neither. */
#ifndef TP_RUNTIME_GPU_DRIVER_H
#define TP_RUNTIME_GPU_DRIVER_H

#include <tupelo/runtime.h>

#include "accel/target/gpu_program.h"
#include "accel/target/target.h"

/* A kernel of a loaded module. */
typedef struct tp_gpu_kernel {
    void *handle;
    tp_gpu_kernel_info info;
} tp_gpu_kernel;

/* Work runs in the order in which it is enqueued. A function that returns an int returns the
 * driver's error code or 0, and is called between `push_context` and `pop_context`. One that takes
 * a context needs a guard. */
typedef struct tp_gpu_driver {
    tp_device_kind kind;
    const char *name;
    size_t state_size;
    bool interprets_kernels; /* it loads a program's `kernels`, and not its `image` */
    tp_status (*open)(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *options);
    void (*close)(tp_gpu *gpu); /* also after a failed `open` */
    const char *(*describe_error)(const tp_gpu *gpu, int error);
    int (*push_context)(tp_gpu *gpu);
    void (*pop_context)(tp_gpu *gpu);

    int (*allocate)(tp_gpu *gpu, size_t size, void **out);
    void (*free)(tp_gpu *gpu, void *address);
    int (*copy)(tp_gpu *gpu, void *destination, const void *source, size_t size);
    int (*synchronize)(tp_gpu *gpu);

    int (*record_event)(tp_gpu *gpu, void **event);
    bool (*is_event_complete)(tp_gpu *gpu, void *event);
    int (*wait_for_event)(tp_gpu *gpu, void *event);
    void (*release_event)(tp_gpu *gpu, void *event);

    tp_status (*load_module)(tp_context *ctx, tp_gpu *gpu, const tp_gpu_program *program,
                             void **module);
    void (*unload_module)(tp_gpu *gpu, void *module);
    int (*find_kernel)(tp_gpu *gpu, void *module, const char *name, void **kernel);
    void (*release_kernel)(tp_gpu *gpu, void *kernel);
    int (*launch_kernel)(tp_gpu *gpu, const tp_gpu_kernel *kernel, uint64_t *operands,
                         int64_t block_count);
    /* NULL if cuBLAS does this. */
    int (*multiply_matrices)(tp_gpu *gpu, const tp_gemm_call *gemm, const uint64_t addresses[3]);
} tp_gpu_driver;

extern const tp_gpu_driver tp_cuda_driver, tp_opencl_driver, tp_pjrt_driver, tp_simulator_driver;

struct tp_gpu {
    const tp_gpu_driver *driver;
    tp_heap heap;
    uint32_t reference_count; /* atomic */
    void *context;            /* the driver's; GPUs with the same one share their memory */
    void *stream;
    tp_target target;
    int driver_version; /* cuDriverGetVersion's */
    char name[256];
    alignas(max_align_t) char state[];
};

/* NULL is ignored. tp_gpu_close drops the reference. */
tp_gpu *tp_gpu_retain(tp_gpu *gpu);

/* Turns a driver's error code into a diagnostic: "CUDA could not <action>". `ctx` may be NULL. */
tp_status tp_gpu_check(tp_context *ctx, const tp_gpu *gpu, const char *action, int error);

static inline int tp_gpu_pop_context(tp_gpu *gpu, int error) {
    gpu->driver->pop_context(gpu);
    return error;
}

/* Evaluates `calls`, an error code, while the GPU's context is current. */
#define TP_WITH_GPU_CONTEXT(gpu, calls) \
    ((gpu)->driver->push_context(gpu) ?: tp_gpu_pop_context(gpu, calls))

#endif
