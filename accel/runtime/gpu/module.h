/* A GPU program that is loaded on a device, and the state that one instance needs to run it. */
#ifndef TP_RUNTIME_GPU_MODULE_H
#define TP_RUNTIME_GPU_MODULE_H

#include "accel/runtime/gpu/cublas.h"

/* Immutable once loaded. A zeroed one is none. */
typedef struct tp_gpu_module {
    tp_gpu *gpu;
    tp_gpu_program program;
    void *handle;
} tp_gpu_module;

/* Loads the program's image. Needs a guard. Unload the module whatever this returns. */
tp_status tp_gpu_module_load(tp_context *ctx, tp_gpu_module *module);
void tp_gpu_module_unload(tp_gpu_module *module);

/* Whether the vendor libraries that a program calls can be started. Leaves no diagnostic. */
bool tp_gpu_can_start_libraries(tp_context *ctx, tp_gpu *gpu);

/* functions.c: binds the runtime functions that a module's host code declares. */
void tp_gpu_bind_functions(tp_module *module);

typedef struct tp_gpu_operand {
    int64_t size;
    void *staged;     /* its copy on the device, from the first launch that passes it on the host */
    bool is_resident; /* in this launch, its address is the device's */
} tp_gpu_operand;

/* A zeroed one is none. */
typedef struct tp_gpu_instance {
    tp_context *ctx;
    tp_gpu *gpu;
    const tp_gpu_program *program;
    void *memory, *staging_block;
    size_t staging_capacity;
    tp_gpu_kernel
        *kernels; /* by index; an OpenCL kernel holds its arguments, so it is not shared */
    tp_gpu_operand *operands;
    tp_blas *blas;
    tp_status status; /* of the launch in progress */
} tp_gpu_instance;

/* Allocates in the context's arena. Needs a guard. Release the instance whatever this returns. */
tp_status tp_gpu_instance_start(tp_gpu_instance *instance, const tp_gpu_module *module,
                                tp_context *ctx);
void tp_gpu_instance_release(tp_gpu_instance *instance);

/* These bracket a launch. The second returns `status`, unless that is TP_OK and the GPU fails. */
tp_status tp_gpu_instance_begin(tp_gpu_instance *instance);
tp_status tp_gpu_instance_end(tp_gpu_instance *instance, tp_status status, bool waits);

/* staging.c */
tp_status tp_gpu_stage_ranges(tp_gpu_instance *instance, tp_staged_range *list, int64_t count);
tp_status tp_gpu_unstage_ranges(tp_gpu_instance *instance, const tp_staged_range *list,
                                int64_t count);

#endif
