#include "accel/runtime/gpu/module.h"

#include <stdio.h>

tp_status tp_gpu_module_load(tp_context *ctx, tp_gpu_module *module) {
    return module->gpu->driver->load_module(ctx, module->gpu, &module->program, &module->handle);
}

void tp_gpu_module_unload(tp_gpu_module *module) {
    tp_gpu *gpu = module->gpu;
    if (module->handle && !gpu->driver->push_context(gpu)) {
        gpu->driver->unload_module(gpu, module->handle);
        gpu->driver->pop_context(gpu);
    }
    tp_gpu_close(gpu);
}

static tp_status start_blas(tp_context *ctx, tp_gpu *gpu, tp_blas **out) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    return tp_blas_start(ctx, gpu, &ctx->arena, out);
}

bool tp_gpu_can_start_libraries(tp_context *ctx, tp_gpu *gpu) {
    if (gpu->driver->multiply_matrices)
        return true;
    tp_context *silent = tp_context_new(&(tp_context_options){ctx->universe, ctx->heap.allocator});
    if (!silent)
        tp_heap_fail(&ctx->heap);
    tp_blas *blas = NULL;
    tp_status status = TP_ERR_DEVICE;
    if (!gpu->driver->push_context(gpu)) {
        status = start_blas(silent, gpu, &blas);
        tp_blas_stop(blas);
        gpu->driver->pop_context(gpu);
    }
    tp_context_free(silent);
    return status == TP_OK;
}

static int find_kernels(tp_gpu_instance *instance, void *module) {
    int error = 0;
    for (uint32_t i = 0; i < instance->program->kernel_infos.count && !error; i++) {
        tp_gpu_kernel *kernel = &instance->kernels[i];
        char name[32];
        snprintf(name, sizeof name, "kernel%u", i);
        kernel->info = instance->program->kernel_infos.at[i];
        if (kernel->info.is_entry)
            error =
                instance->gpu->driver->find_kernel(instance->gpu, module, name, &kernel->handle);
    }
    return error;
}

tp_status tp_gpu_instance_start(tp_gpu_instance *instance, const tp_gpu_module *module,
                                tp_context *ctx) {
    const tp_gpu_program *program = &module->program;
    tp_gpu *gpu = module->gpu;
    *instance = (tp_gpu_instance){
        ctx, gpu, program,
        .kernels = TP_NEW(&ctx->arena, tp_gpu_kernel, program->kernel_infos.count),
        .operands = TP_NEW(&ctx->arena, tp_gpu_operand, program->operand_sizes.count)};
    for (uint32_t i = 0; i < program->operand_sizes.count; i++)
        instance->operands[i].size = program->operand_sizes.at[i];
    TP_TRY(tp_gpu_alloc(ctx, gpu, (size_t)program->memory_bytes, &instance->memory));
    TP_EACH(constant, program->constants)
        TP_TRY(tp_gpu_copy(ctx, gpu, (char *)instance->memory + constant->offset,
                           constant->blob->bytes, constant->blob->size));
    TP_TRY(tp_gpu_instance_begin(instance));
    tp_status status =
        tp_gpu_check(ctx, gpu, "find a kernel", find_kernels(instance, module->handle));
    if (status == TP_OK && program->gemm_calls.count && !gpu->driver->multiply_matrices)
        status = start_blas(ctx, gpu, &instance->blas);
    return tp_gpu_instance_end(instance, status, false);
}

void tp_gpu_instance_release(tp_gpu_instance *instance) {
    tp_gpu *gpu = instance->gpu;
    if (!gpu)
        return;
    tp_gpu_free(gpu, instance->memory);
    tp_gpu_free(gpu, instance->staging_block);
    for (uint32_t i = 0; i < instance->program->operand_sizes.count; i++)
        tp_gpu_free(gpu, instance->operands[i].staged);
    if (gpu->driver->push_context(gpu))
        return;
    tp_blas_stop(instance->blas);
    for (uint32_t i = 0; i < instance->program->kernel_infos.count; i++)
        if (instance->kernels[i].handle)
            gpu->driver->release_kernel(gpu, instance->kernels[i].handle);
    gpu->driver->pop_context(gpu);
}

tp_status tp_gpu_instance_begin(tp_gpu_instance *instance) {
    instance->status = TP_OK;
    return tp_gpu_check(instance->ctx, instance->gpu, "make its context current",
                        instance->gpu->driver->push_context(instance->gpu));
}

tp_status tp_gpu_instance_end(tp_gpu_instance *instance, tp_status status, bool waits) {
    tp_gpu *gpu = instance->gpu;
    int error = tp_gpu_pop_context(gpu, waits ? gpu->driver->synchronize(gpu) : 0);
    return status ?: tp_gpu_check(instance->ctx, gpu, "complete the work", error);
}
