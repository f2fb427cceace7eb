/* The runtime functions that a GPU program's host code calls. The GPU's context is current. */
#include "accel/runtime/instance.h"

static tp_gpu_instance *get_instance(tp_rt_call *call) {
    return &((tp_program_instance *)call)->gpu;
}

/* A failure has its diagnostic already, so the panic only unwinds the host code. */
static void *raise_if_failed(tp_rt_call *call, tp_status status) {
    if (status != TP_OK) {
        get_instance(call)->status = status;
        tp_rt_raise(call, TP_PANIC_CANCELLED, 0, 0, 0);
    }
    return NULL;
}

static void *check_driver_call(tp_rt_call *call, const char *action, int error) {
    const tp_gpu_instance *instance = get_instance(call);
    return raise_if_failed(call, tp_gpu_check(instance->ctx, instance->gpu, action, error));
}

static void *get_memory(tp_rt_call *call, int64_t, int64_t, int64_t) {
    return get_instance(call)->memory;
}

static void *copy_on_device(tp_rt_call *call, void *destination, const void *source, int64_t size) {
    tp_gpu *gpu = get_instance(call)->gpu;
    return check_driver_call(
        call, "copy",
        destination == source ? 0 : gpu->driver->copy(gpu, destination, source, (size_t)size));
}

static void *transfer(tp_rt_call *call, void *destination, const void *source, int64_t size) {
    tp_gpu_instance *instance = get_instance(call);
    return raise_if_failed(
        call, tp_gpu_copy(instance->ctx, instance->gpu, destination, source, (size_t)size));
}

static void *stage_operand(tp_rt_call *call, int64_t index, void *address, int64_t is_read) {
    tp_gpu_instance *instance = get_instance(call);
    tp_gpu_operand *operand = &instance->operands[index];
    if (operand->is_resident)
        return address;
    if (!operand->staged)
        raise_if_failed(call, tp_gpu_alloc(instance->ctx, instance->gpu, (size_t)operand->size,
                                           &operand->staged));
    if (operand->staged && is_read)
        transfer(call, operand->staged, address, operand->size);
    return operand->staged;
}

static void *unstage_result(tp_rt_call *call, int64_t index, void *address, int64_t) {
    const tp_gpu_operand *operand = &get_instance(call)->operands[index];
    return operand->is_resident ? NULL : transfer(call, address, operand->staged, operand->size);
}

static void *launch_kernel(tp_rt_call *call, int64_t index, uint64_t *operands,
                           int64_t block_count) {
    tp_gpu_instance *instance = get_instance(call);
    return check_driver_call(call, "launch a kernel",
                             instance->gpu->driver->launch_kernel(
                                 instance->gpu, &instance->kernels[index], operands, block_count));
}

static void *call_library(tp_rt_call *call, int64_t index, const uint64_t *operands, int64_t) {
    tp_gpu_instance *instance = get_instance(call);
    const tp_gemm_call *gemm = &instance->program->gemm_calls.at[index];
    tp_gpu *gpu = instance->gpu;
    if (gpu->driver->multiply_matrices)
        return check_driver_call(call, "multiply matrices",
                                 gpu->driver->multiply_matrices(gpu, gemm, operands));
    return raise_if_failed(call, tp_blas_multiply(instance->ctx, instance->blas, gemm, operands));
}

static void *stage_ranges(tp_rt_call *call, tp_staged_range *list, int64_t count, int64_t) {
    raise_if_failed(call, tp_gpu_stage_ranges(get_instance(call), list, count));
    return get_instance(call)->staging_block;
}

static void *unstage_ranges(tp_rt_call *call, const tp_staged_range *list, int64_t count, int64_t) {
    return raise_if_failed(call, tp_gpu_unstage_ranges(get_instance(call), list, count));
}

void tp_gpu_bind_functions(tp_module *module) {
#define FUNCTION_ADDRESS(id, name) (void (*)(void))(name),
    static void (*const addresses[])(void) = {TP_GPU_FUNCTIONS(FUNCTION_ADDRESS)};
#undef FUNCTION_ADDRESS
    for (tp_gpu_function id = 0; id < TP_GPU_FUNCTION_COUNT; id++) {
        tp_func *fn = tp_module_find(module, tp_gpu_get_function_name(id));
        if (fn && fn->flags & TP_FUNC_TAKES_CALL)
            fn->native = addresses[id];
    }
}
